// The whole bill in Codex, against what the mock has served, and the plan's windows.
import { appendFileSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { transcriptsUnder } from '../../../clients/transcript-lines.ts';
import { installed } from '../../support/project.ts';
import { asPerson } from '../../support/terminal.ts';
import { makeWorld } from '../../support/world.ts';
import { fixer, flails } from '../days/stuck.ts';
import { codex, codexV1 } from '../rig/codex.ts';
import { apiError, resume, sh, spawn } from '../rig/script.ts';
import { atCodex, R0, R1 } from '../steer/codex.ts';
import { billed, exec, served } from './codex.ts';

const SOL = 'model = "gpt-6.2-sol"';
const TEST = sh('npm test');
const tokens = ({ text }) => 5000 + text.length;

test.for([
  ['v2', codex, { fork_turns: 'none' }, {}, ''],
  ['v1', codexV1, {}, { fork_context: true }, ''],
  ['v2 and the Fast tier', codex, { fork_turns: 'none' }, {}, 'service_tier = "fast"'],
])(
  'the bill has the main agent, a sub-agent that is resumed, and a fork: %s',
  async ([_, client, plain, fork, config]) => {
    const world = await installed(client);
    const main = [TEST, spawn('w', plain), spawn('f', fork), resume('w', 'again'), TEST];
    const api = await client.run(world, { main, w: [TEST], f: [TEST], again: [sh('true')] }, { tokens, config });
    expect(['w', 'f', 'again'].map((who) => api.of(who).length)).toEqual([2, 2, 2]);
    expect(await billed(world)).toEqual(served(api.requests));
    const own = api.requests.filter(({ child }) => !child);
    expect((await world.status()).session_usd.toFixed(6)).toBe(served(own).usd);
  },
);

test('a compaction, a failed turn, and a command in another repository are billed to the session', async () => {
  const world = await installed(codex);
  world.git('init', '-q', join(world.root, 'other'));
  const config = 'model_auto_compact_token_limit = 50000';
  const main = [TEST, sh('npm test', { workdir: join(world.root, 'other') }), TEST, TEST, TEST, apiError(400)];
  const sizes = [60_000];
  const size = () => sizes.shift() ?? 10_000;
  const api = await codex.run(world, { main }, { config, tokens: size });
  const [rollout] = transcriptsUnder(join(world.home, '.codex/sessions'));
  expect([api.code, readFileSync(rollout, 'utf8').includes('"type":"compacted"')]).toEqual([1, true]);
  expect(await billed(world)).toEqual(served(api.requests));
});

test('a resumed or forked session is billed nothing twice and nothing from before Rungs, at the tier that it began on', async () => {
  const world = await installed(codex);
  const api = await codex.mock(world, { '*': [TEST] }, { config: SOL, tokens });
  const [, id] = /session id: (\S+)/.exec(
    (await exec(world, api, '--disable', 'hooks', '-c', 'service_tier="fast"', 'Begin.')).stderr,
  );
  const before = api.requests.length;
  await exec(world, api, 'resume', id, 'Go on.');
  await exec(world, api, 'resume', id, 'Go on.');
  await exec(world, api, 'fork', id, 'Go on.');
  const since = api.requests.slice(before);
  expect([since.length, since[0].body.service_tier]).toEqual([4, 'priority']);
  expect(await billed(world)).toEqual(served(since));
});

test.for([[[]], [[TEST]]])('`codex exec review` is billed, with commands or without', async ([steps]) => {
  const world = await installed(codex);
  world.write({ 'sum.js': '' });
  const api = await codex.mock(world, { '*': steps }, { config: SOL, tokens });
  await exec(world, api, 'review', '--uncommitted');
  expect(api.requests).toHaveLength(steps.length + 1);
  expect(await billed(world)).toEqual(served(api.requests));
});

test('in the terminal, an interrupted turn, a failed one and a review are billed with the next', async () => {
  const it = await atCodex({ session: 'watch', own: codex.parent });
  await it.turn();
  const cut = await it.begin([sh('sleep 30')]);
  await expect.poll(() => it.api.of(cut).length).toBe(1);
  await it.keys('Escape');
  await it.shows(/interrupted/);
  await it.begin([sh('true'), apiError(400)]);
  await it.shows(/Scripted failure/);
  it.script.look = [sh('true')];
  await it.keys('/review [[look]]', 'Enter');
  await it.shows(/review finished/);
  await it.turn();
  // The thread that finds a title has neither a rollout nor hooks.
  expect(await billed(it.world)).toEqual(served(it.api.requests.filter(({ body }) => !body.text?.format)));
});

test('a rollout with counts and no records gives the same bill, however it is cut into readings', async () => {
  const source = makeWorld();
  const api = await codex.run(source, { main: [sh('true'), sh('true')] }, { tokens });
  const lines = readFileSync(transcriptsUnder(join(source.home, '.codex/sessions'))[0], 'utf8')
    .split(/(?<=\n)/)
    .filter((line) => !line.includes('"type":"token_usage_record"'));
  const world = await installed(codex);
  const transcript_path = join(world.root, 'old.jsonl');
  const hook = (more) =>
    world.rungs(['hook', 'codex', 'session'], {
      input: JSON.stringify({ session_id: 's', cwd: world.cwd, transcript_path, ...more }),
    });
  writeFileSync(transcript_path, lines.shift().replaceAll(source.cwd, world.cwd));
  await hook({ hook_event_name: 'SessionStart', source: 'startup' });
  for (const line of lines) {
    appendFileSync(transcript_path, line);
    if (!line.includes('"type":"token_count"')) continue;
    await hook({ hook_event_name: 'Stop' });
    // A change of the rate limits repeats the count.
    const count = JSON.parse(line);
    const timestamp = new Date(Date.parse(count.timestamp) + 1).toISOString();
    appendFileSync(transcript_path, `${JSON.stringify({ ...count, timestamp })}\n`);
    await hook({ hook_event_name: 'Stop' });
  }
  expect(await billed(world)).toEqual(served(api.requests));
});

const onPlan = (percent) => {
  const reset = String(Math.round(Date.now() / 1000) + 3600);
  const window = (name, used, minutes) => ({
    [`x-codex-${name}-used-percent`]: used,
    [`x-codex-${name}-window-minutes`]: minutes,
    [`x-codex-${name}-reset-at`]: reset,
  });
  return { headers: { ...window('primary', percent, '300'), ...window('secondary', '40', '10080') } };
};

test.for([
  ['91', R0],
  ['90', R1],
])('with %s of a hundred used, the next sub-agent of a stuck job runs on %s', async ([percent, rung]) => {
  const world = await installed(codex);
  const script = { main: [fixer('w'), fixer('next')], w: flails(codex, world, 3), next: [] };
  expect((await codex.run(world, script, onPlan(percent))).ranOn('next')).toBe(rung);
  expect((await world.rungs(['status'])).stdout).toMatch(
    new RegExp(`quota .*${percent}% of the five-hour window.*40% of the weekly`, 's'),
  );
});

test('at 91% the main agent stays on its rung until the person approves', async () => {
  const it = await atCodex(onPlan('91'));
  await it.turn();
  expect(await it.turn(...flails(codex, it.world, 3))).toBe(R0);
  expect(it.said()).toMatch(/R1.*needs your approval, as 91% of the five-hour quota is used/);
  expect(await it.turn()).toBe(R0);
  await asPerson(it.world, ['approve-top'], { answer: 'y' });
  await it.footerShows(R1);
});
