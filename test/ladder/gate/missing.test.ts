// A rung's model that cannot be had.
import { describe, expect, test } from 'vitest';
import { standIn } from '../../../ladder/gate/missing.ts';
import { clientNotice } from '../../../ladder/gate/notices.ts';
import { outageName, outagesOf } from '../../../ladder/outages.ts';
import { on } from '../../support/story.ts';
import { above, choice, reader, reviewer, summary, under, verdict } from './spawns.ts';

function without(rung, ...models) {
  const s = on(rung);
  for (const model of models) s.add({ kind: 'outage', client: 'claude', model, cause: 'quota' });
  return s;
}
const top = under('claude-fable-5-2/high');

test.each([
  ['R0', ['sonnet'], '', {}, 'pass unavailable'],
  ['R0', ['sonnet'], 'opus', {}, 'pass unavailable'],
  ['R0', ['sonnet'], 'opus/max', {}, 'deny review-only opus/medium'],
  ['R0', ['sonnet'], 'sonnet', {}, 'pass on-rung'],
  ['R0', ['sonnet'], 'haiku', {}, 'pass cheaper'],
  ['R0', ['sonnet'], 'fable', {}, 'ask needs-grant fable/medium'],
  ['R0', ['sonnet'], 'opus', above, 'ask needs-grant opus/medium'],
  ['R0', ['sonnet'], '', { canRewrite: false }, 'pass unavailable'],
  ['R0', ['sonnet'], '', reviewer, 'rewrite no-model opus/medium'],
  ['R0', ['sonnet'], '', top, 'rewrite unavailable opus/medium'],
  ['R0', ['sonnet'], '', { ...top, ...reader }, 'rewrite unavailable opus/medium'],
  ['R0', ['sonnet'], '', { ...top, canRewrite: false }, 'deny retry-on-rung opus/medium'],
  ['R0', ['sonnet', 'opus'], '', top, 'ask needs-grant'],
  ['R0', ['sonnet', 'opus'], '', { ...top, canAsk: false }, 'deny needs-grant'],
  ['R0', ['sonnet'], '', { door: 'shell', unknown: 'Not known.', implied: {} }, 'deny not-known opus/medium'],
  ['R0', ['sonnet', 'opus'], '', { door: 'shell', unknown: 'Not known.', implied: {} }, 'deny not-known sonnet/medium'],
  ['R0', ['sonnet'], '', { door: 'launch', implied: {} }, 'rewrite no-model sonnet/medium'],
  ['R0', ['opus'], '', {}, 'rewrite no-model sonnet/medium'],
  ['R1', ['opus'], 'sonnet', {}, 'pass unavailable'],
  ['R1', ['opus'], '', { door: 'resume', ...under('claude-sonnet-5-6/medium') }, 'pass unavailable'],
  ['R1', ['opus'], '', { fork: true, ...top }, 'deny fork sonnet/medium'],
  ['R2', ['opus'], '', top, 'rewrite unavailable sonnet/medium'],
  ['R5', ['fable'], '', reader, 'rewrite reader-cap sonnet/medium'],
])('on %s without %j, a spawn of "%s" with %j: %s', (rung, models, asked, more, expected) => {
  expect(summary(without(rung, ...models).decide(choice(asked), more))).toBe(expected);
});

test('a job on a rung that needs a grant goes on below it while that model is out', () => {
  const s = without('R5', 'fable');
  s.grant({ rung: 'R5', limits: ['max_rung_climbs'] });
  expect([verdict(s.decide()), verdict(s.decide({}, top))]).toEqual(['pass unavailable R2', 'rewrite unavailable R3']);
});

test('an outage concerns one client, and ends after ten minutes', () => {
  const s = without('R0', 'sonnet');
  const count = (client) => outagesOf(s.state.repo, client, s.step().now).length;
  s.wait(9.9 / 60);
  expect([s.decide().why, count('claude'), count('codex')]).toEqual([expect.stringContaining('over a quota'), 1, 0]);
  s.wait(0.2 / 60);
  expect(summary(s.decide())).toBe('rewrite no-model sonnet/medium');
});

test('the person is told again only after the model has answered an agent that began later', () => {
  const s = on('R0');
  const about = outageName({ client: 'claude', model: 'sonnet' });
  function begin(agent, model) {
    s.spawn({ id: agent, runs: { model } });
    s.link(agent, agent);
    s.start(agent);
  }
  begin('early', 'sonnet');
  s.wait(0.01);
  s.add({ kind: 'outage', client: 'claude', model: 'sonnet', cause: 'overload' });
  s.told({ about });
  s.wait(1);
  for (const [agent, model] of [
    ['other', 'opus'],
    ['failing', 'sonnet'],
    ['late', 'sonnet'],
  ])
    begin(agent, model);
  for (const agent of ['early', 'other']) s.stop(agent);
  s.stop('failing', { outcome: 'error' });
  expect(s.state.repo.said).toEqual([about]);
  s.stop('late');
  expect([s.state.repo.said, s.state.repo.outages]).toEqual([[], []]);
});

test('an agent that went on with another model is held to that one', () => {
  const s = on('R0');
  s.spawn({ id: 'spawn', implied: choice('opus/high'), runs: choice('sonnet/medium'), name: 'builder' });
  s.start('w');
  s.link('spawn', 'w');
  s.add({ kind: 'outage', client: 'claude', model: 'sonnet', cause: 'silent', agent: 'w', runs: choice('opus/low') });
  expect(s.agent('w')).toMatchObject({ name: 'builder', implied: choice('opus/high'), decided: choice('opus/low') });
});

test('an agent that is resumed again and again has one slot', () => {
  const s = on('R0');
  for (const resumes of ['a', 'b', 'a']) s.spawn({ door: 'resume', resumes });
  expect(s.state.repo.slots.map(({ agent }) => agent)).toEqual(['b', 'a']);
});

test.each([
  ['claude-opus-5-6/high', [], 'claude-opus-5-6/high'],
  ['haiku', [], 'haiku'],
  ['claude-sonnet-5-6/high', [], undefined],
  ['', [], undefined],
  ['fable/low', [], 'opus/medium'],
  ['fable/low', ['opus'], undefined],
])('a running agent whose own model is "%s" goes on from sonnet, without %j, with %s', (own, models, expected) => {
  const wanted = { client: 'claude', role: 'write', implied: choice(own) };
  expect(standIn(without('R0', ...models).step(), wanted, choice('sonnet/medium'))).toEqual(
    expected && choice(expected),
  );
});

describe('what the client does not take', () => {
  test('a model that it lacks is not asked for, and the notice says why', () => {
    const spawn = { lacks: (model) => (model === 'sonnet' ? 'it is too old' : undefined) };
    const [writer, review] = [{}, reviewer].map((role) => on('R0').decide({}, { ...spawn, ...role }));
    expect([writer, review].map(summary)).toEqual(['pass unavailable', 'rewrite no-model opus/medium']);
    expect([writer, review].map((it) => clientNotice(spawn, it, 'rungs'))).toEqual([
      expect.stringMatching(/it is too old.*`rungs doctor`/),
      undefined,
    ]);
  });

  test.each([
    ['', {}, 'deny', { model: 'sonnet' }],
    ['sonnet', under('sonnet/high'), 'pass', { model: 'sonnet' }],
    ['haiku', {}, 'pass', undefined],
  ])('with no effort to set, a call of "%s" is judged by its model', (asked, more, action, runs) => {
    const spawn = { effortless: true, canRewrite: false, ...more };
    const decision = on('R0').decide(choice(asked), spawn);
    expect([decision.action, decision.runs]).toEqual([action, runs]);
    expect(Boolean(clientNotice(spawn, decision, 'rungs'))).toBe(Boolean(runs));
  });
});
