import * as z from 'zod/mini';
import { choice, count, flag, list, named, pattern, section, text } from './lenient.ts';
import { CHECK_KINDS, TASK_NAMES } from './names.ts';

/** Flags, as a list or parted by spaces. */
const flags = () =>
  z.pipe(
    list(text()),
    z.transform((all) => all.flatMap((item) => item.split(/\s+/))),
  );

const syntax = {
  commands: z.pipe(
    list(text()),
    z.transform((all) => all.map((it) => it.replace(/\bTASK\b/, Object.values(TASK_NAMES).join('|')))),
  ),
  values: flags(),
  folder: flags(),
  workspaces: flags(),
  inert: flags(),
  single_dash: z._default(flag(), false),
};

const runner = section({
  ...syntax,
  filters: flags(),
  operands: z._default(choice(['paths', 'names', 'modules', 'packages', 'goals', 'task']), 'paths'),
  forwards: z.optional(choice(['operands', 'all'])),
  kind: z.optional(choice(['tests', ...CHECK_KINDS])),
  reads: flags(),
  silent: z._default(flag(), false),
});

const wrapper = section({
  ...syntax,
  runs: z._default(choice(['command', 'line', 'shell', 'xargs', 'find', 'dashes']), 'command'),
  line: flags(),
  unset: flags(),
  skip: z._default(count(), 0),
  exit: z._default(choice(['same', 'zero', 'other']), 'same'),
});

const selects = section({ names: pattern(), packages: pattern(), plain_folders: pattern() });

export type Runner = z.infer<typeof runner>;
export type Wrapper = z.infer<typeof wrapper>;

/** The table's keys that say how to read a shell line. */
export const shellSettings = {
  checks: named(runner),
  wrappers: named(wrapper),
  selects,
  usage_errors: list(pattern()),
  no_checks: list(text()),
};

export interface ShellTable {
  checks: Record<string, Runner>;
  wrappers: Record<string, Wrapper>;
  selects: z.infer<typeof selects>;
  no_checks: string[];
  viewers: string[];
}
