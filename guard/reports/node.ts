// `node --test`, with the TAP or the spec reporter. Both print a suite's result after those of its tests.
import { detailAt, detailOf, distinct, type Failure, labelled, type Reader, reportOf } from './report.ts';

export const readNode: Reader = (lines) => {
  const [passes, fails, cancels] = ['pass', 'fail', 'cancelled'].map((word) =>
    labelled(lines, new RegExp(`^[#ℹ] ${word} +(?=\\d+$)`)).map(Number),
  );
  const red = nested([...tapResults(lines), ...specResults(lines)]).filter(({ failed }) => failed);
  const failures = distinct(
    red.filter(({ parent }) => !parent).map(({ name, file, detail }) => ({ name, file, detail })),
  );
  // Node counts a test as failed when its subtest is, and one that timed out as cancelled.
  const counted = sum(fails) + sum(cancels);
  const failed = Math.max(counted - red.filter(({ parent, suite }) => parent && !suite).length, Math.min(counted, 1));
  return reportOf({ passed: sum(passes), failed, failures }, Boolean(passes?.length && fails?.length));
};

const sum = (numbers: number[] = []) => numbers.reduce((a, b) => a + b, 0);

interface Result extends Failure {
  indent: number;
  failed: boolean;
  /** Failed because something under it did. */
  parent?: boolean;
  suite?: boolean;
}

const MAX_NAME = 1000;

/** Puts each suite's name before those of the failures under it. */
function nested(results: Result[]): Result[] {
  const open: Result[] = [];
  for (const result of results) {
    for (let at = open.length - 1; at >= 0; at--) {
      const child = open[at];
      if (!child || child.indent <= result.indent) break;
      child.name = `${result.name} > ${child.name}`.slice(-MAX_NAME);
      child.indent = result.indent;
      // The cause is in the suite's hook.
      if (child.detail?.includes('did not finish before its parent')) child.detail = result.detail ?? child.detail;
      result.parent = true;
    }
    if (result.failed) open.push(result);
  }
  return results;
}

const withoutPosition = (location?: string) => location?.replace(/:\d+:\d+$/, '');
const unquoted = (text?: string) => text?.replace(/^(['"`])(.*)\1$/, '$2');
const DIRECTIVE = / # (SKIP|TODO)\b/i;

function tapResults(lines: string[]): Result[] {
  const results: Result[] = [];
  let open: Result | undefined;
  for (const [at, line] of lines.entries()) {
    const [, spaces = '', not, title] = /^( *)(not )?ok \d+ - (.*)/.exec(line) ?? [];
    if (title !== undefined && lines[at + 1] === `${spaces}  ---`) {
      open = {
        name: title.replace(/\\([#\\])/g, '$1'),
        indent: spaces.length,
        failed: !!not && !DIRECTIVE.test(title),
      };
      results.push(open);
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
  for (const [at, line] of lines.entries()) {
    const [, spaces = '', mark, title] = /^( *)([✖✔▶]) (.*)/.exec(line) ?? [];
    if (title === undefined || DIRECTIVE.test(title)) continue;
    const file = withoutPosition(/^test at (.*)/.exec(lines[at - 1] ?? '')?.[1]);
    // Only a cancelled subtest has no duration. Linters print this mark too.
    if (!file && !DURATION.test(title) && (mark !== '✖' || !spaces)) continue;
    const result: Result = { name: title.replace(DURATION, ''), indent: spaces.length, failed: mark === '✖' };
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
