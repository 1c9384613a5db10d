// The limits stop Codex's agents, also those that take no notice of a denial.
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { installed } from '../../support/project.ts';
import { asPerson } from '../../support/terminal.ts';
import { codex, codexV1 } from '../rig/codex.ts';
import { resume, say, sh, spawn } from '../rig/script.ts';
import { atCodex } from '../steer/codex.ts';
import { billed, DEAR, exec, HEEDS, LOOP, limits, served, steps } from './codex.ts';

const dear = { tokens: () => DEAR };
const limited = (text, more) => installed(codex, { files: limits(text), ...more });
const approve = (world) => asPerson(world, ['approve-top'], { answer: 'y' });
const claims = async (world) => (await world.receipts()).filter(({ claim }) => claim);
/** On gpt-6.1-terra a request costs $0.10. */
const AGENT = 'max_agent_usd: 0.5';

test('`codex exec` is interrupted, says why, and goes on after a grant', async () => {
  const world = await limited('max_session_usd: 1');
  const api = await codex.run(world, { main: LOOP }, dear);
  expect([api.requests.length, steps(world.cwd), api.code]).toEqual([6, 4, 1]);
  expect(api.stderr).toMatch(/Rungs has stopped the agent.*max_session_usd is \$1\.00.*approve-top main/);
  expect(await billed(world)).toEqual(served(api.requests));
  expect(await world.status()).toMatchObject({ blocked_by: 'max_session_usd', needs_approval: true });

  await approve(world);
  const next = await codex.mock(world, { '*': LOOP.slice(4) }, dear);
  await exec(world, next, '-m', 'gpt-6.2-sol', 'resume', '--last', 'Go on.');
  expect([next.requests.length, steps(world.cwd)]).toEqual([6, 8]);
  expect(next.requests[0].text).toContain('touch step-3');
});

test('an agent that heeds the denial has the last word', async () => {
  const world = await limited('max_task_usd: 1');
  const api = await codex.run(world, { main: HEEDS }, dear);
  expect([api.requests.length, steps(world.cwd), api.code]).toEqual([6, 4, 0]);
  expect(api.stdout).toContain('I was stopped.');
});

test('warn mode stops nothing', async () => {
  const world = await limited('max_session_usd: 1', { mode: 'warn' });
  expect((await codex.run(world, { main: LOOP.slice(0, 8) }, dear)).code).toBe(0);
  expect(steps(world.cwd)).toBe(8);
});

test("the default model has no price, and is held to its family's", async () => {
  const world = await limited('max_session_usd: 4');
  const api = await codex.mock(world, { '*': LOOP }, dear);
  await exec(world, api, 'Go on.');
  expect(api.requests.map(({ model }) => model)).toEqual(Array(6).fill('gpt-6.3-astra'));
  expect(await world.status()).toMatchObject({ total_usd: 0, estimated_usd: 4.8 });
});

test.for([
  ['v2', codex],
  ['v1', codexV1],
])('a %s sub-agent that heeds the denial claims nothing, and its parent hears why and goes on', async ([_, client]) => {
  const world = await limited(AGENT);
  const api = await client.run(world, { main: [spawn('w'), say('I have heard.')], w: HEEDS }, dear);
  expect([api.of('w').length, steps(world.cwd), await claims(world)]).toEqual([6, 4, []]);
  expect(api.heardBy('main')).toMatch(/Rungs has stopped a sub-agent.*left in place/);
  expect(api.stdout).toContain('I have heard.');
});

test('one that does not ends `codex exec`, and its parent hears why when it is resumed', async () => {
  const world = await limited(AGENT);
  const api = await codex.run(world, { main: [spawn('w')], w: LOOP }, dear);
  expect([api.of('w').length, steps(world.cwd), await claims(world)]).toEqual([6, 4, []]);
  expect(api.stderr).toMatch(/Rungs has stopped a sub-agent.*approve-top main/);
  expect(await billed(world)).toEqual(served(api.requests));
  expect(await world.status()).toMatchObject({ live_agents: 0, blocked_by: 'max_agent_usd' });

  await approve(world);
  const next = await codex.mock(world, { main: [resume('w', 'again')], again: [LOOP[4]] }, dear);
  await exec(world, next, '-m', 'gpt-6.2-sol', 'resume', api.of('main')[0].thread, '[[main]]');
  expect(next.requests[0].text).toContain('Rungs has stopped a sub-agent');
  expect(steps(world.cwd)).toBe(5);
});

test('in the terminal the turn is interrupted, the person sees why, and the session goes on after a grant', async () => {
  const it = await atCodex({ session: 'watch', own: codex.parent, files: limits('max_session_usd: 1') });
  it.size.tokens = DEAR;
  const name = await it.begin(LOOP);
  await it.shows(/Conversation interrupted/);
  expect([it.api.of(name).filter(({ body }) => !body.text?.format).length, steps(it.world.cwd)]).toEqual([6, 4]);
  expect(it.said()).toMatch(/At the limit it will be stopped.*Rungs has stopped the agent.*approve-top main/);
  await approve(it.world);
  await it.turn(LOOP[4]);
  expect(steps(it.world.cwd)).toBe(5);
});

test('in the terminal a sub-agent is interrupted alone, and its parent hears why and can resume it', async () => {
  const it = await atCodex({ session: 'watch', own: codex.parent, files: limits(AGENT) });
  it.size.tokens = DEAR;
  Object.assign(it.script, { w: LOOP, again: [LOOP[4]] });
  await it.turn(spawn('w'));
  expect([it.api.of('w').length, steps(it.world.cwd), await claims(it.world)]).toEqual([6, 4, []]);
  expect(it.api.requests.at(-1).text).toContain('Rungs has stopped a sub-agent');
  expect(it.said()).toMatch(/Rungs has stopped a sub-agent.*approve-top main/);
  await approve(it.world);
  await it.turn(resume('w', 'again'));
  expect(steps(it.world.cwd)).toBe(5);
});

test('a terminal with no shared server cannot be interrupted, but runs no command past the limit', async () => {
  const it = await atCodex({ session: 'watch', own: codex.parent, files: limits('max_session_usd: 1') });
  it.size.tokens = DEAR;
  await it.keys('/quit', 'Enter');
  await it.reopen('-c', 'model_verbosity="low"');
  await it.turn(...LOOP.slice(0, 8));
  expect(steps(it.world.cwd)).toBe(4);
  expect(it.said()).toMatch(/Rungs has stopped the agent.*approve-top main/);
});

test("a day's limit holds across three repositories at work at once, and one grant renews it", async () => {
  const world = await limited('max_day_usd: 3');
  const api = await codex.mock(world, { loop: LOOP, more: [sh('true'), say('Onward.')] }, dear);
  const all = ['a', 'b', 'c'].map((name) => join(world.root, name));
  for (const folder of all) world.git('init', '-q', folder);
  const run = (folder, prompt) => exec(world, api, '-m', 'gpt-6.2-sol', '-C', folder, prompt);
  await Promise.all(all.map((folder) => run(folder, '[[loop]]')));
  expect(api.requests.length).toBeGreaterThanOrEqual(15);
  // Two others may be under way when one reaches the limit, and each has one request in which to end its turn.
  expect(api.requests.length).toBeLessThanOrEqual(15 + 2 + all.length);

  await approve({ ...world, cwd: all[0] });
  await run(all[1], '[[more]]');
  expect(api.heardBy('more')).not.toContain('Rungs has stopped');
  expect(api.of('more')).toHaveLength(2);
});

test('a limit that is set while Codex runs holds from its next command', async () => {
  const world = await installed(codex);
  const limit = () => {
    world.write({ '~/.rungs/tiers.yaml': 'mode: enforce\nlimits: { max_day_usd: 1 }\n' });
    return sh('true');
  };
  const api = await codex.run(world, { main: [sh('true'), limit, ...LOOP] }, dear);
  expect([api.requests.length, api.code]).toEqual([6, 1]);
});
