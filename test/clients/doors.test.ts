// The other ways to start a model, the caps and the bill, through the real clients.
import { describe, expect, test } from 'vitest';
import { failTimes, installed } from '../support/project.ts';
import { claude, claudeHooksOnly } from './rig/claude.ts';
import { codex, codexV1 } from './rig/codex.ts';
import { apiError, resume, say, sh, spawn, together, tool, until } from './rig/script.ts';

const { R0, R1 } = claude.rungs;
const workflow = (body) =>
  tool('Workflow', { script: `export const meta = { name: 'demo', description: 'Some agents', phases: [] }\n${body}` });
const skill = (front) => `---\ndescription: Does the work\ncontext: fork\n${front}\n---\n[[forked]] Do the work.\n`;
const allow = ['Bash', 'Workflow', 'Skill'];

describe.each([
  ['with the module', claude, true],
  ['without the module', claudeHooksOnly, false],
])('Claude Code %s', (_, client, held) => {
  test.each([
    ['names the top model', "return await agent('[[w]] Go', { model: 'fable', effort: 'medium' })", undefined],
    [
      'names a higher model',
      "return await agent('[[w]] Go', { model: 'opus', effort: 'high' })",
      held ? R0 : undefined,
    ],
    ['names none', "return await agent('[[w]] Go')", held ? R0 : undefined],
    [
      'computes its model',
      "const model = ['op', 'us'].join('')\nreturn await agent('[[w]] Go', { model, effort: 'max' })",
      held ? R0 : undefined,
    ],
    ['names the rung', "return await agent('[[w]] Go', { model: 'sonnet', effort: 'medium' })", R0],
  ])('a Workflow that %s', async (_, body, expected) => {
    const world = await installed(client);
    const waits = held || expected ? [until('<task-notification>')] : [];
    const api = await client.run(world, { main: [workflow(body), ...waits], w: [] }, { allow });

    expect(api.ranOn('w')).toBe(expected);
    if (!expected) expect(api.heardBy('main')).toMatch(/Rungs \[/);
    expect(await world.status()).toMatchObject({
      live_agents: 0,
      mismatches: 0,
      unknown_costs: 0,
      spend_usd: expected ? 0.00525 : 0,
    });
  });

  test.each([
    ['model: opus\neffort: high', held ? R0 : undefined],
    ['', held ? R0 : undefined],
    ['model: sonnet\neffort: medium', R0],
  ])('a forked skill with %j', async (front, expected) => {
    const world = await installed(client, { files: { '.claude/skills/work/SKILL.md': skill(front) } });
    const api = await client.run(world, { main: [tool('Skill', { skill: 'work' })], forked: [] }, { allow });

    expect(api.ranOn('forked')).toBe(expected);
    if (!expected) expect(api.heardBy('main')).toMatch(/Spawn an agent with model "sonnet".*SKILL\.md/);
    expect(await world.status()).toMatchObject({ live_agents: 0, mismatches: 0 });
  });

  test('a forked skill on a task that waits for a person makes no request', async () => {
    const world = await installed(client, { files: { '.claude/skills/work/SKILL.md': skill('model: fable') } });
    await failTimes(world, 8);
    const api = await client.run(world, { main: [tool('Skill', { skill: 'work' })], forked: [] }, { allow });
    expect(api.ranOn('forked')).toBeUndefined();
    expect(api.heardBy('main')).toContain('approve-top');
  });

  test('a nested claude -p runs only on the rung, and its own spawns are gated', async () => {
    const world = await installed(client);
    const api = await client.run(world, {
      main: [
        sh("claude -p '[[named]]' --model opus"),
        sh("M=opus; timeout 60 claude -p '[[computed]]' --model $M"),
        sh("claude -p '[[unnamed]]'"),
        (request) => sh(/Run this instead: `(.*unnamed.*)`/.exec(request.text)[1].replace('unnamed', 'mended')),
        sh('~/.rungs/bin/rungs uninstall'),
      ],
      ...{ named: [], computed: [], unnamed: [], mended: [spawn('inner', { model: 'opus' })], inner: [] },
    });
    expect(['named', 'computed', 'unnamed', 'mended', 'inner'].map(api.ranOn)).toEqual([
      undefined,
      undefined,
      undefined,
      R0,
      R0,
    ]);
    expect(api.heardBy('main')).toContain('[persons-command]');
  });

  test("the bill agrees with the client's own figure, with a fork, a follow-up and a failed agent", async () => {
    const world = await installed(client);
    const work = [sh('true'), say('Done.')];
    const main = [
      spawn('w'),
      spawn('r', client.reviewer),
      spawn('fork', { type: 'fork' }),
      resume('w', 'again'),
      spawn('dies'),
      spawn('cheap', { model: 'haiku' }),
    ];
    // The parent is on a model of its own, so that the client's figures for the others are the sub-agents'.
    const api = await client.run(
      world,
      { main, w: work, r: work, fork: work, again: work, dies: [sh('true'), apiError(), apiError()], cheap: work },
      { model: 'fable', env: { CLAUDE_CODE_FORK_SUBAGENT: '1' } },
    );

    const { total_cost_usd, modelUsage } = JSON.parse(api.stdout);
    const onFable = api.requests.filter(({ model, usage }) => usage && model.includes('fable'));
    const parent =
      (modelUsage['claude-fable-5-2'].costUSD * onFable.filter(({ agent }) => !agent).length) / onFable.length;
    const status = await world.status();
    expect(['w', 'r', 'fork', 'again', 'dies', 'cheap'].map((who) => api.of(who).length)).toEqual([
      2,
      2,
      2,
      2,
      held ? 3 : 2,
      2,
    ]);
    expect(status.spend_usd / (total_cost_usd - parent)).toBeCloseTo(1, 3);
    expect(status).toMatchObject({
      reserved_usd: 0,
      unknown_costs: 0,
      live_agents: 0,
      spend_by_role: { review: 0.021 },
    });
  });

  test('a stopped agent gives its slot back', async () => {
    const world = await installed(client, { files: { '~/.rungs/tiers.yaml': 'limits: { max_live_agents: 1 }' } });
    const slow = () => new Promise(() => {});
    const stop = ({ text }) => tool('TaskStop', { task_id: /agentId: (\w+)/.exec(text)[1] });
    const main = [
      spawn('slow', { run_in_background: true, description: 'unawaited' }),
      spawn('early'),
      stop,
      spawn('late'),
    ];
    const api = await client.run(world, { main, slow: [slow], early: [], late: [] });
    expect(['early', 'late'].map(api.ranOn)).toEqual([undefined, R0]);
  });
});

describe('the module', () => {
  test('holds a fork to the rung', async () => {
    const world = await installed(claude);
    await failTimes(world, 2);
    const api = await claude.run(
      world,
      { main: [spawn('f', { type: 'fork' })], f: [] },
      { model: 'fable', env: { CLAUDE_CODE_FORK_SUBAGENT: '1' } },
    );
    expect(api.ranOn('f')).toBe(R1);
    expect((await world.status()).mismatches).toBe(0);
  });

  test("spares auto mode the retry, decides once, and leaves the client's review in force", async () => {
    const world = await installed(claude);
    const api = await claude.run(
      world,
      { main: [spawn('w'), { ...spawn('flagged'), flagged: true }], w: [], flagged: [] },
      { mode: 'auto' },
    );
    expect([api.ranOn('w'), api.ranOn('flagged'), api.of('main').length]).toEqual([R0, undefined, 3]);
    expect((await world.receipts()).filter(({ kind }) => kind === 'spawn').map(({ rule }) => rule)).toEqual([
      'no-model',
      'no-model',
    ]);
    expect((await world.status()).live_agents).toBe(0);
  });

  test('is stood in for by the command hooks when its process dies', async () => {
    const world = await installed(claude);
    // biome-ignore lint/suspicious/noTemplateCurlyInString: a shell's own
    const kill = sh('kill -9 ${RUNGS_MODULE#*:} && echo killed-it; sleep 0.3');
    const api = await claude.run(world, { main: [kill, spawn('a'), spawn('b')], a: [], b: [] });
    expect(api.heardBy('main')).toMatch(/^killed-it/m);
    expect(['a', 'b'].map(api.ranOn)).toEqual([R0, R0]);
  });
});

describe.each([
  ['Claude Code with the module', claude],
  ['Claude Code', claudeHooksOnly],
  ['Codex', codex],
])('the caps in %s', (_, client) => {
  test('of 30 spawns at once exactly 12 start, and their slots come back', async () => {
    const world = await installed(client);
    const names = Array.from({ length: 30 }, (_, n) => `w${n}`);
    const allDecided = async () => {
      const decided = async () => (await world.receipts()).filter(({ kind }) => kind === 'spawn').length;
      await expect.poll(decided, { timeout: 80_000, interval: 1500 }).toBeGreaterThanOrEqual(30);
      return say('Done.');
    };
    let gate = null;
    const script = Object.fromEntries(names.map((name) => [name, [() => (gate ??= allDecided())]]));
    const api = await client.run(
      world,
      { main: [together(...names.map((name) => ({ name }))), spawn('next')], ...script, next: [] },
      { background: true },
    );

    expect(names.filter(api.ranOn)).toHaveLength(12);
    expect(api.heardBy('main').match(/\[live-cap\]/g)).toHaveLength(18);
    expect(api.ranOn('next')).toBe(client.rungs.R0);
  });

  test('a sub-agent may spawn, and its sub-agent may not', async () => {
    const world = await installed(client);
    const api = await client.run(world, {
      main: [spawn('one')],
      one: [spawn('two')],
      two: [spawn('three')],
      three: [],
    });
    expect(['one', 'two', 'three'].map(api.ranOn)).toEqual([client.rungs.R0, client.rungs.R0, undefined]);
    expect(api.heardBy('two')).toContain('[depth-cap]');
  });
});

describe.each([
  ['Codex', codex, { fork_turns: 'all' }],
  ['Codex with its first agent tools', codexV1, { fork_context: true }],
])('%s', (_, client, fork) => {
  test("the bill is the mock's tokens at the table's prices, forks and failed children included", async () => {
    const world = await installed(client);
    const work = [sh('true'), say('Done.')];
    const main = [sh('true'), spawn('fork', fork), spawn('r', client.reviewer), resume('fork', 'again'), spawn('dies')];
    const api = await client.run(world, { main, fork: work, r: work, again: work, dies: [sh('true'), apiError()] });

    // 6,000 fresh, 4,000 cached and 2,000 output tokens a request.
    const price = { 'gpt-6.1-terra': 0.0162, 'gpt-6.2-sol': 0.0324, 'gpt-5.5': 0.092 };
    const billable = api.requests.filter(({ child, usage }) => child && usage);
    expect(billable.map(({ who }) => who)).toEqual(expect.arrayContaining(['fork', 'r', 'again', 'dies']));
    expect(await world.status()).toMatchObject({
      spend_usd: expect.closeTo(
        billable.reduce((sum, { model }) => sum + price[model], 0),
        8,
      ),
      spend_by_rung: { R1: 0.0648 },
      ...{ reserved_usd: 0, unknown_costs: 0, live_agents: 0 },
    });
  });

  test('a role that pins a higher model, and a launch from the shell, are denied', async () => {
    const world = await installed(client, {
      files: {
        '~/.codex/agents/big.toml':
          'name = "big"\ndescription = "Big"\ndeveloper_instructions = "Work."\nmodel = "gpt-6.2-sol"\n',
      },
    });
    const api = await client.run(world, {
      main: [spawn('w', { type: 'big' }), sh('claude --model opus -p x; touch ran')],
      w: [],
    });
    expect([api.ranOn('w'), world.git('status', '--short')]).toEqual([undefined, '']);
    expect(api.heardBy('main')).toMatch(/\[pinned-model\][\s\S]*claude --model sonnet --effort medium -p x/);
  });
});

test("Codex: a closed agent does not come back on its parent's model", async () => {
  const world = await installed(codexV1);
  const on =
    (name, key) =>
    ({ text }) =>
      tool(name, { [key]: /"agent_id":"([^"]+)"/.exec(text)[1] });
  const api = await codexV1.run(world, {
    main: [spawn('w'), on('close_agent', 'target'), on('resume_agent', 'id')],
    w: [],
  });
  expect(api.heardBy('main')).toMatch(/blocked by PreToolUse hook.*comes back on your own model/);
});
