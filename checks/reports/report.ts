export interface Failure {
  /** With its suites, parted by ` > `. The same from run to run. */
  name: string;
  /** As the runner printed it, without a line number. */
  file?: string;
  detail?: string;
  /** The error itself, where `detail` lacks it or mixes it with what the test printed. */
  message?: string;
}

export interface Report {
  passed: number;
  failed: number;
  /** Fewer than `failed` when the output was cut. */
  failures: Failure[];
  /** How many of the passes are whole files. Node counts a file as a test when no test in it has reported. */
  files?: number;
  /** With those that are still to do, or expected to fail. */
  skipped?: number;
  /** Skipped or deselected, for a runner that does not say which. */
  unrun?: number;
  /** The skipped tests that are named, with or without their suites. */
  skips?: string[];
  /** Something kept tests from running, or hid their results. */
  incomplete?: boolean;
  /** No summary was read, so the numbers are only of what was named. */
  uncounted?: boolean;
}

/** Reads one runner's output, given as lines without colour. Undefined if none of it is that runner's. */
export type Reader = (lines: string[]) => Report | undefined;

const MAX_DETAIL = 500;
export const MAX_DETAIL_LINES = 30;

/** The message that starts at a line, up to the first line that `ends` it. */
export function detailAt(lines: string[], start: number, ends: (line: string) => boolean): string | undefined {
  const near = lines.slice(start, start + MAX_DETAIL_LINES);
  const end = near.findIndex(ends);
  return detailOf(end < 0 ? near : near.slice(0, end));
}

export function detailOf(lines: string[]): string | undefined {
  const text = lines.map((line) => line.trim()).filter(Boolean);
  return text.join('\n').slice(0, MAX_DETAIL) || undefined;
}

/** The number before a word, as in `3 failed, 2 passed`. */
function countOf(summary: string, word: string): number {
  return Number(new RegExp(`(?:^|\\s)(\\d+) ${word}`).exec(summary)?.[1] ?? 0);
}

/** What follows a label on each line that starts with it. */
export function labelled(lines: string[], label: RegExp): string[] {
  return lines.filter((line) => label.test(line)).map((line) => line.replace(label, ''));
}

export const sum = (numbers: number[] = []): number => numbers.reduce((a, b) => a + b, 0);

export const total = (summaries: string[], word: string): number =>
  sum(summaries.map((summary) => countOf(summary, word)));

/** Runners list a failure again in a recap, or once for each of its errors. */
export function distinct(failures: Failure[]): Failure[] {
  const first = new Map<string, Failure>();
  for (const failure of failures) {
    const key = `${failure.file}\0${failure.name}`;
    if (!first.has(key)) first.set(key, failure);
  }
  return [...first.values()];
}

/** For a runner that counts a test once for each of its errors, and cannot tell namesakes apart. */
export function withoutRepeats(failed: number, listed: Failure[]): Pick<Report, 'failed' | 'failures'> {
  const failures = distinct(listed);
  return { failed: failed - (listed.length - failures.length), failures };
}

/** The first group of a pattern, in each line that has it. */
export const captured = (lines: string[], pattern: RegExp): string[] =>
  lines.flatMap((line) => pattern.exec(line)?.[1] ?? []);

const WAITED_IN_VAIN = /^'?(Promise resolution is still pending|(Error: )?(test|hook) timed out)/i;
const baseName = (path: string) => path.split(/[\\/]/).at(-1);

/** A test that waited in vain is explained by an error that was thrown in its file, outside any test. */
export function explained(failures: Failure[], strays: { file: string; error?: string }[]): Failure[] {
  const errors = new Map(strays.map(({ file, error }) => [baseName(file), error]));
  return failures.map((it) => {
    const message = WAITED_IN_VAIN.test(it.detail ?? '') && errors.get(baseName(it.file ?? ''));
    return message ? { ...it, message } : it;
  });
}

/** `whole` says that every line of the summary is there. Without it, only red can be believed. */
export function reportOf(read: Report, whole: boolean): Report | undefined {
  const report = { ...read, failed: Math.max(read.failed, read.failures.length) };
  return whole || report.failed > 0 ? report : undefined;
}
