import { describe, expect, test } from 'vitest';
import { covers, masked } from '../../ladder/covers.ts';
import {
  checkKey,
  checkName,
  has,
  isMentioned,
  mention,
  sameFinding,
  showFindings,
  wholeCommand,
} from '../../ladder/findings.ts';
import { mentionsIn } from '../../ladder/mentions.ts';
import { shippedTable } from '../support/table.ts';

const table = shippedTable();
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

test('a check is its runner, folder, selection and filters, and all reviews are one', () => {
  const checks = [check(), check(['a']), check([], { filters: ['a'] }), check([], { folder: 'a' }), undefined];
  expect(new Set(checks.map(checkKey)).size).toBe(5);
});

test.each([
  [undefined, 'review'],
  [check(), 'vitest'],
  [check([], { folder: 'web' }), 'vitest in web'],
  [check(['a']), 'vitest (a selection)'],
  [check([], { filters: ['=1', '-t'] }), 'vitest (a selection)'],
])('%j is shown as %s', (it, expected) => expect(checkName(it)).toBe(expected));

test('an unknown command is shown by its program', () => {
  expect(checkName(wholeCommand('sh', '.', ['ci.sh']))).toBe('sh');
});

describe('two findings are the same', () => {
  const failing = (id, file) => ({ id, file });
  const comment = (id, file, summary) => ({ id, file, summary });

  test.each([
    [failing('adds'), failing('adds'), true],
    [failing('adds'), failing('sums'), false],
    [failing('adds', 'a.ts'), failing('adds'), true],
    [failing('adds', 'a.ts'), failing('adds', 'b.ts'), false],
    [failing('adds', 'a.ts'), failing('adds', 'test/a.ts'), true],
    [failing('adds', 'a.ts'), failing('adds', 'data.ts'), false],
    [failing('adds', 'a.ts'), failing('sums', 'a.ts'), false],
    [failing('a.ts', 'a.ts'), failing('sums', 'a.ts'), true],
    [failing('a.ts', 'a.ts'), failing('sums', 'b.ts'), false],
    [failing('a.ts', 'a.ts'), failing('sums'), false],
    [failing('adds', 'a.ts'), comment('adds', 'b.ts', 'Wrong'), false],
    [comment('leak', 'a.ts', 'One'), comment('leak', 'b.ts', 'Another'), true],
    [comment('leak', 'a.ts', 'Never closed.'), comment('handle', 'a.ts', 'never  CLOSED'), true],
    [comment('leak', 'a.ts', 'Never closed'), comment('handle', 'b.ts', 'Never closed'), false],
    [comment('leak', 'a.ts', 'Never closed'), comment('handle', 'a.ts', 'Never opened'), false],
    [comment('leak', 'a.ts', ''), comment('handle', 'a.ts', ''), false],
  ])('%j and %j: %s', (a, b, expected) => {
    expect([sameFinding(a, b), sameFinding(b, a), has([failing('other'), a], b)]).toEqual(Array(3).fill(expected));
  });
});

test('the first three findings are shown, each with its file unless its name has it', () => {
  const findings = [
    { id: 'adds', file: 'a.ts' },
    { id: 'b.py::sums', file: 'b.py' },
    { id: 'x'.repeat(161) },
    { id: 'd' },
  ];
  expect(showFindings(findings)).toBe(`adds (a.ts), b.py::sums, ${'x'.repeat(159)}… and 1 more`);
});

describe('a spawn names a test', () => {
  function names(prompt, finding, known = [finding]) {
    const task = { baseline: [{ findings: known }], mentions: [] };
    mention(task, mentionsIn(prompt, task, table));
    return isMentioned(task, finding);
  }

  test.each([
    ['Fix "Adds two numbers", please', { id: 'math > sums > adds two numbers' }, true],
    ['adds', { id: 'math › adds' }, true],
    ['Fix test_adds', { id: 'a.py::Suite::test_adds' }, true],
    ['See lib/math.ts', { id: 'adds', file: 'lib/math.ts' }, true],
    ['Fix the math', { id: 'math > adds' }, false],
    ['Fix the ladders', { id: 'adder' }, false],
    ['', { id: 'adds' }, false],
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

  test('and only a bounded number of hashes is kept, the latest', () => {
    const task = { baseline: [], mentions: [] };
    const files = Array.from({ length: 250 }, (_, at) => `n${at}.test.ts`);
    expect(mentionsIn(files.join(' '), task, table)).toEqual(Array(20).fill(expect.stringMatching(/^[\da-f]{16}$/)));
    expect(mentionsIn('a.test.ts and a.test.ts', task, table)).toHaveLength(1);
    expect(mentionsIn(`${' '.repeat(100_000)}a.test.ts`, task, table)).toEqual([]);
    expect(mentionsIn('.test.ts'.padStart(300, 'a'), task, table)).toEqual([]);
    mention(task, files);
    mention(task, files.slice(-1));
    expect(task.mentions).toEqual(files.slice(50));
  });
});
