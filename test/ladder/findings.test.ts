import { describe, expect, test } from 'vitest';
import { checkKey, checkName, has, sameFinding, showFindings, wholeCommand } from '../../ladder/findings.ts';

const check = (selection = [], more = {}) => ({ runner: 'vitest', folder: '.', selection, filters: [], ...more });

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
    [failing('shop > TestAdd'), failing('TestAdd'), true],
    [failing('shop > MyTestAdd'), failing('TestAdd'), false],
    [failing('math > adds', 'a.ts'), failing('adds'), false],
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
