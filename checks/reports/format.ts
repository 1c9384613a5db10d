// One reader for the runners that end with a line of counts and begin each failure with a line of its own.
import { captured, type Failure, type Reader, type Report, reportOf, sum, withoutRepeats } from './report.ts';

type Counts = Pick<Report, 'passed' | 'failed' | 'skipped' | 'unrun' | 'uncounted'>;

export interface Format {
  /** A line of the summary. */
  summary: RegExp;
  /** `count` adds up the first group of a pattern, wherever the summaries have it. */
  counts(count: (pattern: RegExp) => number, lines: string[]): Counts;
  /** Whether what is left of the output proves that nothing failed. By default, any summary does. */
  whole?(summaries: string[], lines: string[]): boolean;
  /** Each as often as the runner counts it. */
  failures(lines: string[], summaries: string[]): Failure[];
  skips?(lines: string[]): string[];
  /** A line that shows a failure, though it may not count or name one. */
  red?: RegExp;
  /** A line which says that there were no tests. */
  none?: RegExp;
  /** A line which says that some tests did not get to run. */
  stopped?: RegExp;
}

export const readerOf =
  (format: Format): Reader =>
  (lines) => {
    const summaries = lines.filter((line) => format.summary.test(line));
    const count = (pattern: RegExp) => sum(captured(summaries, pattern).map(Number));
    const counts = format.counts(count, lines);
    const { failed, failures } = withoutRepeats(counts.failed, format.failures(lines, summaries));
    const whole = summaries.length > 0 && (format.whole?.(summaries, lines) ?? true);
    const none = summaries.length === 0 && shows(lines, format.none);
    const red = shows(lines, format.red);
    if (!(whole || none || red || failed > 0 || failures.length > 0)) return undefined;
    return reportOf(
      {
        ...counts,
        passed: Math.max(counts.passed, 0),
        failed: Math.max(failed, Number(red)),
        failures,
        skips: format.skips?.(lines),
        incomplete: shows(lines, format.stopped) || failures.some(({ name, file }) => name === file),
        uncounted: counts.uncounted || (summaries.length === 0 && !none),
      },
      true,
    );
  };

export const shows = (lines: string[], pattern?: RegExp): boolean =>
  pattern !== undefined && lines.some((line) => pattern.test(line));

/** Something for each line that matches, made from the pattern's groups. */
export function each<T>(lines: string[], pattern: RegExp, make: (groups: string[], at: number) => T | undefined): T[] {
  const made: T[] = [];
  for (let at = 0; at < lines.length; at++) {
    const match = pattern.exec(lines[at] ?? '');
    const it = match && make(match.slice(1), at);
    if (it) made.push(it);
  }
  return made;
}

/** A recap's failures, or those above it. The recap is the list to trust, unless a pipe has cut it short. */
export function merged(above: Failure[], recap: Failure[]): Failure[] {
  const details = new Map(above.map(({ name, detail }) => [name, detail]));
  const recapped = new Set(recap.map(({ name }) => name));
  return above
    .filter(({ name }) => !recapped.has(name))
    .concat(recap.map((it) => ({ ...it, detail: details.get(it.name) ?? it.detail })));
}
