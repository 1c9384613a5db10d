import { expect, test } from 'vitest';
import { classReceipt } from '../../ladder/classes.ts';
import { classify, namedClass, profileOf } from '../../ladder/classify.ts';
import { story } from '../support/story.ts';
import { shippedTable } from '../support/table.ts';

// Model-labelled.
test.each([
  ['Fix a typo in the README', 'trivial task'],
  ['Renaming the misspelled helper', 'trivial task'],
  ['Renaming the helper', undefined],
  ["Format dates in the user's time zone", undefined],
  ['Bump react to 19', undefined],
  ['Link the changelog from the README', undefined],
  ['How the parser handles braces is wrong', undefined],
  ['Explain the cache', undefined],
  ['Add a dark theme?', undefined],
  ['Rename every module, split the parser in two, and move the caches behind one new interface', undefined],
  ['The server panics on an empty body', 'standard debug'],
  ['It panicked and crashed', 'standard debug'],
  ['Fix the crash in the formatting code', 'standard debug'],
  ['Add refunds to the payments page', 'critical task'],
  ['Fix a typo in the OAuth flow', 'critical task'],
  ['Migrating the users table fails', 'critical debug'],
  ['Clean up production data', 'critical task'],
  ['Why does the build take so long?', 'standard inquiry'],
  ['How do I add a route?', 'standard inquiry'],
  ['Where are secrets loaded?', 'critical inquiry'],
  ['Where are secrets loaded', 'critical task'],
  ['Can you add a dark theme?', undefined],
  ['Show the author on each post', undefined],
  ['Improve the production build', undefined],
  ['!!!', undefined],
  ['?', undefined],
])('%j is %s', (goal, expected) => {
  const found = classify(shippedTable(), goal);
  expect(found && `${found.complexity} ${found.work}`).toBe(expected);
});

test('a class is named by one or two words', () => {
  const names = [' Critical ', 'simple,debug', 'inquiry', 'huge', 'simple critical', ''];
  expect(names.map((name) => namedClass(name, 'flag')).map((it) => it && `${it.complexity} ${it.work}`)).toEqual([
    'critical task',
    'simple debug',
    'standard inquiry',
    undefined,
    undefined,
    undefined,
  ]);
});

test('a class may switch a check off, never on', () => {
  const critical = namedClass('critical', 'flag');
  expect(profileOf(shippedTable(), critical).checks).toEqual(['criteria', 'suite', 'review']);
  expect(profileOf(shippedTable('solve: { checks: [criteria] }'), critical).checks).toEqual(['criteria']);
  expect(profileOf(shippedTable('classes: { critical: { attempts: 9 } }'), critical).attempts).toBe(2);
});

test('a critical task starts on R1 and comes down to it, and no class takes away a rung that was earned', () => {
  const s = story();
  const set = (name) => s.add(classReceipt(s.step(), namedClass(name, 'tag')));
  set('critical');
  expect([s.where(), s.fails(['A', 'A']).where()]).toEqual(['R1, 0, 0', 'R2, 0, 1']);
  expect(s.green().move.to).toBe('R1');
  s.fails(['A', 'A']);
  set('trivial');
  expect([s.where(), s.green().move.to]).toEqual(['R2, 0, 1', 'R0']);
});
