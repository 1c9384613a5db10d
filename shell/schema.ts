import { list, named, section, text } from '../ladder/lenient.ts';

/** The table's keys that say how to read a shell line. */
export const shellSettings = {
  checks: named(section({ commands: list(text()) })),
};
