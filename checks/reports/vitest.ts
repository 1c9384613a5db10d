import { each } from './format.ts';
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

/** A client may trim the space from the first line. */
const HEADING = /^ ?FAIL {2}/;
/** A project's name comes before a file's: between bars, or padded when it is coloured. */
const PROJECT = /^(\|[^|]*\| | .*? {2})/;

export const readVitest: Reader = (lines) => {
  const files = labelled(lines, /^ *Test Files {2}(?=\d|no tests)/);
  const tests = labelled(lines, /^ *Tests {2}(?=\d|no tests)/);
  const unhandled = tests.length > 0 ? total(labelled(lines, /^ *Errors {2}(?=\d)/), 'error') : 0;
  const failures = explained(
    distinct(failuresIn(lines).concat(tests.length > 0 ? [] : crossed(lines))),
    straysIn(lines),
  );
  const unloaded = failures.filter(({ name, file }) => name === file).length;
  const live = tests.length > 0 ? 0 : sum(captured(lines, RED_FILE).map(Number));
  const failed = Math.max(total(tests, 'failed') + unloaded, total(files, 'failed'), live) + unhandled;
  const passed = tests.length > 0 ? total(tests, 'passed') : total(files, 'passed');
  // A file that does not load shows only among the files, so the line of the tests is no proof by itself.
  const whole =
    (files.length >= Math.max(tests.length, 1) && (tests.length > 0 || passed > 0)) ||
    lines.some((line) => line.startsWith('No test files found'));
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

const RED_FILE = /^ ?❯ .* \(\d+ tests? \| (\d+) failed/;

/** From the verbose list. The default one leaves out a test's suites in some versions. */
const crossed = (lines: string[]): Failure[] =>
  each(lines, /^ *× (?:\|[^|]*\| )?(\S+\.[cm]?[jt]sx?) > (.+)/, ([file, title = '']) => ({
    name: title.replace(/ \d+ms( \(retry x\d+\))?$/, ''),
    file,
  }));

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
