import { describe, expect, test } from 'vitest';
import { agentOf } from '../../ladder/agents.ts';
import { addUp, beyond, costOf, priceOf, totalTokens, totalUsd } from '../../ladder/bill.ts';
import { taskFor } from '../../ladder/task.ts';
import { SUITE, story } from '../support/story.ts';
import { shippedTable } from '../support/table.ts';

const SONNET = { model: 'sonnet', effort: 'medium' };
const REVIEW = { role: 'review', reserve_usd: 5 };
const NEEDS = { rung: 'R5', limits: [] };
const SPAWN = { kind: 'spawn', client: 'claude', session: 's', call: 'c', door: 'agent', depth: 1, role: 'write' };
const spawn = (s, more) => s.add({ ...SPAWN, mode: 'enforce', action: 'pass', rule: 'no-model', trace: [], ...more });
const link = (s, id, agent) => s.add({ kind: 'link', spawn: id, agent });
const agent = (s, id) => agentOf(s.state.repo, id);
const tokens = (more) => ({ input: 0, output: 0, cache_read: 0, cache_write: 0, cache_write_1h: 0, ...more });
const charge = (model, input, usd?) => ({ model, tokens: tokens({ input }), usd });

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

describe("a reviewer's reservation", () => {
  function ended(outcome = 'done') {
    const s = story();
    spawn(s, { ...REVIEW, id: 'review' });
    link(s, 'review', 'r');
    s.start('r', { role: 'review' });
    s.stop('r', { outcome });
    return s;
  }
  const bill = (s, more) => s.add({ kind: 'cost', agent: 'r', role: 'review', rung: 'R1', models: [], ...more });

  test('stands until its cost is read, and grows if it is resumed before then', () => {
    const s = ended();
    expect([s.status().reserved_usd, agent(s, 'r').owed]).toEqual([5, true]);
    spawn(s, { ...REVIEW, resumes: 'r' });
    s.start('r', { role: 'review' });
    s.stop('r');
    expect(s.status().reserved_usd).toBe(10);
    bill(s, { models: [charge('opus', 10, 1)], bytes: 90 });
    expect(s.status()).toMatchObject({ reserved_usd: 0, spend_usd: 1, review_usd: 1, unknown_costs: 0 });
    bill(s, { models: [charge('opus', 5, 2)], bytes: 120 });
    expect(agent(s, 'r')).toMatchObject({ owed: false, billedBytes: 120, billed: [charge('opus', 15, 3)] });
  });

  test.each([
    ['stays when it finished and its transcript is unreadable', 'done', [], 5],
    ['stays when it used a model with no price', 'error', [charge('new', 10)], 5],
    ['is freed when it was cut short with nothing used', 'error', [], 0],
  ])('%s', (_, outcome, models, reserved_usd) => {
    const s = ended(outcome);
    bill(s, { unknown: true, models });
    expect(s.status()).toMatchObject({ reserved_usd, unknown_costs: 1, spend_usd: 0 });
  });

  test('is nothing for an agent that was never seen, whose cost still counts', () => {
    const s = story();
    bill(s, { unknown: true, models: [charge('new', 10), charge('opus', 10, 2)] });
    expect(s.status()).toMatchObject({ reserved_usd: 0, unknown_costs: 1, spend_usd: 2 });
  });
});

describe('a guarded review', () => {
  const run = (s, id, more?) => s.add({ kind: 'run', id, worktree: '/project', source: 'guard', ...more });

  test.each([
    ['names its cost', { cost_usd: 2 }, { review_usd: 2, review_launches: 2 }],
    ['says that it was free', { cost_usd: 0 }, {}],
    ['launched three models', { cost_usd: 2, launches: 3 }, { review_launches: 4 }],
    ['launched none', { launches: 0 }, { review_launches: 1 }],
    ['ran out of quota', { reason: 'QUOTA' }, {}],
    ['could not log in', { reason: 'AUTH' }, {}],
    ['names no cost', {}, { unknown_costs: 1, reserved_usd: 13 }],
    ['names no cost for its verdict', { result: 'BLOCK' }, { unknown_costs: 1, reserved_usd: 13 }],
    ['was cut short', { execution: 'INTERRUPTED' }, { unknown_costs: 1 }],
    ['has lost its start', { run: 'gone', launches: 3 }, { unknown_costs: 1, reserved_usd: 13, review_launches: 2 }],
  ])('that %s', (_, end, expected) => {
    const s = story();
    run(s, 'other', { reserve_usd: 8 });
    run(s, 'mine', { reserve_usd: 5 });
    expect(s.check({ run: 'mine', ...end }).unknown_cost).toBe(expected.unknown_costs ? true : undefined);
    expect(s.status()).toMatchObject({ unknown_costs: 0, reserved_usd: 8, ...expected });
  });

  test("is the only check that costs: tests and a sub-agent's verdict do not", () => {
    const s = story();
    run(s, 'tests', { test: SUITE });
    s.green({ run: 'tests' });
    s.block();
    expect(s.status()).toMatchObject({ review_launches: 0, unknown_costs: 0 });
  });

  test('that was refused waits for a person', () => {
    const s = story();
    s.check({ execution: 'NOT_STARTED', needs: NEEDS });
    s.green();
    expect(s.status().waiting_for).toEqual(['R5']);
  });
});

describe('the bill', () => {
  const table = shippedTable();

  test.each([
    'claude-opus-5-6',
    'Claude-Opus-5-6[1m]',
    'us.anthropic.claude-opus-5-6-v1:0',
    'anthropic/claude-opus-5-6:thinking',
    'proxy:claude-opus-5-6@20261001',
    'claude-opus-5-6-20261001',
  ])('finds the price of %s', (model) => expect(priceOf(table, model)).toBe(table.prices['claude-opus-5-6']));

  test.each([
    'claude-opus-5-60',
    'claude-opus-5-6-mini',
    'claude-opus-5-6-mini[1m]',
    'claude-opus-5-6-vision',
    'claude-opus-5-6-20b',
    'claude-opus-5-6-200k',
    'my-claude-opus-5-6',
    'proxy/my-claude-opus-5-6',
    'x.',
    '',
  ])('has no price for %j', (model) => expect(priceOf(table, model)).toBeUndefined());

  test("reads the table's model ids in any letter case", () =>
    expect(priceOf({ ...table, prices: { MINE: { input: 1, output: 2 } } }, 'mine')).toEqual({ input: 1, output: 2 }));

  test('prices each kind of token, and cached ones as input unless the table says otherwise', () => {
    const used = { input: 1e6, output: 1e7, cache_read: 1e8, cache_write: 1e9, cache_write_1h: 1e10 };
    expect(costOf({ input: 2, output: 3, cache_read: 4, cache_write: 5, cache_write_1h: 6 }, used)).toBe(65_432);
    expect(costOf({ input: 2, output: 3, cache_write: 5 }, used)).toBe(55_232);
    expect(costOf({ input: 2, output: 3 }, used)).toBe(22_232);
    expect(totalTokens(used)).toBe(11_111e6);
  });

  test('multiplies the prices only for a prompt above the long mark, cached tokens included', () => {
    const price = { input: 1e6, output: 1e6, long: { above: 100, input: 2, output: 3 } };
    expect(costOf(price, tokens({ input: 100, output: 10 }))).toBe(110);
    expect(costOf(price, tokens({ input: 100, cache_read: 1, output: 10 }))).toBe(232);
  });

  test('adds up by model, and an unknown price stays unknown', () => {
    const all = addUp([charge('a', 1, 0.5), charge('b', 2), charge('a', 4, 2), charge('b', 8)]);
    expect(all).toEqual([charge('a', 5, 2.5), charge('b', 10)]);
    expect(totalUsd(all)).toBe(2.5);
  });

  test('charges only what has not been billed, and never a negative amount', () => {
    const total = [charge('a', 5, 3), charge('b', 2, 1), charge('c', 1, 1), charge('d', 9, 1)];
    const billed = [charge('b', 2, 1), charge('a', 1, 1), charge('c', 4, 2), charge('d', 8, 2)];
    expect(beyond(total, billed)).toEqual([charge('a', 4, 2), charge('d', 1, 0)]);
    expect(beyond(total)).toEqual(total);
  });

  test('is kept by role and by rung, and lists nothing that cost nothing', () => {
    const s = story();
    for (const [role, rung, usd] of [
      ['write', 'R0', 1],
      ['write', 'R0', 2],
      ['review', undefined, 4],
      ['review', undefined, 8],
      ['read', 'R3', 0],
    ])
      s.add({ kind: 'cost', role, rung, models: [charge('a', 1, usd)] });
    const { spend_usd, review_usd, spend_by_role, spend_by_rung } = s.status();
    expect([spend_usd, review_usd]).toEqual([15, 12]);
    expect(spend_by_role).toEqual({ write: 3, review: 12 });
    expect(spend_by_rung).toEqual({ R0: 3, none: 12 });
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
