import { captured, detailAt, distinct, type Failure, labelled, type Reader, reportOf, total } from './report.ts';

export const readJest: Reader = (lines) => {
  const files = labelled(lines, /^Test Suites: +(?=\d)/);
  const tests = labelled(lines, /^Tests: +(?=\d.* total$)/);
  const failures = distinct(failuresIn(lines, tests.length > 0));
  const unloaded = failures.filter(({ name, file }) => name === file).length;
  const live = tests.length === 0 && lines.some((line) => RED.test(line));
  const failed = Math.max(total(tests, 'failed') + unloaded, total(files, 'failed'), Number(live));
  const passed = total(tests.length > 0 ? tests : files, 'passed');
  // A file that does not load shows only among the suites, so the line of the tests is no proof by itself.
  const whole =
    (files.length >= Math.max(tests.length, 1) && (tests.length > 0 || passed > 0)) ||
    lines.some((line) => line.startsWith('No tests found, exiting'));
  return reportOf(
    {
      passed,
      failed,
      failures,
      unrun: total(tests, 'skipped') + total(tests, 'todo'),
      skips: captured(lines, /^ +(?:○ skipped|✎ todo) (.+)/),
      // With --bail, `1 of 5 total`.
      incomplete: unloaded > 0 || files.some((it) => it.includes(' of ')),
      uncounted: tests.length === 0,
    },
    whole,
  );
};

/** A file that failed. Vitest's lines have two spaces, and go on after the file. */
const RED = /^(FAIL | FAIL {2})(\S+ )?\S+\.(test|spec)\.[cm]?[jt]sx?( \([\d.]+ m?s[^()]*\))?$/;

/** The code frame, the stack, or whatever comes next. */
const AFTER_MESSAGE = /^(\S| FAIL | PASS | {2}● | +(> )?\d+ \|| +at )/;

function failuresIn(lines: string[], summarised: boolean): Failure[] {
  const failures: Failure[] = [];
  let file: string | undefined;
  /** Other programs print bullets too, and so does jest under a file that passed. */
  let failing = summarised;
  for (const [at, line] of lines.entries()) {
    const heading = /^ ?(PASS|FAIL) /.exec(line);
    if (heading) {
      failing = heading[1] === 'FAIL';
      file = line
        .replace(/ \([\d.]+ m?s[^()]*\)$/, '')
        .split(' ')
        .at(-1);
    }
    if (line.startsWith('Test Suites: ')) failing = false;
    const title = /^(?: {2})?● (\S.*)/.exec(line)?.[1];
    if (!title || !(failing || (!file && title.includes(' › '))) || title === 'Console') continue;
    const name = title === 'Test suite failed to run' ? file : title.replaceAll(' › ', ' > ');
    if (name) failures.push({ name, file, detail: detailAt(lines, at + 1, (next) => AFTER_MESSAGE.test(next)) });
  }
  return failures;
}
