import { captured, detailAt, type Failure, type Reader, reportOf, total, withoutRepeats } from './report.ts';

const PASSING = /^(?: {2})?\d+ passing \(\d+(ms|[smh])\)$/;
const FAILING = /^(?: {2})?\d+ failing$/;

export const readMocha: Reader = (lines) => {
  const passes = lines.filter((line) => PASSING.test(line));
  const fails = lines.filter(
    (line, at) => FAILING.test(line) && (passes.length > 0 || lines[at + 2]?.startsWith('  1) ')),
  );
  const { failed, failures } = withoutRepeats(total(fails, 'failing'), failuresIn(lines, passes.length > 0));
  const whole = passes.length > 0 || lines.some((line) => line.startsWith('Error: No test files found'));
  const skipped = total(captured(lines, /^ {2}(\d+ pending)$/), 'pending');
  // Below the summary, a dash begins a line of a diff.
  const tree = skipped > 0 ? lines.slice(0, lines.findLastIndex((line) => PASSING.test(line)) + 1) : [];
  return reportOf(
    {
      passed: total(passes, 'passing'),
      failed,
      failures,
      skipped,
      skips: captured(tree, /^(?: {2})+- (.+)/),
      // A failed hook ends its suite.
      incomplete: failures.some(({ name }) => /"(before all|before each|after each)" hook/.test(name)),
      uncounted: passes.length + fails.length === 0,
    },
    whole,
  );
};

/** From the recap under the summary: the tree above it numbers its failures too, but without their suites. */
function failuresIn(lines: string[], summarised: boolean): Failure[] {
  const failures: Failure[] = [];
  let recap = false;
  for (const [at, line] of lines.entries()) {
    if (PASSING.test(line) || FAILING.test(line)) recap = FAILING.test(line);
    const first = /^ {2}\d+\) (.+)/.exec(line)?.[1];
    if (!first || (summarised && !recap)) continue;
    const path = [first];
    // Each title stands two columns deeper than its suite's.
    for (let next = lines[at + 1]; next?.search(/\S/) === 5 + 2 * path.length; next = lines[at + path.length])
      path.push(next.trim());
    const name = path.join(' > ');
    const start = at + path.length;
    // Any program may print a numbered list.
    if (!name.endsWith(':') || !(recap || /^\n? {5,6}\w*Error\b/.test(lines.slice(start, start + 2).join('\n'))))
      continue;
    failures.push({
      name: name.slice(0, -1),
      detail: detailAt(lines, start, (next) => /^( +at | {2}\d+\) )/.test(next)),
    });
  }
  return failures;
}
