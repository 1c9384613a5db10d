import { expect, test } from 'vitest';
import { classify } from '../../ladder/classify.ts';
import { covers } from '../../ladder/covers.ts';
import { shippedTable } from '../support/table.ts';

test('"panicked" is a form of "panic"', () => {
  expect(classify(shippedTable(), 'The server panicked')).toMatchObject({ work: 'debug', because: 'panic' });
});

test('a green run with several filters covers a red run with the same ones', () => {
  const run = { runner: 'pytest', folder: '.', selection: [], filters: ['-k=login', '-m=slow'] };
  expect(covers(run, { ...run, selection: ['a.py'] })).toBe(true);
});
