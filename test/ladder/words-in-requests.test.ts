import { describe, expect, test } from 'vitest';
import { classify, DEFAULT_CLASS, namedClass, profileOf, showClass } from '../../ladder/classify.ts';
import { defuseTags, splitName, tagsIn, withoutTags } from '../../ladder/gate/tags.ts';
import { shippedTable } from '../support/table.ts';

const table = shippedTable();
const custom = shippedTable('classifier: { debug: [retry, use, pass, stop, ring, lock, field, access] }');

describe('a guess names the word that it rests on', () => {
  // Model-labelled.
  test.each([
    ['Fix the typos and the indentation', 'trivial task', 'typo, indentation'],
    ['Fix a typo in README two three four five six', 'trivial task', 'typo, readme'],
    ['Fix the crash in the README formatting', 'standard debug', 'crash'],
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

describe('tags', () => {
  const ALL = 'a [task:k] b [  Class  :simple] c [RUNG-ABOVE: asked ] d [rung-below:typo]';

  test('are read in any case and spacing, and can be taken out of a text', () => {
    expect(tagsIn(ALL)).toEqual({ task: 'k', class: 'simple', above: 'asked', below: 'typo' });
    expect(withoutTags(ALL)).toBe('a  b  c  d ');
  });

  test('the first that has a value wins, cut to 200 characters', () => {
    expect(tagsIn(`[task: ] [task:${'k'.repeat(201)}] [task:later]`)).toEqual({ task: 'k'.repeat(200) });
  });

  test("end a task's name where the prompt cannot be read", () => {
    expect(splitName('fix__it__class_simple__above___task_below__below_a_typo')).toEqual({
      name: 'fix__it',
      tags: { class: 'simple', task: 'below', below: 'a_typo' },
    });
    expect(splitName('fix_it')).toEqual({ name: 'fix_it', tags: {} });
  });

  test('in text from outside are defused, and the rest is left as it is', () => {
    expect(defuseTags(ALL)).toBe(ALL.replaceAll('[', '('));
    expect(defuseTags('a[0] [task] fix__task_k__above_x')).toBe('a[0] [task] fix-_task_k-_above_x');
  });
});
