// `node --test`, with the TAP or the spec reporter. Both print a suite's result after those of its tests.
import { causes, nested, type Result } from './nested.ts';
import { detailAt, detailOf, explained, labelled, type Reader, reportOf, sum } from './report.ts';

export const readNode: Reader = (lines) => {
  // Skips and todos are counted below the line that marks the summary as Node's.
  const summary = lines.filter(
    (line, at) =>
      /^[#ℹ] \w+ \d+$/.test(line) &&
      (line.startsWith('ℹ') || inNodeSummary(lines, / (skipped|todo) /.test(line) ? at - 2 : at)),
  );
  const [tests, passes, fails, cancels, skips, todos] = ['tests', 'pass', 'fail', 'cancelled', 'skipped', 'todo'].map(
    (word) => labelled(summary, new RegExp(`^[#ℹ] ${word} +(?=\\d+$)`)).map(Number),
  );
  const results = [...tapResults(lines), ...specResults(lines)];
  const files = results.filter(({ name, indent, failed }) => !failed && !indent && FILE.test(name)).length;
  const red = nested(results).filter(({ failed }) => failed);
  const failures = explained(causes(red), straysIn(lines));
  // Node counts a test as failed when its subtest is, and one that timed out as cancelled.
  const counted = sum(fails) + sum(cancels);
  const repeats = red.filter(({ parent, suite }) => !parent || !suite).length - failures.length;
  const excused = results.filter(({ excuse }) => excuse !== undefined);
  // Before version 22, it reports what a filter left out as skipped.
  const skipped = excused.filter(({ excuse }) => !excuse?.includes('test name does not match pattern'));
  return reportOf(
    {
      passed: sum(passes),
      failed: Math.max(counted - repeats, Math.min(counted, 1)),
      failures,
      files,
      // It does not count a suite that is skipped, nor the tests in it.
      skipped: Math.max(sum(skips) + sum(todos) - (excused.length - skipped.length), skipped.length),
      skips: skipped.map(({ name }) => name),
      incomplete: red.some(({ name, parent, suite }) => !parent && (suite || FILE.test(name))),
      uncounted: !fails?.length,
    },
    // With the cancelled tests filtered out, only the total shows that there were none.
    Boolean(passes?.length && fails?.length && (cancels?.length || sum(tests) === sum(passes) + sum(skips))),
  );
};

const FILE = /\.[cm]?[jt]s$/;

/** Of a file that crashed, Node says only `test failed`. What the file printed as it died comes just above that. */
const crashOn = (line: string) => /^(?:# )?(\w*Error(?: \[\w+\])?: (?!Test (?:hook )?").*)/.exec(line)?.[1];

const straysIn = (lines: string[]) =>
  lines.flatMap((line) => {
    const [, file, error] = /^[#ℹ] \w+: Test .*? at (\S+):\d+:\d+ generated .*?the error "(.*)" and /.exec(line) ?? [];
    return file ? [{ file, error }] : [];
  });

/** Other TAP producers print `# pass` and `# fail` too, but no `# cancelled` under them. */
export const inNodeSummary = (lines: string[], at: number): boolean =>
  lines.slice(Math.max(at, 0), at + 6).some((line) => /^[#ℹ] cancelled \d+$/.test(line));

/** Whether the TAP result on a line is one of Node's. */
export const isNodeResult = (lines: string[], at: number): boolean =>
  /^ +---$/.test(lines[at + 1] ?? '') && /^ +duration_ms: /.test(lines[at + 2] ?? '');

const withoutPosition = (location?: string) => location?.replace(/:\d+:\d+$/, '');
const unquoted = (text?: string) => text?.replace(/^(['"`])(.*)\1$/, '$2');
export const DIRECTIVE = / # (SKIP|TODO)\b/i;

function tapResults(lines: string[]): Result[] {
  const results: Result[] = [];
  let open: Result | undefined;
  let crash: string | undefined;
  for (const [at, line] of lines.entries()) {
    crash = crashOn(line) ?? crash;
    const [, spaces = '', not, title] = /^( *)(not )?ok \d+ - (.*)/.exec(line) ?? [];
    if (title !== undefined && isNodeResult(lines, at)) {
      const [escaped = '', , excuse] = title.split(DIRECTIVE);
      const name = escaped.replace(/\\([#\\])/g, '$1');
      const message = FILE.test(name) ? crash : undefined;
      open = { name, message, excuse, indent: spaces.length, failed: !!not && excuse === undefined };
      results.push(open);
      crash = undefined;
    }
    const [, margin = '', key, value] = /^( +)(\w+): (.*)/.exec(line) ?? [];
    if (!open?.failed || margin.length !== open.indent + 2) continue;
    if (key === 'location') open.file = withoutPosition(unquoted(value))?.replaceAll('\\\\', '\\');
    if (key === 'type') open.suite = value === "'suite'";
    if (key === 'failureType') open.parent = value === "'subtestsFailed'";
    if (key !== 'error') continue;
    const ends = (next: string) => next !== '' && !next.startsWith(`${margin} `);
    open.detail = value === '|-' ? detailAt(lines, at + 1, ends) : detailOf([unquoted(value) ?? '']);
  }
  return results;
}

const DURATION = / \([\d.]+ms\)$/;

/** The tree has the suites. The recap after the summary has the files, and may be all that a tail keeps. */
function specResults(lines: string[]): Result[] {
  const results: Result[] = [];
  const awaited = new Map<string, Result[]>();
  let recapped = false;
  let crash: string | undefined;
  for (const [at, line] of lines.entries()) {
    crash = crashOn(line) ?? crash;
    const [, spaces = '', mark, title] = /^( *)([✖✔▶﹣⚠]) (.*)/.exec(line) ?? [];
    if (title === undefined) continue;
    const printed = crash;
    crash = undefined;
    const file = withoutPosition(/^test at (.*)/.exec(lines[at - 1] ?? '')?.[1]);
    // A reason takes the place of the word SKIP or TODO.
    const [own = '', excuse] = title.split(/ \([\d.]+ms\) # | # (?=SKIP$|TODO$)/);
    if (excuse !== undefined) {
      if (!file) results.push({ name: own, excuse, indent: spaces.length, failed: false });
      continue;
    }
    // Only a cancelled subtest has no duration. Linters print this mark too.
    if (!file && !DURATION.test(title) && (mark !== '✖' || !spaces)) continue;
    const result: Result = { name: title.replace(DURATION, ''), indent: spaces.length, failed: mark === '✖' };
    if (FILE.test(result.name)) result.message = printed;
    if (!result.failed) results.push(result);
    else if (file) {
      recapped = true;
      const inTree = awaited.get(title)?.pop();
      Object.assign(inTree ?? result, { file, detail: detailAt(lines, at + 1, (next) => /^(\S| +at )/.test(next)) });
      if (!inTree) results.push(result);
    } else {
      results.push(result);
      const same = awaited.get(title) ?? [];
      same.push(result);
      awaited.set(title, same);
    }
  }
  if (!recapped && !lines.some((line) => line.startsWith('ℹ fail '))) return [];
  // The recap leaves out what failed only through its subtests.
  if (recapped) for (const result of [...awaited.values()].flat()) result.parent = true;
  return results;
}
