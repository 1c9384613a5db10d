import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { launcherPath, rungsCommand } from '../../base/command.ts';
import { claudeSamples } from '../../clients/claude/samples.ts';
import { entryPath, hookPath } from '../../clients/settings.ts';
import { scriptsFor } from '../../install/scripts.ts';
import { makeWorld } from '../support/world.ts';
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

const call = (tool_input) => JSON.stringify({ model: 'claude-fable-5-2', tool_input });
const TOP = call({ model: 'Fable' });

function crashing(table) {
  const world = scriptWorld();
  world.setNode(CRASH);
  world.write({ '~/.rungs/tiers.yaml': table, '~/.rungs/needs-grant': 'fable|astra\n' });
  async function reply(...args) {
    const { code, stdout } = await world.hook(...args);
    expect(code).toBe(0);
    const { systemMessage, hookSpecificOutput } = JSON.parse(stdout);
    return { systemMessage, ...hookSpecificOutput };
  }
  return { ...world, reply };
}

const WENT_AHEAD = { systemMessage: expect.stringMatching(/TypeError: 'a\/b'.*went ahead.*install/) };

test.each([
  'mode: enforce\n',
  '\uFEFFMode : "Enforce" # was warn\r\n',
  '# mode: warn\n{ idle_hours: 1, mode: enforce }',
])('with %j a crash holds a spawn that names the top model, and nothing else', async (table) => {
  const { reply } = crashing(table);
  for (const input of [TOP, call({ script: `agent('Go', { model: "fable" })` })])
    expect(await reply('spawn', input)).toMatchObject({
      permissionDecision: 'ask',
      permissionDecisionReason: expect.stringMatching(/TypeError.*install/),
    });
  for (const input of [call({}), call({ model: 'opus', prompt: 'Write a fable' })])
    expect(await reply('spawn', input)).toEqual(WENT_AHEAD);
  for (const moment of ['shell', 'resume', 'stop']) expect(await reply(moment, TOP)).toEqual(WENT_AHEAD);
});

test.each(['', 'mode: warn # or enforce\n', '# mode: enforce\n'])(
  'with %j a crash lets any spawn go',
  async (table) => {
    expect(await crashing(table).reply('spawn', TOP)).toEqual(WENT_AHEAD);
  },
);

test('RUNGS_TIERS can set the mode, and the script needs nothing on the PATH', async () => {
  const { write, reply, cwd } = crashing('mode: warn');
  write({ 'ci.yaml': 'mode: enforce' });
  const env = { PATH: cwd, RUNGS_TIERS: join(cwd, 'ci.yaml') };
  expect((await reply('spawn', TOP, env)).permissionDecision).toBe('ask');
});

test('a Rungs that fails only after it has read the call still holds the top model', async () => {
  const world = makeWorld();
  await world.rungs(['install', '--client', 'claude', '--mode', 'enforce']);
  for (const name of ['cache', 'runtime/dist/compile.cjs']) rmSync(join(world.rungsHome, name), { recursive: true });
  const spawn = async (model) => {
    const input = JSON.stringify(claudeSamples(world.cwd, 'session').spawn('call', { model }));
    return (await world.run(hookPath(world.rungsHome), ['claude', 'spawn'], { input })).stdout;
  };
  expect(await spawn('fable')).toMatch(/"ask".*Cannot find module/);
  expect(await spawn('opus')).toMatch(/Cannot find module.*went ahead/);
});

test('without a launcher the command is plain `rungs`', () => {
  expect(rungsCommand(join(scriptWorld().root, 'none'))).toBe('rungs');
});

test('Windows gets a batch launcher and no shell script', () => {
  const scripts = scriptsFor({ home: 'home', node: 'C:\\100% a\\node.exe', platform: 'win32' });
  expect(scripts).toEqual({ [join('home/bin/rungs.cmd')]: expect.stringContaining('=C:\\100%% a\\node.exe"\r\n') });
});
