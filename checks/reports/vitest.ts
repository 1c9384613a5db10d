import {
  captured,
  detailAt,
  distinct,
  explained,
  type Failure,
  labelled,
  type Reader,
  reportOf,
  sum,
  total,
} from './report.ts';

const HEADING = /^ FAIL {2}/;
/** A project's name comes before a file's: between bars, or padded when it is coloured. */
const PROJECT = /^(\|[^|]*\| | .*? {2})/;

export const readVitest: Reader = (lines) => {
  const files = labelled(lines, /^ *Test Files {2}(?=\d|no tests)/);
  const tests = labelled(lines, /^ *Tests {2}(?=\d|no tests)/);
  const unhandled = tests.length > 0 ? total(labelled(lines, /^ *Errors {2}(?=\d)/), 'error') : 0;
  const failures = explained(distinct(failuresIn(lines)), straysIn(lines));
  const unloaded = failures.filter(({ name, file }) => name === file).length;
  const failed = Math.max(total(tests, 'failed') + unloaded, total(files, 'failed')) + unhandled;
  const whole = (files.length > 0 && tests.length > 0) || lines.some((line) => line.startsWith('No test files found'));
  const passed = total(tests, 'passed');
  const skipped = total(tests, 'todo') + total(tests, 'expected fail');
  const unrun = total(tests, 'skipped');
  // With --bail, the parts fall short of the number in brackets.
  const found = sum(captured(tests, /\((\d+)\)$/).map(Number));
  const incomplete = unloaded > 0 || passed + total(tests, 'failed') + skipped + unrun < found;
  const skips = captured(lines, /^ +[↓□] (.+)/).map(skipName);
  return reportOf(
    { passed, failed, failures, skipped, unrun, skips, incomplete, uncounted: tests.length === 0 },
    whole,
  );
};

/** A file that is skipped as a whole is named by its path. */
const skipName = (title: string) =>
  title
    .replace(PROJECT, '')
    .replace(/^\S+\.[cm]?[jt]sx? > /, '')
    .replace(/ \(\d+ tests? \|.*| \d+ms( \[.*\])?$/, '');

function straysIn(lines: string[]) {
  let error: string | undefined;
  return lines.flatMap((line, at) => {
    if (/^⎯+ (Uncaught Exception|Unhandled Rejection) /.test(line)) error = lines[at + 1];
    const file = /^This error originated in "(.+?)" test file/.exec(line)?.[1];
    return file ? [{ file, error }] : [];
  });
}

function failuresIn(lines: string[]): Failure[] {
  const failures: Failure[] = [];
  let detail: string | undefined;
  // Backwards, since tests that fail with one error are listed together above it.
  for (let at = lines.length - 1; at >= 0; at--) {
    const line = lines[at] ?? '';
    if (!HEADING.test(line)) continue;
    if (!HEADING.test(lines[at + 1] ?? '')) detail = detailAt(lines, at + 1, (next) => /^( ❯ |⎯)/.test(next));
    const [file = '', ...path] = line.replace(HEADING, '').replace(PROJECT, '').split(' > ');
    const unloaded = file.endsWith(' ]') ? file.split(' [ ')[0] : undefined;
    if (path.length > 0) failures.push({ name: path.join(' > '), file, detail });
    else if (unloaded) failures.push({ name: unloaded, file: unloaded, detail });
  }
  return failures.reverse();
}
