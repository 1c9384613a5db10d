import { chmodSync, existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'yaml';
import { hookPath } from '../../clients/settings.ts';
import { SETTINGS } from '../../clients/setup.ts';
import { scriptsFor } from '../../install/scripts.ts';
import { makeWorld, ROOT } from '../support/world.ts';

export const ODD_NAME = `it's a "$HOME" \`x\` é`;

export const read = (...path) => readFileSync(join(...path), 'utf8');

export const shippedCommands = Object.values(parse(read(ROOT, 'data/runners.yaml')).checks).flatMap(
  (it) => it.commands ?? [],
);

export const targetOf = (name, host = {}) => ({
  file: 'settings.json',
  client: SETTINGS[name],
  host: { home: '/home/dev/.rungs', node: '/usr/bin/node', platform: 'linux', ...host },
});

/** The real hook script, with a recorder in the place of Node. */
export function scriptWorld(shell = '/bin/sh') {
  const world = makeWorld({ git: false, homeName: ODD_NAME });
  const [node, seen] = ['node', 'seen'].map((name) => join(world.root, name));
  world.write(scriptsFor({ home: world.rungsHome, node, platform: 'linux' }));
  const setNode = (script) => {
    world.write({ [node]: `#!/bin/sh\n${script}\n` });
    chmodSync(node, 0o755);
  };
  setNode(`cat > '${seen}'`);
  const hook = (moment, input, env) => world.run(shell, [hookPath(world.rungsHome), 'claude', moment], { input, env });
  /** What Node was given, or undefined if it did not start. */
  async function given(moment, input) {
    rmSync(seen, { force: true });
    const { code, stdout, stderr } = await hook(moment, input);
    if (code !== 0 || stdout || stderr) throw new Error(`exit ${code}: ${stdout}${stderr}`);
    return existsSync(seen) ? read(seen) : undefined;
  }
  return { ...world, node, setNode, hook, given };
}
