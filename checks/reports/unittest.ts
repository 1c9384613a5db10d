// Python's unittest, and Django's runner on top of it.
import { detailOf, type Failure, type Reader, reportOf, sum, withoutRepeats } from './report.ts';

const RULE = /^(-{70}|={70})$/;
const SKIP = / \.\.\. (skipped ['"]|expected failure$)/;
const VERDICT = /^(OK|FAILED|NO TESTS RAN)(?: \(((?:[a-z ]+=\d+,?)+)\))?$/;

export const readUnittest: Reader = (lines) => {
  const runs = lines.flatMap((line, at) => runOf(line, lines[at - 1] || lines[at - 2]) ?? []);
  const listed = lines.flatMap((_, at) => failureAt(lines, at) ?? []);
  if (runs.length + listed.length === 0) return undefined;
  // Subtests and whole classes add to the skips and failures but not to the tests run, so the marks count too.
  const marks = lines.map((line, at) => marksOf(line, lines[at + 1])).join('');
  const passed = Math.max(sum(runs.map((run) => run.passed)), marks.split('.').length - 1);
  const skipped = sum(runs.map((run) => run.skipped));
  const whole = runs.length > 0 && (passed > 0 || marks.length >= skipped);
  return reportOf(
    {
      passed,
      ...withoutRepeats(sum(runs.map((run) => run.failed)), listed),
      skipped,
      skips: lines.flatMap((line, at) => (SKIP.test(line) && (testOn(line) ?? testOn(lines[at - 1]))) || []),
      // A module that did not load has no suite in its name.
      incomplete: listed.some(({ name }) => !name.includes(' > ') || / > setUp(Class|Module)$/.test(name)),
      uncounted: runs.length === 0,
    },
    whole,
  );
};

/** The test that -v names at the start of a line. A docstring puts its result on the next. */
function testOn(line = ''): string | undefined {
  const [, method, id] = /^(\S+) \(([\p{L}\w.<>]+)\)/u.exec(line) ?? [];
  return method && id && `${suiteOf(id, method)} > ${method}`;
}

/** Python 3.11 and later repeat the method after its class. */
const suiteOf = (id: string, method: string) => (id.endsWith(`.${method}`) ? id.slice(0, -method.length - 1) : id);

function runOf(line: string, above = '') {
  const [, verdict, counts = ''] = VERDICT.exec(line) ?? [];
  if (!verdict) return undefined;
  const count = (key: string) => Number(new RegExp(`(?:^|, )${key}=(\\d+)`).exec(counts)?.[1] ?? 0);
  const failed = count('failures') + count('errors') + count('unexpected successes');
  const skipped = count('skipped') + count('expected failures');
  const ran = /^Ran (\d+) tests? in [\d.]+s$/.exec(above)?.[1];
  if (!ran && failed === 0) return undefined;
  const passed = Math.max(Number(ran ?? 0) - failed - skipped, 0);
  return { passed, failed: Math.max(failed, Number(verdict === 'FAILED')), skipped };
}

/** A line's results as the plain runner marks them, with a dot for a pass. */
function marksOf(line: string, below = ''): string {
  if (RULE.test(below) && /^[.sxuEF]+$/.test(line)) return line;
  // Cargo ends its lines the same way.
  if (line.endsWith(' ... ok') && !line.startsWith('test ')) return '.';
  return SKIP.test(line) ? 's' : '';
}

const HEADING = /^(?:FAIL|ERROR|UNEXPECTED SUCCESS): (\S+) \(([\p{L}\w.<>]+)\)(?: (.*))?$/u;

function failureAt(lines: string[], at: number): Failure | undefined {
  if (!lines[at - 1]?.startsWith('=====')) return undefined;
  const [, method, id, subtest] = HEADING.exec(lines[at] ?? '') ?? [];
  if (!method || !id) return undefined;
  const suite = suiteOf(id, method);
  const path = suite.endsWith('._FailedTest') ? [method] : [suite, method, subtest?.replace(/ at 0x[\da-f]+/gi, '')];
  const traceback = tracebackAt(lines, at + 1);
  const frame = traceback.find((line) => line.startsWith('  File "') && line.endsWith(`, in ${method}`));
  const message = traceback.slice(traceback.findLastIndex((line) => line.startsWith('  File "')) + 1);
  return {
    name: path.filter(Boolean).join(' > '),
    file: frame?.split('"')[1],
    detail: detailOf(message.filter((line) => !line.startsWith('    '))),
  };
}

/** Between the rule under a heading, which the test's docstring may come before, and the next rule. */
function tracebackAt(lines: string[], start: number): string[] {
  const from = start + (RULE.test(lines[start] ?? '') ? 1 : 2);
  if (!lines[from - 1]?.startsWith('-----') || lines[from]?.startsWith('Ran ')) return [];
  let to = from;
  while (to < lines.length && !/^(-{70}$|={5})/.test(lines[to] ?? '')) to++;
  return lines.slice(from, to);
}
