import { describe, expect, test } from 'vitest';
import { decide } from '../../ladder/gate/decide.ts';
import { needsOf, nextNeeds, pendingNeeds, reserved, rungFor, usage, usedOf } from '../../ladder/limits.ts';
import { failuresAtRung } from '../../ladder/position.ts';
import { emptyState, taskAt } from '../../ladder/state.ts';
import { shippedTable } from '../support/table.ts';

const NOW = Date.UTC(2027, 0, 1);
const SHIPPED = shippedTable();
const CAPPED = shippedTable('limits: { max_task_usd: 100 }');
const LIFTED = shippedTable('limits: { max_depth: null, max_live_agents: null, max_rung_climbs: null }');
const FULL_IDS = shippedTable('rungs: { R0: { claude: claude-sonnet-5-6 } }');
const GUARDED = shippedTable('rungs: { R0: { needs_grant: true } }');

function on(rung, table = SHIPPED) {
  const state = emptyState();
  const task = taskAt(state, table, 'main', NOW);
  task.ladder.rung = rung;
  return { state, table, task, now: NOW };
}

function choice(text) {
  const [model, effort] = text.split('/');
  return { ...(model && { model }), ...(effort && { effort }) };
}

const spawn = (step, asked = '', more = {}) =>
  decide(step, {
    client: 'claude',
    door: 'agent',
    depth: 1,
    role: 'write',
    asked: choice(asked),
    implied: choice(asked || 'opus/high'),
    tags: {},
    canRewrite: true,
    canAsk: true,
    ...more,
  });

const under = (text, more) => ({ implied: choice(text), ...more });
const fork = (text) => under(text, { fork: true });
const resume = (text) => under(text, { door: 'resume' });
const [above, below] = [{ tags: { above: 'asked for' } }, { tags: { below: 'a typo' } }];
const [reviewer, reader] = [{ role: 'review' }, { role: 'read' }];
const verdict = ({ action, rule, rung }) => `${action} ${rule} ${rung}`;
const grant = (step, more) => step.task.grants.push({ until: NOW + 1, from: {}, ...more });

describe('a decision says where the spawn belongs, and why', () => {
  test.each([
    [0, '', {}, 'rewrite no-model R0', 'It names no model, so it runs on R0.'],
    [0, 'nova', {}, 'rewrite unknown-model R0', 'The table does not know nova, so it runs on R0.'],
    [1, 'opus/medium', {}, 'pass on-rung R1', 'opus/medium is R1.'],
    [1, 'opus/medium', below, 'pass on-rung R1', 'opus/medium is R1.'],
    [0, 'opus/high', {}, 'rewrite above-rung R0', 'opus/high is above R0, so it is downgraded.'],
    [0, 'opus/high', below, 'rewrite above-rung R0', 'opus/high is above R0, so it is downgraded.'],
    [0, 'opus/high', above, 'ask needs-grant R2', 'opus/high is above R0, with a reason.'],
    [1, 'sonnet', above, 'deny below-rung R1', 'sonnet is below R1.'],
    [1, 'sonnet/high', below, 'pass below-with-reason R0', 'sonnet/high is below R1, with a reason.'],
    [0, 'opus/max', {}, 'deny review-only R0', 'opus/max is R4, which only reviews.'],
    [0, 'fable', {}, 'ask needs-grant R5', 'fable is R5, which takes a person.'],
    [2, 'fable', reader, 'rewrite reader-cap R0', 'fable is above R0, where readers are capped.'],
    [0, 'haiku', under('opus'), 'pass cheaper R0', 'haiku is cheaper than R0, so it is left alone.'],
    [0, '', under('haiku/low'), 'pass cheaper R0', 'haiku/low is cheaper than R0, so it is left alone.'],
    [0, '', under(''), 'rewrite no-model R0', 'It names no model, so it runs on R0.'],
    [0, 'sonnet', { unknown: 'It is a variable.' }, 'deny not-known R0', 'It is a variable.'],
    [0, '', fork('fable'), 'pass fork R0', 'A fork cannot be rewritten, and passes at the lowest rung.'],
    [2, 'sonnet', fork('opus/high'), 'pass fork R2', "A fork runs on its parent's opus/high, which is R2."],
    [1, 'opus', fork('opus/high'), 'deny fork R1', "A fork runs on its parent's opus/high, which is not R1."],
    [1, '', fork('nova'), 'deny fork R1', "A fork runs on its parent's nova, which is not R1."],
    [1, 'opus', resume('sonnet'), 'deny resume R1', 'That agent runs on sonnet, now below R1.'],
    [1, '', resume('opus'), 'pass resume R1', 'That agent runs on opus, which is not below R1.'],
    [1, '', resume('opus/high'), 'pass resume R2', 'That agent runs on opus/high, which is not below R1.'],
    [1, '', resume('nova'), 'pass resume R1', 'That agent runs on nova, which is not below R1.'],
    [1, '', resume('fable'), 'ask needs-grant R5', 'That agent runs on fable, which is not below R1.'],
  ])('on R%i, "%s" with %j: %s', (rung, asked, more, expected, why) => {
    const decision = spawn(on(rung), asked, more);
    expect([verdict(decision), decision.trace[2]]).toEqual([expected, why]);
  });

  test('the trace runs from the task to what happens', () => {
    expect(spawn(on(0), '', reviewer).trace).toEqual([
      expect.stringContaining('Task main is on R0'),
      "The spawn's role is review, whose rung is R1.",
      'It names no model, so it runs on R1.',
      'It is set to opus/medium.',
    ]);
  });

  test.each([
    ['sonnet/medium', {}, 'pass on-rung R0', 'It goes ahead unchanged.'],
    ['sonnet', {}, 'rewrite on-rung R0', 'It is set to sonnet/medium.'],
    ['opus/medium', {}, 'rewrite above-rung R0', 'It is set to sonnet/medium.'],
    ['haiku', { canRewrite: false, pinned: choice('haiku') }, 'pass cheaper R0', 'It goes ahead unchanged.'],
    ['', under('sonnet/medium', { canRewrite: false }), 'pass no-model R0', 'It goes ahead unchanged.'],
    ['', { depth: 2 }, 'rewrite no-model R0', 'It is set to sonnet/medium.'],
    ['', { depth: 3 }, 'deny depth-cap R0', 'It would be 3 levels deep, and max_depth is 2.'],
    ['fable', {}, 'ask needs-grant R5', 'It needs a grant for R5, so the person is asked.'],
    ['fable', { canAsk: false }, 'deny needs-grant R5', 'It needs a grant for R5, and nobody can be asked here.'],
    ['sonnet', { canRewrite: false }, 'deny retry-on-rung R0', 'It would run on sonnet, and cannot be rewritten here.'],
    ['/medium', { canRewrite: false }, 'deny retry-on-rung R0', 'It would run on an unknown model/medium, and'],
    ['', { pinned: choice('opus') }, 'deny pinned-model R0', 'It would run on opus/high, and'],
  ])('"%s" with %j ends in %s', (asked, more, expected, last) => {
    const decision = spawn(on(0), asked, more);
    expect([verdict(decision), decision.trace.at(-1)]).toEqual([expected, expect.stringContaining(last)]);
  });
});

test('a parent from an unknown provider is left alone, and the trace names its model', () => {
  expect(spawn(on(1), 'fable', { parentModel: 'glm-5' })).toEqual({
    action: 'pass',
    rule: 'foreign-provider',
    trace: [expect.stringContaining('glm-5, from a provider that the table does not know')],
  });
  expect(spawn(on(1), '', { parentModel: 'claude-opus-5-6' }).rule).toBe('no-model');
});

test('a cheap agent may be resumed while the task is on the lowest rung', () => {
  expect(verdict(spawn(on(0), '', resume('haiku')))).toBe('pass resume R0');
});

test("a client that takes only a family's name is given that, and another the model's id", () => {
  expect(spawn(on(0, FULL_IDS)).runs).toEqual(choice('sonnet/medium'));
  expect(spawn(on(0), '', { client: 'codex' }).runs).toEqual(choice('gpt-6.1-terra/medium'));
});

test('the live cap denies the agent after the last that fits', () => {
  const step = on(0);
  step.state.repo.slots = Array(11).fill({ task: 'other' });
  expect(spawn(step).action).toBe('rewrite');
  step.state.repo.slots.push({ task: 'other' });
  const decision = spawn(step);
  expect(verdict(decision)).toBe('deny live-cap R0');
  expect(decision.trace.at(-1)).toBe('12 agents are live, and max_live_agents is 12.');
});

test('null lifts a limit', () => {
  const step = on(0, LIFTED);
  step.state.repo.slots = Array(50).fill({ task: 'other' });
  step.task.ladder.climbs = 50;
  expect(spawn(step, '', { depth: 50 }).action).toBe('rewrite');
});

test("a review reserves its budget, else its rung's sum, and a writer nothing", () => {
  const reserves = (asked, more) => spawn(on(0), asked, more).reserve_usd;
  expect([reserves('', reviewer), reserves('opus/medium', reviewer), reserves('fable', reviewer)]).toEqual([5, 5, 30]);
  expect([reserves('', { ...reviewer, budget: 2 }), reserves('', { budget: 2 })]).toEqual([2, undefined]);
});

describe('what is asked of the person', () => {
  test('names the rung and every limit, whether or not anyone can be asked', () => {
    const step = on(5);
    step.task.ladder.climbs = 4;
    const needs = { rung: 'R5', limits: ['max_rung_climbs'] };
    expect([spawn(step).needs, spawn(step, '', { canAsk: false }).needs]).toEqual([needs, needs]);
    expect(spawn(step).trace.at(-1)).toContain('a grant for R5 and max_rung_climbs,');
    grant(step, { rung: 'R5' });
    expect(spawn(step).trace.at(-1)).toContain('a grant for max_rung_climbs,');
  });

  test("is the model and effort, where the effort is beyond the family's rung", () => {
    const step = on(0);
    grant(step, { rung: 'R0' });
    expect(spawn(step, 'claude-sonnet-5-6/max', above).needs).toEqual({ rung: 'sonnet/max', limits: [] });
    expect(spawn(step, 'opus/high', above).needs.rung).toBe('R2');
  });

  test('is not asked again once granted', () => {
    const step = on(0);
    grant(step, { rung: 'R5' });
    grant(step, { rung: 'R2' });
    expect(verdict(spawn(step, 'fable/medium'))).toBe('pass top-rung R5');
    expect(verdict(spawn(step, 'opus/high', above))).toBe('pass above-with-reason R2');
    expect(spawn({ ...step, now: NOW + 1 }, 'fable/medium').action).toBe('ask');
  });

  test('includes a rung that the table guards, however the spawn comes to it', () => {
    const step = on(0, GUARDED);
    expect([spawn(step), spawn(step, 'sonnet'), spawn(step, '', fork('opus'))].map((it) => it.needs.rung)).toEqual([
      'R0',
      'R0',
      'R0',
    ]);
  });
});

describe("a task's standing", () => {
  test.each([
    [[], 1],
    [[undefined], 1],
    [['R3', 'R1'], 2],
    [['R0', 'R0', 'R3'], 4],
    [['R6'], 6],
  ])('after work on %j, the reviewer is on R%i', (authors, expected) => {
    const { table, task } = on(2);
    task.claims = authors.map((rung) => ({ rung }));
    expect(['write', 'read', 'review'].map((role) => rungFor(table, task, role))).toEqual([2, 0, expected]);
  });

  test('its failures are the longest run that shares a finding', () => {
    const { task } = on(0);
    expect(failuresAtRung(task)).toBe(0);
    task.ladder.open = [{ findings: [{ streak: 1 }] }, { findings: [{ streak: 3 }, { streak: 2 }] }];
    expect(failuresAtRung(task)).toBe(3);
  });

  test("what is reserved counts as spent, and another task's reservations do not", () => {
    const { state, task } = on(0);
    state.repo.slots = [{ task: 'main', reserve_usd: 1 }, { task: 'other', reserve_usd: 50 }, { task: 'main' }];
    state.repo.runs = [{ task: 'main', reserve_usd: 2 }];
    state.repo.agents = [{ task: 'main', reserve_usd: 4 }];
    Object.assign(task.spend, { held: 8, review: 10, usd: 30 });
    expect(reserved(state.repo, task)).toBe(15);
    expect(usage(state.repo, task)).toMatchObject({ max_total_review_usd: 25, max_task_usd: 45 });
  });

  test('a limit is counted from its latest grant, until that ends', () => {
    const step = on(0);
    step.task.launches = 20;
    grant(step, { from: { max_review_launches: 8 } });
    grant(step, { from: { max_review_launches: 16 } });
    grant(step, { rung: 'R5' });
    expect([step, { ...step, now: NOW + 1 }].map((it) => usedOf(it, 'max_review_launches'))).toEqual([4, 20]);
  });

  test.each([
    [{ climbs: 3 }, 'write', 0, undefined],
    [{ climbs: 4 }, 'write', 0, ['max_rung_climbs']],
    [{ climbs: 4 }, 'review', 5, undefined],
    [{ launches: 7 }, 'review', 5, undefined],
    [{ launches: 8 }, 'review', 5, ['max_review_launches']],
    [{ launches: 8, review: 60, climbs: 3 }, 'write', 0, undefined],
    [{ review: 55 }, 'review', 5, undefined],
    [{ review: 55.01 }, 'review', 5, ['max_total_review_usd']],
    [{ review: 59.7 }, 'review', 0.3, undefined],
    [{ review: 60 }, 'review', undefined, ['max_total_review_usd']],
    [{ usd: 99.99 }, 'write', undefined, undefined],
    [{ usd: 100 }, 'write', 0, ['max_task_usd']],
    [{ usd: 100, climbs: 4, launches: 8 }, 'read', 0, ['max_task_usd']],
    [{ usd: 96 }, 'review', 5, ['max_task_usd']],
  ])('with %j used, an agent to %s that reserves %s is stopped by %j', (used, role, reserve, limits) => {
    const step = on(0, CAPPED);
    const { climbs = 0, launches = 0, ...spend } = used;
    Object.assign(step.task.spend, spend);
    step.task.launches = launches;
    step.task.ladder.climbs = climbs;
    expect(needsOf(step, role, undefined, reserve)).toEqual(limits && { limits });
  });

  test("the next review must fit its rung's sum, and the next writer reserves nothing", () => {
    const step = on(0, CAPPED);
    step.task.spend.usd = 96;
    expect([nextNeeds(step, 'write'), nextNeeds(step, 'review')]).toEqual([undefined, { limits: ['max_task_usd'] }]);
  });

  test("what waits for a person is the last refusal, the next writer's needs and the next review's limits", () => {
    const [idle, top, spent] = [on(0), on(5), on(0)];
    idle.task.claims = [{ rung: 'R5' }];
    spent.task.launches = 8;
    expect([idle, top, spent].map(pendingNeeds)).toEqual([
      undefined,
      { rung: 'R5', limits: [] },
      { limits: ['max_review_launches'] },
    ]);
    top.task.ladder.climbs = 4;
    top.task.waiting = { rung: 'R6', limits: ['max_task_usd', 'max_rung_climbs'] };
    expect(pendingNeeds(top)).toEqual({ rung: 'R6', limits: ['max_rung_climbs', 'max_task_usd'] });
  });
});
