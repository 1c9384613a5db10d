// Each of the doctor's findings, with the real clients to ask.
import { appendFileSync, mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { layerFindings, layersOf } from '../../clients/claude/doctor-settings.ts';
import { openContext } from '../../ledger/context.ts';
import { read } from '../install/support.ts';
import { makeWorld } from '../support/world.ts';
import { claude } from './rig/claude.ts';
import { addPlugin, clientEnv, codexHooks, runClient, trustHooks } from './rig/plugin.ts';
import { spawn } from './rig/script.ts';

const SETTINGS = '~/.claude/settings.json';
const PROFILE = 'arn:aws:bedrock:us-east-1:123456789012:application-inference-profile/b2';
const theirs = (matcher, command = 'mine') => ({ matcher, hooks: [{ type: 'command', command }] });

async function installed(name, { files = {}, scope = 'user' } = {}) {
  const world = makeWorld({ homeName: 'my home', files });
  await world.rungs(['install', '--client', name, '--scope', scope, '--mode', 'enforce']);
  return world;
}

/** The findings' ids, with `!` on a failure. */
async function found(world, name, env = {}) {
  const options = { env: { ...clientEnv(world), ...env } };
  const { code, stdout, stderr } = await world.rungs(
    ['doctor', '--json', ...(name ? ['--client', name] : [])],
    options,
  );
  expect(stderr).toBe('');
  const { findings, in_force } = JSON.parse(stdout);
  for (const { fix } of findings) expect(fix).not.toBe('');
  const ids = findings.map(({ id, level }) => id + (level === 'failure' ? '!' : ''));
  expect([code, in_force]).toEqual(ids.some((id) => id.endsWith('!')) ? [1, false] : [0, true]);
  return ids;
}

function edit(world, file, change) {
  const value = JSON.parse(read(file.replace('~', world.home)));
  change(value);
  world.write({ [file]: value });
}

const append = (world, file, text) => appendFileSync(join(world.home, file), text);
const ledgerOf = (world) => join(world.rungsHome, 'ledger', readdirSync(join(world.rungsHome, 'ledger'))[0]);

test('with no install it fails; a client that was left out is only pointed out', async () => {
  const world = makeWorld({ files: { '~/.rungs/tiers.yaml': 'mode: enforce' } });
  expect(await found(world, undefined, { PATH: world.cwd })).toEqual(['not-installed!']);
  expect(await found(world)).toEqual(['not-installed!', 'not-installed!']);
  await world.rungs(['install', '--client', 'claude']);
  expect(await found(world)).toEqual(['not-installed']);
  expect(await found(world, 'codex')).toEqual(['not-installed!']);
});

test('a sound install passes, and the sample spawn leaves nothing behind', async () => {
  const world = await installed('claude');
  const { code, stdout } = await world.rungs(['doctor', '--client', 'claude'], { env: clientEnv(world) });
  expect([code, stdout]).toEqual([0, expect.stringMatching(/^ok .*sample spawn.\n\nThe gate is in force, in enforce/)]);
  expect(await world.receipts()).toEqual([]);
  expect(readdirSync(world.env.TMPDIR).filter((name) => name.startsWith('rungs'))).toEqual([]);
  expect(world.git('status', '--porcelain', '--ignored')).toBe('');
});

describe('Claude Code', () => {
  const setting = (change) => (world) => edit(world, SETTINGS, change);
  const local = (settings) => (world) => world.write({ '.claude/settings.local.json': settings });
  const write = (files) => (world) => world.write(files);

  test.each([
    ['warn mode', write({ '~/.rungs/tiers.yaml': 'mode: warn' }), ['warn-mode']],
    ['a lost entry', setting((it) => it.hooks.PreToolUse.shift()), ['missing-entries!']],
    ['an old matcher', setting((it) => (it.hooks.PreToolUse[0].matcher = 'Agent')), ['missing-entries!']],
    ['an old timeout', setting((it) => (it.hooks.Stop[0].hooks[0].timeout = 5)), ['outdated-entries']],
    ['broken settings', write({ [SETTINGS]: '{"a" 1}' }), ['bad-settings!']],
    ['an old runtime', (world) => append(world, '.rungs/runtime/tiers.yaml', '# old\n'), ['stale-runtime']],
    ['an old module', write({ '~/.claude/skills/rungs-module/hooks/module.js': '' }), ['stale-runtime']],
    ['a broken runtime', write({ '~/.rungs/runtime/dist/spawn.cjs': '(' }), ['hook-fails!', 'stale-runtime']],
    ['a hook that does nothing', write({ '~/.rungs/bin/hook': '#!/bin/sh\n' }), ['hook-fails!', 'stale-runtime']],
    ['a deleted script', (world) => rmSync(join(world.rungsHome, 'bin/hook')), ['hook-fails!', 'stale-runtime']],
    [
      'both scopes',
      (world) => world.rungs(['install', '--client', 'claude', '--scope', 'project']),
      ['double-install'],
    ],
    ['plugin and settings', (world) => addPlugin(world, 'claude'), ['double-install']],
    ['hooks off', local('\uFEFF{"disableAllHooks": true}\r\n'), ['hooks-disabled!']],
    ['an effort variable', local({ env: { CLAUDE_CODE_EFFORT_LEVEL: 'max' } }), ['override!']],
    ['an advisor on a rung that needs a grant', local({ advisorModel: 'fable' }), ['dear-advisor']],
    ['a cap on effort', local({ maxEffortLevel: 'high' }), ['override']],
    ['no sonnet', local({ availableModels: ['claude-opus-5-6', 'fable'] }), ['unlisted-model!']],
    ['no fable', local({ availableModels: ['opus', 'sonnet'] }), ['unlisted-model']],
    [
      'a hook on spawns',
      local({ hooks: { PreToolUse: [theirs('Task'), theirs('.*', 'b')] } }),
      ['other-hook', 'other-hook'],
    ],
    ['a hook on other tools', local({ hooks: { PreToolUse: [theirs('Bash|TaskStop'), theirs('(')] } }), []],
    ['a bad table', write({ '~/.rungs/tiers.yaml': 'mdoe: enforce' }), ['bad-table!']],
    ["a project's table", write({ '.rungs/tiers.yaml': 'mode: warn' }), ['untrusted-table']],
  ])('%s', async (_, harm, ids) => {
    const world = await installed('claude');
    await harm(world);
    expect(await found(world, 'claude')).toEqual(ids);
  });

  test.each([
    [{ CLAUDE_CODE_SUBAGENT_MODEL: 'opus' }, ['override']],
    [{ CLAUDE_CODE_SUBAGENT_MODEL: 'opus', CLAUDE_CODE_SUBAGENT_MODEL_FORCE: '1' }, ['override!', 'override']],
    [{ ANTHROPIC_DEFAULT_SONNET_MODEL: 'claude-opus-5-6' }, ['override!']],
    [{ ANTHROPIC_DEFAULT_SONNET_MODEL: 'us.anthropic.claude-sonnet-5-6' }, []],
    [{ ANTHROPIC_DEFAULT_OPUS_MODEL: PROFILE, ANTHROPIC_MODEL: PROFILE }, []],
    [{ ANTHROPIC_MODEL: PROFILE }, ['foreign-provider!']],
    [{ ANTHROPIC_MODEL: 'glm-5' }, ['foreign-provider!']],
  ])('%j', async (env, ids) => expect(await found(await installed('claude'), 'claude', env)).toEqual(ids));

  test.each(['CLAUDE_CODE_SIMPLE', 'CLAUDE_CODE_SAFE_MODE'])('%s, with which the client runs no hook', async (name) => {
    const world = await installed('claude');
    const env = { [name]: '1' };
    expect(await found(world, 'claude', env)).toEqual(['hooks-disabled!']);
    const api = await claude.run(world, { main: [spawn('w1')], w1: [] }, { env });
    expect(api.ranOn('main')).toBe(claude.parent);
    expect(await world.receipts()).toEqual([]);
  });

  test('a version whose Agent tool takes no effort', async () => {
    const world = await installed('claude');
    const answers = `#!/bin/sh\n[ "$1" = --version ] && echo '2.1.285 (Claude Code)' || echo '[]'\n`;
    writeFileSync(join(world.root, 'claude'), answers, { mode: 0o755 });
    expect(await found(world, 'claude', { PATH: `${world.root}:${world.env.PATH}` })).toEqual(['old-client!']);
  });

  test("an administrator's allowManagedHooksOnly", async () => {
    const world = makeWorld({ files: { 'managed/managed-settings.d/10.json': { allowManagedHooksOnly: true } } });
    const context = await openContext(world.cwd, world.env);
    expect(layerFindings(layersOf(context, join(world.cwd, 'managed')), context)).toMatchObject([
      { id: 'hooks-disabled', level: 'failure', fix: expect.stringContaining('administrator') },
    ]);
  });

  test('a damaged line is pointed out, and a ledger that cannot be read fails', async () => {
    const world = await installed('claude');
    await world.rungs(['claim-fix']);
    const file = ledgerOf(world);
    appendFileSync(file, 'torn\n');
    expect(await found(world, 'claude')).toEqual(['damaged-ledger']);
    rmSync(file);
    mkdirSync(file);
    expect(await found(world, 'claude')).toEqual(['damaged-ledger!']);
  });

  test("a command in a project's settings is not run just because it looks like Rungs'", async () => {
    const world = await installed('claude', { scope: 'project' });
    const hook = { type: 'command', command: `touch '${world.cwd}/ran' # rungs/bin/hook claude spawn` };
    edit(world, join(world.cwd, '.claude/settings.local.json'), (it) => (it.hooks.PreToolUse[0].hooks = [hook]));
    expect(await found(world, 'claude')).toContain('foreign-entries!');
    expect(readdirSync(world.cwd)).not.toContain('ran');
  });

  test('the plugin alone is a gate, until it is disabled', async () => {
    const world = makeWorld({ files: { '~/.rungs/tiers.yaml': 'mode: enforce' } });
    const folder = await addPlugin(world, 'claude');
    expect(await found(world, 'claude')).toEqual([]);
    appendFileSync(join(folder, 'runtime/tiers.yaml'), '# old\n');
    expect(await found(world, 'claude')).toEqual(['stale-runtime']);
    await runClient(world, 'claude', 'plugin', 'disable', 'rungs@rungs');
    expect(await found(world, 'claude')).toEqual(['not-installed!']);
  });
});

describe('Codex', () => {
  const HOOKS = '~/.codex/hooks.json';

  test('a trusted hook keeps its position, and the doctor fails until ours are trusted', async () => {
    const world = makeWorld({ files: { [HOOKS]: { hooks: { PreToolUse: [theirs('Bash')] } } } });
    await trustHooks(world);
    const [before] = await codexHooks(world);
    await world.rungs(['install', '--client', 'codex', '--mode', 'enforce']);
    expect(await codexHooks(world)).toContainEqual({ ...before, trustStatus: 'trusted' });
    expect(await found(world, 'codex')).toEqual(['untrusted-hooks!']);
    await trustHooks(world);
    expect(await found(world, 'codex')).toEqual([]);
  });

  const first = (text) => (world) =>
    world.write({ '~/.codex/config.toml': text + read(join(world.home, '.codex/config.toml')) });
  const config = (text) => (world) => append(world, '.codex/config.toml', text);
  test.each([
    [
      'a changed hook',
      (world) => edit(world, HOOKS, (it) => (it.hooks.Stop[0].hooks[0].timeout = 5)),
      ['outdated-entries', 'modified-hooks!'],
    ],
    ['a hook switched off', config('enabled = false\n'), ['hooks-disabled!']],
    ['the feature off', config('[features]\nhooks = false\n'), ['hooks-disabled!']],
    ['a comment', (world) => append(world, '.codex/hooks.json', '// mine\n'), ['hooks-not-loaded!']],
    ['a broken config', config('= =\n'), [expect.stringMatching(/^(client-silent|hooks-not-loaded)!$/)]],
    [
      'a hook on spawns',
      (world) => edit(world, HOOKS, (it) => it.hooks.PreToolUse.push(theirs('spawn_agent$'))),
      ['other-hook'],
    ],
    ['a role that pins', (world) => world.write({ '~/.codex/agents/a.toml': 'model = "gpt-6.2-sol"' }), ['override']],
    [
      'an unknown model',
      (world) => append(world, '.rungs/tiers.yaml', 'rungs: { R0: { codex: gpt-9-terra } }'),
      ['unlisted-model!'],
    ],
    [
      "a provider's own names",
      first(
        'model = "gpt-6.2-sol-acme"\nmodel_provider = "azure"\nmodel_providers.azure = { name = "Azure", base_url = "http://127.0.0.1:9" }\n',
      ),
      ['unlisted-model!', 'unlisted-model!', 'unlisted-model'],
    ],
    ['a foreign model', first('model = "glm-5"\n'), ['foreign-provider!']],
  ])('%s', async (_, harm, ids) => {
    const world = await installed('codex');
    await trustHooks(world);
    harm(world);
    expect(await found(world, 'codex')).toEqual(ids);
  });

  test('without the program, trust is not taken for granted', async () => {
    const world = await installed('codex');
    expect(await found(world, 'codex', { PATH: '/usr/bin:/bin' })).toEqual(['client-silent!']);
  });

  test("an untrusted project's hooks are not loaded", async () => {
    const world = await installed('codex', { scope: 'project', files: { '~/.codex/config.toml': '' } });
    expect(await found(world, 'codex')).toEqual(['hooks-not-loaded!']);
  });

  test('the plugin must be trusted too, and then an untrusted second install is no failure', async () => {
    const world = makeWorld({ files: { '~/.rungs/tiers.yaml': 'mode: enforce', '~/.codex/config.toml': '' } });
    await addPlugin(world, 'codex');
    expect(await found(world, 'codex')).toEqual(['untrusted-hooks!']);
    await trustHooks(world);
    expect(await found(world, 'codex')).toEqual([]);
    await world.rungs(['install', '--client', 'codex']);
    expect(await found(world, 'codex')).toEqual(['untrusted-hooks', 'double-install']);
  });
});
