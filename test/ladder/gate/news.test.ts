import { describe, expect, test } from 'vitest';
import { toAgent, toPerson } from '../../../ladder/gate/messages.ts';
import { introduction, newsOf } from '../../../ladder/gate/news.ts';
import { showChoice } from '../../../table/models.ts';
import { HERE, NAMED, on, story, times } from '../../support/story.ts';
import { choice, reader, under } from './spawns.ts';

const ENFORCE = 'mode: enforce';
const voice = { rungs: 'rungs', choice: ({ model }) => model, tag: (name) => `[${name}]` };
const news = (s, whose = HERE) => newsOf(s.step('main', whose), 'claude', voice);

describe('a session hears of a move', () => {
  test('once, and not of one that has been taken back or is in another job', () => {
    const [s, back] = [on('R1'), on('R1')];
    expect(news(s).toAgent).toMatch(/climbed from R0 to R1: A still failed.*writers with opus/);
    expect(news(s, { ...HERE, session: 'other' })).toBeUndefined();
    s.told();
    back.green();
    expect([news(s), news(back)]).toEqual([undefined, undefined]);
  });

  test('that is a climb, by whichever rule', () => {
    const [rounds, stall] = [on('R0').fails([...'ABAB']), story()];
    stall.stalls();
    for (const s of [rounds, stall]) expect(news(s).toAgent).toContain('climbed from R0 to R1');
  });

  test('for itself alone, unless the terminal has told everyone', () => {
    const s = story('', NAMED);
    s.spawn({ session: 'other' });
    s.fails(['A', 'A']).told();
    expect(news(s, { session: 'other' })).toBeDefined();
    s.told({ session: undefined });
    expect(news(s, { session: 'other' })).toBeUndefined();
  });

  test('that a person made', () => {
    const s = on('R1');
    s.told();
    s.add({ kind: 'reset' });
    expect(news(s).toAgent).toContain('moved from R1 to R0: a person reset the task.');
  });
});

test('until a job climbs, the advice is a ceiling that makes no agent dearer', () => {
  const s = story(ENFORCE);
  s.turn('A', { main: 'R3' });
  expect(introduction(s.step(), 'claude', { ...voice, choice: showChoice })).toContain(
    'writers with sonnet/medium or cheaper; reviewers with opus/medium or cheaper; readers with sonnet/medium or cheaper. Leave an agent that is set to a cheaper model as it is.',
  );
  expect(news(on('R1')).toAgent).toContain('writers with opus; reviewers with opus; readers with sonnet or cheaper.');
  expect(news(on('R5')).toAgent).toContain("writers with fable (which needs the person's approval)");
});

describe('when the main agent is stuck', () => {
  function stuck(main, layer) {
    const s = on('R0', layer);
    for (const _ of times(3)) s.turn('A', { main });
    return s;
  }

  test('the person gets one line, and in enforce the agent is told to hand over', () => {
    const { toAgent, toPerson } = news(stuck('R0', ENFORCE));
    expect(toAgent).toContain('Hand the failure to a fresh sub-agent with opus');
    expect(toPerson).toMatch(/^Rungs: The main agent is stuck\..*The agent has been told.*$/);
    expect(news(stuck('R0')).toPerson).toContain('In enforce mode the agent would be told');
  });

  test('below a rung that takes a grant, the person is offered it once', () => {
    const s = stuck('R3', ENFORCE);
    expect(news(s).toPerson).toMatch(/R5 \(fable\/medium\), needs your approval: run `rungs approve-top main`/);
    s.told();
    expect(news(s)).toBeUndefined();
  });
});

describe('a spawn that is lowered', () => {
  const PINNED = under('opus/high', { client: 'claude', type: 'mason', defined: true });

  test('from the model that its type pins is told to the person once', () => {
    const s = story(ENFORCE);
    const tells = (spawn, mode = 'enforce') => {
      const decision = s.decide({}, spawn);
      const said = toPerson(s.step(), spawn, decision, voice);
      s.spawn({ type: spawn.type, unpinned: decision.unpinned, mode });
      return said;
    };
    expect(tells(PINNED, 'warn')).toContain('set `keep: [mason]`');
    expect([tells(PINNED), tells({ ...PINNED, type: 'joiner' })]).toEqual([expect.any(String), expect.any(String)]);
    expect([tells(PINNED), tells({ ...PINNED, type: 'free', defined: false })]).toEqual([undefined, undefined]);
  });

  test.each([
    ['R0', '', PINNED, true, true],
    ['R0', '', { ...PINNED, ...reader }, true, true],
    ['R0', '', { ...PINNED, canRewrite: false }, true, true],
    ['R0', '', { ...PINNED, pinned: choice('opus') }, true, undefined],
    ['R0', 'opus', { canRewrite: false }, true, undefined],
    ['R0', 'sonnet', under('sonnet/high', { defined: true }), false, undefined],
    ['R1', '', under('haiku'), false, undefined],
  ])('or not: on %s, "%s" with %j', (rung, asked, spawn, lowered, unpinned) => {
    const decision = on(rung).decide(choice(asked), spawn);
    expect([decision.lowered, decision.unpinned]).toEqual([lowered, unpinned]);
  });

  test('sends its parent a note only if that asked for more', () => {
    const s = story(ENFORCE);
    const notes = ['', 'haiku', 'sonnet', 'opus'].map((model) => toAgent(s.step(), s.decide(choice(model)), voice));
    expect(notes).toEqual([undefined, undefined, undefined, expect.stringContaining('It runs on sonnet/medium.')]);
  });
});
