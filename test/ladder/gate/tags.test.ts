import { describe, expect, test } from 'vitest';
import { defuseTags, splitName, tagsIn, withoutTags } from '../../../ladder/gate/tags.ts';

test('tags are read from a prompt, or from the end of a task name', () => {
  expect(tagsIn('Fix it [Task: JIRA-12 ] [rung-below:just a typo] [task:second] [rung-above: ]')).toEqual({
    task: 'JIRA-12',
    below: 'just a typo',
  });
  expect(splitName('fix_it__task_jira_12__below_just_a_typo')).toEqual({
    name: 'fix_it',
    tags: { task: 'jira_12', below: 'just_a_typo' },
  });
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
