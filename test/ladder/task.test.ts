import { describe, expect, test } from 'vitest';
import { taskFor } from '../../ladder/task.ts';
import { HERE, NAMED, story, times } from '../support/story.ts';

const find = (s, clues) => taskFor(s.state, s.table, s.step().now, { ...HERE, branch: 'main', ...clues });
const ofCheck = (s, clues?) => find(s, { isCheck: true, ...clues }).task;
const under = (task) => ({ task, named: true });

describe("an event's task", () => {
  test("is the one given, else the acting agent's named task, else the branch", () => {
    const s = story();
    s.start('w', under('login'));
    s.start('old', { task: 'old-branch' });
    expect(find(s, { given: ' cart ', agent: 'w' })).toEqual({ ...under('cart'), ...HERE });
    expect(find(s, { given: ' ', agent: 'w' })).toEqual({ task: 'login', ...HERE });
    expect(['stranger', 'old'].map((agent) => find(s, { agent }).task)).toEqual(['main', 'main']);
  });

  test('is, in a throwaway worktree, that of the agent that it was made for', () => {
    const s = story();
    s.start('w', { task: 'feature', worktree: '/copy', home: '/project' });
    expect([ofCheck(s, { worktree: '/copy', branch: 'copy' }), ofCheck(s)]).toEqual(['feature', 'main']);
  });

  test('is, for a check, that of the writers at work in its worktree, if they agree', () => {
    const s = story();
    s.start('ended', { ...under('old') });
    s.stop('ended');
    s.start('reader', { ...under('docs'), role: 'read' });
    s.start('away', { ...under('away'), worktree: '/other' });
    expect(ofCheck(s)).toBe('main');
    for (const id of 'ab') s.start(id, { ...under('login') });
    expect(ofCheck(s)).toBe('login');
    expect([ofCheck(s, { session: 'other' }), ofCheck(s, { session: undefined }), find(s).task]).toEqual([
      'main',
      'login',
      'main',
    ]);
    s.start('c', { ...under('cart') });
    expect(ofCheck(s)).toBe('main');
  });

  test('is, for a check, that of the claim that it follows, on the same branch and within 12 hours', () => {
    const s = story();
    s.claim({ ...under('away'), worktree: '/other' });
    s.claim({ ...under('login') });
    s.wait(11.5);
    expect([ofCheck(s), ofCheck(s, { branch: 'next' }), ofCheck(s, { worktree: '/new' })]).toEqual([
      'login',
      'next',
      'main',
    ]);
    s.wait(0.5);
    expect(ofCheck(s)).toBe('main');
  });

  test("follows a terminal's claim from any session, and a session's claim only from that one", () => {
    const given = (session) => {
      const s = story();
      s.claim({ ...under('login'), session });
      return ofCheck(s);
    };
    expect([undefined, 's', 'other'].map(given)).toEqual(['login', 'login', 'main']);
  });

  test('follows the claim of a quiet worktree, however busy another is', () => {
    const s = story();
    s.claim(under('login'));
    for (const _ of times(40)) s.claim({ ...under('login'), worktree: '/busy', tree: 'busy' });
    expect(ofCheck(s)).toBe('login');
  });
});

describe("a spawn takes its own worktree's job if that is open, else that of the session's latest round", () => {
  const LANE = { task: 'lane', worktree: '/lane', tree: 'lane' };

  test.each([
    ['a finding is open elsewhere', (s) => s.block('A', LANE), 'lane /lane'],
    ['one is open here too', (s) => [s.block(), s.block('A', LANE)], 'main /project'],
    ['the latest round was here', (s) => [s.block('A', LANE), s.green()], 'main /project'],
    ['the latest round passed', (s) => s.green(LANE), 'main /project'],
    [
      'another session works there too',
      (s) => [s.block('A', LANE), s.green({ ...LANE, session: 'other' })],
      'lane /lane',
    ],
    ['the round was in another session', (s) => s.block('A', { ...LANE, session: 'other' }), 'main /project'],
    ['its branch is a named task', (s) => [s.claim(NAMED), s.block('A', LANE)], 'main /project'],
  ])('%s', (_, events, expected) => {
    const s = story();
    events(s);
    const { task, worktree } = find(s, { isSpawn: true });
    expect([`${task} ${worktree}`, ofCheck(s)]).toEqual([expected, 'main']);
  });
});

test("a spawn goes to its own session's latest worktree, of all that are open", () => {
  const s = story();
  s.block('A', { task: 'far', worktree: '/far', session: 'other' });
  for (const task of ['old', 'lane']) s.block('A', { task, worktree: `/${task}` });
  s.spawn({ task: 'old', worktree: '/old' });
  expect([find(s, { isSpawn: true }).task, find(s, { isSpawn: true, session: 'other' }).task]).toEqual(['lane', 'far']);
});
