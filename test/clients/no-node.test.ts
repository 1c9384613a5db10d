// The Node that installed Rungs is gone, or is too old.
import { chmodSync, existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { installed } from '../support/project.ts';
import { makeWorld, ROOT } from '../support/world.ts';
import { claude } from './rig/claude.ts';
import { codex } from './rig/codex.ts';
import { clientEnv } from './rig/plugin.ts';
import { spawn } from './rig/script.ts';

/** An environment in which Node passes for an older one, unless it is given a flag of its own. */
function posingAs(world, version) {
  world.write({
    '~/old.cjs': `if (process.execArgv.length === 0 && /rungs\\.cjs$/.test(process.argv[1])) {
  Object.defineProperty(process.versions, 'node', { value: '${version}' });
  ${version < '20.16' || /^2(1|2\.[0-2])\./.test(version) ? 'delete process.getBuiltinModule;' : ''}
}`,
  });
  return { NODE_OPTIONS: `--require ${join(world.home, 'old.cjs')}` };
}

function removeNode(world) {
  for (const path of ['bin/hook', 'bin/rungs'].map((name) => join(world.rungsHome, name)))
    world.write({ [path]: readFileSync(path, 'utf8').replace(/^node=.*/m, `node=${join(world.root, 'gone/node')}`) });
}

/** Has the shell's own programs, and no Node. */
function shortPath(world) {
  const folder = join(world.root, 'short');
  mkdirSync(folder);
  for (const name of ['sh', 'bash', 'cat', 'grep', 'head', 'tail', 'cut', 'tr'])
    symlinkSync(['/usr/bin', '/bin'].map((it) => join(it, name)).find(existsSync), join(folder, name));
  return folder;
}

const doctor = async (world, env) => {
  const { code, stdout } = await world.rungs(['doctor', '--json'], { env: { ...clientEnv(world), ...env } });
  const { findings } = JSON.parse(stdout);
  return [code, findings.filter(({ client }) => client === 'claude').map(({ id }) => id)];
};

test.each(['18.20.5', '20.16.0', '21.7.3', '22.2.0'])('Node %s is refused before anything is written', async (old) => {
  const world = makeWorld();
  const before = readdirSync(world.home);
  const { code, stderr } = await world.rungs(['install', '--client', 'claude'], { env: posingAs(world, old) });
  expect([code, stderr]).toEqual([2, expect.stringMatching(`is Node ${old}, .*20.17, or 22.3 .*Nothing was changed`)]);
  expect(readdirSync(world.home).filter((name) => name !== 'old.cjs')).toEqual(before);
});

test('the oldest Nodes that the package allows are let in', async () => {
  const world = makeWorld();
  const { engines } = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8'));
  for (const oldest of engines.node.match(/\d+\.\d+/g))
    expect((await world.rungs(['status'], { env: posingAs(world, `${oldest}.0`) })).code, oldest).toBe(0);
});

test("with a short PATH the gate holds on a version manager's Node, and doctor says what is gone", async () => {
  const world = await installed(claude);
  removeNode(world);
  const [old, sound] = ['v18.20.5', 'v24.1.0'].map((it) => join(world.home, '.nvm/versions/node', it, 'bin/node'));
  world.write({
    [old]: `#!/bin/sh\nexec '${process.execPath}' "$@"`,
    [sound]: `#!/bin/sh\nexec '${process.execPath}' --no-warnings "$@"`,
  });
  for (const path of [old, sound]) chmodSync(path, 0o755);

  const env = { ...posingAs(world, '18.20.5'), PATH: shortPath(world) };
  const api = await claude.run(world, { main: [spawn('w')], w: [] }, { env });
  expect(api.ranOn('w')).toBe(claude.rungs.R0);
  expect(await doctor(world)).toEqual([0, ['node-gone']]);

  await world.run(join(world.rungsHome, 'bin/rungs'), ['install', '--client', 'claude'], { env });
  expect(await doctor(world)).toEqual([0, []]);
});

describe('with no Node that will do', () => {
  test.each([
    ['Claude Code', claude],
    ['Codex', codex],
  ])('a spawn in %s runs as it would without Rungs, unless it names the top model', async (_, client) => {
    const world = await installed(client);
    removeNode(world);
    const { low, top } = client.models;
    const main = [
      spawn('plain', { prompt: `"model":"${top}"` }),
      spawn('low', { model: low }),
      spawn('top', { model: top }),
    ];
    // Codex's own launcher needs the Node on the PATH.
    const env = { ...posingAs(world, '18.20.5'), ...(client === claude && { PATH: shortPath(world) }) };
    const api = await client.run(world, { main, plain: [], low: [], top: [] }, { env });
    expect(['plain', 'low', 'top'].map(api.ranOn)).toEqual([client.parent, expect.stringContaining(low), undefined]);
    expect(api.heardBy('main')).toMatch(/Rungs could not run.*Without that model it goes ahead/);
  });

  test("doctor fails, though the person's own shell has one", async () => {
    const world = await installed(claude);
    removeNode(world);
    const own = join(world.root, 'own/node');
    world.write({ [own]: `#!/bin/sh\nexec '${process.execPath}' --no-warnings "$@"` });
    chmodSync(own, 0o755);
    const env = { ...clientEnv(world), ...posingAs(world, '18.20.5') };
    const { code, stdout } = await world.run(join(world.rungsHome, 'bin/rungs'), ['doctor', '--client', 'claude'], {
      env: { ...env, PATH: `${dirname(own)}:${env.PATH}` },
    });
    expect([code, stdout]).toEqual([1, expect.stringMatching(/hook-fails.*node-gone.*The gate is not in force/s)]);
  });
});
