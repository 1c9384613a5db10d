// Codex's main agent follows the job.

import { readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { connect } from '../../../clients/codex/open-threads.ts';
import { transcriptsUnder } from '../../../clients/transcript-lines.ts';
import { installed, RIGHT, writes } from '../../support/project.ts';
import { fixer, flails, TEST } from '../days/stuck.ts';
import { codex } from '../rig/codex.ts';
import { apiError, sh } from '../rig/script.ts';
import { atCodex, MID_TURN, OWN, R0, R1, SOON } from './codex.ts';

const HAND_OVER = 'Hand the failure to a fresh sub-agent';
const FIX = [sh(writes(RIGHT)), TEST];

test('it starts low, goes one rung up when stuck, and comes down after a pass', async () => {
  const it = await atCodex();
  const config = it.config();
  await it.footerShows(R0);
  expect(await it.turn(...flails(codex, it.world, 3))).toBe(R0);
  expect(it.api.heardBy('turn1')).toContain(HAND_OVER);
  expect(it.said()).toMatch(/This turn stays on gpt-6.1-terra.* the next runs on gpt-6.2-sol\/medium \(R1\)/);
  await it.footerShows(R1);
  expect(await it.turn(...FIX)).toBe(R1);
  await it.footerShows(R0);
  expect(await it.turn()).toBe(R0);

  const moves = await it.moves();
  expect(moves.map(({ cause, own, cache }) => [cause, own.model, cache.tokens])).toEqual(
    ['start', 'climb', 'start'].map((cause, at) => [cause, 'gpt-6.3-astra', at && 12_000]),
  );
  expect(it.config()).toBe(config);
});

test('with step_model_switching on, the running turn moves too, and hands nothing on', async () => {
  const it = await atCodex({ config: MID_TURN, minded: false });
  expect(await it.turn(...flails(codex, it.world, 3))).toBe([OWN, R0, R1].join(' then '));
  expect(it.api.heardBy('turn1')).toContain('You go on with a stronger model');
  expect(it.api.heardBy('turn1')).not.toContain(HAND_OVER);
  await it.footerShows(R1);
});

test('the main agent follows a job that its sub-agent has lifted, and neither thread is kept loaded', async () => {
  const it = await atCodex({ config: 'thread_unload_delay_secs = 1' });
  it.script.helper = flails(codex, it.world, 3);
  expect(await it.turn(fixer('helper'))).toBe(R0);
  expect(it.ranOn('helper')).toEqual([R0]);
  await it.footerShows(R1);
  expect(new Set((await it.moves()).map(({ session }) => session)).size).toBe(1);

  await it.keys('/quit', 'Enter');
  const server = await connect({ home: it.world.rungsHome, env: it.world.env });
  server.onChange(() => {});
  await expect.poll(server.loaded, SOON).toEqual([]);
  server.close();
  expect(it.minders()).toHaveLength(1);
});

test('a climb outlives a failed turn, and a long conversation comes down only once its cache is cold', async () => {
  const it = await atCodex();
  it.size.tokens = 100_000;
  await it.footerShows(R0);
  await it.begin([...flails(codex, it.world, 3), apiError(400)]);
  await it.footerShows(R1);
  await it.turn(...FIX);
  expect(await it.turn()).toBe(R1);

  const [rollout] = transcriptsUnder(join(it.world.home, '.codex/sessions'));
  const earlier = (at) => new Date(Date.parse(at) - 2 * 3_600_000).toISOString();
  const aged = readFileSync(rollout, 'utf8').replace(/(?<=^\{"timestamp":")[^"]+(?=.*"token_usage_record")/gm, earlier);
  writeFileSync(rollout, aged, { flag: 'r+' });
  await it.footerShows(R0);
  expect(await it.turn()).toBe(R0);
  expect((await it.moves()).at(-1).cache.tokens).toBe(0);
});

test("a model that fails gives the thread the person's own back", async () => {
  const it = await atCodex({ refuses: ({ model, who }) => (who === 'turn1' && model.includes('terra') ? 404 : 0) });
  await it.begin([]);
  await it.footerShows(OWN);
  expect(await it.turn()).toBe(OWN);
  expect((await it.moves()).at(-1).cause).toBe('unavailable');
});

test.each([
  ['that Codex does not list', 'gpt-9-terra', 10_000, /does not list/],
  ['that the conversation does not fit', 'gpt-5.6-terra', 260_000, /too long/],
])('it does not move to a model %s', async (_, model, tokens, why) => {
  const files = { '~/.rungs/tiers.yaml': `rungs: { R0: { codex: ${model} } }\n` };
  const it = await atCodex({ own: codex.parent, files, minded: false });
  it.size.tokens = tokens;
  await it.turn();
  expect(await it.turn()).toBe(codex.parent);
  expect((await it.moves())[0].why).toMatch(why);
});

test('in warn mode it only says what it would have done', async () => {
  const it = await atCodex({ mode: 'warn', minded: false });
  await it.turn();
  expect(await it.turn()).toBe(OWN);
  expect(it.said().match(/enforce would run the main agent on gpt-6.1-terra/g)).toHaveLength(1);
});

test('with no shared server it watches, and doctor says so when that is switched off', async () => {
  const world = await installed(codex, { args: ['--session', 'ladder'] });
  const api = await codex.run(world, { main: flails(codex, world, 3) });
  expect(api.ranOn('main')).toBe(codex.parent);
  expect(api.heardBy('main')).toContain(HAND_OVER);
  expect((await world.receipts()).map(({ kind }) => kind)).not.toContain('move');

  const doctor = async () => (await world.rungs(['doctor', '--json'], { env: api.env })).stdout;
  expect(await doctor()).not.toContain('session-watch');
  await codex.mock(world, {}, { config: '[features]\ndaemon_auto_start = false' });
  expect(await doctor()).toContain('session-watch');
});

test('a server that never answers holds nothing up, and the person sees no error', async () => {
  const world = await installed(codex, {
    args: ['--session', 'ladder'],
    files: { '~/.codex/app-server-control/x': '' },
  });
  let calls = 0;
  const server = createServer(() => calls++).listen(
    join(world.home, '.codex/app-server-control/app-server-control.sock'),
  );
  world.defer(() => void server.close());
  const input = JSON.stringify({ hook_event_name: 'Stop', session_id: 's', cwd: world.cwd, transcript_path: 'none' });
  expect(await world.rungs(['hook', 'codex', 'session'], { input })).toEqual({ code: 0, stdout: '', stderr: '' });
  expect(calls).toBe(1);
});
