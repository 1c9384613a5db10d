import { describe, expect, test } from 'vitest';
import { on, story, times } from '../../support/story.ts';
import { above, below, choice, reader, reviewer, under, verdict } from './spawns.ts';

const spawn = (s, asked = '', more = {}) =>
  s.decide(choice(asked), { ...under(asked || 'opus/high'), parentModel: undefined, ...more });
const fork = (text) => under(text, { fork: true });
const resume = (text) => under(text, { door: 'resume' });

describe('a decision says where the spawn belongs, and why', () => {
  test.each([
    [0, '', {}, 'rewrite no-model R0', 'It would run on opus/high, which is above R0.'],
    [
      0,
      'nova',
      {},
      'pass unknown-model R0',
      'It would run on nova, which may be cheaper than R0, so it is left alone.',
    ],
    [1, 'nova', {}, 'rewrite unknown-model R1', 'The table does not know nova, so it runs on R1.'],
    [1, '', under('haiku'), 'rewrite no-model R1', 'It would run on haiku, and its job is on R1.'],
    [1, 'opus', under('opus/low'), 'rewrite on-rung R1', 'It would run on opus/low, and its job is on R1.'],
    [0, 'sonnet', {}, 'pass on-rung R0', 'sonnet is R0, at an effort that is not known.'],
    [0, 'sonnet', under('sonnet/high'), 'rewrite on-rung R0', 'It would run on sonnet/high, which is above R0.'],
    [1, 'opus/medium', {}, 'pass on-rung R1', 'opus/medium is R1.'],
    [1, 'opus/medium', below, 'pass on-rung R1', 'opus/medium is R1.'],
    [0, 'opus/high', {}, 'rewrite above-rung R0', 'It would run on opus/high, which is above R0.'],
    [0, 'opus/high', below, 'rewrite above-rung R0', 'It would run on opus/high, which is above R0.'],
    [0, 'opus/high', above, 'ask needs-grant R2', 'opus/high is above R0, with a reason.'],
    [1, 'sonnet', above, 'deny below-rung R1', 'sonnet is below R1.'],
    [1, 'sonnet/high', below, 'pass below-with-reason R0', 'sonnet/high is below R1, with a reason.'],
    [0, 'opus/max', {}, 'deny review-only R0', 'opus/max is R4, which only reviews.'],
    [0, 'fable', {}, 'ask needs-grant R5', 'fable is R5, which needs approval.'],
    [2, 'fable', reader, 'rewrite reader-cap R0', 'It would run on fable, which is above R0.'],
    [0, 'haiku', {}, 'pass cheaper R0', 'haiku is cheaper than R0, so it is left alone.'],
    [0, '', under('haiku/low'), 'pass cheaper R0', 'haiku/low is cheaper than R0, so it is left alone.'],
    [
      0,
      '',
      under(''),
      'pass unknown-model R0',
      'It would run on an unknown model, which may be cheaper than R0, so it is left alone.',
    ],
    [
      0,
      '',
      under('', { door: 'shell' }),
      'rewrite no-model R0',
      'It would run on an unknown model, and its job is on R0.',
    ],
    [0, 'haiku', { door: 'shell' }, 'pass cheaper R0', 'haiku is cheaper than R0, so it is left alone.'],
    [0, 'sonnet', { unknown: 'It is a variable.' }, 'deny not-known R0', 'It is a variable.'],
    [0, '', fork('fable'), 'pass fork R0', 'A fork cannot be rewritten, and passes until its job climbs.'],
    [2, 'sonnet', fork('opus/high'), 'pass fork R2', "A fork runs on its parent's opus/high, which is R2."],
    [1, 'opus', fork('opus/high'), 'deny fork R1', "A fork runs on its parent's opus/high, which is not R1."],
    [1, '', fork('nova'), 'deny fork R1', "A fork runs on its parent's nova, which is not R1."],
    [1, 'opus', resume('sonnet'), 'deny resume R1', 'That agent runs on sonnet, now below R1.'],
    [1, '', resume('opus'), 'pass resume R1', 'That agent runs on opus, and may go on.'],
    [1, '', resume('opus/high'), 'pass resume R2', 'That agent runs on opus/high, and may go on.'],
    [1, '', resume('nova'), 'pass resume R1', 'That agent runs on nova, and may go on.'],
    [1, '', resume('fable'), 'ask needs-grant R5', 'That agent runs on fable, and may go on.'],
  ])('on R%i, "%s" with %j: %s', (rung, asked, more, expected, why) => {
    const decision = spawn(on(`R${rung}`), asked, more);
    expect([verdict(decision), decision.trace[2]]).toEqual([expected, why]);
  });

  test('the trace runs from the task to what happens', () => {
    expect(spawn(on('R0'), '', reviewer).trace).toEqual([
      expect.stringContaining('Task main is on R0'),
      "The spawn's role is review, whose rung is at most R1.",
      'It would run on opus/high, which is above R1.',
      'It is set to opus/medium.',
    ]);
  });

  test.each([
    ['sonnet/medium', {}, 'pass on-rung R0', 'It goes ahead unchanged.'],
    ['sonnet', under('sonnet/high'), 'rewrite on-rung R0', 'It is set to sonnet/medium.'],
    ['opus/medium', {}, 'rewrite above-rung R0', 'It is set to sonnet/medium.'],
    ['haiku', { canRewrite: false, pinned: choice('haiku') }, 'pass cheaper R0', 'It goes ahead unchanged.'],
    ['', under('sonnet/medium', { canRewrite: false }), 'pass on-rung R0', 'It goes ahead unchanged.'],
    ['', { depth: 2 }, 'rewrite no-model R0', 'It is set to sonnet/medium.'],
    ['', { depth: 3 }, 'deny depth-cap R0', 'It would be 3 levels deep, and max_depth is 2.'],
    ['fable', {}, 'ask needs-grant R5', 'It needs a grant for R5, so the person is asked.'],
    ['fable', { canAsk: false }, 'deny needs-grant R5', 'It needs a grant for R5, and nobody can be asked here.'],
    ['sonnet', { canRewrite: false }, 'pass on-rung R0', 'It goes ahead unchanged.'],
    ['opus', { canRewrite: false }, 'deny retry-on-rung R0', 'It would run on opus, and cannot be rewritten here.'],
    [
      '/medium',
      under('/medium', { canRewrite: false, door: 'shell' }),
      'deny retry-on-rung R0',
      'It would run on an unknown model/medium, and',
    ],
    ['', { pinned: choice('opus') }, 'deny pinned-model R0', 'It would run on opus/high, and'],
  ])('"%s" with %j ends in %s', (asked, more, expected, last) => {
    const decision = spawn(on('R0'), asked, more);
    expect([verdict(decision), decision.trace.at(-1)]).toEqual([expected, expect.stringContaining(last)]);
  });
});

test('a parent from an unknown provider is left alone, and the trace names its model', () => {
  expect(spawn(on('R1'), 'fable', { parentModel: 'glm-5' })).toEqual({
    action: 'pass',
    rule: 'foreign-provider',
    why: expect.any(String),
    trace: [expect.stringContaining('glm-5, from a provider that the table does not know')],
  });
  expect(spawn(on('R1'), '', { parentModel: 'claude-opus-5-6' }).rule).toBe('no-model');
});

test('a cheap agent may be resumed while the task is on the lowest rung', () => {
  expect(verdict(spawn(on('R0'), '', resume('haiku')))).toBe('pass resume R0');
});

test("a client that takes only a family's name is given that, and another the model's id", () => {
  expect(spawn(story('rungs: { R0: { claude: claude-sonnet-5-6 } }')).runs).toEqual(choice('sonnet/medium'));
  expect(spawn(on('R0'), '', under('gpt-6.2-sol', { client: 'codex' })).runs).toEqual(choice('gpt-6.1-terra/medium'));
});

test('the live cap denies the agent after the last that fits, and agents cheaper than R0 take no slot', () => {
  const s = story();
  for (const _ of times(11)) s.spawn({ task: 'other' });
  s.spawn({ light: true });
  expect(spawn(s)).toMatchObject({ action: 'rewrite', light: undefined });
  s.spawn();
  const decision = spawn(s);
  expect(verdict(decision)).toBe('deny live-cap R0');
  expect(decision.trace.at(-1)).toBe('12 agents are live, and max_live_agents is 12.');
  expect(spawn(s, 'haiku')).toMatchObject({ action: 'pass', light: true });
});

test('null lifts a limit', () => {
  const s = on('R5', 'limits: { max_depth: null, max_live_agents: null, max_rung_climbs: null }');
  for (const _ of times(13)) s.spawn();
  s.grant({ rung: 'R5' });
  expect(spawn(s, '', { depth: 50 }).action).toBe('rewrite');
});

test("a review reserves its budget, else its rung's sum, and a writer nothing", () => {
  const reserves = (asked, more) => spawn(on('R0'), asked, more).reserve_usd;
  expect([reserves('', reviewer), reserves('opus/medium', reviewer), reserves('fable', reviewer)]).toEqual([5, 5, 30]);
  expect([reserves('', { ...reviewer, budget: 2 }), reserves('', { budget: 2 })]).toEqual([2, undefined]);
});

describe('what is asked of the person', () => {
  test('names the rung and every limit, whether or not anyone can be asked', () => {
    const s = on('R5');
    const needs = { rung: 'R5', limits: ['max_rung_climbs'] };
    expect([spawn(s).needs, spawn(s, '', { canAsk: false }).needs]).toEqual([needs, needs]);
    expect(spawn(s).trace.at(-1)).toContain('a grant for R5 and max_rung_climbs,');
    s.grant({ rung: 'R5' });
    expect(spawn(s).trace.at(-1)).toContain('a grant for max_rung_climbs,');
  });

  test("is the model and effort, where the effort is beyond the family's rung", () => {
    const s = on('R0');
    s.grant({ rung: 'R0' });
    expect(spawn(s, 'claude-sonnet-5-6/max', above).needs).toEqual({ rung: 'sonnet/max', limits: [] });
    expect(spawn(s, 'opus/high', above).needs.rung).toBe('R2');
    s.grant({ rung: 'sonnet/max' });
    expect(spawn(s, 'sonnet/max')).toMatchObject({
      action: 'pass',
      rule: 'granted',
      why: 'A person granted sonnet/max.',
    });
  });

  test('is not asked again once granted', () => {
    const s = on('R0');
    s.grant({ rung: 'R5' });
    s.grant({ rung: 'R2' });
    expect(verdict(spawn(s, 'fable/medium'))).toBe('pass granted R5');
    expect(spawn(s, 'opus')).toMatchObject({ rung: 'R2', why: 'opus is R2, which a person granted.' });
    expect(verdict(spawn(s, 'opus/high', above))).toBe('pass granted R2');
    s.wait(12);
    expect(spawn(s, 'fable/medium').action).toBe('ask');
  });

  test('is nothing for a type that the table keeps', () => {
    const s = story('keep: [mason]');
    expect(spawn(s, 'opus', { type: 'mason' }).why).toBe('The table keeps mason on its own model.');
  });

  test('includes a rung that the table guards, however the spawn comes to it', () => {
    const s = story('rungs: { R0: { needs_grant: true } }');
    expect([spawn(s), spawn(s, 'sonnet'), spawn(s, '', fork('opus'))].map((it) => it.needs.rung)).toEqual([
      'R0',
      'R0',
      'R0',
    ]);
  });
});
