import { describe, expect, test } from 'vitest';
import { covers, masked, ranTest } from '../../ladder/covers.ts';
import { wholeCommand } from '../../ladder/findings.ts';

const check = (selection = [], more = {}) => ({ runner: 'vitest', folder: '.', selection, filters: [], ...more });

describe('a green run covers a red one', () => {
  test.each([
    [[], [], true],
    [[], ['a.py'], true],
    [['a.py'], [], false],
    [['a.py'], ['a.py'], true],
    [['a.py::one'], ['a.py::one'], true],
    [['a.py'], ['b.py'], false],
    [['a.py', 'b.py'], ['b.py'], true],
    [['a.py'], ['a.py', 'b.py'], false],
    [['test'], ['test/a.py'], true],
    [['test'], ['test/*.py'], true],
    [['test'], ['tests/a.py'], false],
    [['test'], ['test:unit'], false],
    [['a.py::Suite'], ['a.py::Suite::one'], true],
    [['a.py::one'], ['a.py::one[1-2]'], true],
    [['a.py::one'], ['a.py'], false],
    [['a.rb'], ['a.rb:12'], true],
    [['a.rb'], ['b.rb:12'], false],
    [['a.rb'], ['a.rb.old:12'], false],
    [['a.rb'], ['a.rb:12x'], false],
    [['a.rb:1'], ['a.rb:12'], false],
    [['test/*.py'], ['test/a.py::one[*]'], true],
    [['test/*.py'], ['test/deep/a.py'], false],
    [['test/*.py'], ['other/test/a.py'], false],
    [['test/*.py'], ['test/a.pyc'], false],
    [['test/*.py'], ['test/a-py'], false],
    [['test/*'], ['test/deep/a.py'], true],
    [['test/*'], ['test/**'], false],
    [['test/**/a.py'], ['test/a.py', 'test/x/y/a.py'], true],
    [['test/**.py'], ['test/x/y/a.py'], true],
  ])('%j of %j: %s, as typed and as stored', (green, red, expected) => {
    const [passed, failed] = [check(green), check(red)];
    expect([covers(passed, failed), covers(masked(passed), masked(failed))]).toEqual([expected, expected]);
  });

  test('only with the same runner and folder', () => {
    expect([{ runner: 'jest' }, { folder: 'web' }].map((it) => covers(check(), check([], it)))).toEqual([false, false]);
  });

  test.each([
    [[], ['-t=a'], true],
    [['-t=a'], ['-t=a'], true],
    [['-t=a'], ['-t=b'], false],
    [['-t=a'], [], false],
    [['-a', '-b'], ['-a-b'], false],
  ])('with filters %j, of %j: %s', (green, red, expected) => {
    const [passed, failed] = [check([], { filters: green }), check([], { filters: red })];
    expect([covers(passed, failed), covers(masked(passed), masked(failed))]).toEqual([expected, expected]);
  });

  test('only with the very same words, if it is no known runner', () => {
    const run = (...argv) => wholeCommand('sh', '.', argv);
    expect([covers(run('a'), run('a')), covers(run('a'), run('a', 'b'))]).toEqual([true, false]);
  });
});

test("a command's arguments are not stored", () => {
  expect(masked(check(['private/plan.py:7'], { filters: ['-k=secret'] }))).toEqual(
    check([expect.stringMatching(/^w[\da-f]{8}\/w[\da-f]{8}\.w[\da-f]{8}:\d{2,}$/)], {
      filters: [expect.stringMatching(/^[\da-f]{8}$/)],
    }),
  );
});

test('a green run with several filters covers a red run with the same ones', () => {
  const run = { runner: 'pytest', folder: '.', selection: [], filters: ['-k=login', '-m=slow'] };
  expect(covers(run, { ...run, selection: ['a.py'] })).toBe(true);
});

describe('a run included a test that was red in the whole suite', () => {
  const ADDS = { id: 'math > adds two', file: 'test/a.ts' };
  const GO = { id: 'example.com/shop/cart > TestAdd' };
  const byName = (...names) => ({ filters: ['-t'], names });

  test.each([
    [[], {}, ADDS, true],
    [['test/a.ts'], {}, ADDS, true],
    [['other', 'test'], {}, ADDS, true],
    [['test/b.ts'], {}, ADDS, false],
    [['test/a.ts'], {}, { id: 'adds' }, false],
    [['cart'], {}, GO, false],
    [['a.py::adds'], {}, { id: 'adds', file: 'a.py' }, true],
    [['a.py::sums'], {}, { id: 'adds', file: 'a.py' }, false],
    [[], { filters: ['--shard=1'] }, ADDS, false],
    [[], byName('other', 'adds two'), ADDS, true],
    [[], byName('math'), ADDS, true],
    [[], byName('adds three'), ADDS, false],
    [[], byName('adds'), { id: 'adds' }, true],
    [['test/b.ts'], byName('adds'), ADDS, false],
    [['test/a.ts'], { folder: 'web' }, ADDS, false],
    [['a'], {}, ADDS, true],
    [['a.ts'], {}, ADDS, true],
    [['adds'], {}, ADDS, false],
    [['b'], {}, ADDS, false],
  ])('selecting %j with %j, of %j: %s', (selection, more, finding, expected) => {
    expect(ranTest(masked(check(selection, more)), { ...finding, checks: [check()] })).toBe(expected);
  });

  test.each([
    [['cart'], {}, true],
    [['shop/cart'], {}, true],
    [['shop'], {}, true],
    [['stock'], {}, false],
    [[], byName('TestAdd'), true],
    [[], byName('cart'), false],
  ])('in Go, selecting %j with %j: %s', (selection, more, expected) => {
    const checks = [check([], { runner: 'go' })];
    expect(ranTest(masked(check(selection, { runner: 'go', ...more })), { ...GO, checks })).toBe(expected);
  });

  test.each(['test/a.ts', 'web/test/a.ts'])('of a package, whose file is given as %s', (file) => {
    const checks = [check([], { runner: 'jest' }), check([], { folder: 'web' })];
    const runs = [check(['web/test']), check(['test'], { folder: 'web' }), check(['test'])];
    expect(runs.map((run) => ranTest(masked(run), { id: 'adds', file, checks }))).toEqual([true, true, false]);
  });
});

test.each([
  [{ runner: 'pytest' }, {}, false],
  [{ runner: 'script:test' }, {}, true],
  [{}, { runner: 'make:test' }, true],
  [{}, { runner: 'sh', filters: ['-x', '=abc'] }, true],
  [{}, { runner: 'jest', filters: ['-t=a'] }, false],
])("a run of a test's folder by %j includes a test of %j: %s", (run, red, expected) => {
  const test = { id: 'adds', file: 'test/a.ts', checks: [check([], red)] };
  expect(ranTest(masked(check(['test'], run)), test)).toBe(expected);
});
