import { readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { readReport } from '../../guard/reports/index.ts';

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
  for (let count = 1; count < length; count++) expect(readReport(tail(name, count))?.failed).not.toBe(0);
});

it.each([
  ['node20-tap-red', ROUNDS, '/project/node/math.test.mjs', 'Expected values to be strictly equal:\n3.5 !== 3'],
  ['node20-tap-red', 'top level', '/project/node/math.test.mjs', "it's off"],
  ['node20-tap-hooks', 'setup > reads', '/project/node/odd.test.mjs', 'no database'],
  ['node26-spec-red', 'parent > child', 'node/math.test.mjs', 'Error: boom'],
  ['vitest-red', 'again', 'vi/math.test.js', 'Error: boom'],
  ['jest-verbose-colour', 'top level', 'je/math.test.js', 'boom'],
  ['pytest-red', 'test_text[a - b]', 'py/test_math.py', "AssertionError: assert 'a - b' == 'ok'\n- ok\n+ a - b"],
])('%s gives the file and message of %s', (run, name, file, detail) => {
  expect(readReport(fixture(run))?.failures).toContainEqual({ name, file, detail });
});

it('reads counts without names, and names without counts', () => {
  expect(readReport(tail('node20-tap-red', 5))).toEqual({ passed: 0, failed: 5, failures: [] });
  expect(readReport(tail('vitest-red', 5))).toEqual({ passed: 2, failed: 3, failures: [] });
  expect(readReport(tail('jest-red', 5))).toEqual({ passed: 2, failed: 3, failures: [] });
  expect(readReport(tail('pytest-red', 1))).toEqual({ passed: 2, failed: 3, failures: [] });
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
])('finds no report in %j', (output) => expect(readReport(output)).toBeUndefined());

it('cuts a long message', () => {
  const report = readReport(` FAIL  a.test.ts > long\n${'x'.repeat(5000)}\n`);
  expect(report?.failures[0]?.detail).toHaveLength(500);
});
