import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { launcherPath, rungsCommand } from '../../base/command.ts';
import { entryPath } from '../../clients/settings.ts';
import { scriptsFor } from '../../install/scripts.ts';
import { scriptWorld } from './support.ts';

const CRASH = `printf 'at x\\nTypeError: "a\\\\b"\\t is é\\n  at y\\n' >&2; exit 1`;

test("Node gets the arguments, the home folder and the client's process id", async () => {
  const { setNode, hook, rungsHome } = scriptWorld();
  setNode('printf "%s\\n" "$@" "$RUNGS_HOME" "$RUNGS_CLIENT_PID"; cat');
  const { stdout } = await hook('spawn', '{}');
  expect(stdout.split('\n')).toEqual([
    entryPath(rungsHome),
    'hook',
    'claude',
    'spawn',
    rungsHome,
    `${process.pid}`,
    '{}',
  ]);
  expect((await hook('spawn', '{}', { RUNGS_HOME: '/other' })).stdout).toContain('\n/other\n');
});

test('when the recorded Node is gone, both scripts use the one on the PATH', async () => {
  const { node, write, hook, run, rungsHome } = scriptWorld();
  rmSync(node);
  write({ [entryPath(rungsHome)]: 'console.log(process.argv.slice(2).join())' });
  expect((await hook('stop', '{}')).stdout).toBe('hook,claude,stop\n');
  expect((await run('/bin/sh', [launcherPath(rungsHome), 'a b', '$c'])).stdout).toBe('a b,$c\n');
});

test.each([
  'mode: enforce\n',
  '\uFEFFMode : "Enforce" # was warn\r\n',
  '# mode: warn\n{ idle_hours: 1, mode: enforce }',
])('with %j a crash denies a spawn, and nothing else', async (table) => {
  const { setNode, write, hook } = scriptWorld();
  setNode(CRASH);
  write({ '~/.rungs/tiers.yaml': table });
  expect(await hook('spawn', '{}')).toEqual({
    code: 2,
    stdout: '',
    stderr: expect.stringMatching(/TypeError.*install/),
  });
  setNode('exit 2');
  for (const moment of ['shell', 'resume', 'stop']) expect((await hook(moment, '{}')).code).toBe(0);
});

test.each(['', 'mode: warn # or enforce\n', '# mode: enforce\n'])('with %j a crash lets a spawn go', async (table) => {
  const { setNode, write, hook } = scriptWorld();
  setNode(CRASH);
  write({ '~/.rungs/tiers.yaml': table });
  const { code, stdout } = await hook('spawn', '{}');
  expect(code).toBe(0);
  expect(JSON.parse(stdout)).toEqual({ systemMessage: expect.stringContaining("TypeError: 'a/b'") });
});

test('a missing Node is named, and RUNGS_TIERS can set the mode', async () => {
  const { node, write, hook, cwd, run } = scriptWorld();
  rmSync(node);
  write({ 'ci.yaml': 'mode: enforce', '~/.rungs/tiers.yaml': 'mode: warn' });
  await run('/bin/sh', ['-c', 'for it in cat grep head tail cut tr; do ln -s "$(command -v $it)" .; done']);
  const { code, stderr } = await hook('spawn', '{}', { PATH: cwd, RUNGS_TIERS: join(cwd, 'ci.yaml') });
  expect(code).toBe(2);
  expect(stderr).toMatch(/node: not found/);
});

test('without a launcher the command is plain `rungs`', () => {
  expect(rungsCommand(join(scriptWorld().root, 'none'))).toBe('rungs');
});

test('Windows gets a batch launcher and no shell script', () => {
  const scripts = scriptsFor({ home: 'home', node: 'C:\\100% a\\node.exe', platform: 'win32' });
  expect(scripts).toEqual({ [join('home/bin/rungs.cmd')]: expect.stringContaining('=C:\\100%% a\\node.exe"\r\n') });
});
