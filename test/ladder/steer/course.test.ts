import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { readHold } from '../../../ladder/hold.ts';
import { courseOf } from '../../../ladder/steer/course.ts';
import { heightOf } from '../../../ladder/steer/height.ts';
import { moveReceipt } from '../../../ladder/steer/moves.ts';
import { courseOfAgent } from '../../../ladder/steer/stuck-agent.ts';
import { HERE, NEEDS, on, story } from '../../support/story.ts';
import { choice, summary } from '../gate/spawns.ts';

const [SHORT, LONG, COLD] = [
  { tokens: 1000, warm: true },
  { tokens: 150_000, warm: true },
  { tokens: 150_000, warm: false },
];

const upcoming = (own, running, more) => ({
  ...{
    client: 'claude',
    own: choice(own),
    running: running ? choice(running) : undefined,
    prompted: true,
    cache: LONG,
  },
  ...more,
});

/** Decides a request, records it, and says what it runs on and why. */
function next(it, own, running, more) {
  const [step, request] = [it.step('main', HERE), upcoming(own, running, more)];
  const course = courseOf(step, request, it.state.repo.sessions.at(-1));
  it.add({ ...moveReceipt(step, request, course), ...HERE });
  return `${course.runs.model}/${course.runs.effort} ${course.cause}`;
}

function passed(rung) {
  const it = on(rung);
  it.edit();
  it.green();
  return it;
}

test.for([
  ['claude', 'opus/high', 'sonnet/medium start'],
  ['claude', 'fable/low', 'sonnet/medium start'],
  ['claude', 'claude-sonnet-4-6/max', 'claude-sonnet-4-6/medium start'],
  ['claude', 'sonnet/low', 'sonnet/low own'],
  ['claude', 'haiku/max', 'haiku/max own'],
  ['claude', 'glm-5/high', 'glm-5/high own'],
  ['codex', 'gpt-6.3-astra/low', 'gpt-6.1-terra/medium start'],
  ['codex', 'gpt-5.5/low', 'gpt-6.1-terra/medium start'],
  ['codex', 'gpt-7-mini/low', 'gpt-7-mini/low own'],
])('in %s, a person on %s starts on %s', ([client, own, runs]) => {
  expect(next(story(), own, undefined, { client })).toBe(runs);
});

describe('going up', () => {
  test('for a plan that begins late in a long turn waits for the next prompt', () => {
    const [it, late] = [story(), { planning: true, prompted: false }];
    expect(next(it, 'opus/medium', 'sonnet/medium', late)).toBe('sonnet/medium plan-later');
    expect(next(it, 'opus/medium', 'sonnet/medium', { ...late, cache: SHORT })).toBe('opus/medium plan');
    expect(next(story(), 'opus/medium', 'sonnet/medium', { planning: true })).toBe('opus/medium plan');
  });

  test('costs whatever it costs, and the receipt says how much', () => {
    const it = on('R1');
    expect(next(it, 'opus/high', 'sonnet/medium', { cache: { ...LONG, hour: true } })).toBe('opus/medium climb');
    expect(it.receipts.at(-1).cache).toEqual({ tokens: 150_000, usd: 1.17 });
  });

  test('keeps the effort in force where the client would send no other', () => {
    expect(next(on('R2'), 'opus/high', 'sonnet/medium', { effortFixed: true })).toBe('opus/medium climb');
  });

  test('stops below a rung that needs a grant, and at the limit on climbs', () => {
    const top = on('R5', 'limits: { max_rung_climbs: null }');
    expect(next(top, 'fable/high', 'opus/xhigh')).toBe('opus/xhigh climb');
    top.grant(NEEDS);
    expect(next(top, 'opus/high', 'opus/xhigh')).toBe('fable/medium climb');
    expect(next(on('R2', 'limits: { max_rung_climbs: 1 }'), 'opus/high', 'opus/medium')).toBe('opus/medium climb');
  });

  test("leaves the person's model where the rung's cannot be had", () => {
    const lacks = (model) => (model === 'opus' ? 'it is not listed' : undefined);
    expect(next(on('R1'), 'sonnet/high', 'sonnet/medium', { lacks })).toBe('sonnet/high unavailable');
  });
});

describe('coming down', () => {
  test.for([
    ['a cold cache', { cache: COLD, prompted: false }, 'sonnet/medium start'],
    ['a short conversation at a prompt', { cache: SHORT }, 'sonnet/medium start'],
    ['a short conversation in mid-turn', { cache: SHORT, prompted: false }, 'opus/medium cache'],
    ['a long one, which gives up its effort alone', {}, 'opus/medium cache'],
  ])('after a pass, with %s', ([_, more, runs]) => {
    expect(next(passed('R3'), 'opus/high', 'opus/xhigh', more)).toBe(runs);
  });

  test('in Codex even a change of effort waits for the cache', () => {
    expect(next(passed('R2'), 'gpt-6.2-sol/low', 'gpt-6.2-sol/high', { client: 'codex' })).toBe(
      'gpt-6.2-sol/high cache',
    );
  });

  test('waits while a finding is open', () => {
    const it = story().wasGreen();
    it.turn('A');
    expect(next(it, 'opus/high', 'opus/high', { cache: COLD })).toBe('opus/high open');
  });

  test("does not wait once the person's own model is the cheaper one", () => {
    const it = story();
    next(it, 'opus/high');
    expect(next(it, 'haiku/low', 'sonnet/medium')).toBe('haiku/low own');
  });

  test('the end of plan mode counts as a prompt', () => {
    const it = story();
    expect(next(it, 'opus/medium', undefined, { planning: true })).toBe('opus/medium plan');
    expect(next(it, 'opus/medium', 'opus/medium', { cache: SHORT, prompted: false })).toBe('sonnet/medium start');
  });
});

test("with no climb and no order, no request runs above the person's own model", () => {
  const models = fc.constantFrom('haiku', 'sonnet', 'opus', 'fable');
  const own = fc.tuple(models, fc.constantFrom('low', 'medium', 'high', 'max')).map((it) => it.join('/'));
  const request = fc.record({ own, planning: fc.boolean(), cache: fc.constantFrom(SHORT, LONG, COLD) });
  fc.assert(
    fc.property(fc.array(request, { maxLength: 8 }), (requests) => {
      const it = story();
      const height = (text) => heightOf(it.table, 'claude', choice(text));
      let running = '';
      for (const { own, ...more } of requests) {
        [running] = next(it, own, running, more).split(' ');
        expect(height(running)).toBeLessThanOrEqual(height(own));
      }
    }),
    { seed: 1, numRuns: 500 },
  );
});

describe("the person's orders", () => {
  const use = (it, wanted) => it.add({ kind: 'use', hold: readHold(it.table, wanted) });

  test.for([
    [' r2 ', { rung: 'R2' }],
    ['Opus', { rung: 'R1' }],
    ['opus/xhigh', { rung: 'R3' }],
    ['sol', { rung: 'R1' }],
    ['haiku', { rung: 'R0', client: 'claude', model: 'haiku' }],
    ['luna', { rung: 'R0', client: 'codex', model: 'gpt-6-luna' }],
    ['claude-opus-5-5[1m]', { rung: 'R1', client: 'claude', model: 'claude-opus-5-5[1m]' }],
    ['AUTO', undefined],
  ])('%s is read', ([wanted, hold]) => expect(readHold(story().table, wanted)).toEqual(hold));

  test.for(['R9', 'R4', 'opus/max', 'opus/hard', 'opuss', 'gemini', ''])('"%s" is refused', (wanted) => {
    expect(() => readHold(story().table, wanted)).toThrow(/Use one of R0, R1, R2, R3, R5/);
  });

  test('a hold outranks a climb and plan mode, sets writers too, and ends by itself', () => {
    const it = on('R2');
    use(it, 'haiku');
    expect(next(it, 'opus/high', 'opus/high', { planning: true })).toBe('haiku/medium held');
    expect(summary(it.decide({ model: 'opus' }))).toBe('rewrite held haiku/medium');
    expect(summary(it.decide({}, { client: 'codex', parentModel: 'gpt-6.2-sol' }))).toBe(
      'rewrite held gpt-6.1-terra/medium',
    );
    it.wait(11);
    it.told();
    it.wait(1);
    expect(next(it, 'opus/high', 'haiku/medium')).toBe('opus/high climb');
  });

  test('the latest order wins', () => {
    const it = story();
    use(it, 'R5');
    it.add({ kind: 'session', ...HERE, chose: 'model' });
    expect(next(it, 'opus/low')).toBe('opus/low chosen');
    use(it, 'R2');
    expect(next(it, 'opus/low')).toBe('opus/high held');
    it.add({ kind: 'lift', ...HERE, rung: 'R3' });
    expect(next(it, 'opus/low')).toBe('opus/xhigh climb');
  });

  test('a lift keeps the findings, and lasts until they pass', () => {
    const it = story().wasGreen().fails(['A']);
    it.add({ kind: 'lift', ...HERE, rung: 'R1' });
    expect([it.where(), it.open()]).toEqual(['R1, 0, 0', ['A 0']]);
    it.edit();
    it.green();
    expect(it.where()).toBe('R0, 0, 0');
  });
});

describe('a sub-agent in mid-turn', () => {
  function stuck(layer, more) {
    const it = story(layer).wasGreen();
    it.start('w', { type: 'builder', ...more });
    for (const _ of [1, 2, 3]) it.turn('A', { agent: 'w' });
    return it;
  }
  const runs = (it, id, running) =>
    courseOfAgent(it.step('main', HERE), it.agent(id), upcoming('opus/high', running))?.runs;

  test('goes up if it is the one that is stuck', () => {
    const it = stuck();
    it.start('other', { worktree: '/elsewhere' });
    expect(runs(it, 'w', 'sonnet/medium')).toEqual(choice('opus/medium'));
    expect(runs(it, 'other', 'sonnet/medium')).toBeUndefined();
  });

  test('stays if the table keeps its type, or only its effort would change', () => {
    expect(runs(stuck('keep: [builder]'), 'w', 'sonnet/medium')).toBeUndefined();
    expect(runs(stuck(), 'w', 'opus/low')).toBeUndefined();
  });
});
