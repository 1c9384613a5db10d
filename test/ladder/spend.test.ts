import { describe, expect, test } from 'vitest';
import { totalUsd } from '../../ladder/bill.ts';
import { addUp, beyond, costOf, priceOf, totalTokens } from '../../ladder/spend.ts';
import { NAMED, NEEDS, REVIEW, SUITE, story } from '../support/story.ts';
import { shippedTable } from '../support/table.ts';

const tokens = (more) => ({ input: 0, output: 0, cache_read: 0, cache_write: 0, cache_write_1h: 0, ...more });
const charge = (model, input, usd?) => ({ model, tokens: tokens({ input }), usd });

describe("a reviewer's reservation", () => {
  function ended(outcome = 'done') {
    const s = story();
    s.spawn({ ...REVIEW, id: 'review' });
    s.link('review', 'r');
    s.start('r', { role: 'review' });
    s.stop('r', { outcome });
    return s;
  }
  const bill = (s, more) => s.add({ kind: 'cost', agent: 'r', role: 'review', rung: 'R1', models: [], ...more });

  test('stands until its cost is read, and grows if it is resumed before then', () => {
    const s = ended();
    expect([s.status().reserved_usd, s.agent('r').owed]).toEqual([5, true]);
    s.spawn({ ...REVIEW, resumes: 'r' });
    s.start('r', { role: 'review' });
    s.stop('r');
    expect(s.status().reserved_usd).toBe(10);
    bill(s, { models: [charge('opus', 10, 1)], bytes: 90 });
    expect(s.status()).toMatchObject({ reserved_usd: 0, spend_usd: 1, review_usd: 1, unknown_costs: 0 });
    bill(s, { models: [charge('opus', 5, 2)], bytes: 120 });
    expect(s.agent('r')).toMatchObject({ owed: false, billedBytes: 120, spent: 3 });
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
    const s = story('', NAMED);
    s.run('other', { reserve_usd: 8 });
    s.run('mine', { reserve_usd: 5 });
    expect(s.check({ run: 'mine', ...end }).unknown_cost).toBe(expected.unknown_costs ? true : undefined);
    expect(s.status()).toMatchObject({ unknown_costs: 0, reserved_usd: 8, ...expected });
  });

  test("is the only check that costs: tests and a sub-agent's verdict do not", () => {
    const s = story('', NAMED);
    s.run('tests', { test: SUITE });
    expect(s.status().review_launches).toBe(0);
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
