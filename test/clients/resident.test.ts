// Whatever becomes of the resident process, Claude Code finishes, the gate holds and each event is recorded once.
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { isRunning } from '../support/processes.ts';
import { installed, writes, wrong } from '../support/project.ts';
import { RUNGS } from '../support/world.ts';
import { claude } from './rig/claude.ts';
import { FAULTS, MOMENTS, plant } from './rig/resident.ts';
import { say, sh, spawn, together, tool, until } from './rig/script.ts';

const { R0 } = claude.rungs;
const NO_HANG = { timeout: 45_000 };
const DAY = {
  main: [spawn('a'), spawn('top', { model: 'fable' }), spawn('b')],
  ...{ a: [sh(writes(wrong(1)))], top: [], b: [] },
};
const ranOn = (api) => ['a', 'top', 'b'].map(api.ranOn);
const noneLeft = (planted) => expect.poll(() => planted.pids().filter(isRunning), { timeout: 10_000 }).toEqual([]);

// The module treats the three alike once it has noticed them, so each moment meets one, and each fault three moments.
const cases = Object.keys(MOMENTS).map((moment, at) => [['throwing', 'stopped', 'killed'][at % 3], moment]);

test.each(cases)('a process that is %s at %s is stood in for', NO_HANG, async (fault, moment) => {
  const world = await installed(claude);
  const planted = plant(world, FAULTS[fault], MOMENTS[moment]);
  const api = await claude.run(world, DAY, { env: planted.env });

  expect([api.code, planted.strikes(), ...ranOn(api)]).toEqual([0, 1, R0, undefined, R0]);
  const receipts = await world.receipts();
  const count = (wanted) => receipts.filter(wanted).length;
  expect(['spawn', 'link', 'start'].map((it) => count(({ kind }) => kind === it))).toEqual([3, 2, 2]);
  expect([count(({ outcome }) => outcome === 'done'), count(({ claim }) => claim)]).toEqual([2, 1]);
  expect(await world.status()).toMatchObject({ live_agents: 0, spend_usd: 0.01575 });
  await noneLeft(planted);
});

test('where every process would get stuck, only one is waited for', NO_HANG, async () => {
  const world = await installed(claude);
  const planted = plant(world, FAULTS.stopped, MOMENTS['a greeting'], { all: true });
  const api = await claude.run(world, DAY, { env: planted.env });
  expect([planted.strikes(), ...ranOn(api)]).toEqual([1, R0, undefined, R0]);
  await noneLeft(planted);
});

test("a workflow's agents are held though the process dies after the workflow has begun", NO_HANG, async () => {
  const world = await installed(claude);
  const planted = plant(world, FAULTS.killed, MOMENTS['a spawn']);
  const script = `export const meta = { name: 'demo', description: 'Some agents', phases: [] }
await agent('[[a]] Go'); await agent('[[b]] Go'); return await agent('[[top]] Go', { model: 'fable' })`;
  const main = [tool('Workflow', { script }), until('<task-notification>')];
  const api = await claude.run(world, { ...DAY, main }, { env: planted.env, allow: ['Bash', 'Workflow'] });
  expect([planted.strikes(), ...ranOn(api)]).toEqual([1, R0, undefined, R0]);
  expect((await world.status()).live_agents).toBe(0);
});

test('a slow answer is waited for, by every spawn that is queued behind it', NO_HANG, async () => {
  const world = await installed(claude);
  // Longer than a stuck process is waited for, and with the event loop held.
  const busy = `if (!globalThis.slept) globalThis.slept = Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 4500)`;
  const planted = plant(world, busy, MOMENTS['a spawn']);
  const main = [together({ name: 'a' }, { name: 'top', model: 'fable' }, { name: 'b' }), sh('echo "[$RUNGS_MODULE]"')];
  const api = await claude.run(world, { ...DAY, main }, { env: planted.env });
  expect(ranOn(api)).toEqual([R0, undefined, R0]);
  expect(api.heardBy('main')).toContain(`:${planted.pids()[0]}]`);
});

test.each(['warn', 'enforce'])(
  "in %s, a folder in the place of the project's table stops nothing",
  NO_HANG,
  async (mode) => {
    const world = await installed(claude, { mode });
    mkdirSync(join(world.cwd, '.rungs/tiers.yaml'), { recursive: true });
    const api = await claude.run(world, { main: [spawn('w')], w: [] });
    expect(api.ranOn('w')).toBe(mode === 'warn' ? claude.parent : R0);
    expect((await world.rungs(['status'])).stderr).toContain('.rungs/tiers.yaml is not a file. Remove it');
  },
);

/** The next step of the main agent, once something has been done outside the client. */
const after = (change, step) => async () => {
  await change();
  return step;
};

test('after an upgrade in mid-session, the new version decides', NO_HANG, async () => {
  const world = await installed(claude);
  // The new version's table has a key that the old one's compiler, which the process has loaded, refuses.
  world.write({ '~/.rungs/tiers.yaml': 'mode: enforce\nidle_hours: 11' });
  const upgrade = `cd ~/.rungs/runtime && echo 'novel: 1' >> tiers.yaml && cp dist/compile.cjs dist/old.cjs &&
echo 'const old = require("./old.cjs"); exports.addLayer = (under, it) => old.addLayer(under, { ...it, text: it.text.replace("novel: 1", "") })' > dist/compile.cjs &&
touch dist/rungs.cjs`;
  const main = [after(() => world.run('sh', ['-c', upgrade]), spawn('a')), ...DAY.main.slice(1)];
  expect(ranOn(await claude.run(world, { ...DAY, main }))).toEqual([R0, undefined, R0]);
});

test(
  'after an uninstall in mid-session, with the home folder deleted, spawns run as without Rungs',
  NO_HANG,
  async () => {
    const world = await installed(claude);
    const remove = () => world.run('sh', ['-c', `node ${RUNGS} uninstall && rm -r ~/.rungs`]);
    const api = await claude.run(world, { main: [after(remove, spawn('w')), say('Done.')], w: [] });
    expect([api.code, api.ranOn('w')]).toEqual([0, claude.parent]);
  },
);
