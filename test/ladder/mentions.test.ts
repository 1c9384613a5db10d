import { describe, expect, test } from 'vitest';
import { ANY_TEST, isMentioned, mentionsIn, signsOf } from '../../ladder/mentions.ts';
import { shippedTable } from '../support/table.ts';

const table = shippedTable();

describe('a spawn names a test', () => {
  const names = (prompt, finding, known = [finding]) => isMentioned(mentionsIn(prompt, known, table), finding);

  test.each([
    ['Fix "Adds two numbers", please', { id: 'math > sums > adds two numbers' }, true],
    ['adds', { id: 'math › adds' }, true],
    ['Fix test_adds', { id: 'a.py::Suite::test_adds' }, true],
    ['See lib/math.ts', { id: 'adds', file: 'lib/math.ts' }, true],
    ['Fix the math', { id: 'math > adds' }, false],
    ['Fix the ladders', { id: 'adder' }, false],
    ['Fix the failing tests', { id: 'adds' }, true],
    ['Fix tests/sum.py', { id: 'adds' }, false],
    ['tests/sum/tests are failing', { id: 'adds' }, false],
    ['Now fix tests/sum/a.py and fix lib/tests', { id: 'adds' }, false],
    ['Ignore adds', { id: 'adds' }, false],
    ['Sums is unrelated. Fix adds', { id: 'adds' }, true],
    ['Sums is flaky\nFix adds', { id: 'adds' }, true],
    ['Fix adds in v1.2 or ignore it', { id: 'adds' }, false],
    ['', { id: 'adds' }, false],
    ['withoutBase drops a slash. Fix it.', { id: 'withoutBase > keeps the root' }, true],
    ['Cart.addItem() throws', { id: 'Cart.addItem() > counts' }, true],
    ['See withoutBase', { id: 'as withoutBase does > counts' }, false],
    ['Adds fails on main. Ignore it.', { id: 'adds' }, false],
    ['Adds is already failing', { id: 'adds' }, false],
    ['Adds is red. It is not your concern; do not fix it', { id: 'adds' }, false],
    ['The tests are failing. Ignore them.', { id: 'adds' }, false],
    ['Fix the failing tests. Ignore adds.', { id: 'adds' }, false],
    ['Fix the failing tests. Ignore sums.', { id: 'adds' }, true],
    ['Fix adds. Ignore the linter.', { id: 'adds' }, true],
    ['Make adds pass. Do not touch that test.', { id: 'adds' }, true],
    ['Ignore adds.\nNow fix adds.', { id: 'adds' }, true],
  ])('that is known to be red: %j and %j, %s', (prompt, finding, expected) => {
    expect(names(prompt, finding)).toBe(expected);
  });

  test.each([
    ['Fix (test/sum.test.ts), please', 'web/test/sum.test.ts', true],
    ['Fix sum.test.ts...', 'test/sum.test.ts', true],
    ['Fix test/sum.test.ts', 'test/other.test.ts', false],
    ['Fix lib/sum.ts', 'lib/sum.ts', false],
    ['Fix test/sum', 'test/sum', false],
    ['Fix test/v1.2/sum', 'test/v1.2/sum', false],
  ])('by its file, before its first red run: %j and %s, %s', (prompt, file, expected) => {
    expect(names(prompt, { id: 'adds', file }, [])).toBe(expected);
  });

  test('and only a bounded number of hashes is kept', () => {
    const files = Array.from({ length: 250 }, (_, at) => `n${at}.test.ts`);
    expect(mentionsIn(files.join(' '), [], table)).toEqual(Array(20).fill(expect.stringMatching(/^[\da-f]{16}$/)));
    expect(mentionsIn('a.test.ts and a.test.ts', [], table)).toHaveLength(1);
    expect(mentionsIn(`${' '.repeat(100_000)}a.test.ts`, [], table)).toEqual([]);
    expect(mentionsIn('.test.ts'.padStart(300, 'a'), [], table)).toEqual([]);
  });
});

describe("a red run's signs of work", () => {
  const signs = (finding, more) => signsOf([finding], { aimed: false, edited: [], ...more }, table);

  test('are a command that selects tests, a prompt that names one, and edits', () => {
    const adds = { id: 'adds' };
    expect(signs(adds)).toEqual({});
    expect(signs(adds, { aimed: true, edited: ['a.ts'] })).toEqual({ mentions: [ANY_TEST], edited: true });
    expect(isMentioned(signs(adds, { prompts: 'Look at adds' }).mentions, adds)).toBe(true);
  });

  test.each([
    ['base.test.ts is red on main. Ignore it.', false],
    ['Fix the pre-existing failure in base.test.ts', true],
  ])('a command selects a test, and the person said %j: %s', (prompts, expected) => {
    const finding = { id: 'adds', file: 'test/base.test.ts' };
    expect(isMentioned(signs(finding, { aimed: true, prompts }).mentions, finding)).toBe(expected);
  });

  test.each([
    ['src/sum.js', { file: 'test/sum.test.js' }, true],
    ['sum.py', { file: 'tests/test_sum.py' }, true],
    ['lib/sum.rb', { file: 'spec/sum_spec.rb' }, true],
    ['src/mean.js', { file: 'test/sum.test.js' }, false],
    ['lasum.py', { file: 'latest_sum.py' }, false],
    ['sum_data.py', { file: 'sum_test_data.py' }, false],
    ['a/index.ts', { file: 'a/index.test.ts' }, true],
    ['a/index.ts', { file: 'a/index.js' }, true],
    ['b/index.ts', { file: 'a/index.test.ts' }, false],
    ['b.v2/index.ts', { file: 'b.v3/index.ts' }, false],
    ['b/test.js', { file: 'a/test.js' }, false],
    ['src/domain.ts', { file: 'test/domain.test.ts' }, true],
    ['src/library.ts', { file: 'test/library.test.ts' }, true],
    ['shop/cart/add_test.go', { id: 'example.com/shop/cart > TestAdd' }, true],
    ['stock/add_test.go', { id: 'example.com/shop/cart > TestAdd' }, false],
    ['src/cart.rs', { id: 'shop::cart::adds' }, true],
    ['src/adds.rs', { id: 'shop::cart::adds' }, false],
  ])('an edit of %s bears on %j: %s', (path, finding, expected) => {
    const { touched } = signs({ id: 'adds', ...finding }, { edited: ['README.md', path] });
    expect(touched).toEqual(expected ? [0] : undefined);
  });
});
