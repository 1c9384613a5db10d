import { describe, expect, test } from 'vitest';
import { HERE, NAMED, on, PYTEST, story } from '../../support/story.ts';
import { choice, planner, reader, reviewer, under, verdict } from './spawns.ts';

const of = (complexity, source) => ({ class: { complexity, work: 'task', source } });
const [risky, tagged] = [of('critical', 'guess'), of('critical', 'tag')];
const pinned = (model, type = 'mason') => under(model, { defined: true, type });

test.each([
  ['R0', under('opus/max'), 'sonnet/medium'],
  ['R0', under('haiku'), 'unchanged'],
  ['R1', under('haiku'), 'opus/medium'],
  ['R0', under('opus/max', reviewer), 'opus/medium'],
  ['R0', under('sonnet/high', reviewer), 'unchanged'],
  ['R2', under('haiku', reviewer), 'opus/high'],
  ['R0', under('opus/max', planner), 'opus/medium'],
  ['R0', under('sonnet/high', planner), 'unchanged'],
  ['R2', under('opus/max', planner), 'opus/high'],
  ['R2', under('haiku', planner), 'unchanged'],
  ['R5', under('fable/high', planner), 'opus/max'],
  ['R2', under('opus/max', reader), 'sonnet/medium'],
  ['R2', under('haiku', reader), 'unchanged'],
  ['R0', under('opus/max', risky), 'opus/medium'],
  ['R0', under('sonnet/high', risky), 'unchanged'],
  ['R0', under('opus/max', { ...risky, ...reader }), 'sonnet/medium'],
  ['R0', under('haiku', tagged), 'opus/medium'],
  ['R0', under('haiku', of('simple', 'tag')), 'unchanged'],
  ['R2', under('haiku', tagged), 'opus/high'],
  ['R1', { ...pinned('haiku'), ...tagged }, 'opus/medium'],
  ['R2', { ...pinned('haiku'), ...tagged }, 'unchanged'],
  ['R0', under('haiku', { ...reviewer, door: 'launch' }), 'opus/medium'],
  ['R1', pinned('haiku'), 'unchanged'],
  ['R1', pinned('opus/max'), 'opus/medium'],
  ['R5', pinned('opus/max'), 'unchanged'],
])('on %s, a spawn with %j runs on %s', (rung, spawn, expected) => {
  const { runs } = on(rung).decide({}, spawn);
  expect(runs ? `${runs.model}/${runs.effort}` : 'unchanged').toBe(expected);
});

test('a ceiling stops below a rung that takes a grant, and a review that Rungs launches does not', () => {
  const s = story();
  s.attempt({ rung: 'R4' });
  const rung = (door) => s.decide({}, under('fable/high', { ...reviewer, door })).rung;
  expect([rung('agent'), rung('launch')]).toEqual(['R4', 'R5']);
});

test('a guessed class raises nothing after a climb either', () => {
  expect(on('R1', 'classes: { critical: { start: R3 } }').decide({}, under('haiku', risky)).rung).toBe('R1');
});

test('a writer that pins a cheaper model is raised once one of its type has made a failed round', () => {
  const s = on('R1');
  const raised = () => s.decide({}, pinned('haiku')).action === 'rewrite';
  const attempt = () => [s.start('m', { type: 'mason' }), s.edit(), s.stop('m')];
  attempt();
  s.green(PYTEST);
  expect(raised()).toBe(false);
  attempt();
  s.red();
  expect(raised()).toBe(true);
});

test('a type that the table keeps is left alone, but not on a rung that takes a grant', () => {
  const s = story('keep: [Mason]');
  expect(s.decide({}, pinned('opus/high', 'MASON'))).toMatchObject({ action: 'pass', rule: 'kept', rung: 'R2' });
  expect([pinned('fable'), pinned('opus/high', 'joiner'), {}].map((it) => s.decide({}, it).action)).toEqual([
    'ask',
    'rewrite',
    'rewrite',
  ]);
});

test.each([
  [{ input: 4, output: 11 }, 'rewrite'],
  [{ input: 2, output: 11 }, 'rewrite'],
  [{ input: 2, output: 10 }, 'pass'],
  [{ input: 1, output: 11 }, 'pass'],
])('a model of no family is lowered only if its price shows that it is dearer: %j', (price, action) => {
  const prices = JSON.stringify({ nova: price, 'gpt-6.1-terra': { input: 2, output: 10 } });
  const spawn = under('nova', { client: 'codex', parentModel: undefined });
  expect(story(`prices: ${prices}`).decide({}, spawn).action).toBe(action);
});

test('nothing is lowered to a model whose price is unknown', () => {
  const s = story('rungs: { R0: { codex: mine } }');
  expect(s.decide({}, under('claude-opus-5-6', { client: 'codex', parentModel: undefined })).action).toBe('pass');
});

describe('what Rungs has advised, it accepts', () => {
  const asks = (s, model, more, whose = HERE) => verdict(s.decide(choice(model), more, s.step('main', whose)));

  test('until it has advised otherwise', () => {
    const s = on('R1');
    expect([asks(s, 'sonnet/medium'), asks(s, 'sonnet/high'), asks(s, 'haiku')]).toEqual([
      'pass advised R0',
      'deny below-rung R1',
      'deny below-rung R1',
    ]);
    s.told();
    expect(asks(s, 'sonnet/medium')).toBe('deny below-rung R1');
    s.attempt();
    s.green();
    expect([asks(s, 'opus/medium'), asks(s, 'opus/medium', reader)]).toEqual([
      'pass advised R1',
      'rewrite reader-cap R0',
    ]);
    s.told();
    expect(asks(s, 'opus/medium')).toBe('rewrite above-rung R0');
  });

  test('and says so', () => {
    const s = on('R1');
    expect(s.decide({ model: 'sonnet' }, {}, s.step('main', HERE)).why).toBe('sonnet is what Rungs last advised.');
  });

  test('of reviewers too', () => {
    const s = on('R2');
    expect([asks(s, 'opus/medium', reviewer), asks(s, 'nova', reviewer)]).toEqual([
      'pass advised R1',
      'rewrite unknown-model R2',
    ]);
  });

  test('and it has advised a newcomer to a named task of the rung that it finds', () => {
    expect(asks(on('R1', '', NAMED), 'sonnet/medium', {}, { session: 'other' })).toBe('deny below-rung R1');
  });
});

describe('a rung that leaves a client out', () => {
  const without = (...names) => `rungs:\n${names.map((name) => `  ${name}: { claude: null }\n`).join('')}`;

  test.each([
    ['R1', ['R1'], {}, 'rewrite no-model R2'],
    ['R1', ['R2'], {}, 'rewrite no-model R1'],
    ['R0', ['R0'], {}, 'rewrite no-model R1'],
    ['R0', ['R1'], reviewer, 'rewrite no-model R2'],
    ['R3', ['R3'], {}, 'ask needs-grant R5'],
    ['R3', ['R3', 'R5'], {}, 'rewrite no-model R2'],
  ])('is skipped for it: on %s without %j, %j gets %s', (rung, names, more, expected) => {
    expect(verdict(on(rung, without(...names)).decide({}, under('opus/max', more)))).toBe(expected);
  });

  test('still serves the other', () => {
    const codex = under('gpt-6.2-sol/high', { client: 'codex', parentModel: 'gpt-6.2-sol' });
    expect(on('R1', without('R1')).decide({}, codex).runs).toEqual(choice('gpt-6.2-sol/medium'));
  });
});
