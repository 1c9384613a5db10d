import { chmodSync, existsSync, lstatSync, mkdirSync, readdirSync, rmSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { rungsCommand } from '../../base/command.ts';
import { quote } from '../../base/shell-words.ts';
import { makeWorld, RUNGS } from '../support/world.ts';
import { ODD_NAME, read } from './support.ts';

const CLAUDE = ['install', '--client', 'claude'];
const THEIRS = '{ "matcher": "Bash", "hooks": [{ "type": "command", "command": "mine" }] }';

async function ok(world, args, options) {
  const { code, stdout, stderr } = await world.rungs(args, options);
  expect({ code, stderr }).toEqual({ code: 0, stderr: '' });
  return stdout;
}

test.each([
  '',
  '{}',
  '{\n}\n',
  '{"hooks":{"Stop":[]}}',
  `\uFEFF{\r\n\t// mine\r\n\t"hooks": {\r\n\t\t"PreToolUse": [\r\n\t\t\t${THEIRS} // last\r\n\t\t]\r\n\t}\r\n}`,
])('installing twice and uninstalling gives back %j, its link and its mode', async (text) => {
  const world = makeWorld({ files: { '~/dotfiles/claude.json': text } });
  const [real, link] = ['dotfiles/claude.json', '.claude/settings.json'].map((name) => join(world.home, name));
  mkdirSync(join(world.home, '.claude'));
  symlinkSync('../dotfiles/claude.json', link);
  chmodSync(real, 0o664);

  await ok(world, CLAUDE);
  const installed = read(real);
  expect(installed).toContain('SubagentStop');
  expect(installed).not.toContain('permissions');
  expect(await ok(world, CLAUDE)).toContain('up to date');
  expect(read(real)).toBe(installed);
  await ok(world, ['uninstall']);
  expect([read(real), lstatSync(link).isSymbolicLink(), statSync(real).mode & 0o777]).toEqual([text, true, 0o664]);
});

test('a file and folder that it created go away; the table and the ledger stay', async () => {
  const world = makeWorld();
  expect(await ok(world, [...CLAUDE, '--mode', 'enforce'])).toMatch(/mode is enforce.*mode warn/);
  await ok(world, CLAUDE);
  await ok(world, ['claim-fix']);
  await ok(world, ['uninstall']);
  expect(readdirSync(world.home).sort()).toEqual(['.gitconfig', '.rungs']);
  expect(read(world.rungsHome, 'tiers.yaml')).toBe('mode: enforce\n');
  expect(await world.receipts()).not.toEqual([]);
  expect(statSync(world.rungsHome).mode & 0o777).toBe(0o700);
  expect(await ok(world, ['uninstall'])).toContain('no hooks to remove');
});

test('a link to a file that is not there yet stays a link', async () => {
  const world = makeWorld({ files: { '~/.claude/x': '' } });
  symlinkSync('../real.json', join(world.home, '.claude/settings.json'));
  await ok(world, CLAUDE);
  expect(read(world.home, 'real.json')).toContain('SubagentStop');
});

test('what the person adds later stays, and they are told when Codex must trust it again', async () => {
  const world = makeWorld();
  expect(await ok(world, ['install', '--client', 'codex'])).toContain('until you trust them');
  expect(readdirSync(join(world.home, '.codex'))).toEqual(['hooks.json']);
  const settings = JSON.parse(read(world.home, '.codex/hooks.json'));
  settings.hooks.PreToolUse.push(JSON.parse(THEIRS));
  world.write({ '~/.codex/hooks.json': settings });
  expect(await ok(world, ['install'])).toContain('up to date');
  expect(await ok(world, ['uninstall'])).toMatch(/`mine` has moved.*trust it again/);
  expect(read(world.home, '.codex/hooks.json')).toBe(JSON.stringify({ hooks: { PreToolUse: [JSON.parse(THEIRS)] } }));
});

test('a file that Codex will not load is pointed out', async () => {
  const world = makeWorld({ files: { '~/.codex/hooks.json': '\uFEFF{}' } });
  expect(await ok(world, ['install'])).toContain('save it as plain JSON');
});

test.each([
  ['{\n"a": 1\n"b": 2}', ':3: not valid JSON: comma expected'],
  ['[]', ':1: the settings must be a JSON object'],
  ['{"hooks": {\n"Stop": {}}}', ':2: "Stop" must be an array'],
  [Buffer.from('{\n"a": "é"}', 'latin1'), ':2: not UTF-8'],
])('a bad file stops everything: %#', async (text, cause) => {
  const world = makeWorld({ files: { '~/.claude/settings.json': '{}', '~/.codex/hooks.json': text } });
  const { code, stderr } = await world.rungs(['install']);
  expect(code).toBe(2);
  expect(stderr).toContain(join(world.home, '.codex/hooks.json') + cause);
  expect([read(world.home, '.claude/settings.json'), read(world.home, '.codex/hooks.json')]).toEqual(['{}', `${text}`]);
  expect(existsSync(world.rungsHome)).toBe(false);
});

test('it finds a client on the PATH, and refuses when there is none', async () => {
  const world = makeWorld({ files: { 'bin/codex': '' } });
  expect(await world.rungs(['install'], { env: { PATH: world.cwd } })).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('--client'),
  });
  await ok(world, ['install'], { env: { PATH: join(world.cwd, 'bin') } });
  expect(readdirSync(world.home).sort()).toEqual(['.codex', '.gitconfig', '.rungs']);
});

test('a dry run shows the change and writes nothing', async () => {
  const world = makeWorld();
  expect(await ok(world, [...CLAUDE, '--mode', 'enforce', '--dry-run'])).toMatch(
    /\+ PreToolUse Agent\|Task.*claude spawn/,
  );
  expect(readdirSync(world.home)).toEqual(['.gitconfig']);
});

test.runIf(process.platform === 'linux').each([
  ['n', false],
  ['y', true],
])('in a terminal it asks, and %j is obeyed', async (answer, installed) => {
  const world = makeWorld();
  const line = `node ${quote(RUNGS)} install --client claude`;
  const { stdout } = await world.run('script', ['-qec', line, '/dev/null'], { input: `${answer}\n` });
  expect(stdout).toContain('Go ahead?');
  expect(existsSync(join(world.home, '.claude'))).toBe(installed);
});

test("the clients' own folder variables and the project scope pick the file", async () => {
  const world = makeWorld({ files: { 'a/b': '', '~/c/x': '', '~/d/x': '' } });
  const env = { CLAUDE_CONFIG_DIR: join(world.home, 'c'), CODEX_HOME: join(world.home, 'd') };
  const options = { env, cwd: join(world.cwd, 'a') };
  const files = ['../home/c/settings.json', '../home/d/hooks.json', '.claude/settings.local.json', '.codex/hooks.json'];
  const present = () => files.map((file) => existsSync(join(world.cwd, file)));
  await ok(world, ['install'], options);
  expect(present()).toEqual([true, true, false, false]);
  await ok(world, ['install', '--scope', 'project'], options);
  expect(present()).toEqual([true, true, true, true]);
  expect(await ok(world, ['uninstall', '--scope', 'project'], options)).toContain('Rungs stays in');
  expect(present()).toEqual([true, true, false, false]);
});

test('from an awkward home, the entries and the launcher run, also while that copy installs itself', async () => {
  const world = makeWorld({ homeName: ODD_NAME, files: { '~/.claude/x': '', '~/.codex/x': '' } });
  await ok(world, ['install', '--mode', 'enforce']);
  const [claude, codex] = ['.claude/settings.json', '.codex/hooks.json'].map(
    (file) => JSON.parse(read(world.home, file)).hooks.PreToolUse[0].hooks[0],
  );
  const spawn = (tool_name, model, tool_input) => ({
    input: JSON.stringify({
      hook_event_name: 'PreToolUse',
      session_id: 's',
      tool_use_id: tool_name,
      cwd: world.cwd,
      tool_name,
      model,
      tool_input,
    }),
  });
  const agent = spawn('Agent', 'claude-opus-5-6', { description: 'fix', prompt: 'fix' });
  const results = await Promise.all([
    world.run('/bin/sh', ['-c', `${rungsCommand(world.rungsHome)} install`]),
    world.run(claude.command, claude.args, agent),
    world.run('/bin/sh', ['-c', codex.command], spawn('spawn_agent', 'gpt-6.2-sol', { message: 'fix' })),
  ]);
  expect(results.map(({ stdout }) => stdout)).toEqual(
    ['Installed', 'sonnet', 'terra'].map((it) => expect.stringContaining(it)),
  );
  expect(read(world.rungsHome, 'cache/filter.sh')).toContain('npm test');

  // Exit status 2 would block the client's every step.
  rmSync(world.rungsHome, { recursive: true });
  expect((await world.run('/bin/sh', ['-c', codex.command])).code).toBe(127);
});
