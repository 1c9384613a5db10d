// Two promises, on seeded random days.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { familyOf } from '../../table/models.ts';
import { actions, play } from '../support/any-story.ts';
import { runs } from '../support/arbitrary.ts';
import { SUITE } from '../support/story.ts';

/** Cheapest first, by list price. This is the test's own yardstick, and not the table's rungs. */
const MODELS = {
  claude: ['haiku', 'claude-sonnet-5-6', 'opus', 'claude-fable-5-2'],
  codex: ['gpt-6-luna', 'gpt-6.1-terra', 'gpt-6.2-sol', 'gpt-5.5', 'gpt-6.2-astra'],
};
const EFFORTS = ['low', 'medium', 'high', 'xhigh', 'max'];
const maybe = (...values) => fc.constantFrom(undefined, ...values);

const anySpawn = fc.constantFrom('claude', 'codex').chain((client) =>
  fc.record({
    client: fc.constant(client),
    role: fc.constantFrom('write', 'review', 'plan', 'read'),
    door: fc.constantFrom('agent', 'agent', 'resume'),
    model: maybe(...MODELS[client], 'nova'),
    effort: maybe(...EFFORTS),
    from: fc.constantFrom('call', 'call with effort', 'definition', 'parent'),
    canRewrite: fc.boolean(),
    canAsk: fc.boolean(),
    fork: fc.constantFrom(false, false, false, true),
    lacking: fc.subarray(['sonnet', 'opus', 'gpt-6.1-terra', 'gpt-6.2-sol']),
    class: maybe({ complexity: 'critical', work: 'task', source: 'guess' }),
  }),
);

test('until a job climbs, no spawn without a tag or a grant runs dearer than it would without Rungs', () => {
  const seen = { lowered: 0, left: 0 };
  const unclimbed = actions.map((all) =>
    play(
      all.filter(([name]) => name !== 'add'),
      (s) => s.status().climbs > 0,
    ),
  );
  fc.assert(
    fc.property(unclimbed, fc.array(anySpawn, { minLength: 20, maxLength: 20 }), (s, spawns) => {
      for (const { model, effort, from, lacking, ...spawn } of spawns) {
        const asked = from.startsWith('call') ? { model, effort: from === 'call' ? undefined : effort } : {};
        const defined = from === 'definition';
        const lacks = (name) => (lacking.includes(name) ? 'it is out' : undefined);
        const decision = s.decide(asked, {
          ...spawn,
          defined,
          lacks,
          implied: { model, effort },
          parentModel: undefined,
        });
        const { runs, needs, rule } = decision;
        expect(['below-rung', 'resume', 'fork'].includes(rule) && decision.action === 'deny').toBe(false);
        // Only a person's yes lets it run. A refusal's advice is held to the promise too.
        if (needs || ['R5', 'R6'].includes(decision.rung) || rule === 'review-only') continue;
        seen[runs ? 'lowered' : 'left']++;
        if (!runs) continue;
        const price = (name) =>
          MODELS[spawn.client].findIndex(
            (it) => familyOf(s.table, spawn.client, it) === familyOf(s.table, spawn.client, name),
          );
        expect(price(model ?? 'unknown'), 'what would have run is known').toBeGreaterThanOrEqual(0);
        expect(price(runs.model)).toBeLessThanOrEqual(price(model));
        if (price(runs.model) === price(model))
          expect(EFFORTS.indexOf(runs.effort), decision.trace.join(' ')).toBeLessThanOrEqual(EFFORTS.indexOf(effort));
      }
    }),
    runs(300),
  );
  expect(Math.min(seen.lowered, seen.left)).toBeGreaterThan(500);
});

const names = fc.constantFrom('A', 'B', 'AB', 'AC', 'ABC', '');
const check = fc.constantFrom(SUITE, { ...SUITE, selection: ['one'] }, { ...SUITE, runner: 'pytest' });
const anyResult = fc.oneof(
  {
    weight: 3,
    arbitrary: fc.tuple(
      fc.constant('red'),
      names,
      fc.record({ test: check, partial: maybe(true), mentions: maybe(['any']) }),
    ),
  },
  fc.tuple(fc.constant('green'), fc.record({ test: check })),
  { weight: 2, arbitrary: fc.tuple(fc.constant('block'), names) },
  fc.tuple(fc.constant('accept')),
  fc.tuple(fc.constant('incomplete'), fc.constantFrom('no docs', 'no tests')),
);

test("the order of a round's results changes nothing", () => {
  const orders = fc
    .array(anyResult, { minLength: 2, maxLength: 6 })
    .chain((all) => fc.tuple(fc.constant(all), fc.shuffledSubarray(all, { minLength: all.length })));
  const rungs = new Set();
  fc.assert(
    fc.property(actions, fc.constantFrom('attempt', 'edit'), orders, (before, made, both) => {
      const [one, other] = both.map((results) => {
        const s = play(before);
        for (const agent of 'ab') s.stop(agent);
        s[made]();
        for (const [name, ...args] of results) s[name](...args);
        const { since, liftedAt, ...position } = s.step().job.position;
        // What the round has left behind must not differ either.
        s.fails(['AB', 'AB']);
        return JSON.parse(JSON.stringify([position, s.status()]));
      });
      expect(other).toEqual(one);
      rungs.add(one[0].rung);
    }),
    runs(1500),
  );
  expect([...rungs]).toEqual(expect.arrayContaining([0, 1, 2]));
});
