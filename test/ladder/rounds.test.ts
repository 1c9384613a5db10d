import { describe, expect, test } from 'vitest';
import { NAMED, NEEDS, on, story, times } from '../support/story.ts';

describe('a late result', () => {
  test('of a reviewer joins the round that it read, and later rounds are judged again', () => {
    const s = story();
    s.attempt();
    s.start('late', { role: 'review' });
    s.fails(['A'], 'block');
    expect(s.block('A', { agent: 'late', tree: 'tree-1-0' }).move).toMatchObject({ rule: 'repeat', to: 'R1' });
  });

  test("of a reviewer that accepts old code leaves the later round's findings open", () => {
    const s = story();
    s.attempt();
    s.start('late', { role: 'review' });
    s.fails(['A'], 'block').accept({ agent: 'late', tree: 'tree-1-0' });
    expect(s.open()).toEqual(['finding-a 1']);
  });

  test('of a reviewer that began later is a new round, even on old code', () => {
    const s = story().fails(['A', 'B'], 'block');
    s.start('next', { role: 'review' });
    s.accept({ agent: 'next', tree: 'tree-1-0' });
    expect(s.open()).toEqual([]);
  });

  test('in one worktree of a named task finds its own claim', () => {
    const s = story('', NAMED);
    s.attempt({ rung: 'R2' });
    s.claim({ worktree: '/other', tree: 'other' });
    expect(s.turn('A').judged).toBe('R2');
  });

  test('on the same code in another worktree of a named task joins its round', () => {
    const s = story('', NAMED);
    s.attempt();
    expect([s.red('A', { worktree: '/copy' }).class, s.red().class]).toEqual(['FAIL', 'NOT_COUNTED']);
  });
});

test('a climb does not end the wait for a person', () => {
  const s = on('R0');
  s.spawn({ action: 'deny', needs: NEEDS });
  expect(s.fails(['A', 'A']).status().waiting_for).toEqual(['R5']);
});

test('code that has had a round is remembered, however often other code is claimed', () => {
  const s = on('R0').fails(['A', 'B']);
  for (const _ of times(13)) s.claimed('B');
  s.claimed('A');
  expect(s.red('A', { tree: 'tree-1-0' }).note).toBe('nobody had tried to fix this yet');
});

test('the prompts of every session in a job put its tests to work', () => {
  const s = story('', NAMED);
  s.red('A');
  s.prompt('Mend A', { session: 'other' });
  expect(s.claimed('A').class).toBe('FAIL');
});
