// The whole bill, against Claude Code's own count, and the limits that stop it.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { installed } from '../../support/project.ts';
import { asPerson } from '../../support/terminal.ts';
import { watched } from '../days/stuck.ts';
import { claude, claudeHooksOnly } from '../rig/claude.ts';
import { say, sh, spawn } from '../rig/script.ts';
import { atPrompt, onLadder, R0, R1, ran, times, tries } from '../steer/claude.ts';

const BOTH = [
  ['with the module', claude],
  ['with command hooks alone', claudeHooksOnly],
];
const NOTHING = { input_tokens: 0, cache_creation_input_tokens: 0, cache_read_input_tokens: 0 };
/** Every request costs $0.20, on opus or on sonnet. */
const usage = ({ model }) => ({ ...NOTHING, output_tokens: /opus/.test(model) ? 10_000 : 20_000 });
/** The pause is for the client, which writes its transcript ten times a second. */
const LOOP = Array.from({ length: 30 }, (_, n) => sh(`touch step-${n}; sleep 0.1`));
const steps = (folder) => LOOP.filter((_, n) => existsSync(join(folder, `step-${n}`))).length;
const limited = (client, limits, more) =>
  installed(client, { files: { '~/.rungs/tiers.yaml': `limits: { ${limits} }\n` }, ...more });
const report = async (world, ...args) => JSON.parse((await world.rungs(['report', '--json', ...args])).stdout);

test.for(BOTH)("the total is the client's own, %s", async ([_, client]) => {
  const world = await installed(client);
  const advisor = {
    ...NOTHING,
    type: 'advisor_message',
    model: 'claude-fable-5-2',
    input_tokens: 7000,
    output_tokens: 900,
  };
  const extras = [
    { speed: 'fast' },
    { iterations: [advisor] },
    { server_tool_use: { web_search_requests: 2 }, inference_geo: 'us' },
    { cache_creation: { ephemeral_1h_input_tokens: 300, ephemeral_5m_input_tokens: 0 } },
  ];
  let served = 0;
  const options = {
    usage: ({ model }) => (/opus/.test(model) ? extras[served++ % 4] : extras[1 + (served++ % 3)]),
    env: { CLAUDE_CODE_FORK_SUBAGENT: '1' },
  };
  const main = [sh('true'), spawn('w'), spawn('f', { type: 'fork' }), spawn('r', claude.reviewer), sh('npm test')];
  const first = await client.run(world, { main, w: [sh('true'), sh('true')], f: [sh('true')], r: [] }, options);
  expect(['w', 'f', 'r'].map((who) => first.of(who).length > 0)).toEqual([true, true, true]);

  const api = await client.mock(world, {});
  const { stdout } = await world.run('claude', ['-p', '/compact', '--continue', '--output-format', 'json'], api);
  const { total_cost_usd } = JSON.parse(stdout);
  expect(total_cost_usd).toBeGreaterThan(JSON.parse(first.stdout).total_cost_usd);
  for (const shown of [await world.status(), await report(world)]) {
    expect(shown.total_usd).toBeCloseTo(total_cost_usd, 6);
    expect(shown.session_usd + shown.spend_usd).toBeCloseTo(total_cost_usd, 6);
    expect(Math.min(shown.session_usd, shown.spend_usd)).toBeGreaterThan(0);
  }
});

test('what a conversation cost before Rungs, or before it was forked, is not billed to it', async () => {
  const world = await installed(claude);
  await claude.run(world, { main: [sh('true')] }, { usage, args: ['--settings', '{"disableAllHooks":true}'] });
  await claude.run(world, { main: [] }, { usage, args: ['--continue'] });
  await claude.run(world, { main: [] }, { usage, args: ['--continue', '--fork-session'] });
  expect((await world.status()).total_usd).toBe(0.4);
});

describe.for(BOTH)('%s', ([_, client]) => {
  test.for(['max_session_usd', 'max_task_usd', 'max_week_usd'])('%s stops a looping main agent', async (limit) => {
    const world = await limited(client, `${limit}: 1`);
    const api = await watched(client, world, { main: LOOP }, { usage });
    expect(api.of('main').length).toBeOneOf([5, 6]);
    expect(steps(world.cwd)).toBeGreaterThanOrEqual(4);
    expect(api.told.filter((it) => /At the limit it will be stopped/.test(it))).toHaveLength(1);
    expect(api.stdout).toMatch(new RegExp(`Rungs has stopped the agent.*${limit} is \\$1\\.00.*approve-top main`));
    expect(await world.status()).toMatchObject({ blocked_by: limit, needs_approval: true });

    expect((await asPerson(world, ['approve-top'], { answer: 'y' })).screen).toContain(`a fresh allowance of ${limit}`);
    const again = await client.run(world, { main: LOOP }, { usage, args: ['--continue'] });
    expect(again.of('main').length).toBeOneOf([5, 6]);
  });

  test('max_agent_usd stops a looping sub-agent, which claims nothing, and its parent goes on', async () => {
    const world = await limited(client, 'max_agent_usd: 1');
    const api = await client.run(world, { main: [spawn('w'), say('I have heard.')], w: LOOP }, { usage });
    expect(api.of('w').length).toBeOneOf([5, 6]);
    expect(steps(world.cwd)).toBeGreaterThanOrEqual(4);
    expect(api.stdout).toContain('I have heard.');
    expect(api.heardBy('main')).toMatch(/Rungs has stopped a sub-agent.*left in place/);
    expect((await world.receipts()).filter(({ claim }) => claim)).toEqual([]);
    expect(await world.status()).toMatchObject({ live_agents: 0, blocked_by: 'max_agent_usd' });
    expect((await world.status()).spend_usd).toBeCloseTo(0.2 * api.of('w').length);
  });

  test("a day's limit holds across three repositories at work at once, and one grant renews it", async () => {
    const world = await limited(client, 'max_day_usd: 3');
    const inFolder = (cwd) => ({
      ...world,
      cwd,
      run: (program, args, options) => world.run(program, args, { ...options, cwd }),
    });
    const all = ['a', 'b', 'c'].map((name) => {
      world.git('init', '-q', join(world.root, name));
      return inFolder(join(world.root, name));
    });
    const runs = await Promise.all(all.map((it) => client.run(it, { main: LOOP }, { usage })));
    const requests = runs.reduce((sum, api) => sum + api.of('main').length, 0);
    expect(requests).toBeGreaterThanOrEqual(15);
    // Two others may be under way when one reaches the limit, and each goes at most one step past it.
    expect(requests).toBeLessThanOrEqual(15 + 2 + all.length);

    await asPerson(all[0], ['approve-top'], { answer: 'y' });
    expect((await client.run(all[1], { main: [sh('true'), say('Onward.')] }, { usage })).stdout).toContain('Onward.');
  });
});

test('warn mode stops nothing, and says so once at 80% and once at the limit', async () => {
  const world = await limited(claude, 'max_session_usd: 1', { mode: 'warn' });
  const api = await watched(claude, world, { main: LOOP.slice(0, 8) }, { usage });
  expect(api.of('main')).toHaveLength(9);
  expect(api.told).toEqual([
    expect.stringMatching(/\$0\.80.*would stop it/),
    expect.stringMatching(/\$1\.00.*would have stopped it/),
  ]);
});

test("a model with no price is held to its family's", async () => {
  const world = await limited(claude, 'max_session_usd: 1');
  const api = await claude.run(world, { main: LOOP }, { usage, model: 'claude-opus-9' });
  expect(api.of('main')).toHaveLength(5);
  expect(await world.status()).toMatchObject({ total_usd: 0, estimated_usd: 1 });
});

describe('quota', () => {
  const onPlan = (used) => {
    const reset = String(Math.round(Date.now() / 1000) + 3600);
    const all = {
      status: 'allowed',
      '5h-utilization': used,
      '5h-reset': reset,
      '7d-utilization': '0.4',
      '7d-reset': reset,
    };
    return {
      env: { ANTHROPIC_API_KEY: undefined, CLAUDE_CODE_OAUTH_TOKEN: 'made-up-token' },
      headers: () =>
        Object.fromEntries(Object.entries(all).map(([key, it]) => [`anthropic-ratelimit-unified-${key}`, it])),
    };
  };

  test('at 91% a climb asks first, and the work goes on at the old rung', async () => {
    const world = await onLadder();
    const api = await watched(claude, world, { main: [...tries(1, 2, 3), spawn('w')], w: [] }, onPlan('0.91'));
    expect([...ran(api), api.ranOn('w')]).toEqual(times(9, R0));
    expect(api.told.join()).toMatch(/R1.*needs your approval, as 91% of the five-hour quota is used/);
    expect((await world.rungs(['status'])).stdout).toMatch(/quota .*91% of the five-hour window.*40% of the weekly/s);

    await asPerson(world, ['approve-top'], { answer: 'y' });
    expect(ran(await claude.run(world, { main: [] }, { ...onPlan('0.91'), args: ['--continue'] }))).toEqual([R1]);
  });

  test('at 90% it climbs', async () => {
    expect(ran(await claude.run(await onLadder(), { main: tries(1, 2, 3) }, onPlan('0.9'))).at(-1)).toBe(R1);
  });
});

test('a session that is stopped goes on after an approval on the branch that it has moved to', async () => {
  const world = await limited(claude, 'max_session_usd: 1 USD');
  await claude.run(world, { main: LOOP }, { usage });
  world.git('checkout', '-qb', 'feature');
  const again = () => claude.run(world, { main: LOOP }, { usage, args: ['--continue'] });
  expect((await again()).stdout).toContain('approve-top feature');
  const { screen } = await asPerson(world, ['approve-top', 'feature'], { answer: 'y' });
  expect(screen).toContain('needs approval for a fresh allowance of max_session_usd ($1.00 more, after $1.00).');
  const api = await again();
  expect(api.of('main')).toHaveLength(5);
  expect(api.stdout).toContain('has spent $1.00 since the last approval');
});

test("nobody waits under a task's limit that is smaller than a review reserves", async () => {
  const world = await limited(claude, 'max_task_usd: 1');
  await claude.run(world, { main: [] }, { usage });
  expect(await world.status()).toMatchObject({ total_usd: 0.2, needs_approval: false });
});

test('a compaction is billed though the conversation is then cleared', async () => {
  const world = await installed(claude);
  const it = await atPrompt(world, { main: [say('One.')] }, { usage });
  await it.type('[[main]]', /One\./);
  await it.type('/compact', /Compacted/);
  await it.type('/clear', /❯/);
  await expect.poll(() => it.screen(), { timeout: 30_000 }).not.toContain('Compacted');
  await it.type('/exit', /\[exit 0\]/);
  expect((await report(world)).total_usd).toBeCloseTo(0.2 * it.requests.length);
});
