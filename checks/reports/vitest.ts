import { detailAt, distinct, type Failure, labelled, type Reader, reportOf, total } from './report.ts';

const HEADING = /^ FAIL {2}/;

export const readVitest: Reader = (lines) => {
  const files = labelled(lines, /^ *Test Files {2}(?=\d|no tests)/);
  const tests = labelled(lines, /^ *Tests {2}(?=\d|no tests)/);
  const unhandled = tests.length > 0 ? total(labelled(lines, /^ *Errors {2}(?=\d)/), 'error') : 0;
  const failures = distinct(failuresIn(lines));
  const unloaded = failures.filter(({ name, file }) => name === file).length;
  const failed = Math.max(total(tests, 'failed') + unloaded, total(files, 'failed')) + unhandled;
  const whole = (files.length > 0 && tests.length > 0) || lines.some((line) => line.startsWith('No test files found'));
  return reportOf({ passed: total(tests, 'passed'), failed, failures }, whole);
};

function failuresIn(lines: string[]): Failure[] {
  const failures: Failure[] = [];
  let detail: string | undefined;
  // Backwards, since tests that fail with one error are listed together above it.
  for (let at = lines.length - 1; at >= 0; at--) {
    const line = lines[at] ?? '';
    if (!HEADING.test(line)) continue;
    if (!HEADING.test(lines[at + 1] ?? '')) detail = detailAt(lines, at + 1, (next) => /^( ❯ |⎯)/.test(next));
    // A project's name comes first: between bars, or padded when it is coloured.
    const [file = '', ...path] = line
      .replace(HEADING, '')
      .replace(/^(\|[^|]*\| | .*? {2})/, '')
      .split(' > ');
    const unloaded = file.endsWith(' ]') ? file.split(' [ ')[0] : undefined;
    if (path.length > 0) failures.push({ name: path.join(' > '), file, detail });
    else if (unloaded) failures.push({ name: unloaded, file: unloaded, detail });
  }
  return failures.reverse();
}
