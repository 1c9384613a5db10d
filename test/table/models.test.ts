import { expect, test } from 'vitest';
import {
  compare,
  differs,
  familyOf,
  knowsProvider,
  locate,
  lowestRung,
  modelOn,
  nextWritingRung,
  rungIndex,
  rungName,
  showChoice,
} from '../../table/models.ts';
import { shippedTable } from '../support/table.ts';

const table = shippedTable();
const custom = shippedTable(`
rungs:
  R0: { codex: glm-5, effort: null }
  R2: { codex: null }
roles:
  write: { codex: kimi-3, effort: high }
  plan: { codex: kimi-3, effort: high }
  read: { effort: low, codex: luna }
  review: { codex: terra, effort: low, rungs: { r1: { codex: astra, effort: max }, r3: { effort: low } } }
`);

test('a rung is found by its name, in any case and with stray spaces', () => {
  expect([' r2 ', 'R0', 'R9', undefined].map((name) => rungIndex(table, name))).toEqual([2, 0, -1, -1]);
  expect([rungName(table, 2), rungName(table, 9)]).toEqual(['R2', '?']);
});

test('writers skip the rungs that only review, and stop at the top', () => {
  expect([lowestRung(table), ...[0, 3, 5].map((at) => nextWritingRung(table, at))]).toEqual([0, 1, 5, -1]);
});

test.each([
  ['review', 1, 'astra/max'],
  ['review', 3, 'gpt-6.2-sol/low'],
  ['review', 2, 'terra/high'],
  ['read', 0, 'glm-5/low'],
  ['read', 9, 'luna/low'],
  ['write', 0, 'glm-5/high'],
])('role and rung beats rung, which beats role: to %s on R%i is %s', (role, rung, expected) => {
  expect(showChoice(modelOn(custom, 'codex', role, rung))).toBe(expected);
});

test('a family is matched by pattern, and a model in none is its own', () => {
  const models = ['us.anthropic.claude-OPUS-5-6', 'sonnet[1m]', ' GLM-5 '];
  expect(models.map((model) => familyOf(table, 'claude', model))).toEqual(['opus', 'sonnet', 'glm-5']);
});

test('a provider is known by its pattern, or by having a model on a writing rung', () => {
  const models = ['gpt-9-nova', 'glm-5', 'kimi-3', 'qwen-4'];
  expect(models.map((model) => knowsProvider(custom, 'codex', model))).toEqual([true, true, true, false]);
});

test.each([
  [undefined, 'high', 0, undefined],
  ['nova', 'high', 0, undefined],
  ['haiku', 'max', 2, { rung: 0, offset: -1 }],
  ['opus', undefined, 0, { rung: 1, offset: 0 }],
  ['opus', undefined, 3, { rung: 3, offset: 0 }],
  ['opus', 'unheard-of', 3, { rung: 3, offset: 0 }],
  ['opus', ' HIGH ', 3, { rung: 2, offset: 0 }],
  ['opus', 'none', 3, { rung: 1, offset: -1 }],
  ['opus', 'ultra', 1, { rung: 4, offset: 1 }],
  ['sonnet', 'high', 0, { rung: 0, offset: 1 }],
])('%s at effort %j, for a task on R%i, stands at %j', (model, effort, near, expected) => {
  expect(locate(table, 'claude', 'write', { model, effort }, near)).toEqual(expected);
});

test('the rung decides which is higher, and on one rung the effort does', () => {
  const side = (rung, offset) => Math.sign(compare({ rung, offset }, 2));
  expect([side(1, 1), side(2, -1), side(2, 0), side(2, 1), side(3, -1)]).toEqual([-1, -1, 0, 1, 1]);
});

test.each([
  [{ model: 'opus' }, { model: 'sonnet' }, true],
  [{ model: 'opus', effort: 'HIGH' }, { model: 'claude-opus-5-6', effort: 'high' }, false],
  [{ model: 'opus', effort: 'low' }, { model: 'opus', effort: 'high' }, true],
  [{ model: 'opus' }, { effort: 'high' }, false],
])('%j is known to differ from %j: %s', (a, b, expected) => {
  expect([differs(table, 'claude', a, b), differs(table, 'claude', b, a)]).toEqual([expected, expected]);
});
