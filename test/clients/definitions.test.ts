// What a spawn would run on without Rungs. In warn mode nothing is rewritten, so the real client is the judge.
import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { frontMatter, listIn } from '../../clients/claude/front-matter.ts';
import { argvIn } from '../../clients/claude/startup.ts';
import { clients } from '../../clients/index.ts';
import { familyOf } from '../../table/models.ts';
import { installed } from '../support/project.ts';
import { shippedTable } from '../support/table.ts';
import { terminal } from '../support/terminal.ts';
import { makeWorld } from '../support/world.ts';
import { claude, claudeHooksOnly, KEY } from './rig/claude.ts';
import { codex } from './rig/codex.ts';
import { runClient } from './rig/plugin.ts';
import { PINNED, sh, spawn } from './rig/script.ts';

const table = shippedTable();
const agent = (name, model, more = '') =>
  `---\nname: ${name}\ndescription: Helps\nmodel: ${model}\n${more}---\nHelp.\n`;
const plugin = (folder, name, model, manifest = {}) => ({
  [`${folder}/.claude-plugin/plugin.json`]: { name, ...manifest },
  [`${folder}/agents/one.md`]: agent('one', model),
});
const given = (model) => ({ description: 'Helps with "two  words"', prompt: 'Help.', model });
const warned = (client, files) => installed(client, { mode: 'warn', files });

/** Each case is a spawn, or its type, and what it runs on. Both the client and the receipt must agree with it. */
async function agree(client, world, cases, { first = [], ...options } = {}) {
  const names = cases.map((_, at) => `a${at}`);
  const spawns = cases.map(([it], at) => spawn(names[at], typeof it === 'string' ? { type: it } : it));
  const script = { main: [...first, ...spawns], ...Object.fromEntries(names.map((name) => [name, []])) };
  const api = await client.run(world, script, options);
  const show = ({ model, effort }) => `${familyOf(table, client.name, model ?? '?')}/${effort}`;
  const implied = (await world.receipts()).flatMap((it) => (it.kind === 'spawn' ? show(it.implied) : []));
  const expected = cases.map(([, on]) => on);
  expect(names.map((name) => show(api.of(name)[0] ?? {}))).toEqual(expected);
  expect(implied).toEqual(expected);
}

const HAIKU = 'haiku/medium';

describe.each([
  ['Claude Code', claudeHooksOnly],
  ['Claude Code with the module', claude],
])('%s', (_, client) => {
  test('flags, folders and their order', async () => {
    const world = await warned(client, {
      '.claude/agents/flag.md': agent('flag', 'opus'),
      '.claude/agents/team/any.md': agent('Top-Level', 'Haiku'),
      '.claude/agents/near.md': agent('near', 'opus'),
      '.claude/agents/bare.md': '---\nname: bare\nmodel: opus\n---\n',
      'app/.claude/agents/near.md': agent('near', 'haiku'),
      'app/lib/.claude/agents/near.md': agent('near', 'opus'),
      '../x/.claude/agents/near.md': agent('near', 'opus'),
      '../x/.claude/agents/added.md': agent('added', 'opus'),
      '../y/.claude/agents/added.md': agent('added', 'haiku'),
      '~/.claude/agents/added.md': agent('added', 'opus'),
      '~/.claude/agents/bare.md': agent('bare', 'haiku'),
      ...plugin('../old', 'kit', 'opus'),
      ...plugin('../the kit', 'kit', 'haiku'),
      '../the kit/agents/deep/two.md': '---\nmodel: haiku\n---\nHelp.\n',
      ...plugin('../many/own', 'own', 'opus', { agents: ['./crew/first.md'] }),
      '../many/own/crew/first.md': agent('one', 'haiku'),
      ...plugin('~/.claude/skills/pack', 'pack', 'haiku'),
      ...plugin('../listed', 'listed', 'haiku'),
    });
    const inApp = {
      ...world,
      run: (program, args, more) => world.run(program, args, { ...more, cwd: join(world.cwd, 'app') }),
    };
    const types = 'flag Explore toplevel near added bare kit:one kit:deep:two own:one pack:one listed:one'.split(' ');
    await agree(client, inApp, [...types.map((type) => [type, HAIKU]), ['general-purpose', 'opus/high']], {
      first: [sh('cd lib')],
      env: { CLAUDE_CODE_PLUGIN_DIRS: join(world.root, 'listed') },
      args: [
        ...['--agents', JSON.stringify({ 'general-purpose': given('haiku') })],
        ...['--agents', JSON.stringify({ flag: given('haiku'), Explore: given('haiku') })],
        ...['--add-dir', '../../x', '../../y'],
        ...['--plugin-dir', '../../old', '--plugin-dir=../../the kit', '--plugin-dir', '../../many'],
      ],
    });
  });

  test('--agents is seen in a terminal too', async () => {
    const world = await warned(client);
    const api = await claude.mock(world, { main: [spawn('w', { type: 'flag', run_in_background: undefined })], w: [] });
    const projects = { [world.cwd]: { hasTrustDialogAccepted: true } };
    world.write({
      '~/.claude.json': { hasCompletedOnboarding: true, customApiKeyResponses: { approved: [KEY] }, projects },
    });
    const flags = [
      '--model',
      'opus',
      '--permission-mode',
      'default',
      '--agents',
      JSON.stringify({ flag: given('haiku') }),
    ];
    terminal(world, [join(PINNED, 'claude'), ...flags, '[[main]]'], api.env);
    await expect.poll(() => api.heardBy('main'), { timeout: 60_000 }).toContain('(w has ended)');
    expect(await world.receipts()).toContainEqual(
      expect.objectContaining({ implied: { model: 'haiku', effort: 'medium' } }),
    );
  });
});

describe('Claude Code', () => {
  const client = claudeHooksOnly;

  test('a local marketplace runs in place, and its entry may list the agents', async () => {
    const entries = [
      { name: 'alias', source: './kit' },
      { name: 'loose', source: './loose', strict: false, agents: ['./crew/one.md'] },
    ];
    const world = await warned(client, {
      '../shop/.claude-plugin/marketplace.json': { name: 'shop', owner: { name: 'Test' }, plugins: entries },
      ...plugin('../shop/kit', 'kit', 'opus'),
      '../shop/loose/crew/one.md': agent('one', 'haiku'),
      '../agents.json': { filed: given('haiku') },
    });
    await runClient(world, 'claude', 'plugin', 'marketplace', 'add', join(world.root, 'shop'));
    for (const { name } of entries) await runClient(world, 'claude', 'plugin', 'install', `${name}@shop`);
    world.write(plugin('../shop/kit', 'kit', 'haiku'));
    await agree(
      client,
      world,
      ['kit:one', 'loose:one', 'filed'].map((type) => [type, HAIKU]),
      { args: ['--agents', '../agents.json'] },
    );
  });

  const SPAWNS = ['general-purpose', 'Explore', 'heir', 'pinned', { type: 'pinned', model: 'opus', effort: 'max' }];
  const USUAL = { CLAUDE_CODE_SUBAGENT_MODEL: 'haiku' };
  const FORCE = { CLAUDE_CODE_SUBAGENT_MODEL_FORCE: '1' };
  const settings = (value) => ({ args: ['--settings', JSON.stringify(value)] });
  test.each([
    [{ model: 'fable' }, 'fable/high opus/medium fable/high sonnet/low opus/max'],
    [{ env: USUAL }, 'haiku/medium opus/high opus/high sonnet/low opus/max'],
    [{ env: { ...USUAL, ...FORCE } }, 'haiku/medium haiku/medium haiku/medium haiku/low haiku/max'],
    [{ env: FORCE, model: 'sonnet' }, 'sonnet/high sonnet/high sonnet/high sonnet/low sonnet/max'],
    [{ env: { CLAUDE_CODE_EFFORT_LEVEL: 'xhigh' } }, 'opus/xhigh opus/xhigh opus/xhigh sonnet/xhigh opus/xhigh'],
    [settings({ maxEffortLevel: 'medium' }), 'opus/medium opus/medium opus/medium sonnet/low opus/medium'],
    [settings({ effortLevel: 'low', env: USUAL }), 'haiku/low opus/high opus/high sonnet/low opus/max'],
    [settings({ availableModels: ['opus'] }), 'opus/high opus/high opus/high opus/low opus/max'],
  ])('with %j', async (options, on) => {
    const world = await warned(client, {
      '.claude/agents/heir.md': agent('heir', 'inherit'),
      '.claude/agents/pinned.md': agent('pinned', 'sonnet', 'effort: low\n'),
    });
    await agree(
      client,
      world,
      SPAWNS.map((it, at) => [it, on.split(' ')[at]]),
      options,
    );
  });
});

const ROLE = 'name = "scout"\ndescription = "Finds things"\ndeveloper_instructions = "Look."\nmodel = "gpt-6-luna"\n';

test.each([
  ['', 'sol/high luna/high'],
  ['default_subagent_reasoning_effort = "low"', 'sol/low luna/low'],
  ['default_subagent_model = "gpt-6.1-terra"\ndefault_subagent_reasoning_effort = "xhigh"', 'terra/xhigh luna/xhigh'],
])('Codex with [agents] %j', async (defaults, on) => {
  const world = await warned(codex, {
    '~/.codex/agents/scout.toml': ROLE,
    '.codex/config.toml': `[agents]\n${defaults}\n`,
  });
  await agree(
    codex,
    world,
    [{}, 'scout'].map((it, at) => [it, on.split(' ')[at]]),
  );
});

describe('the definition', () => {
  const parent = { model: 'claude-opus-5-6', effort: 'high' };
  const resolve = (name, { cwd, env }, type, asked = {}) =>
    clients[name].resolve({ type, asked, parent, cwd }, table, env);

  test('comes back even when the call names both model and effort, with no model for inherit', async () => {
    const world = makeWorld({
      files: { '.claude/agents/heir.md': agent('heir', 'inherit', 'tools: Read, Grep\neffort: low\n') },
    });
    const asked = { model: 'haiku', effort: 'max' };
    expect(await resolve('claude', world, 'heir', asked)).toEqual({
      implied: asked,
      definition: { description: 'Helps', tools: ['Read', 'Grep'], effort: 'low' },
    });
  });

  test('is absent for a built-in type, and nothing is implied for a type that is not found', async () => {
    const world = makeWorld({
      files: { '../.claude/agents/above.md': agent('above', 'haiku'), '.claude/agents/odd.md/x': '' },
    });
    symlinkSync('gone', join(world.cwd, '.claude/agents/link.md'));
    expect(await resolve('claude', world, 'Plan')).toEqual({ implied: parent });
    expect(await resolve('claude', world, 'above')).toEqual({ implied: {} });
    expect(await resolve('claude', world, 'no:such', { model: 'opus' })).toEqual({ implied: { model: 'opus' } });
  });

  test("is the main worktree's, if a linked one has no agents", async () => {
    const world = makeWorld();
    world.git('worktree', 'add', '../lane');
    world.write({ '.claude/agents/own.md': agent('own', 'haiku') });
    expect((await resolve('claude', { ...world, cwd: join(world.root, 'lane') }, 'own')).implied.model).toBe('haiku');
  });

  test("is that of the plugin's install that is in force here", async () => {
    const world = makeWorld({ files: { ...plugin('../off', 'kit', 'opus'), ...plugin('../on', 'kit', 'haiku') } });
    const [off, on] = ['off', 'on'].map((name) => ({ installPath: join(world.root, name) }));
    const plugins = {
      'kit@a': [{ ...off, projectPath: world.cwd }],
      'kit@b': [{ ...off, projectPath: `${world.cwd}2` }, on],
    };
    world.write({
      '~/.claude/plugins/installed_plugins.json': { plugins },
      '~/.claude/settings.json': { enabledPlugins: { 'kit@a': false, 'kit@b': true } },
    });
    expect((await resolve('claude', world, 'kit:one')).implied.model).toBe('haiku');
  });

  test("in Codex has the role's description, from its file or from the configuration", async () => {
    const config = '[agents.critic]\ndescription = "Judges"\nconfig_file = "critic.toml"\n';
    const world = makeWorld({
      files: {
        '.codex/agents/any.toml': ROLE,
        '~/.codex/config.toml': config,
        '~/.codex/critic.toml': 'model_reasoning_effort = "low"',
      },
    });
    const all = await Promise.all(['scout', 'critic', 'default'].map((type) => resolve('codex', world, type)));
    expect(all.map(({ definition }) => definition)).toEqual([
      { description: 'Finds things', model: 'gpt-6-luna' },
      { description: 'Judges', effort: 'low' },
      undefined,
    ]);
  });
});

describe.each([
  ['as it is', (text) => text],
  ['with CRLF and a BOM', (text) => `\uFEFF${text.replaceAll('\n', '\r\n')}`],
])('front matter %s', (_, saved) => {
  function read(lines) {
    const world = makeWorld({ git: false, files: { 'a.md': saved(`---\n${lines}\nmodel: haiku\n---\nkey: body\n`) } });
    const field = frontMatter(join(world.cwd, 'a.md'));
    expect(field('model')).toBe('haiku');
    return field('key');
  }

  test.each([
    ['key: C# code # a note', 'C# code'],
    ['key: "Says \\"no\\": #1\\nand more" # a note', 'Says "no": #1 and more'],
    ["'key' : 'It''s fine'", "It's fine"],
    ['key: >-\n  One # two\n\n  model: opus', 'One # two model: opus'],
    ['key: One\n  two', 'One two'],
    [`other: ${'x'.repeat(9000)}\nkey: late`, 'late'],
    ['key:\nKey: other\nmonkey: other', undefined],
  ])('%#: a value', (lines, value) => expect(read(lines)).toBe(value));

  test.each([
    'key: Read, Bash(git diff, git log)',
    'key: ["Read", \'Bash(git diff, git log)\']',
    'key:\n  - Read # first\n  # - Edit\n  - "Bash(git diff, git log)"',
    'key:\n- "Read"\n- Bash(git diff, git log)',
  ])('%j is a list', (lines) => expect(listIn(read(lines))).toEqual(['Read', 'Bash(git diff, git log)']));
});

test('arguments are put together again from what ps prints', () => {
  const world = makeWorld({ git: false, files: plugin('the kit', 'kit', 'haiku') });
  const json = '{ "a": {"prompt": "Use } and --flags"} }';
  expect(argvIn(`claude --agents ${json.replace(' ', '\\012')} --plugin-dir=the kit -p go on\n`, world.cwd)).toEqual([
    ...['claude', '--agents', json, '--plugin-dir', 'the kit', '-p', 'go', 'on'],
  ]);
});
