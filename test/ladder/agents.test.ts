import { describe, expect, test } from 'vitest';
import { HERE, NAMED, NEEDS, REVIEW, story } from '../support/story.ts';

const SONNET = { model: 'sonnet', effort: 'medium' };

describe('a spawn', () => {
  test.each([
    ['a writer', {}, 1, 0],
    ['a reviewer', REVIEW, 1, 1],
    ['a reviewer that is cheaper than any rung', { role: 'review', light: true }, 1, 0],
    ['one that was denied', { ...REVIEW, action: 'deny' }, 0, 0],
    ['one that enforce would have denied', { ...REVIEW, action: 'deny', mode: 'warn' }, 1, 1],
    ['a writer that Rungs launches', { door: 'launch' }, 1, 0],
    ['a review that Rungs launches, which its run counts', { ...REVIEW, door: 'launch' }, 0, 0],
    ...['shell', 'workflow', 'revive'].map((door) => [`one through the ${door} door`, { door }, 0, 0]),
  ])('takes slots and review launches: %s', (_, more, live_agents, review_launches) => {
    const s = story('', NAMED);
    s.spawn(more);
    expect(s.status()).toMatchObject({ live_agents, review_launches, reserved_usd: 5 * review_launches });
  });

  test('waits for a person in enforce alone, and later spawns do not hide that', () => {
    const s = story();
    s.spawn({ mode: 'warn', action: 'deny', needs: NEEDS });
    expect(s.status().waiting_for).toEqual([]);
    s.spawn({ action: 'deny', needs: NEEDS });
    s.spawn();
    expect(s.status().waiting_for).toEqual(['R5']);
  });

  test("can win a grant only for what the client's dialog put to the person", () => {
    const s = story();
    for (const more of [{ action: 'ask' }, { action: 'ask', mode: 'warn' }, {}]) s.spawn({ needs: NEEDS, ...more });
    expect(s.state.repo.slots.map(({ asks }) => asks)).toEqual([NEEDS, undefined, undefined]);
  });

  test('from an unknown provider is noted once for each client', () => {
    const s = story();
    s.spawn();
    for (const _ of 'ab') s.spawn({ client: 'codex', rule: 'foreign-provider' });
    expect(s.state.repo.said).toEqual(['codex']);
  });

  test('that revives an agent changes the model that it runs on, and a resume does not', () => {
    const s = story();
    s.attempt({ ran: SONNET });
    s.spawn({ resumes: 'w', implied: { model: 'opus' } });
    expect(s.agent('w').ran).toEqual(SONNET);
    s.spawn({ door: 'revive', resumes: 'w', implied: { model: 'opus' } });
    expect(s.agent('w').ran).toEqual({ model: 'opus' });
  });

  test('that never starts an agent gives back its own slot and review launch', () => {
    const s = story('', NAMED);
    for (const id of 'abc') s.spawn({ ...REVIEW, id });
    s.spawn({ id: 'writer' });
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
    s.spawn({ id: 'other' });
    s.spawn(HELD);
    if (when === 'before') s.link('mine', 'w');
    s.start();
    if (when === 'after') s.link('mine', 'w');
    expect(s.agent('w')).toMatchObject({ spawn: 'mine', task: 'login', depth: 2, rung: 'R0', decided: SONNET });
    expect(s.status('login').live_agents).toBe(1);
    s.stop();
    expect([s.status('login').live_agents, s.status().live_agents]).toEqual([0, 1]);
  });

  test('is held to no rung in warn', () => {
    const s = story();
    s.spawn({ ...HELD, mode: 'warn' });
    s.link('mine', 'w');
    s.start();
    expect([s.agent('w').decided, s.agent('w').rung]).toEqual([undefined, undefined]);
  });

  test('that ends before the client reports its launch leaves no slot behind', () => {
    const s = story();
    s.spawn({ id: 'other' });
    s.spawn(HELD);
    s.attempt();
    s.link('mine', 'w');
    s.link('unknown', 'w');
    expect([s.status('login').live_agents, s.status().live_agents]).toEqual([0, 1]);
  });

  test('that is resumed holds a slot, and keeps its depth, model and rung', () => {
    const s = story();
    s.spawn({ ...HELD, task: 'main' });
    s.link('mine', 'w');
    s.attempt({ ran: SONNET, rung: 'R1' });
    s.spawn({ resumes: 'w' });
    s.start();
    expect(s.status().live_agents).toBe(1);
    s.stop('w', { rung: undefined, turn: 't2' });
    expect(s.agent('w')).toMatchObject({ depth: 2, ran: SONNET, rung: 'R1', turn: 't2', starts: 2 });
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
    expect(s.agent('r').gaveVerdict).toBe(false);
    s.review({ verdict: 'ACCEPT' }, { agent: 'r' });
    expect(s.agent('r').gaveVerdict).toBe(true);
    s.stop('r');
    s.start('r', { role: 'review' });
    expect(s.agent('r').gaveVerdict).toBe(false);
  });

  test('is remembered while it lives, and among the last 48 to end', () => {
    const s = story();
    s.start('live');
    for (let at = 0; at < 50; at++) {
      s.start(`a${at}`);
      s.add({ kind: 'stop', agent: `a${at}`, outcome: 'done' });
    }
    expect(s.state.repo.agents).toHaveLength(49);
    expect(['live', 'a1', 'a2'].map((id) => s.agent(id)?.state)).toEqual(['live', undefined, 'done']);
  });
});

test("a review that never starts gives its launch back to its own session's job", () => {
  const s = story().fails([...'ABA'], 'block');
  s.spawn({ session: 'third' });
  for (const id of 'ab') s.spawn({ ...REVIEW, id });
  s.spawn({ session: 'other' });
  s.add({ kind: 'stop', spawn: 'a', outcome: 'error' });
  expect(s.status('main', HERE).review_launches).toBe(1);
});

test("a session keeps the latest 200 things that its prompts name, and its main agent's client", () => {
  const s = story();
  const mentions = Array.from({ length: 250 }, (_, at) => `m${at}`);
  s.spawn({ mentions, client: 'codex' });
  s.turn('A');
  expect(s.state.repo.sessions).toMatchObject([{ mentions: mentions.slice(50), client: 'codex' }]);
  expect(s.step().job.author).toMatchObject({ main: true, client: 'codex' });
});
