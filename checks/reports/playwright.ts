// Playwright's list, line and dot reporters. Its summary has a line for each outcome, with the passes last.
import { each, readerOf, shows } from './format.ts';
import { captured, detailAt, type Failure, sum } from './report.ts';

/** A test that fails in several projects is one failure. */
const TEST = String.raw`(?:\[[^\]]+\] › )?([^\s›][^›]*?):(\d+:\d+) › (.+)`;
const LISTED = new RegExp(`^(?: {4}|(?=\\[[^\\d]))${TEST}`);
const HEADING = new RegExp(String.raw`^ {0,2}\d+\) ${TEST}`);
const [CROSSED, TICKED, DASHED] = ['[✘x]', '(?:✓|ok)', '-'].map(
  (mark) => new RegExp(String.raw`^ {0,2}${mark} +\d+ ${TEST}`),
) as [RegExp, RegExp, RegExp];

const PASSED = /^ {0,2}\d+ passed \([\d.]+(ms|[smhd])\)$/;
const OUTCOME = /^ {0,2}\d+ (failed|interrupted|flaky|skipped|did not run)$/;
const RUNNING = /^Running (\d+) tests? using \d+ workers?/;
const isOwn = (line: string) => PASSED.test(line) || RUNNING.test(line) || (line.includes(' › ') && LISTED.test(line));

export const readPlaywright = readerOf({
  summary: new RegExp(`${PASSED.source}|${OUTCOME.source}`),
  counts: (count, lines) => ({
    passed: count(/(\d+) (?:passed|flaky)/),
    failed: count(/(\d+) failed/) && lines.some(isOwn) ? count(/(\d+) failed/) : 0,
    skipped: count(/(\d+) skipped/),
    uncounted: !shows(lines, /^ {0,2}\d+ failed$/) && !isWhole(lines),
  }),
  whole: (_, lines) => isWhole(lines) && !shows(lines, /^ {0,2}\d+ (interrupted|did not run)$/),
  failures: failuresIn,
  skips: (lines) => each(lines, DASHED, (groups) => testOf(groups).name),
  red: /^ {0,2}\d+ errors? (was|were) not a part of any test/,
  none: /^Error: No tests found\.?$/,
  stopped: /^( {0,2}\d+ (interrupted|did not run)$|Testing stopped early after )/,
});

/** The last lines of a red run are those of a green one, so the gap above the summary must show, or all be counted. */
function isWhole(lines: string[]): boolean {
  let [gap, listing, whole, counted] = [false, false, false, 0];
  for (const line of lines) {
    if (PASSED.test(line)) whole = gap;
    const counts = PASSED.test(line) || OUTCOME.test(line);
    if (counts) counted += Number.parseInt(line, 10);
    listing = counts || (listing && LISTED.test(line));
    if (!listing) gap = /^($| {2}Consider .* slow (test )?files)/.test(line);
  }
  return whole || (counted > 0 && counted === sum(captured(lines, RUNNING).map(Number)));
}

function testOf([file = '', position, title = '']: string[]) {
  const name = title.replace(/(?<! ) ─+$| \([\d.]+(ms|[smh])\)$/, '').replace(/ \(retry #\d+\)$/, '');
  return { name: name.replaceAll(' › ', ' > '), file, place: `${file}:${position}` };
}

const endsMessage = (line: string) =>
  /^( +(> )?\d+ \|| +at | +(Call log|Error Context):| +attachment #| {0,2}\S)/.test(line);

function failuresIn(lines: string[], summaries: string[]): Failure[] {
  if (shows(lines, /^Error: No tests found/)) return unloaded(lines);
  if (!lines.some((line) => line.includes(' › '))) return [];
  const headed = each(lines, HEADING, (groups, at) => ({
    ...testOf(groups),
    detail: detailAt(lines, at + 1, endsMessage),
  }));
  // A heading also names the step that failed, so it is known by its place. Tests made in a loop share one.
  const details = new Map(
    headed.flatMap(({ place, name, detail }) => [place, place + name].map((key) => [key, detail])),
  );
  const { failed, flaky } = recapOf(lines);
  const key = ({ place, name }: Test) => place + name;
  const mended = new Set([...flaky, ...each(lines, TICKED, testOf)].map(key));
  const crossed = each(lines, CROSSED, testOf);
  const green = summaries.length > 0 && !shows(summaries, /failed/);
  const live = new Map((crossed.length > 0 ? crossed : headed).map((it) => [key(it), it]));
  const tests = failed.length > 0 || green ? failed : [...live.values()].filter((it) => !mended.has(key(it)));
  return tests.map((it) => ({ name: it.name, file: it.file, detail: details.get(key(it)) ?? details.get(it.place) }));
}

type Test = ReturnType<typeof testOf>;

/** A list whose heading is cut off could be that of the flaky tests, unless theirs comes after it. */
function recapOf(lines: string[]) {
  const [failed, flaky]: [Test[], Test[]] = [[], []];
  let list: Test[] | undefined = shows(lines, /^ {2}\d+ flaky$/) ? failed : undefined;
  for (const line of lines) {
    const outcome = OUTCOME.exec(line)?.[1];
    const test = LISTED.exec(line);
    if (test) list?.push(testOf(test.slice(1)));
    else list = outcome === 'failed' ? failed : outcome === 'flaky' ? flaky : undefined;
  }
  return { failed, flaky };
}

/** If a file does not load, it says that there are no tests. */
function unloaded(lines: string[]): Failure[] {
  let detail: string | undefined;
  return each(lines, /^(?:(\w*Error: .*)| {3}at (\S+):\d+$)/, ([error, file]) => {
    detail = error ?? detail;
    return file ? { name: file, file, detail } : undefined;
  });
}
