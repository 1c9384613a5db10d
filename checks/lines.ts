// A command's output as the readers take it: lines with no colour, and without what a task runner put in front.
import stripAnsi from 'strip-ansi';

/** Bounds the work of every pattern, whatever a test prints. */
const MAX_LINE = 1000;

/** What Turborepo and `pnpm -r` put before each line of a package's output. */
const PACKAGE_PREFIX = /^[\w@./-]{1,100}[: ]test[\w:-]{0,40}:(?: |$)/;

export const linesOf = (output: string): string[] =>
  output.split(/\r?\n|\r/).map((line) => stripAnsi(line.slice(0, MAX_LINE)).replace(PACKAGE_PREFIX, '').trimEnd());
