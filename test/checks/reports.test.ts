import { readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { readReport } from '../support/reports.ts';

const fixture = (name: string) => readFileSync(new URL(`../fixtures/reports/${name}.txt`, import.meta.url), 'utf8');
const tail = (name: string, count: number) =>
  fixture(name)
    .split('\n')
    .slice(-count - 1)
    .join('\n');
const names = (output: string) => readReport(output)?.failures.map(({ name }) => name);

const ROUNDS = 'math > division > rounds #1 (down)';
const NODE = [ROUNDS, 'parent > child', 'top level'];
const HOOKS = ['setup > reads', 'body', 'slow'];
const PYTEST = ['TestDivision::test_rounds', 'test_text[a - b]', 'test_reads'];
const MOCHA = ['top level', ROUNDS, 'setup > "before all" hook for "reads"'];
const UNITTEST = ['test_math.Division > test_reads', 'test_math.Division > test_rounds'];
const SUBTESTS = ['(n=1)', '(n=3)', '(n=<object object>)'].map((it) => `sub_cases.Cases > test_even > ${it}`);
const GO = ['demo/calc > TestDivision > rounds_down > odd', 'demo/calc > TestTop'];
const GO_CRASH = ['demo/boom > TestIndex', 'demo/broken', 'demo/early'];
const CARGO = ['tests::refuses', 'tests::rounds', 'reads', 'src/lib.rs - half'];
const PERL = 'division > rounds #1 (down)';

const BUN = [ROUNDS, 'top level', 'slow'];
const TWO = [ROUNDS, 'top level'];
const EXUNIT = ['Demo.half/1', 'division rounds #1 (down)', 'top level'].map((it) => `MathTest > ${it}`);
const RSPEC = ['math division rounds #1 (down)', 'math raises'];
const MINITEST = ['MathTest > test_raises', 'MathTest > test_rounds'];
const JAVA = ['MathTest > raises', 'MathTest > rounds'];

const RUNS: [string, number, string[]][] = [
  ['node20-tap-red', 2, ['/project/node/broken.test.mjs', ...NODE]],
  ['node20-spec-red', 2, ['/project/node/broken.test.mjs', ...NODE]],
  ['node20-spec-colour', 2, ['/project/node/broken.test.mjs', ...NODE]],
  ['node26-tap-red', 2, ['node/broken.test.mjs', ...NODE]],
  ['node26-spec-red', 2, ['node/broken.test.mjs', ...NODE]],
  ['node20-tap-hooks', 0, HOOKS],
  ['node20-spec-hooks', 0, HOOKS],
  ['node26-tap-hooks', 0, HOOKS],
  ['node26-spec-hooks', 0, HOOKS],
  ['node20-tap-green', 2, []],
  ['node20-tap-none', 0, []],
  ['node20-tap-skips', 1, []],
  ['node20-spec-skips', 1, []],
  ['vitest-red', 2, ['vi/broken.test.js', ROUNDS, 'top level', 'again']],
  ['vitest-verbose-colour', 2, ['vi/broken.test.js', ROUNDS, 'top level', 'again']],
  ['vitest-load', 0, ['vi/broken.test.js']],
  ['vitest-green', 2, []],
  ['vitest-none', 0, []],
  ['jest-red', 2, ['je/broken.test.js', ROUNDS, 'top level', 'again']],
  ['jest-verbose-colour', 2, ['je/broken.test.js', ROUNDS, 'top level', 'again']],
  ['jest-green', 2, []],
  ['jest-none', 0, []],
  ['pytest-red', 2, PYTEST],
  ['pytest-quiet-colour', 2, PYTEST],
  ['pytest-qq', 0, PYTEST],
  ['pytest-load', 0, ['py/test_broken.py']],
  ['pytest-green', 2, []],
  ['pytest-none', 0, []],
  ['mocha-red', 2, MOCHA],
  ['mocha-dot-colour', 2, MOCHA],
  ['mocha-green', 2, []],
  ['mocha-none', 0, []],
  ['unittest-red', 2, UNITTEST],
  ['unittest39-red', 2, UNITTEST],
  ['unittest-verbose', 2, UNITTEST],
  ['unittest-subtests', 1, [...SUBTESTS, 'sub_cases.Setup > setUpClass', 'sub_cases.Cases > test_known']],
  ['unittest-load', 0, ['broken']],
  ['unittest-green', 2, []],
  ['unittest-subskips', 1, []],
  ['unittest-none', 0, []],
  ['unittest-skipped', 0, []],
  ['unittest313-none', 0, []],
  ['unittest313-skipped', 0, []],
  ['go-red', 1, GO],
  ['go-local', 0, GO],
  ['go-v-red', 4, GO],
  ['go-json-red', 4, GO],
  ['go-crash', 1, GO_CRASH],
  ['go-v-crash', 2, GO_CRASH],
  ['go-json-crash', 2, GO_CRASH],
  ['go-green', 1, []],
  ['go-cached', 1, []],
  ['go-v-green', 2, []],
  ['go-none', 0, []],
  ['go-v-none', 0, []],
  ['go-v-skipped', 0, []],
  ['go-json-none', 0, []],
  ['cargo-red', 2, CARGO],
  ['cargo-quiet-colour', 2, CARGO],
  ['cargo-first', 1, CARGO.slice(0, 2)],
  ['cargo-nocapture', 1, CARGO.slice(0, 2)],
  ['cargo-compile', 0, ['demo']],
  ['cargo-abort', 2, ['--test crash']],
  ['cargo-green', 2, []],
  ['cargo-none', 0, []],
  ['nextest-red', 2, ['demo tests::refuses', 'demo tests::rounds', 'demo::api reads']],
  ['nextest-green', 2, []],
  ['nextest-none', 0, []],
  ['tape-red', 2, ['division > should be strictly equal', 'text > should be strictly equal']],
  ['tape-green', 2, []],
  ['tape-none', 0, []],
  ['bats-red', 2, ['top level']],
  ['bats-timing', 2, ['top level']],
  ['bats-green', 2, []],
  ['bats-none', 0, []],
  ['mocha-tap', 2, ['top level', 'math division rounds 1 (down)', 'setup "before all" hook for "reads"']],
  ['vitest-tap', 2, [ROUNDS, 'setup', 'top level'].map((name) => `v.test.js > ${name}`)],
  ['perl-red', 3, [PERL, 'test 3']],
  ['perl-bail', 0, ['Bail out!']],
  ['perl-green', 2, []],
  ['perl-none', 0, []],
  ['prove-red', 6, [PERL, 'unnamed test']],
  ['prove-verbose', 6, [PERL, 'unnamed test']],
  ['prove-dies', 1, ['dies.t']],
  ['prove-bail', 3, ['bail.t']],
  ['prove-green', 2, []],
  ['prove-verbose-green', 2, []],
  ['prove-none', 0, []],
  ['bun-red', 2, BUN],
  ['bun-agent', 2, BUN],
  ['bun-colour', 2, BUN],
  ['bun-recap', 23, ['top level']],
  ['bun-bail', 0, [ROUNDS]],
  ['bun-load', 2, ['broken.test.ts']],
  ['bun-green', 2, []],
  ['bun-skips', 1, []],
  ['bun-none', 0, []],
  ['bun-unmatched', 0, []],
  ['playwright-red', 2, TWO],
  ['playwright-line', 2, TWO],
  ['playwright-dot', 2, TWO],
  ['playwright-bail', 1, [ROUNDS]],
  ['playwright-load', 0, ['broken.spec.js']],
  ['playwright-green', 2, []],
  ['playwright-flaky', 2, []],
  ['playwright-skips', 1, []],
  ['playwright-none', 0, []],
  ['deno-red', 2, TWO],
  ['deno-dot', 2, TWO],
  ['deno-load', 0, ['broken_test.ts']],
  ['deno-green', 2, []],
  ['deno-skips', 1, []],
  ['deno-none', 0, []],
  ['exunit-red', 2, EXUNIT],
  ['exunit-trace', 2, EXUNIT],
  ['exunit-bail', 0, EXUNIT.slice(0, 1)],
  ['exunit-setup', 2, ['SetupTest > setup_all']],
  ['exunit-load', 0, ['test/broken_test.exs']],
  ['exunit-green', 2, []],
  ['exunit-skips', 1, []],
  ['exunit-none', 0, []],
  ['rspec-red', 2, RSPEC],
  ['rspec-doc', 2, RSPEC],
  ['rspec-load', 0, ['spec/broken_spec.rb']],
  ['rspec-green', 2, []],
  ['rspec-skips', 1, []],
  ['rspec-none', 0, []],
  ['minitest-red', 2, MINITEST],
  ['minitest-verbose', 2, MINITEST],
  ['minitest-green', 2, []],
  ['minitest-skips', 1, []],
  ['minitest-none', 0, []],
  ['phpunit-red', 2, ['MathTest > testRaises', 'MathTest > testRounds with data set #0']],
  ['phpunit-green', 2, []],
  ['phpunit-skips', 1, []],
  ['phpunit-none', 0, []],
  ['maven-red', 2, JAVA],
  ['maven-quiet', 2, JAVA],
  ['maven-green', 2, []],
  ['maven-skips', 1, []],
  ['maven-none', 0, []],
  ['gradle-red', 2, JAVA],
  ['gradle-full', 2, JAVA],
  ['gradle-green', 1, []],
  ['gradle-skips', 1, []],
  ['gradle-none', 0, []],
  ['phpunit-load', 0, ['/project/BrokenTest.php']],
  ['maven-load', 0, ['/project/src/test/java/demo/BrokenTest.java']],
  ['gradle-load', 0, ['/project/src/test/java/demo/BrokenTest.java']],
];

describe.each(RUNS)('%s', (name, passed, failing) => {
  const output = fixture(name);

  it('gives its counts and names', () => {
    expect(readReport(output)).toMatchObject({ passed, failed: failing.length });
    expect(names(output)?.sort()).toEqual(failing.toSorted());
  });

  it("reads the same with CRLF, npm's banner or a package's prefix", () => {
    const report = readReport(output);
    expect(readReport(output.replaceAll('\n', '\r\n'))).toEqual(report);
    expect(readReport(`\n> demo@1.0.0 test\n> run\n\n${output}\nnpm error code 1\n`)).toEqual(report);
    expect(readReport(output.replace(/^/gm, '@demo/a:test: '))).toEqual(report);
  });
});

it.each(RUNS.filter(([, , failing]) => failing.length > 0))('%s is green in no tail', (name) => {
  const { length } = fixture(name).split('\n');
  for (let count = 1; count < length; count++) {
    const report = readReport(tail(name, count));
    // Playwright ends as it does when there are no tests.
    if (name === 'playwright-load') expect(report?.passed ?? 0).toBe(0);
    else expect(report?.failed, `${count} lines`).not.toBe(0);
  }
});

it.each([
  ['node20-tap-red', ROUNDS, '/project/node/math.test.mjs', 'Expected values to be strictly equal:\n3.5 !== 3'],
  ['node20-tap-red', 'top level', '/project/node/math.test.mjs', "it's off"],
  ['node20-tap-hooks', 'setup > reads', '/project/node/odd.test.mjs', 'no database'],
  ['node26-spec-red', 'parent > child', 'node/math.test.mjs', 'Error: boom'],
  ['vitest-red', 'again', 'vi/math.test.js', 'Error: boom'],
  ['jest-verbose-colour', 'top level', 'je/math.test.js', 'boom'],
  ['pytest-red', 'test_text[a - b]', 'py/test_math.py', "AssertionError: assert 'a - b' == 'ok'\n- ok\n+ a - b"],
  ['mocha-dot-colour', 'top level', undefined, 'Error: boom'],
  ['unittest-red', UNITTEST[1], '/project/test_math.py', 'AssertionError: 3.5 != 3'],
  ['go-red', GO[0], undefined, 'calc_test.go:10: got 3.5,\nwant 3'],
  ['go-json-red', GO[0], undefined, 'calc_test.go:10: got 3.5,\nwant 3'],
  ['go-crash', 'demo/broken', undefined, 'broken/b_test.go:5:28: undefined: missing'],
  ['go-crash', 'demo/early', undefined, 'panic: no database'],
  ['cargo-red', 'reads', undefined, 'Error: "no database"'],
  ['tape-red', 'text > should be strictly equal', undefined, "operator: equal\nexpected: 'b'\nactual:   'a'"],
  ['bun-red', 'top level', 'math.test.ts', 'TypeError: boom'],
  ['bun-red', 'slow', 'math.test.ts', 'this test timed out after 20ms.'],
  ['playwright-line', 'top level', 'math.spec.js', 'Error: boom'],
  ['deno-red', ROUNDS, 'math_test.ts', 'error: Error: 3.5 is not 3'],
  ['exunit-setup', 'SetupTest > setup_all', undefined, '** (RuntimeError) no database'],
  [
    'rspec-red',
    'math raises',
    'spec/math_spec.rb',
    "Failure/Error: it('raises') { raise 'boom' }\nRuntimeError:\nboom",
  ],
  ['minitest-red', MINITEST[1], 'math_test.rb', 'Expected: 3\nActual: 3.5'],
  ['phpunit-red', 'MathTest > testRaises', '/project/MathTest.php', 'Exception: boom'],
  ['maven-red', JAVA[0], undefined, 'java.lang.IllegalStateException: boom'],
  ['gradle-full', JAVA[0], undefined, 'java.lang.IllegalStateException: boom'],
])('%s gives the file and message of %s', (run, name, file, detail) => {
  const failure = readReport(fixture(run))?.failures.find((it) => it.name === name);
  expect([failure.file, failure.detail]).toEqual([file, detail]);
});

it('reads counts without names, and names without counts', () => {
  expect(readReport(tail('node20-tap-red', 5))).toMatchObject({ passed: 0, failed: 5, failures: [] });
  expect(readReport(tail('vitest-red', 5))).toMatchObject({ passed: 2, failed: 3, failures: [] });
  expect(readReport(tail('jest-red', 5))).toMatchObject({ passed: 2, failed: 3, failures: [] });
  expect(readReport(tail('pytest-red', 1))).toMatchObject({ passed: 2, failed: 3, failures: [] });
  expect(names(tail('node26-spec-red', 20))).toEqual(['top level']);
});

it('knows the suite of a TAP test whose heading is cut off', () => {
  const output = fixture('node20-tap-red');
  expect(names(output.slice(output.indexOf('        not ok 1 - rounds')))).toEqual(NODE);
});

it('fails a vitest run with an unhandled error', () => {
  expect(readReport(fixture('vitest-stray'))).toMatchObject({ passed: 1, failed: 1 });
});

it('does not pass an interrupted pytest run', () => {
  expect(readReport('!!!!!! KeyboardInterrupt !!!!!!\n====== 2 passed in 1.20s ======\n')).toBeUndefined();
});

it('adds up several runs', () => {
  const output = ['vitest-green', 'vitest-red', 'jest-red', 'node20-tap-green', 'pytest-red'].map(fixture).join('');
  expect(readReport(output)).toMatchObject({ passed: 10, failed: 11 });
});

it.each([
  '',
  'All 12 tests passed!',
  '✖ 3 problems (3 errors)',
  '  ✖ lint (12ms)',
  '  ● nginx.service',
  'ERROR no config',
  'ok',
  'OK',
  'FAIL',
  'PASS',
  'FAILED',
  'ok 200',
  'not ok',
  '1..5',
  '3 passing',
  '  3 failing',
  'Result: PASS',
  'ERROR: build (exit)',
  '  1) Install these:\n     git',
])('finds no report in %j', (output) => expect(readReport(output)).toBeUndefined());

it('cuts a long message', () => {
  const report = readReport(` FAIL  a.test.ts > long\n${'x'.repeat(5000)}\n`);
  expect(report?.failures[0]?.detail).toHaveLength(500);
});

it('counts no output twice when every runner is in it', () => {
  const runs = [
    'node20-tap-red',
    'vitest-red',
    'jest-red',
    'mocha-red',
    'pytest-red',
    'unittest-verbose',
    'go-v-red',
    'cargo-red',
    'tape-red',
  ];
  expect(readReport(runs.map(fixture).join(''))).toMatchObject({ passed: 20, failed: 28 });
});

it('does not let a green prove hide red TAP', () => {
  expect(readReport(fixture('tape-red') + fixture('prove-green'))?.failed).toBe(2);
});

it('fails a Perl script that dies before its plan is met', () => {
  expect(readReport(fixture('perl-dies'))?.failed).toBe(1);
});

it('leaves a green go test -json to the exit status, as a red run can end the same way', () => {
  expect(readReport(fixture('go-json-green'))).toBeUndefined();
});

it('does not name a Go package whose failing tests are cut off', () => {
  expect(readReport(tail('go-red', 4))).toMatchObject({ passed: 1, failed: 1, failures: [] });
});

it.each([
  ['cargo-green', 3],
  ['cargo-green', 6],
  ['go-v-green', 3],
  ['unittest-subskips', 3],
])('does not take %s for a run of no tests from its last %i lines', (name, count) => {
  expect(readReport(tail(name, count))).toBeUndefined();
});
