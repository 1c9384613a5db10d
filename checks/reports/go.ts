// `go test`: plain, -v or -json. A package's verdict comes after its tests.
import { detailAt, detailOf, distinct, type Failure, MAX_DETAIL_LINES, type Reader, reportOf, sum } from './report.ts';

const VERDICT = /^(ok {2}|FAIL|\? {3})\t(\S+)(?=\t[\d.]+s|\t\(cached\)|\t\[no test files\]| \[\w+ failed\])/;
const NO_PACKAGE = 'FAIL\t [setup failed]';
const UNBUILT = / failed\]$/;
const RESULT = /^ *--- (PASS|FAIL|SKIP): (\S+) \([\d.]+s\)$/;

export const readGo: Reader = (output) => {
  const decoded = jsonOutput(output);
  const lines = decoded.length > 0 ? output.concat(decoded) : output;
  if (!lines.some((line) => VERDICT.test(line) || RESULT.test(line) || line === NO_PACKAGE)) return undefined;
  const packages = packagesIn(lines);
  const passed = sum(packages.map(passesOf));
  const failures = distinct(packages.flatMap(failuresOf));
  // A red run ends with this line, even if its last package passed. With -json it does not, so a tail of a red
  // run can be the same as a whole green one.
  const unnamed = packages.filter((it) => it.verdict?.startsWith('FAIL') && failuresOf(it).length === 0).length;
  const failed = Math.max(failures.length + unnamed, Number(lines.includes('FAIL') || lines.includes(NO_PACKAGE)));
  const skips = packages.flatMap((it) => testsThat('SKIP', it).map((test) => nameOf(test, it)));
  // A tail that begins among the lines of a test has lost that test's name.
  const beheaded = /^ {4}(\S+\.go:\d+: | {4})/.test(lines[0] ?? '');
  const incomplete = beheaded || packages.some(isBroken);
  const uncounted = failed > failures.length || packages.some(({ verdict }) => !verdict);
  // The tests that passed may be in the part that was cut off.
  const cut =
    decoded.length > 0
      ? !output.find((line) => line.includes('"Action":'))?.includes('"Action":"start"')
      : packages.some(({ results, logs }) => [...results.keys()].some((test) => !logs.has(test)));
  const whole = packages.every(({ verdict }) => verdict) && (passed > 0 ? decoded.length === 0 : !cut);
  return reportOf({ passed, failed, failures, skipped: skips.length, skips, incomplete, uncounted }, whole);
};

/** The text inside -json events, a package at a time, since packages that run together interleave. */
function jsonOutput(lines: string[]): string[] {
  const packages = new Map<string, string[]>();
  for (const line of lines) {
    if (!/^\{"(Time|Action|ImportPath)":.*"Output":/.test(line)) continue;
    try {
      const { Package = '', Output }: { Package?: string; Output: string } = JSON.parse(line);
      const texts = packages.get(Package) ?? [];
      texts.push(Output.trimEnd());
      packages.set(Package, texts);
    } catch {
      // Cut for its length, so it is a test's own output and no result.
    }
  }
  return [...packages.values()].flat();
}

interface Log {
  first: string[];
  /** The last entry, which is the one that ended the test: what was logged to debug it comes before. */
  last: string[];
}

const ENTRY = /^ +\S+\.go:\d+:( |$)/;
const DEBUG = /\.go:\d+: \W*(debug|dbg|trace)\b/i;

interface Package {
  name?: string;
  verdict?: string;
  results: Map<string, string>;
  logs: Map<string, Log>;
  /** Why it did not build, or its panic. */
  crash?: string;
}

function packagesIn(lines: string[]): Package[] {
  const packages: Package[] = [];
  const builds = new Map<string, string | undefined>();
  let open: Package = { results: new Map(), logs: new Map() };
  let log: Log | undefined;
  let entry: string[] = [];
  /** What the toolchain says of a file that it cannot use belongs to no package. */
  let fault: string | undefined;
  for (const [at, line] of lines.entries()) {
    const [, status, ended] = RESULT.exec(line) ?? [];
    // With -count, one failure decides.
    if (status && ended && open.results.get(ended) !== 'FAIL') open.results.set(ended, status);
    const test = status === 'FAIL' ? ended : /^=== (?:RUN|CONT|NAME) +(\S+)$/.exec(line)?.[1];
    if (test) open.logs.set(test, open.logs.get(test) ?? { first: [], last: [] });
    if (test || ended) [log, entry] = [test ? open.logs.get(test) : undefined, []];
    else if (line.startsWith('    ') && log) {
      if (ENTRY.test(line)) entry = [];
      if (ENTRY.test(line) && !DEBUG.test(line)) log.last = entry;
      for (const kept of [log.first, entry]) if (kept.length < MAX_DETAIL_LINES) kept.push(line);
    }
    if (log && /^panic: .* \[recovered/.test(line)) log.last = [line];
    if (/^(pattern \S+ )?(open|mkdir) \//.test(line)) fault = line;
    if (/^(panic|fatal error): /.test(line)) open.crash ??= detailOf([line]);
    const built = /^# (\S+)( \[.*\])?$/.exec(line)?.[1];
    if (built)
      builds.set(
        built,
        detailAt(lines, at + 1, (next) => !/^(\t|\S+\.go:)/.test(next)),
      );
    const name = VERDICT.exec(line)?.[2];
    if (!name) continue;
    packages.push({
      ...open,
      name,
      verdict: line,
      crash: builds.get(name) ?? open.crash ?? (UNBUILT.test(line) ? fault : undefined),
    });
    [open, log] = [{ results: new Map(), logs: new Map() }, undefined];
  }
  return open.results.size > 0 ? [...packages, open] : packages;
}

function passesOf({ verdict = '', results }: Package): number {
  if (results.size > 0) return leaves([...results.keys()]).filter((test) => results.get(test) === 'PASS').length;
  // Without -v there are no counts.
  return Number(verdict.startsWith('ok') && !verdict.includes('[no tests to run]'));
}

const isBroken = ({ verdict = 'FAIL', crash }: Package) =>
  verdict.startsWith('FAIL') && Boolean(crash || UNBUILT.test(verdict));
const testsThat = (status: string, { results }: Package) =>
  leaves([...results.keys()].filter((test) => results.get(test) === status));
const nameOf = (test: string, { name }: Package) => [name, ...test.split('/')].filter(Boolean).join(' > ');

function failuresOf(it: Package): Failure[] {
  const { name, logs, crash } = it;
  const red = testsThat('FAIL', it);
  // With no crash to explain it, the names of a red package's tests were cut off.
  if (red.length === 0 && name && isBroken(it)) return [{ name, detail: crash }];
  return red.map((test) => ({
    name: nameOf(test, it),
    detail: detailOf(logs.get(test)?.first ?? []) ?? crash,
    message: detailOf(logs.get(test)?.last ?? []),
  }));
}

/** The tests with no subtest in the list. With a slash at its end, a name sorts just before its subtests. */
export function leaves(tests: string[]): string[] {
  const paths = tests.map((test) => `${test}/`).sort();
  return paths.filter((path, at) => !paths[at + 1]?.startsWith(path)).map((path) => path.slice(0, -1));
}
