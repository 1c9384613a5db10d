import type { Reader, Report } from './report.ts';

export type { Failure, Report } from './report.ts';

const READERS: Reader[] = [];

/** What the test runners say in a command's output, or in its tail. Several runs add up. */
export function readReport(output: string): Report | undefined {
  const lines = output.split(/\r?\n/);
  return READERS.map((read) => read(lines)).find(Boolean);
}
