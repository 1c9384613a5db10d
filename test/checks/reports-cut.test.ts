// What is left of a run after tail or grep, and whose output it is.
import { expect, it } from 'vitest';
import { linesOf } from '../../checks/lines.ts';
import { readReports } from '../../checks/reports/index.ts';
import { CAPTURED, captured, readReport } from '../support/reports.ts';

const grep = (name: string, pattern: RegExp) =>
  linesOf(captured(name))
    .filter((line) => pattern.test(line))
    .join('\n')
    .trim();
const resultOf = (output: string) => {
  const report = readReport(output);
  return report && (report.failed > 0 ? report.failures.map(({ name }) => name) : report.passed > 0 && 'green');
};

const ROUNDS = 'math > division > rounds #1 (down)';

it.each([
  ['bun-red', /^\(fail\) top/, ['top level']],
  ['bun-red', /\d fail/, []],
  ['bun-recap', /fail/, ['top level']],
  ['bun-green', /\d (pass|fail)/, 'green'],
  ['bun-red', /\d pass|^Ran/, undefined],
  ['bun-skips', /\d fail|^Ran/, undefined],
  ['playwright-red', /✘/, [ROUNDS, 'top level']],
  ['playwright-line', /^ {2}1\) /, [ROUNDS]],
  ['playwright-red', /passed|failed/, []],
  ['playwright-red', /passed/, undefined],
  ['playwright-flaky', /[✘✓]/, undefined],
  ['playwright-green', /Running|passed/, 'green'],
  ['exunit-red', /\) test top/, ['MathTest > top level']],
  ['exunit-green', /failures/, 'green'],
  ['rspec-red', /^rspec .*raises/, ['math raises']],
  ['maven-red', /raises.*<<</, ['MathTest > raises']],
  ['maven-green', /Time elapsed/, undefined],
  ['gradle-red', /raises/, ['MathTest > raises']],
  ['gradle-green', /BUILD/, undefined],
  ['vitest-green', /Test Files/, 'green'],
  ['vitest-green', / Tests /, undefined],
  ['vitest-verbose-colour', /×.*rounds/, [ROUNDS]],
  ['vitest-red', /FAIL.*rounds/, [ROUNDS]],
  ['vitest-red', /❯.*failed/, []],
  ['jest-green', /^Test Suites/, 'green'],
  ['jest-green', /^Tests/, undefined],
  ['jest-red', /^FAIL/, []],
  ['jest-red', /●.*rounds/, [ROUNDS]],
  ['node26-spec-red', /ℹ fail/, []],
  ['node20-spec-skips', /ℹ (pass|fail)/, undefined],
  ['node20-tap-green', /^# (tests|pass|fail)/, 'green'],
  ['unittest-green', /^(Ran|OK)/, 'green'],
])('reads %s through grep %s', (name, pattern, result) => {
  expect(grep(name, pattern)).not.toBe('');
  expect(resultOf(grep(name, pattern))).toEqual(result);
});

const RED = CAPTURED.filter((name) => readReport(captured(name))?.failed);

it.each(RED)('finds no pass in the head of %s, nor in its lines that speak of failure', (name) => {
  const lines = linesOf(captured(name));
  expect(resultOf(grep(name, /pass|fail|error|^ok/i))).not.toBe('green');
  expect(resultOf(lines.slice(0, 2).join('\n'))).not.toBe('green');
});

it.each([
  'Failed:    a#test',
  '\u2009ERR_PNPM_RECURSIVE_RUN_FIRST_FAIL\u2009 a@1.0.0 test: `bun test`',
  'Failed tasks:\n\n- a:test',
])('does not pass a package whose neighbour has failed: %j', (footer) => {
  expect(resultOf(`${captured('bun-green')}\n${footer}`)).toBeUndefined();
  expect(resultOf(`${captured('bun-green')}\n${footer.replace('test', 'lint')}`)).toBe('green');
});

it('does not take a blank line above a cut list for the top of a Playwright summary', () => {
  expect(resultOf(`\n${captured('playwright-red').trimEnd().split('\n').slice(-2).join('\n')}`)).toBeUndefined();
});

it('leaves a Ruby file that does not load to the exit status, as nothing in it speaks of tests', () => {
  expect(resultOf(captured('minitest-load'))).toBeUndefined();
});

const READER: Record<string, string> = { bats: 'tap', perl: 'tap', prove: 'tap', tape: 'tap', tasks: 'bun' };

it.each(CAPTURED)('leaves %s to its own reader', (name) => {
  const runner = /^(mocha|vitest)-tap/.test(name) ? 'tap' : name.replace(/\d*-.*/, '');
  const tools = readReports(linesOf(captured(name))).map(({ tool }) => tool);
  expect(tools.filter((tool) => tool !== (READER[runner] ?? runner))).toEqual([]);
});

// These are written from the tools' sources and from published logs, and are not captured.
it.each([
  ['exunit', 'Result: 3/4 passed (1/1 doctest, 2/3 tests), 1 skipped\nFailed: 1 test', 3, 1, []],
  ['exunit', 'Result: 4 passed', 4, 0, []],
  ['exunit', '5 tests, 0 failures, 2 excluded', 3, 0, []],
  ['pytest', 'a.py::Suite::test_b FAILED    [ 50%]', 0, 1, ['Suite::test_b']],
  ['maven', '[ERROR] demo.MathTest.rounds -- Time elapsed: 0.004 s <<< FAILURE!', 0, 1, ['MathTest > rounds']],
  ['gradle', 'MathTest > rounds() FAILED', 0, 1, ['MathTest > rounds']],
  ['dotnet', 'Passed!  - Failed:     0, Passed:     2, Skipped:     1, Total:     3, Duration: 9 ms', 2, 0, []],
  ['dotnet', 'Test summary: total: 3, failed: 1, succeeded: 2, skipped: 0, duration: 1.0s', 2, 1, []],
  [
    'dotnet',
    '  Failed Demo.Math.Rounds(n: 7) [< 1 ms]\n  Error Message:\n   boom\nFailed!  - Failed:     1, Passed:     2, Skipped:     0, Total:     3',
    2,
    1,
    ['Demo.Math.Rounds(n: 7)'],
  ],
  ['rtk', '✓ Go test: 4 passed in 2 packages', 4, 0, []],
  ['rtk', 'cargo test: 4 passed, 1 ignored (2 suites, 0.01s)', 4, 0, []],
  [
    'rtk',
    'Go test: 1 passed, 3 failed in 2 packages\n\nio [build failed]\n  a.go:1:1: undefined: b\n\ncalc (1 passed, 2 failed)\n  [FAIL] TestHalf/odd\n     got 3\n  [FAIL] TestHalf',
    1,
    2,
    ['io', 'calc > TestHalf > odd'],
  ],
  [
    'rtk',
    'Pytest: 2 passed, 1 failed\n\nFailures:\n1. ❌ TestHalf.test_odd\n     E   assert 3\n\n2. ❌ a.py::TestHalf::test_odd',
    2,
    1,
    ['TestHalf::test_odd'],
  ],
  ['rtk', 'PASS (2) FAIL (1)\n\n1. top level\n   Error: boom\n\nTime: 12ms', 2, 1, ['top level']],
  [
    'cargo',
    'FAILURES (1):\n1. ---- tests::odd stdout ----\n\ntest result: FAILED. 2 passed; 1 failed; 0 ignored',
    2,
    1,
    ['tests::odd'],
  ],
])('%s reads %j', (tool, output, passed, failed, names) => {
  expect(readReports(linesOf(output))).toMatchObject([
    { tool, passed, failed, failures: names.map((name) => ({ name })) },
  ]);
});

it.each([
  'PASS (0) FAIL (0)',
  'Go test: No tests found',
  'Then 2 passed and 1 failed.',
  '  2 failed',
  '  3 skipped',
  '✗ lint',
  '1) Open it (Settings)',
  'a => b.ts:1:2',
  'Failed to connect [3 times]',
  'BUILD SUCCESSFUL in 1s',
  '> Task :test NO-SOURCE\nBUILD SUCCESSFUL in 1s',
  '[INFO] Tests run: 2, Failures: 0, Errors: 0, Skipped: 0\n[INFO] BUILD FAILURE',
])('finds no result in %j', (output) => expect(readReport(output)).toBeUndefined());
