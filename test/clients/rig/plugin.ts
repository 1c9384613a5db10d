// Installs the built plugin through a client's own commands, and acts as the person who trusts Codex's hooks.
import { appendFileSync, chmodSync, cpSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, expect } from 'vitest';
import { askServer } from '../../../clients/ask.ts';
import { ROOT } from '../../support/world.ts';
import { KEY } from './claude.ts';
import { PINNED, serve } from './script.ts';

/** These commands need no model, and must not look for the real API. */
const NO_API = await serve({ defer: afterAll }, (_, res) => res.writeHead(404).end());

export const clientEnv = (world) => ({
  PATH: `${PINNED}:${world.env.PATH}`,
  ANTHROPIC_API_KEY: KEY,
  ANTHROPIC_BASE_URL: NO_API,
  CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
});

export async function runClient(world, name, ...args) {
  const { code, stdout, stderr } = await world.run(join(PINNED, name), args, {
    env: clientEnv(world),
    timeout: 60_000,
  });
  expect(code, stdout + stderr).toBe(0);
  return stdout;
}

export const filesIn = (folder) =>
  readdirSync(folder, { recursive: true, encoding: 'utf8' })
    .map((name) => join(folder, name))
    .filter((path) => statSync(path).isFile());

/** A copy with a space in its path and no executable bit, since a client may write into the folder that it is given. */
export function pluginCopy(world) {
  const folder = join(world.root, 'the plugin');
  cpSync(join(ROOT, 'dist/plugin'), folder, { recursive: true });
  for (const file of filesIn(folder)) chmodSync(file, 0o644);
  return folder;
}

export async function addPlugin(world, name) {
  const folder = pluginCopy(world);
  await runClient(world, name, 'plugin', 'marketplace', 'add', folder);
  await runClient(world, name, 'plugin', name === 'claude' ? 'install' : 'add', 'rungs@rungs');
  return folder;
}

export async function codexHooks(world) {
  const [, { data }] = await askServer(
    { env: { ...world.env, ...clientEnv(world) }, place: { cwd: world.cwd } },
    'codex',
    ['app-server'],
    [
      { method: 'initialize', params: { clientInfo: { name: 'test', version: '1' } } },
      { method: 'hooks/list', params: { cwds: [world.cwd] } },
    ],
  );
  return data[0].hooks;
}

export async function trustHooks(world) {
  for (const { key, currentHash, trustStatus } of await codexHooks(world)) {
    if (trustStatus !== 'untrusted') continue;
    const [hash, content] = currentHash.split('/');
    appendFileSync(
      join(world.home, '.codex/config.toml'),
      `\n[hooks.state.${JSON.stringify(key)}]\ntrusted_hash = "${hash}"\n${content ? `trusted_content_hash = "${content}"\n` : ''}`,
    );
  }
}
