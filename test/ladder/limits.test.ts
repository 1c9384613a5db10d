import { describe, expect, test } from 'vitest';
import { needsOf, nextNeeds, pendingNeeds } from '../../ladder/limits.ts';
import { NAMED, on, REVIEW, story, times } from '../support/story.ts';

const bill = (s, role, usd) => {
  const tokens = { input: 1, output: 0, cache_read: 0, cache_write: 0, cache_write_1h: 0 };
  s.add({ kind: 'cost', role, models: [{ model: 'opus', tokens, usd }] });
};

/** A named task with a cap of $100, which has used this much. */
function having({ climbs = 0, launches = 0, review = 0, usd = 0 }) {
  const s = on('R0', 'limits: { max_task_usd: 100 }', NAMED).fails(times(2 * climbs));
  for (const at of times(launches).keys()) s.run(`review-${at}`);
  bill(s, 'review', review);
  bill(s, 'write', usd);
  return s;
}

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
  [{ usd: 100 }, 'plan', 0, ['max_task_usd']],
  [{ usd: 96 }, 'review', 5, ['max_task_usd']],
])('with %j used, an agent to %s that reserves %s is stopped by %j', (used, role, reserve, limits) => {
  expect(needsOf(having(used).step(), role, undefined, reserve)).toEqual(limits && { limits });
});

test.each([
  [undefined, 'R1'],
  ['R0', 'R1'],
  ['R3', 'R4'],
  ['R5', 'R6'],
  ['R6', 'R6'],
])('work by an author on %s is reviewed on %s', (rung, reviewer) => {
  const s = story();
  s.attempt({ rung });
  expect(s.status().reviewer_rung).toBe(reviewer);
});

test("what is reserved counts as spent, and another task's reservations do not", () => {
  const s = having({ review: 10, usd: 20 });
  s.spawn({ ...REVIEW, reserve_usd: 1 });
  s.spawn({ ...REVIEW, task: 'other' });
  s.run('running', { reserve_usd: 2 });
  s.launch({ verdict: 'ACCEPT', cost_usd: undefined });
  expect(s.status()).toMatchObject({
    reserved_usd: 8,
    limits: { max_total_review_usd: { used: 18 }, max_task_usd: { used: 38 } },
  });
});

test('a limit is counted from its latest grant, until that ends', () => {
  const s = having({});
  for (const usd of [8, 8]) {
    bill(s, 'write', usd);
    s.grant({ limits: ['max_task_usd'] });
  }
  s.grant({ rung: 'R5' });
  bill(s, 'write', 4);
  expect(s.status().limits.max_task_usd.used).toBe(4);
  s.wait(12);
  expect(s.status().limits.max_task_usd.used).toBe(20);
});

test("the next review must fit its rung's sum, and the next writer reserves nothing", () => {
  const step = having({ usd: 96 }).step();
  expect([nextNeeds(step, 'write'), nextNeeds(step, 'review')]).toEqual([undefined, { limits: ['max_task_usd'] }]);
});

test("what waits for a person is the last refusal, the next writer's needs and the next review's limits", () => {
  const [idle, top, spent] = [having({}), having({ climbs: 4 }), having({ launches: 8 })];
  idle.attempt({ rung: 'R5' });
  expect([idle, top, spent].map((s) => pendingNeeds(s.step()))).toEqual([
    undefined,
    { rung: 'R5', limits: ['max_rung_climbs'] },
    { limits: ['max_review_launches'] },
  ]);
  top.spawn({ action: 'deny', needs: { rung: 'R6', limits: ['max_task_usd', 'max_rung_climbs'] } });
  expect(pendingNeeds(top.step())).toEqual({ rung: 'R6', limits: ['max_rung_climbs', 'max_task_usd'] });
});

describe('review launches', () => {
  const verdict = (name) =>
    name === '+'
      ? { verdict: 'ACCEPT' }
      : name === '?'
        ? { verdict: 'INCOMPLETE', gap: 'docs' }
        : { verdict: 'BLOCK', findings: [{ id: `finding-${name}` }] };

  test.each([
    ['ABCDEFGHI', 0, 9],
    ['ABACD', 2, 5],
    ['AABB', 2, 4],
    ['???', 1, 3],
    ['ABA+CD', 0, 2],
  ])(
    'count on a branch from when a finding came back, and on a named task from the last ACCEPT: %s',
    (names, ...expected) => {
      const counted = [{}, NAMED].map((terms) => {
        const s = story('', terms);
        for (const name of names) {
          s.attempt();
          s.launch(verdict(name));
        }
        return s.status().review_launches;
      });
      expect(counted).toEqual(expected);
    },
  );

  test('start again on a branch when its job ends', () => {
    const s = on('R1');
    s.run('review');
    expect(s.status().review_launches).toBe(1);
    s.attempt();
    s.green();
    expect(s.status().review_launches).toBe(0);
  });

  test('do not stop a reviewer that is cheaper than any rung, which reserves nothing', () => {
    const decision = having({ launches: 8 }).decide({ model: 'haiku' }, { role: 'review' });
    expect(decision).toMatchObject({ action: 'pass', reserve_usd: undefined });
  });
});

test('a cheap writer is still stopped by the climb limit, and a cheap reviewer by the dollars', () => {
  const cheap = (s, more) => s.decide({ model: 'haiku' }, { tags: { below: 'a typo' }, ...more }).needs?.limits;
  expect(cheap(having({ climbs: 4 }))).toEqual(['max_rung_climbs']);
  expect(cheap(having({ usd: 100 }), { role: 'review' })).toEqual(['max_task_usd']);
});
