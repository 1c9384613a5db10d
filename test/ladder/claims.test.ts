import { describe, expect, test } from 'vitest';
import { taskFor } from '../../ladder/task.ts';
import { story, times } from '../support/story.ts';

describe('work in several worktrees', () => {
  test('a busy worktree does not push out the claim of a quiet one', () => {
    const s = story();
    s.claim({ task: 'login' });
    for (const _ of times(40)) s.claim({ task: 'login', worktree: '/busy', tree: 'busy' });
    const clues = { isCheck: true, worktree: '/project', branch: 'main' };
    expect(taskFor(s.state.repo, s.table, s.step().now, clues)).toEqual({ task: 'login' });
    expect(s.red('A', { task: 'login' }).class).toBe('FAIL');
  });

  test('an ACCEPT judges the author of the latest claim', () => {
    const s = story();
    for (const worktree of ['/a', '/b']) s.claim({ worktree });
    s.attempt({ rung: 'R3' });
    expect(s.accept().judged).toBe('R3');
  });

  test('a BLOCK that takes back an ACCEPT restores the failed rounds on the lowest rung too', () => {
    const s = story().fails(['A', 'B', 'C'], 'block');
    s.attempt();
    s.accept();
    expect(s.block('D').move).toMatchObject({ rule: 'rounds', to: 'R1' });
  });
});

describe('work outside git', () => {
  const NO_TREE = { tree: undefined };

  test('a writer that was given up for lost and ends well makes one claim', () => {
    const s = story();
    s.start('w', NO_TREE);
    s.stop('w', { ...NO_TREE, outcome: 'lost' });
    expect(s.stop('w', NO_TREE)).toEqual({ claim: true });
    expect([...s.state.tasks.values()].map(({ key, claimCount }) => [key, claimCount])).toEqual([['main', 1]]);
  });

  test('a test that was red before the first claim lifts one rung at most', () => {
    const s = story();
    s.red('A', NO_TREE);
    for (const _ of times(4)) {
      s.claim(NO_TREE);
      s.red('A', NO_TREE);
    }
    expect(s.status().rung).toBe('R1');
  });
});

test('an old red test that alone repeats uses up its climb, and a new failure beside it still counts', () => {
  const s = story();
  s.red('A');
  expect(s.fails(['AB', 'AC', 'A', 'A', 'A']).status().rung).toBe('R1');
  s.attempt();
  expect(s.red('AD').class).toBe('FAIL');
});
