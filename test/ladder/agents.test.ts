import { describe, expect, test } from 'vitest';
import { taskFor } from '../../ladder/task.ts';
import { story } from '../support/story.ts';
import { agent, link, NEEDS, REVIEW, spawn } from './spawns.ts';

const SONNET = { model: 'sonnet', effort: 'medium' };

describe('a spawn', () => {
  test.each([
    ['a writer', {}, 1, 0],
    ['a reviewer', REVIEW, 1, 1],
    ['one that was denied', { ...REVIEW, action: 'deny' }, 0, 0],
    ['one that enforce would have denied', { ...REVIEW, action: 'deny', mode: 'warn' }, 1, 1],
    ['a writer that Rungs launches', { door: 'launch' }, 1, 0],
    ['a review that Rungs launches, which its run counts', { ...REVIEW, door: 'launch' }, 0, 0],
    ...['shell', 'workflow', 'revive'].map((door) => [`one through the ${door} door`, { door }, 0, 0]),
  ])('takes slots and review launches: %s', (_, more, live_agents, review_launches) => {
    const s = story();
    spawn(s, more);
    expect(s.status()).toMatchObject({ live_agents, review_launches, reserved_usd: 5 * review_launches });
  });

  test('waits for a person in enforce alone, and later spawns do not hide that', () => {
    const s = story();
    spawn(s, { mode: 'warn', action: 'deny', needs: NEEDS });
    expect(s.status().waiting_for).toEqual([]);
    spawn(s, { action: 'deny', needs: NEEDS });
    spawn(s);
    expect(s.status().waiting_for).toEqual(['R5']);
  });

  test("can win a grant only for what the client's dialog put to the person", () => {
    const s = story();
    for (const more of [{ action: 'ask' }, { action: 'ask', mode: 'warn' }, {}]) spawn(s, { needs: NEEDS, ...more });
    expect(s.state.repo.slots.map(({ asks }) => asks)).toEqual([NEEDS, undefined, undefined]);
  });

  test('from an unknown provider is noted once for each client', () => {
    const s = story();
    spawn(s);
    for (const _ of 'ab') spawn(s, { client: 'codex', rule: 'foreign-provider' });
    expect(s.state.repo.foreign).toEqual(['codex']);
  });

  test('that revives an agent changes the model that it runs on, and a resume does not', () => {
    const s = story();
    s.attempt({ ran: SONNET });
    spawn(s, { resumes: 'w', implied: { model: 'opus' } });
    expect(agent(s, 'w').ran).toEqual(SONNET);
    spawn(s, { door: 'revive', resumes: 'w', implied: { model: 'opus' } });
    expect(agent(s, 'w').ran).toEqual({ model: 'opus' });
  });

  test('that never starts an agent gives back its own slot and review launch', () => {
    const s = story();
    for (const id of 'abc') spawn(s, { ...REVIEW, id });
    spawn(s, { id: 'writer' });
    s.add({ kind: 'stop', spawn: 'writer', outcome: 'error' });
    expect(s.status()).toMatchObject({ live_agents: 3, review_launches: 3 });
    s.add({ kind: 'stop', spawn: 'a', outcome: 'error' });
    expect(s.status()).toMatchObject({ live_agents: 2, review_launches: 2, reserved_usd: 10 });
    s.accept();
    s.add({ kind: 'stop', spawn: 'b', outcome: 'error' });
    expect(s.status().review_launches).toBe(0);
  });
});

describe('an agent', () => {
  const HELD = { id: 'mine', task: 'login', depth: 2, rung: 'R0', runs: SONNET };

  test.each(['before', 'after'])("takes its spawn's task, depth and decision, if linked %s it starts", (when) => {
    const s = story();
    spawn(s, { id: 'other' });
    spawn(s, HELD);
    if (when === 'before') link(s, 'mine', 'w');
    s.start();
    if (when === 'after') link(s, 'mine', 'w');
    expect(agent(s, 'w')).toMatchObject({ spawn: 'mine', task: 'login', depth: 2, rung: 'R0', decided: SONNET });
    expect(s.status('login').live_agents).toBe(1);
    s.stop();
    expect([s.status('login').live_agents, s.status().live_agents]).toEqual([0, 1]);
  });

  test('is held to no rung in warn', () => {
    const s = story();
    spawn(s, { ...HELD, mode: 'warn' });
    link(s, 'mine', 'w');
    s.start();
    expect([agent(s, 'w').decided, agent(s, 'w').rung]).toEqual([undefined, undefined]);
  });

  test('that ends before the client reports its launch leaves no slot behind', () => {
    const s = story();
    spawn(s, { id: 'other' });
    spawn(s, HELD);
    s.attempt();
    link(s, 'mine', 'w');
    link(s, 'unknown', 'w');
    expect([s.status('login').live_agents, s.status().live_agents]).toEqual([0, 1]);
  });

  test('that is resumed holds a slot, and keeps its depth, model and rung', () => {
    const s = story();
    spawn(s, { ...HELD, task: 'main' });
    link(s, 'mine', 'w');
    s.attempt({ ran: SONNET, rung: 'R1' });
    spawn(s, { resumes: 'w' });
    s.start();
    expect(s.status().live_agents).toBe(1);
    s.stop('w', { rung: undefined, turn: 't2' });
    expect(agent(s, 'w')).toMatchObject({ depth: 2, ran: SONNET, rung: 'R1', turn: 't2', starts: 2 });
    expect(s.state.repo.agents).toHaveLength(1);
    expect(s.status().live_agents).toBe(0);
  });

  test('whose start is reported again still claims the change that it has made', () => {
    const s = story();
    s.start();
    s.edit();
    s.start();
    expect(s.stop().claim).toBe(true);
  });

  test('that was given up for lost may still end well, and no other end counts twice', () => {
    const ends = (first, second) => {
      const s = story();
      s.start();
      s.edit();
      s.stop('w', { outcome: first, tree: undefined });
      const { claim } = s.stop('w', { outcome: second, mismatch: true });
      return [claim, s.status().mismatches];
    };
    expect(ends('lost', 'done')).toEqual([true, 1]);
    expect(ends('lost', 'error')).toEqual([undefined, 0]);
    expect(ends('error', 'done')).toEqual([undefined, 0]);
  });

  test('that was lost claims only what has changed since', () => {
    const s = story();
    s.attempt({ outcome: 'lost' });
    expect(s.stop().claim).toBeUndefined();
  });

  test('has given a verdict only once a review of its own is read, and owes another when resumed', () => {
    const s = story();
    s.start('r', { role: 'review' });
    s.green({ agent: 'r' });
    expect(agent(s, 'r').gaveVerdict).toBe(false);
    s.review({ verdict: 'ACCEPT' }, { agent: 'r' });
    expect(agent(s, 'r').gaveVerdict).toBe(true);
    s.stop('r');
    s.start('r', { role: 'review' });
    expect(agent(s, 'r').gaveVerdict).toBe(false);
  });

  test('is remembered while it lives, and among the last 48 to end', () => {
    const s = story();
    s.start('live');
    for (let at = 0; at < 50; at++) {
      s.start(`a${at}`);
      s.add({ kind: 'stop', agent: `a${at}`, outcome: 'done' });
    }
    expect(s.state.repo.agents).toHaveLength(49);
    expect(['live', 'a1', 'a2'].map((id) => agent(s, id)?.state)).toEqual(['live', undefined, 'done']);
  });
});

describe("an event's task", () => {
  const find = (s, clues) => taskFor(s.state.repo, s.table, s.step().now, { ...HERE, ...clues });
  const HERE = { worktree: '/project', branch: 'main' };
  const ofCheck = (s, clues?) => find(s, { isCheck: true, ...clues }).task;

  test("is the one given, else the acting agent's, else the branch", () => {
    const s = story();
    s.start('w', { task: 'login' });
    expect(find(s, { given: ' cart ', agent: 'w' })).toEqual({ task: 'cart', named: true });
    expect(find(s, { given: ' ', agent: 'w' })).toEqual({ task: 'login' });
    expect(find(s, { agent: 'stranger' })).toEqual({ task: 'main' });
  });

  test('is, for a check, that of the writers at work in its worktree, if they agree', () => {
    const s = story();
    s.start('ended', { task: 'old' });
    s.stop('ended');
    s.start('reader', { task: 'docs', role: 'read' });
    s.start('away', { task: 'away', worktree: '/other' });
    expect(ofCheck(s)).toBe('main');
    for (const id of 'ab') s.start(id, { task: 'login' });
    expect(ofCheck(s)).toBe('login');
    s.start('c', { task: 'cart' });
    expect(ofCheck(s)).toBe('main');
  });

  test('is, for a check, that of the claim that it follows, on the same branch and within 12 hours', () => {
    const s = story();
    s.claim({ task: 'away', worktree: '/other' });
    s.claim({ task: 'login' });
    s.wait(11.5);
    expect([ofCheck(s), ofCheck(s, { branch: 'next' }), ofCheck(s, { worktree: '/new' })]).toEqual([
      'login',
      'next',
      'main',
    ]);
    s.wait(0.5);
    expect(ofCheck(s)).toBe('main');
  });
});
