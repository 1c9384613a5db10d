import { describe, expect, test } from 'vitest';
import { mentionsIn } from '../../ladder/mentions.ts';
import { HERE, NAMED, NEEDS, on, PYTEST, SUITE, story, times } from '../support/story.ts';

const OTHER = { ...HERE, session: 'other' };
const TERMINAL = { session: undefined };
const rungOf = (s, whose, task = 'main') => s.status(task, whose).rung;

describe('a session has a job for each worktree that it works in', () => {
  test('which another session or worktree does not share, unless the task is named', () => {
    const others = [HERE, OTHER, { ...HERE, worktree: '/lane' }];
    expect(others.map((whose) => rungOf(on('R1'), whose))).toEqual(['R1', 'R0', 'R0']);
    expect(others.map((whose) => rungOf(on('R1', '', NAMED), whose))).toEqual(['R1', 'R1', 'R1']);
  });

  test('which follows it from branch to branch', () => {
    const s = on('R1');
    s.spawn({ task: 'next' });
    expect([s.where('next'), s.where('main')]).toEqual(['R1, 0, 1', 'R0, 0, 0']);
  });

  test('and is not drawn back by the end of a writer from the branch that it left', () => {
    const s = on('R1');
    s.start();
    s.spawn({ task: 'next' });
    s.edit();
    s.stop();
    expect([s.where('next'), s.where('main')]).toEqual(['R1, 0, 1', 'R0, 0, 0']);
  });

  test('which a spawn in a named task does not take from it', () => {
    const s = on('R1');
    s.spawn({ task: 'login', named: true });
    expect([rungOf(s, HERE), rungOf(s, HERE, 'login')]).toEqual(['R1', 'R0']);
  });

  test("to which a client's throwaway worktree belongs", () => {
    const s = on('R0');
    for (const worktree of ['/one', '/two']) {
      s.start(worktree, { worktree, home: '/project' });
      s.turn('A', { worktree });
      s.stop(worktree, { rung: 'R0' });
    }
    expect([rungOf(s, HERE), rungOf(s, { ...HERE, worktree: '/lane' })]).toEqual(['R1', 'R0']);
  });
});

describe('another session', () => {
  const asks = (s, prompt) => mentionsIn(prompt, [{ id: 'A' }, { id: 'finding-a' }], s.table);

  test.each([
    ['names an open test', 'red', 'Mend A', {}, 'R1'],
    ['asks for the tests to be fixed', 'red', 'Fix the failing tests', {}, 'R1'],
    ['writes release notes', 'red', 'Write the release notes', {}, 'R0'],
    ['runs the open test', 'red', 'Fix the failing tests', { findings: [{ id: 'A' }] }, 'R1'],
    ['runs another test', 'red', 'Fix the failing tests', { findings: [{ id: 'Z' }] }, 'R0'],
    ["names a review's finding", 'block', 'See finding-a', {}, 'R1'],
    ['asks for tests to be fixed, where only a review is open', 'block', 'Fix the failing tests', {}, 'R0'],
    ['names it in another worktree of the task', 'red', 'Mend A', { worktree: '/lane' }, 'R1'],
    ['names it on another branch in the worktree', 'red', 'Mend A', { task: 'next' }, 'R1'],
    ['names it somewhere else altogether', 'red', 'Mend A', { task: 'next', worktree: '/lane' }, 'R0'],
  ])('joins a job or not, when it %s', (_, by, prompt, more, rung) => {
    const s = story().fails(['AB', 'AB'], by);
    expect(rungOf(s, { ...OTHER, mentions: asks(s, prompt), ...more })).toBe(rung);
  });

  test('stays in the job that it has joined, until that ends', () => {
    const s = on('R1');
    s.green({ ...OTHER, ...PYTEST });
    s.prompt('Mend A', OTHER);
    s.spawn({ session: 'third' });
    expect([rungOf(s, OTHER), rungOf(s, HERE)]).toEqual(['R1', 'R1']);
    s.edit();
    s.green();
    expect(rungOf(s, OTHER)).toBe('R0');
    s.fails(['B', 'B']);
    expect([rungOf(s, OTHER), rungOf(s, HERE)]).toEqual(['R0', 'R1']);
  });

  test('leaves its old job for the one that it joins, even once that has ended', () => {
    const s = on('R1');
    s.spawn(OTHER);
    s.prompt('Mend A', OTHER);
    expect(s.state.repo.jobs.map(({ seats }) => seats.map(({ session }) => session))).toEqual([[], ['s', 'other']]);
  });

  test('that joins has been advised of nothing but the lowest rung', () => {
    const s = on('R1');
    s.prompt('Mend A', OTHER);
    expect(s.decide({ model: 'sonnet' }, {}, s.step('main', OTHER)).rule).toBe('advised');
  });

  test('keeps to its own job while that is open', () => {
    const s = on('R1');
    s.block('Z', OTHER);
    s.prompt('Mend A', OTHER);
    expect(rungOf(s, OTHER)).toBe('R0');
  });
});

describe("a person's terminal", () => {
  test("works in the task's latest job, and status lists the other open ones", () => {
    const s = on('R1');
    s.spawn({ session: 'idle' });
    s.block('Z', OTHER);
    s.claim(TERMINAL);
    s.block('Y', TERMINAL);
    expect(s.open('main', OTHER)).toEqual(['finding-y 1']);
    expect(s.status()).toMatchObject({ rung: 'R0', other_jobs: [{ rung: 'R1', open_findings: [{ id: 'A' }] }] });
    expect(s.open('main', { ...HERE, session: 'new' })).toEqual([]);
  });

  test('opens a job in which any session on that task works, from its first claim', () => {
    const s = story();
    s.claim(TERMINAL);
    expect(s.red().class).toBe('FAIL');
    s.claim(TERMINAL);
    s.red('A', TERMINAL);
    expect([rungOf(s, OTHER), rungOf(s, OTHER, 'next')]).toEqual(['R1', 'R0']);
    s.edit();
    s.green(TERMINAL);
    expect(s.step('main', OTHER).job).not.toBe(s.step().job);
    s.fails(['B', 'B']);
    expect([rungOf(s, OTHER), rungOf(s, HERE)]).toEqual(['R0', 'R1']);
  });

  test.each([
    ['a test run that starts', (s) => s.run('r', { ...OTHER, test: SUITE }), 'R1'],
    ['a check with no result', (s) => s.check(OTHER), 'R1'],
    ['an agent that starts and ends', (s) => [s.start('r', OTHER), s.stop('r', OTHER)], 'R1'],
    ['a bill', (s) => s.add({ kind: 'cost', role: 'read', models: [], ...OTHER }), 'R1'],
    ['a revoked grant', (s) => s.add({ kind: 'revoke', ...OTHER }), 'R1'],
    ['a link', (s) => s.add({ kind: 'link', spawn: 'a', agent: 'b', ...OTHER }), 'R1'],
    ['a launch by Rungs', (s) => s.spawn({ ...OTHER, door: 'launch' }), 'R1'],
    ['a review that starts', (s) => s.run('r', OTHER), 'R0'],
    ['a spawn', (s) => s.spawn(OTHER), 'R0'],
  ])('after %s in another session, finds the latest job', (_, event, rung) => {
    const s = on('R1');
    event(s);
    expect(s.status().rung).toBe(rung);
  });
});

describe('a job ends', () => {
  test('after 12 idle hours, on a branch or a named task, and only a named task keeps its spend', () => {
    const both = [on('R1'), on('R1', '', NAMED)];
    for (const s of both) {
      s.launch({ verdict: 'ACCEPT', cost_usd: 2 });
      s.wait(11.9);
      expect(s.where()).toBe('R1, 0, 1');
      s.wait(0.1);
      expect([s.where(), s.where('main', HERE)]).toEqual(['R0, 0, 0', 'R0, 0, 0']);
    }
    expect(both.map((s) => s.status().spend_usd)).toEqual([0, 2]);
  });

  test("and a branch's spend with it, counted from its latest receipt", () => {
    const s = story();
    s.launch({ verdict: 'ACCEPT', cost_usd: 2 });
    for (const hours of [8, 8]) {
      s.wait(hours);
      s.told();
    }
    expect(s.status().spend_usd).toBe(2);
  });

  test('but not while its named task waits for a person', () => {
    const s = on('R5', '', NAMED);
    s.spawn({ action: 'deny', needs: NEEDS });
    s.wait(48);
    expect(s.status().rung).toBe('R5');
  });

  test('when there are more than 48, and open ones go last', () => {
    const s = on('R1');
    for (const at of times(60).keys()) s.spawn({ session: `idle-${at}`, door: 'shell' });
    expect([rungOf(s, HERE), s.state.repo.jobs.length]).toEqual(['R1', 48]);
    for (const at of times(48).keys()) s.block('A', { session: `busy-${at}` });
    expect([rungOf(s, HERE), s.state.repo.jobs.length]).toEqual(['R0', 48]);
  });
});
