// TAP from anything but `node --test`: tape, bats, Test::More and others.
import { causes, nested, type Result } from './nested.ts';
import { DIRECTIVE, inNodeSummary, isNodeResult } from './node.ts';
import { readProve } from './prove.ts';
import { detailAt, detailOf, labelled, type Reader, reportOf, sum } from './report.ts';

export const readTap: Reader = (lines) => {
  const [prove, stream] = [readProve(lines), readStream(lines)];
  // A verbose prove sums up the TAP that it shows. If it passed, red TAP is another program's.
  return !prove || (prove.failed === 0 && stream?.failed) ? stream : { ...prove, skips: stream?.skips };
};

const DIED = /^# (Looks like (you failed|you planned|your test exited)|bats warning: Executed) /;
const STOPPED = /^(Bail out!|# (Looks like (you planned|your test exited)|bats warning: Executed) )/;

const readStream: Reader = (lines) => {
  const summary = lines.filter((line, at) => /^(1\.\.\d|# \w+ +\d+$)/.test(line) && !inNodeSummary(lines, at));
  const count = (word: string) => sum(labelled(summary, new RegExp(`^# ${word} +`)).map(Number));
  const plans = summary.flatMap((line) => /^1\.\.(\d+)(?: +#.*)?$/.exec(line)?.[1] ?? []).map(Number);
  const points = pointsIn(lines);
  const failures = causes(nested(points.map((point) => ({ ...point })))).concat(
    labelled(lines, /^Bail out!/).map((reason) => ({ name: 'Bail out!', detail: detailOf([reason]) })),
  );
  const red = Number(count('fail') > 0 || lines.some((line) => DIED.test(line)));
  const skips = points.filter(({ excuse }) => excuse !== undefined).map(({ name }) => name);
  const skipped = Math.max(skips.length, count('skip') + count('todo'));
  const incomplete = lines.some((line) => STOPPED.test(line));
  const read = { failures, skipped, skips, incomplete };
  // Only a result for every planned test shows that no failure was cut off.
  if (plans.length > 0 && points.filter(({ indent }) => indent === 0).length === sum(plans)) {
    const leaves = points.filter(({ indent }, at) => (points[at - 1]?.indent ?? 0) <= indent);
    return reportOf({ ...read, passed: leaves.filter(({ passed }) => passed).length, failed: red }, true);
  }
  // Tape's summary counts skips and todos as passes.
  const passed = Math.max(count('pass') - count('skip') - count('todo'), 0);
  const summarised =
    (plans.length > 0 || summary.includes('# fail 0')) && count('tests') > 0 && count('tests') === count('pass');
  return reportOf(
    { ...read, passed, failed: Math.max(count('fail'), red), uncounted: count('tests') === 0 },
    summarised,
  );
};

type Point = Result & { passed: boolean };

/** Without a number or a dash, `ok` is any program's word. */
const POINT = /^((?: {4})*)(not )?ok(?: (\d+)(?: -)?| -)( .*)?$/;
const TIMING = /( # time=.*| in \d+ms| # timeout after .*| \{)$/;

/** Each after its subtests, which count only under a parent that agrees with them. */
function pointsIn(lines: string[]): Point[] {
  const points: Point[] = [];
  const braced: Point[] = [];
  let heading = '';
  const add = (point: Point) => {
    // What fails under a todo does not fail the run.
    if (!point.failed)
      for (let at = points.length - 1; (points[at]?.indent ?? 0) > point.indent; at--)
        Object.assign(points[at] ?? {}, { failed: false });
    points.push(point);
  };
  for (const [at, line] of lines.entries()) {
    if (line.startsWith('# ')) heading = line.slice(2);
    const closed = line.endsWith('}') && braced.at(-1)?.indent === line.length - 1 ? braced.pop() : undefined;
    if (closed) add(closed);
    const [, spaces, not, number, title = ''] = POINT.exec(line) ?? [];
    if (spaces === undefined || isNodeResult(lines, at)) continue;
    const [named = '', , excuse] = title.split(DIRECTIVE);
    const counts = excuse === undefined;
    const own =
      named
        .replace(TIMING, '')
        .replace(/\\([#\\])/g, '$1')
        .trim() || `test ${number}`;
    // Tape names an assertion by its kind, under a comment with the name of its test.
    const name = heading && lines[at + 2]?.startsWith('    operator: ') ? `${heading} > ${own}` : own;
    const detail = not && detailAt(lines, at + (lines[at + 1]?.endsWith(' ---') ? 2 : 1), endsDetail);
    const point = { name, detail, excuse, indent: spaces.length, failed: counts && !!not, passed: counts && !not };
    // In this form the subtests come after their parent, up to a closing brace.
    if (title.endsWith(' {') && /^ {4,}(1\.\.|ok |not ok )/.test(lines[at + 1] ?? '')) braced.push(point);
    else add(point);
  }
  for (const point of braced.reverse()) add(point);
  // Indented results with no parent are quoted in some other output.
  return points.slice(0, points.findLastIndex(({ indent }) => indent === 0) + 1);
}

const endsDetail = (line: string) =>
  /^(?:[^ #]|$| *(?:(?:not )?ok |1\.\.|\.\.\.$|at:? |stack:|# Looks like |# Subtest))/.test(line);
