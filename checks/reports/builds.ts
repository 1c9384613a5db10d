// Tests that a build tool runs: Maven's Surefire, Gradle and `dotnet test`.
import { each, readerOf, shows } from './format.ts';
import { captured, detailAt, distinct, type Failure, MAX_DETAIL_LINES } from './report.ts';

/** Without its package, which not every reporter prints. */
const javaName = (suite: string, test: string) => `${suite.split('.').at(-1)} > ${test.replace(/\(\)$/, '')}`;

const UNCOMPILED = /^(?:\[ERROR\] )?(\S+\.java):(?:\[\d+,\d+\]|\d+: error:) (.*)/;

/** The files of tests that did not compile, if a line shows that step to have failed. */
const uncompiled = (lines: string[], step: RegExp): Failure[] =>
  shows(lines, step) ? distinct(each(lines, UNCOMPILED, ([file = '', detail]) => ({ name: file, file, detail }))) : [];

const RECAPPED = /^\[ERROR\] {3}((?:[a-z]\w*\.)*[A-Z][\w$]*)(?:>[\w$]+)?\.([\w$]+)[^ ]*(?: (?:» )?(.*))?$/;
/** Surefire 2 puts the class in brackets, and Surefire 3 in front. */
const LIVE =
  /^(?:\[ERROR\] )?(?:([\w$]+)(?:\[[^\]]*\])?\(([\w.$]+)\) |([\w.$]+)\.([\w$]+)(?:[([].*)? (?:--)?) Time elapsed: .* <<< (?:FAILURE|ERROR)!$/;

function surefireFailures(lines: string[], summaries: string[]): Failure[] {
  // A test that passes when it is run again has failed only above the summary.
  if (summaries.length > 0 && summaries.every((it) => it.includes('Failures: 0, Errors: 0'))) return [];
  const live = each(lines, LIVE, ([test, suite, newSuite = '', newTest = ''], at) => ({
    name: javaName(suite ?? newSuite, test ?? newTest),
    detail: detailAt(lines, at + 1, (next) => /^(\tat |\[[A-Z]+\])/.test(next)),
  }));
  const details = new Map(live.map(({ name, detail }) => [name, detail]));
  const recap = each(lines, RECAPPED, ([suite = '', test = '', message]) => {
    const name = javaName(suite, test);
    return { name, detail: details.get(name) ?? message };
  });
  return recap.length > 0 && summaries.length > 0 ? recap : live;
}

export const readMaven = readerOf({
  // A class has such a line too, with its time at the end.
  summary: /^(\[[A-Z]+\] )?Tests run: \d+, Failures: \d+, Errors: \d+, Skipped: \d+(, Flakes: \d+)?$/,
  counts(count) {
    const [failed, skipped] = [count(/Failures: (\d+)/) + count(/Errors: (\d+)/), count(/Skipped: (\d+)/)];
    return { passed: count(/run: (\d+)/) - failed - skipped, failed, skipped };
  },
  // One module may pass before another fails, or its JVM may die.
  whole: (_, lines) => !shows(lines, /^\[(INFO\] BUILD FAILURE|ERROR\] Failed to execute goal)/),
  failures: (lines, summaries) =>
    surefireFailures(lines, summaries).concat(uncompiled(lines, /^\[ERROR\] Failed to execute goal \S+:testCompile /)),
  red: /^\[ERROR\] Failed to execute goal .*: There are test failures/,
  none: /^\[(INFO\] No tests to run\.|ERROR\] Failed to execute goal .*: No tests (were executed|matching pattern))/,
  stopped: /^\[ERROR\] .*The forked VM terminated without/,
});

const GRADLE_TASK = /^> Task \S*:(?:test|test[A-Z]\w*Test|[a-z]+Test)(?: (UP-TO-DATE|FROM-CACHE))?$/;
const gradleTests = (lines: string[], status: string) =>
  each(lines, new RegExp(`^([^\\s>][^>]*) > (.+) ${status}$`), ([suite = '', test = ''], at) =>
    // pytest and others end a line with these words too.
    /^[\w.$ ]+$/.test(suite) ? { name: javaName(suite, test), at } : undefined,
  );

export const readGradle = readerOf({
  summary: /^(\d+ tests? completed, \d+ failed(, \d+ skipped)?$|BUILD SUCCESSFUL in \d)/,
  counts(count, lines) {
    const failed = count(/(\d+) failed/);
    const skipped = failed > 0 ? count(/(\d+) skipped/) : gradleTests(lines, 'SKIPPED').length;
    if (failed > 0) return { passed: count(/(\d+) test/) - failed - skipped, failed, skipped };
    // It counts only when a test has failed, and lists the passes only if asked to.
    const listed = gradleTests(lines, 'PASSED').length;
    return { passed: listed || Number(shows(lines, GRADLE_TASK)), failed, skipped, uncounted: listed === 0 };
  },
  whole: (_, lines) => shows(lines, GRADLE_TASK) && !shows(lines, /^BUILD FAILED/),
  failures: (lines) => [
    ...gradleTests(lines, 'FAILED').map(({ name, at }) => ({
      name,
      detail: detailAt(lines, at + 1, (next) => /^(\S| +at )/.test(next)),
    })),
    ...uncompiled(lines, /^> Task \S*:compileTestJava FAILED$/),
  ],
  skips: (lines) => gradleTests(lines, 'SKIPPED').map(({ name }) => name),
  red: /^> There were failing tests\./,
  none: /^ *> No tests found for given includes/,
});

/** VSTest's line for each assembly, and the terminal logger's for them all. */
const DOTNET =
  /^((Passed|Failed|Skipped)! +- Failed: +\d+, Passed: +\d+, Skipped: +\d+, Total: |Test summary: total: \d+, failed: \d+, succeeded: )/;

/** That of the test's own frame, as the error may be thrown somewhere else each time. */
function fileOf(name: string, below: string[]): string | undefined {
  const own = `${name.split('(')[0]}(`;
  const frames = below.filter((line) => line.startsWith('  ') && line.includes(own));
  return captured(frames, /^ +at [^(]*\([^)]*\) in (.+):line \d+$/)[0];
}

export const readDotnet = readerOf({
  summary: DOTNET,
  counts: (count) => ({
    passed: count(/(?:Passed|succeeded): +(\d+)/),
    failed: count(/[Ff]ailed: +(\d+)/),
    skipped: count(/[Ss]kipped: +(\d+)/),
  }),
  // The other projects' tests run even if one does not build, or its host crashes.
  whole: (_, lines) => !shows(lines, /^Test Run Aborted|^The active test run was aborted|: error [A-Z]+\d+: /),
  failures: (lines) =>
    distinct(
      each(lines, /^ {0,2}Failed (\S.*) \[(?:< )?\d[\d msh]*\]$/, ([name = ''], at) => ({
        name,
        file: fileOf(name, lines.slice(at, at + MAX_DETAIL_LINES)),
        detail: lines[at + 1]?.endsWith('Error Message:')
          ? detailAt(lines, at + 2, (next) => /^( {2}(Stack Trace:|Failed )|Failed! )/.test(next))
          : undefined,
      })),
    ),
  skips: (lines) => captured(lines, /^ {2}Skipped (\S.*?)(?: \[(?:< )?\d[\d msh]*\])?$/),
  red: /^(Test Run Failed\.|\[xUnit\.net [\d:.]+\] .* \[FAIL\])$/,
  none: /^No test (matches the given testcase filter|is available in) /,
  stopped: /^Test Run Aborted/,
});
