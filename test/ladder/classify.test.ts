import { describe, expect, test } from 'vitest';
import { classify, DEFAULT_CLASS, namedClass, profileOf, showClass } from '../../ladder/classify.ts';
import { shippedTable } from '../support/table.ts';

const table = shippedTable();
const custom = shippedTable('classifier: { debug: [retry, use, pass, stop, ring, lock, field, access] }');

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

describe('a guess names the word that it rests on', () => {
  // Model-labelled.
  test.each([
    ['Fix the typos and the indentation', 'trivial task', 'typo, indentation'],
    ['Fix a typo in README two three four five six', 'trivial task', 'typo, readme'],
    ['Fix the crash in the README formatting', 'standard debug', 'crash'],
    ['The server panicked', 'standard debug', 'panic'],
    ['Rotate the API keys', 'critical task', 'api key'],
    ['Why does login crash?', 'critical inquiry', 'login'],
    ['Why does it crash?', 'standard inquiry', 'why'],
    ['Why does it crash', 'standard debug', 'crash'],
    ['Is this a typo in the docs? \n', 'standard inquiry', 'is'],
    ['How do I fix it?', 'standard inquiry', 'how'],
    ['Can you fix the crash?', 'standard debug', 'crash'],
    ['Please see how to stop the crash?', 'standard debug', 'crash'],
    ['Why it crashes: find out and fix?', 'standard debug', 'crash'],
  ])('%j is a %s, from %j', (goal, name, because) => {
    expect(showClass(classify(table, goal))).toBe(`${name} (a guess, from "${because}")`);
  });

  test.each([
    'Fix a typo in README two three four five six seven',
    'Fix the typos, typo by typo',
    'Show what is left',
    'Handle ? in a URL',
    'Show the author',
    'Add a bugle',
    '?',
  ])('%j gives no signal', (goal) => expect(classify(table, goal)).toBeUndefined());

  test('only the start of a long text is read', () => {
    expect(classify(table, `${'a '.repeat(1000)}password`)).toBeUndefined();
  });

  test.each([
    ['retries', 'retry'],
    ['retried', 'retry'],
    ['passes', 'pass'],
    ['stopped', 'stop'],
    ['stopping', 'stop'],
    ['locked', 'lock'],
    ['fields', 'field'],
    ['accessed', 'access'],
    ['ringing', 'ring'],
    ['us', undefined],
    ['r', undefined],
    ['rings', 'ring'],
    ['stoop', undefined],
    ['estop', undefined],
  ])('%s is a form of %s', (word, expected) => {
    expect(classify(custom, word)?.because).toBe(expected);
  });
});

test('a class says where it came from', () => {
  const named = ['flag', 'tag', 'escalate_cmd'].map((source) => namedClass('simple,debug', source));
  expect([...named, DEFAULT_CLASS].map(showClass)).toEqual([
    'simple debug (from --class)',
    'simple debug (from its tag)',
    'simple debug (chosen by escalate_cmd)',
    'standard task (the default)',
  ]);
});

test.each([
  ['trivial', { attempts: 1, checks: ['criteria'] }],
  ['task', { attempts: 2, checks: ['criteria', 'review'] }],
  ['critical inquiry', { start: 'R1', attempts: 2, allowed: [], checks: [] }],
])('%s buys %j', (name, profile) => {
  expect(profileOf(table, namedClass(name, 'flag'))).toMatchObject(profile);
});
