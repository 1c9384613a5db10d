// rtk runs a test runner and prints a short form of its report. Of a red `cargo test` it keeps cargo's own summary.
import { each, readerOf, shows } from './format.ts';
import { leaves } from './go.ts';
import { detailAt, type Failure } from './report.ts';

const TOOL = /^(?:✓ )?(Go test|Pytest|cargo test|cargo nextest): \d+ passed(?=$|, \d| in \d| \(\d)/;
/** Vitest, Jest and Playwright. */
const SCRIPT = /^PASS \(\d+\) FAIL \(\d+\)/;
const MARK = String.raw`(?:❌|\[FAIL\])`;

export const readRtk = readerOf({
  summary: new RegExp(`${TOOL.source}|${SCRIPT.source}`),
  counts: (count, lines) => ({
    passed: count(/(\d+) passed/) + count(/^PASS \((\d+)/),
    failed: count(/(\d+) failed/) + count(/(\d+) (?:error|panicked)/) + count(/FAIL \((\d+)/) - parentsIn(lines),
    skipped: count(/(\d+) (?:skipped|ignored)/) + count(/skipped \((\d+)/),
  }),
  // It says the same of no tests as of a file that does not load.
  whole: (summaries) => summaries.every((it) => !/^PASS \(0\)|: 0 passed/.test(it)),
  failures: (lines, summaries) => [
    ...(shows(summaries, /Go test/) ? goFailures(lines) : []),
    ...(shows(summaries, /Pytest/) ? pytestFailures(lines) : []),
    ...(shows(summaries, SCRIPT) ? scriptFailures(lines) : []),
  ],
  stopped: /^(📦 )?\S+ \[build failed\]$/,
});

const below = (lines: string[], at: number) => detailAt(lines, at + 1, (next) => !next.startsWith('   '));

/** By their paths. It keeps only the last part of a package's own. */
function goTests(lines: string[]): Map<string, string | undefined> {
  let pack = '';
  const pattern = new RegExp(String.raw`^(?:(?:📦 )?(\S+) \(\d+ passed, \d+ failed\)| {2}${MARK} (\S+))$`);
  return new Map(
    each(lines, pattern, ([heading, test], at) => {
      pack = heading ?? pack;
      return test ? ([`${pack}/${test}`, below(lines, at)] as const) : undefined;
    }),
  );
}

/** It counts a test as well as its failed subtests. */
function parentsIn(lines: string[]): number {
  if (!shows(lines, /^Go test: \d+ passed, /)) return 0;
  const tests = [...goTests(lines).keys()];
  return tests.length - leaves(tests).length;
}

function goFailures(lines: string[]): Failure[] {
  const tests = goTests(lines);
  return [
    ...each(lines, /^(?:📦 )?(\S+) \[(?:build failed|FAIL)\]$/, ([name = ''], at) => ({
      name,
      detail: detailAt(lines, at + 1, (next) => !next.startsWith(' ')),
    })),
    ...leaves([...tests.keys()]).map((path) => ({ name: path.replaceAll('/', ' > '), detail: tests.get(path) })),
  ];
}

/** A test may be listed twice, by the title of its section and then by its id. */
function pytestFailures(lines: string[]): Failure[] {
  const failures = new Map<string, Failure>();
  each(lines, new RegExp(String.raw`^\d+\. ${MARK} (?:(\S+\.py)::)?(.+)`), ([file, title = ''], at) => {
    const name = file ? title : title.replace(/^[^[]+/, (path) => path.replaceAll('.', '::'));
    return failures.set(name, { name, file, detail: failures.get(name)?.detail ?? below(lines, at) });
  });
  return [...failures.values()];
}

/** It joins a test's suites with spaces, or leaves them out, so these names are not the plain runner's. */
function scriptFailures(lines: string[]): Failure[] {
  let open = false;
  return each(lines, /^(?:PASS \(\d+\) FAIL \((\d+)\)|\d+\. (.+)|Time: )/, ([failed, name], at) => {
    if (!name) open = Number(failed) > 0;
    return open && name ? { name, detail: below(lines, at) } : undefined;
  });
}
