// `node --test`, with the TAP or the spec reporter. Both print a suite's result after those of its tests.
import { causes, nested, type Result } from './nested.ts';
import { detailAt, detailOf, labelled, type Reader, reportOf, sum } from './report.ts';

export const readNode: Reader = (lines) => {
  const summary = lines.filter((line, at) => /^[#ℹ] \w+ \d+$/.test(line) && inNodeSummary(lines, at));
  const [passes, fails, cancels] = ['pass', 'fail', 'cancelled'].map((word) =>
    labelled(summary, new RegExp(`^[#ℹ] ${word} +(?=\\d+$)`)).map(Number),
  );
  const results = [...tapResults(lines), ...specResults(lines)];
  const files = results.filter(({ name, indent, failed }) => !failed && !indent && /\.[cm]?[jt]s$/.test(name)).length;
  const red = nested(results).filter(({ failed }) => failed);
  const failures = causes(red);
  // Node counts a test as failed when its subtest is, and one that timed out as cancelled.
  const counted = sum(fails) + sum(cancels);
  const failed = Math.max(counted - red.filter(({ parent, suite }) => parent && !suite).length, Math.min(counted, 1));
  const report = reportOf({ passed: sum(passes), failed, failures }, Boolean(passes?.length && fails?.length));
  return report && files > 0 ? { ...report, files } : report;
};

/** Other TAP producers print `# pass` and `# fail` too, but no `# cancelled` under them. */
export const inNodeSummary = (lines: string[], at: number): boolean =>
  lines.slice(at, at + 6).some((line) => /^[#ℹ] cancelled \d+$/.test(line));

/** Whether the TAP result on a line is one of Node's. */
export const isNodeResult = (lines: string[], at: number): boolean =>
  /^ +---$/.test(lines[at + 1] ?? '') && /^ +duration_ms: /.test(lines[at + 2] ?? '');

const withoutPosition = (location?: string) => location?.replace(/:\d+:\d+$/, '');
const unquoted = (text?: string) => text?.replace(/^(['"`])(.*)\1$/, '$2');
export const DIRECTIVE = / # (SKIP|TODO)\b/i;

function tapResults(lines: string[]): Result[] {
  const results: Result[] = [];
  let open: Result | undefined;
  for (const [at, line] of lines.entries()) {
    const [, spaces = '', not, title] = /^( *)(not )?ok \d+ - (.*)/.exec(line) ?? [];
    if (title !== undefined && isNodeResult(lines, at)) {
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
