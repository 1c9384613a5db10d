// The built plugin and the installer's module, loaded by the real clients.
import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { read } from '../install/support.ts';
import { makeWorld } from '../support/world.ts';
import { claude } from './rig/claude.ts';
import { codex } from './rig/codex.ts';
import { addPlugin, codexHooks, filesIn, pluginCopy, runClient, trustHooks } from './rig/plugin.ts';
import { sh, spawn } from './rig/script.ts';

const enforcing = () =>
  makeWorld({ homeName: 'my home', files: { '~/.rungs/tiers.yaml': 'mode: enforce\n', '~/.codex/config.toml': '' } });

/** Spawns above the rung, is refused a rung that needs a grant, and runs the command that the refusal names. */
const script = ({ models }) => ({
  main: [
    spawn('w1', { model: models.mid, effort: 'high' }),
    spawn('top', { model: models.top }),
    ({ text }) => sh(`${/`([^`]+) approve-top/.exec(text)?.[1]} status --json`),
  ],
  w1: [],
  top: [],
});

test('the marketplace, the plugin and the module pass strict validation', async () => {
  const world = makeWorld();
  const folder = pluginCopy(world);
  await world.rungs(['install', '--client', 'claude']);
  for (const it of [
    folder,
    join(folder, '.claude-plugin/plugin.json'),
    join(world.home, '.claude/skills/rungs-module'),
  ]) {
    expect(await runClient(world, 'claude', 'plugin', 'validate', it, '--strict')).toContain('Validation passed');
  }
});

test('in Claude Code it gates a spawn, and the ledger outlives it', async () => {
  const world = enforcing();
  await addPlugin(world, 'claude');
  const api = await claude.run(world, { main: [spawn('w1', { model: 'opus', effort: 'high' })], w1: [] });
  expect(api.ranOn('w1')).toBe(claude.rungs.R0);
  expect(api.heardBy('main')).toContain('rungs:rungs');
  await runClient(world, 'claude', 'plugin', 'remove', 'rungs@rungs');
  expect(await world.receipts()).toContainEqual(expect.objectContaining({ rule: 'above-rung' }));
});

test('in Claude Code its command hooks gate a spawn without the module', async () => {
  const world = enforcing();
  const file = join(await addPlugin(world, 'claude'), 'hooks/hooks.json');
  world.write({ [file]: { hooks: JSON.parse(read(file)).hooks } });
  const api = await claude.run(world, { main: [spawn('w1', { model: 'opus', effort: 'high' })], w1: [] });
  expect(api.ranOn('w1')).toBe(claude.rungs.R0);
});

test('in Codex, once trusted, it gates a spawn, names a command that runs, and stays as it was', async () => {
  const world = enforcing();
  await addPlugin(world, 'codex');
  await trustHooks(world);
  const contents = () =>
    filesIn(join(world.home, '.codex/plugins/cache/rungs')).map((it) => [it, readFileSync(it, 'hex')]);
  const before = contents();
  const config = read(world.home, '.codex/config.toml');
  const api = await codex.run(world, script(codex), { trusted: false, config });
  expect(['w1', 'top'].map(api.ranOn)).toEqual([codex.rungs.R0, undefined]);
  expect(api.heardBy('main')).toContain('failures_at_rung');
  expect(api.heardBy('main')).toContain('rungs:rungs');
  expect(contents()).toEqual(before);
  expect(new Set((await codexHooks(world)).map(({ trustStatus }) => trustStatus))).toEqual(new Set(['trusted']));
});

test('a plugin that is deleted under a client blocks nothing', async () => {
  const world = makeWorld();
  const folder = pluginCopy(world);
  const [forClaude, forCodex] = ['hooks.json', 'codex.json'].map(
    (name) => JSON.parse(read(folder, 'hooks', name)).hooks.PreToolUse[0].hooks[0],
  );
  rmSync(folder, { recursive: true });
  const args = forClaude.args.map((it) => it.replace(/\$\{\w+\}/, folder));
  expect((await world.run(forClaude.command, args)).code).toBe(1);
  expect((await world.run('sh', ['-c', forCodex.command], { env: { PLUGIN_ROOT: folder } })).code).toBe(1);
});

test.each(['user', 'project', 'plugin'])(
  'Claude Code loads the module of a %s install, and its child decides',
  async (how) => {
    const world = enforcing();
    if (how === 'plugin') await addPlugin(world, 'claude');
    else await world.rungs(['install', '--client', 'claude', '--scope', how]);
    if (how === 'project')
      world.write({ '~/.claude.json': { projects: { [world.cwd]: { hasTrustDialogAccepted: true } } } });
    const api = await claude.run(world, { main: [spawn('w1')], w1: [] }, { mode: 'auto' });
    expect(api.ranOn('w1')).toBe(claude.rungs.R0);
    // A command hook would have had to ask for the spawn again.
    expect(api.heardBy('main')).not.toContain('retry-on-rung');
    expect(existsSync(join(world.rungsHome, 'ledger'))).toBe(true);
  },
);
