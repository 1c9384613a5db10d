import { describe, expect, test } from 'vitest';
import { readJunit } from '../../checks/reports/junit.ts';
import { captured, shownBy, shownIn } from '../support/reports.ts';

const tail = (name, count) =>
  captured(name)
    .split('\n')
    .slice(-count - 1)
    .join('\n');
const filtered = (...filters) => ({ test: { runner: 'npm', folder: '.', selection: [], filters } });
const named = (count) => Array.from({ length: count }, (_, at) => ({ name: `test ${1000 + at}` }));

test.each([
  ['node20-tap-red', [2, 4, 2], ['later', 'skipped']],
  ['node20-spec-red', [2, 4, 2], ['later', 'skipped']],
  ['node26-tap-red', [2, 4, 2], ['later', 'skipped']],
  ['node26-spec-red', [2, 4, 2], ['later', 'skipped']],
  ['node20-tap-skips', [1, 0, 3], ['carries', 'rounds', 'text']],
  ['node20-spec-skips', [1, 0, 3], ['carries', 'rounds', 'text']],
  ['node20-tap-green', [2, 0, 0]],
  ['vitest-red', [2, 4, 1], ['skipped']],
  ['vitest-skips', [1, 0, 5], ['math > carries', 'math > halves', 'math > rounds', 'trims']],
  ['vitest-skips-default', [1, 0, 5], ['w.spec.js']],
  ['jest-red', [2, 4, 1]],
  ['jest-verbose-colour', [2, 4, 1], ['skipped']],
  ['mocha-red', [2, 3, 1], ['later']],
  ['mocha-none', [0, 0, 1], ['later']],
  ['pytest-red', [2, 3, 1]],
  ['pytest-skips', [1, 0, 2], ['TestMath::test_rounds', 'test_known[a - b]']],
  ['unittest-green', [2, 0, 1]],
  ['unittest-verbose', [2, 2, 2], ['test_math.Division > test_known', 'test_math.Division > test_later']],
  ['go-red', [1, 2, 0]],
  ['go-v-red', [4, 2, 2], ['demo/calc > TestLater', 'demo/text > TestLater > soon']],
  ['go-json-red', [4, 2, 2], ['demo/calc > TestLater', 'demo/text > TestLater > soon']],
  ['cargo-red', [2, 4, 2], ['aborts', 'tests::later']],
  ['cargo-none', [0, 0, 1], ['tests::later']],
  ['nextest-red', [2, 3, 2]],
  ['tape-green', [2, 0, 2], ['later', 'math > known']],
  ['bats-timing', [2, 1, 1], ['later']],
  ['prove-red', [6, 2, 2]],
  ['node.xml', [2, 3, 2], ['math > known', 'math > later']],
  ['mocha.xml', [2, 3, 1], ['math > later']],
])('%s passes, fails and skips %j', (name, [passed, failed, skipped], names = undefined) => {
  const outcome = shownIn(name);
  expect([outcome.counts, outcome.skipped]).toEqual([{ passed, failed, skipped }, names]);
});

test.each([
  ['[gw0] [ 50%] SKIPPED a.py::Sum::test_adds\n1 skipped in 0.1s', 'Sum::test_adds'],
  ["test_adds (a.Sum)\nAdds two. ... skipped 'soon'\nRan 1 test in 0.1s\n\nOK (skipped=1)", 'a.Sum > test_adds'],
  ['        SKIP [         ] (───) demo a::b\n     Summary [ 0.1s] 0 tests run: 0 passed, 1 skipped', 'demo a::b'],
])('the skip in %j is named', (output, name) => expect(shownBy(output).skipped).toEqual([name]));

test('what a runner cannot tell from deselected is not counted as skipped under a filter', () => {
  const skipped = (name, ...filters) => shownIn(name, filtered(...filters)).counts.skipped;
  expect(['vitest-skips', 'jest-red', 'nextest-red', 'pytest-skips'].map((it) => skipped(it, 'a', '=b'))).toEqual([
    2, 0, 0, 2,
  ]);
  expect(skipped('jest-red', '=whole-command')).toBe(1);
});

test('skipped names are bounded, and the same in any order', () => {
  const names = named(120).map(({ name }) => name);
  const skips = (all) => shownBy('', {}, { passed: 1, failed: 0, failures: [], skips: all }).skipped;
  expect(skips([...names, ...names].reverse())).toEqual(names.slice(0, 100));
  expect(skips(['x'.repeat(400)])[0]).toHaveLength(300);
});

test('there are counts only where a summary was read', () => {
  const none = [captured('pytest-qq'), tail('go-red', 4), tail('node26-spec-red', 20), ' FAIL  a.js > b'];
  expect(none.map((it) => [shownBy(it).result, shownBy(it).counts])).toEqual(none.map(() => ['red', undefined]));
  expect(['node20-tap-red', 'vitest-red'].map((it) => shownBy(tail(it, 5)).counts.failed)).toEqual([5, 3]);
  expect(shownBy('', {}, { passed: 1, failed: 0, failures: [] })).toMatchObject({ counts: { skipped: 0 } });
});

describe('a red run', () => {
  test.each(
    `node20-tap-red node26-spec-red vitest-load jest-red mocha-red pytest-load unittest-load unittest-subtests go-crash
    go-json-crash go-logs cargo-abort cargo-first perl-bail prove-dies prove-bail`.split(/\s+/),
  )('is partial when tests could not run, as in %s', (name) => expect(shownIn(name).partial).toBe(true));

  test.each(
    `pytest-red unittest-red go-red go-v-red go-json-red cargo-red nextest-red tape-red bats-red vitest-tap perl-red
    prove-red node.xml pytest.xml vitest.xml`.split(/\s+/),
  )('is whole in %s', (name) => expect(shownIn(name)).toMatchObject({ result: 'red', partial: undefined }));

  const result = (indent, name, more = '') =>
    [`not ok 1 - ${name}`, '  ---', '  duration_ms: 1', `  ${more}`, '  ...']
      .map((it) => ' '.repeat(indent) + it)
      .join('\n');
  const node = (failed, ...results) => `${results.join('\n')}\n# pass 0\n# fail ${failed}\n# cancelled 0\n`;

  test.each([
    ['suites and subtests', node(2, result(8, 'c'), result(4, 'b'), result(0, 'a', "type: 'suite'"))],
    ['two tests of one name', node(2, result(0, 'a'), result(0, 'a'))],
    ['a test that fails and then fails to tear down', 'FAILED a.py::b\nERROR a.py::b\n1 failed, 1 error in 0.1s'],
  ])('is whole with %s', (_, output) => {
    expect(shownBy(output)).toMatchObject({ counts: { failed: 1 }, findings: { length: 1 }, partial: undefined });
  });

  test.each([
    ['pytest -x', 'FAILED a.py::b\n!!! stopping after 1 failures !!!\n1 failed in 0.1s'],
    ['vitest --bail', ' FAIL  a.js > b\n Test Files  1 failed (3)\n      Tests  1 failed | 1 passed (9)'],
    ['jest --bail', 'FAIL a.js\n  ● b\nTest Suites: 1 failed, 1 of 3 total\nTests: 1 failed, 1 total'],
    ['nextest', '   FAIL [ 0.1s] demo a\n   Summary [ 0.1s] 1/5 tests run: 0 passed, 1 failed'],
    ['a suite that threw', node(0, result(0, 'a', "type: 'suite'"))],
    ["a tail with only a Go package's verdict", `FAIL\tdemo/first\t0.1s\n${captured('go-red')}`],
    ["a tail that begins in a Go test's log", `    a_test.go:3: boom\n${captured('go-red')}`],
  ])('is partial after %s', (_, output) => expect(shownBy(output).partial).toBe(true));

  test.each([
    '<testcase name="a"><error message="collection failure"/></testcase>',
    '<testcase name="a.test.ts"><failure/></testcase>',
    '<error/>',
  ])('is partial for JUnit with %s', (inner) =>
    expect(shownBy('', {}, readJunit(`<testsuite>${inner}</testsuite>`)).partial).toBe(true),
  );

  test('is partial when its findings are cut', () => {
    const partial = (failed) => shownBy('', {}, { passed: 0, failed, failures: named(failed) }).partial;
    expect([100, 101].map(partial)).toEqual([undefined, true]);
  });
});

test('a crate that does not compile is named by its errors', () => {
  expect(shownIn('cargo-compile')).toMatchObject({
    result: 'red',
    findings: [{ id: expect.stringMatching(/^E\d+$/), diagnostic: 'rust' }],
  });
});
