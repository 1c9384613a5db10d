import { literally } from '../../base/patterns.ts';
import type { Table } from '../../table/schema.ts';

export type Verdicts = Table['verdicts'];

/** The source of a pattern for any of these phrases, the longest first. */
export const anyOf = (phrases: string[]): string =>
  phrases
    .toSorted((a, b) => b.length - a.length)
    .map((phrase) => literally(phrase).replace(/[\s_-]+/g, '[ _-]'))
    .join('|') || '(?!)';
