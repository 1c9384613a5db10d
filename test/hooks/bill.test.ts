import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { costOf, priceOf } from '../../ladder/spend.ts';
import { listedCost } from '../../ledger/listed-price.ts';
import { hooksOf } from '../support/hooks.ts';
import { asLines } from '../support/ledger.ts';
import { shippedTable } from '../support/table.ts';
import { asPerson } from '../support/terminal.ts';
import { makeWorld, RUNGS } from '../support/world.ts';

const line = (id, output_tokens, model = 'claude-sonnet-5-6') => ({
  type: 'assistant',
  message: { id, model, usage: { input_tokens: 0, output_tokens } },
});

function setUp(table = '') {
  const world = makeWorld({ files: { '~/.rungs/tiers.yaml': `mode: enforce\n${table}` } });
  const { send, sample } = hooksOf(world);
  const root = join(world.home, 'session.jsonl');
  /** One agent from its spawn to its stop, which is reported twice. */
  async function agent(id, lines, agent_type = 'general-purpose') {
    const own = { transcript_path: root, agent_type };
    await send({ ...sample.spawn(id, { subagent_type: agent_type }), ...own });
    await send({ ...sample.spawned(id, id), ...own });
    await send({ ...sample.start(id), ...own });
    const reserved = (await world.status()).reserved_usd;
    if (lines) world.write({ [join(world.home, `session/subagents/agent-${id}.jsonl`)]: asLines(lines) });
    for (const _ of [1, 2])
      await send({ ...sample.stop(id, 'Done.', { model: 'claude-sonnet-5-6', effort: 'medium' }), ...own });
    await send(sample.session('Stop'));
    return reserved;
  }
  return { world, root, agent };
}

test("a streamed message counts once at its full size, and a fork's copy of its parent's lines not at all", async () => {
  const { world, root, agent } = setUp();
  world.write({ [root]: asLines([line('parent', 5000)]) });
  await agent(
    'a',
    [line('parent', 5000), line('m', 9), line('m', 9), line('m', 159), line('made-up', 7, '<synthetic>')],
    'fork',
  );
  expect((await world.receipts()).filter(({ kind }) => kind === 'cost')).toMatchObject([
    { models: [{ tokens: { output: 159 }, usd: 0.00159 }] },
  ]);
});

test("a turn's end reads the parent's transcript once for all its forks, and not at all once they are billed", async () => {
  const { world, root, agent } = setUp();
  const forks = ['a', 'b', 'c'];
  world.write({ [root]: asLines(Array.from({ length: 2000 }, (_, n) => line(`parent-${n}`, 5000))) });
  for (const id of forks) await agent(id, [line(id, 1000)], 'fork');
  world.write({
    '~/count.cjs': `const fs = require('node:fs');
const { readSync } = fs;
let bytes = 0;
fs.readSync = (fd, ...rest) => {
  const count = readSync(fd, ...rest);
  if (fs.fstatSync(fd).ino === ${statSync(root).ino}) bytes += count;
  return count;
};
process.on('exit', () => console.error(bytes));`,
  });
  async function readsAtRest() {
    const { stderr } = await world.rungs(['hook', 'claude', 'session'], {
      input: JSON.stringify({ ...hooksOf(world).sample.session('Stop'), transcript_path: root }),
      env: { NODE_OPTIONS: `--require ${join(world.home, 'count.cjs')}` },
    });
    return Math.round(Number(stderr) / statSync(root).size);
  }

  expect(await readsAtRest()).toBe(0);
  for (const id of forks)
    world.write({ [`~/session/subagents/agent-${id}.jsonl`]: asLines([line(id, 1000), line(`late-${id}`, 1000)]) });
  expect([await readsAtRest(), await readsAtRest()]).toEqual([1, 0]);
  expect((await world.status()).spend_usd).toBe(0.06);
});

test('an agent that was set to sonnet and ran on opus is billed as opus, and the mismatch is shown', async () => {
  const { world, agent } = setUp();
  await agent('a', [line('m', 1000, 'claude-opus-5-6')]);
  expect(await world.status()).toMatchObject({ spend_usd: 0.02, mismatches: 1, spend_by_rung: { R1: 0.02 } });
});

test("a review's reservation is settled by its cost or an estimate, and held if its transcript is unknown", async () => {
  const { world, agent } = setUp();
  expect(await agent('a', [line('m', 1000, 'claude-opus-5-6')], 'code-reviewer')).toBe(5);
  expect(await world.status()).toMatchObject({ spend_usd: 0.02, reserved_usd: 0, unknown_costs: 0 });
  await agent('b', [line('m', 1000, 'claude-opus-99')], 'code-reviewer');
  await agent('c', undefined, 'code-reviewer');
  expect(await world.status()).toMatchObject({
    spend_usd: 0.02,
    estimated_usd: 0.02,
    reserved_usd: 5,
    unknown_costs: 2,
  });
});

test('max_task_usd stops every spawn, and a grant renews it', async () => {
  const { world, agent } = setUp('limits: { max_task_usd: 1 }');
  const { spawn } = hooksOf(world);
  await agent('a', [line('m', 150_000)]);
  expect((await spawn({ subagent_type: 'Explore' })).permissionDecisionReason).toContain(
    'has spent $1.50, and max_task_usd is $1.00',
  );
  await asPerson(world, ['approve-top'], { answer: 'y' });
  expect((await spawn()).permissionDecision).toBeUndefined();
});

test('with $5 left exactly two of ten $2 reviews start, and a killed one frees its share', async () => {
  const { world } = setUp();
  await world.rungs(['guard', '--review', '--', 'echo', '{"verdict": "ACCEPT", "cost_usd": 55}']);
  const review = (n) =>
    spawn(process.execPath, [RUNGS, 'guard', '--review', '--budget', '2', '--', 'sh', '-c', `echo ${n}; exec cat`], {
      cwd: world.cwd,
      env: world.env,
    });
  const fate = (child) =>
    Promise.race([once(child.stdout, 'data').then(() => child), once(child, 'exit').then(([code]) => code)]);

  const fates = await Promise.all(Array.from({ length: 10 }, (_, n) => fate(review(n))));
  const [killed, other, ...more] = fates.filter((it) => it !== 2);
  expect([Boolean(other), more]).toEqual([true, []]);
  expect(await world.status()).toMatchObject({ blocked_by: 'max_total_review_usd', reserved_usd: 4 });

  killed.kill('SIGKILL');
  await once(killed, 'exit');
  const next = await fate(review(10));
  expect(next).not.toBe(2);
  for (const child of [killed, other, next]) child.stdin.end();
  await Promise.all([other, next].map((child) => once(child, 'exit')));
});

test("of 30 hooks at once exactly 12 let their spawn go, and a dead client's slots come back", async () => {
  const { world } = setUp();
  const client = spawn('cat');
  const { spawn: ask } = hooksOf(world, { env: { RUNGS_CLIENT_PID: String(client.pid) } });
  const replies = await Promise.all(Array.from({ length: 30 }, () => ask()));
  expect(replies.filter(({ permissionDecision }) => permissionDecision !== 'deny')).toHaveLength(12);
  client.kill();
  await once(client, 'exit');
  expect((await hooksOf(world, { session: 'next' }).spawn()).permissionDecision).toBeUndefined();
  expect((await world.status()).live_agents).toBe(1);
});

const tokens = (some) => ({ input: 0, output: 0, cache_read: 0, cache_write: 0, cache_write_1h: 0, ...some });

test.each([
  ['claude-opus-5-6[1m]', { input: 1e6, output: 1e6, cache_read: 1e6, cache_write: 1e6, cache_write_1h: 1e6 }, 37.2],
  ['us.anthropic.claude-sonnet-5-6-v1:0', { output: 1e6 }, 10],
  ['gpt-6.2-sol', { input: 272_000, output: 1e6 }, 10.544],
  ['gpt-6.2-sol', { input: 200_000, cache_read: 100_000, output: 1e6 }, 15.82],
])('%s prices %j at $%d', (model, used, usd) =>
  expect(costOf(priceOf(shippedTable(), model), tokens(used))).toBeCloseTo(usd, 8),
);

test("another version or size never takes a known model's price", () => {
  const others = ['claude-opus-5-60', 'claude-opus-5-6-1', 'gpt-5.5-mini', 'gpt-6.3-astra'];
  expect(others.map((model) => priceOf(shippedTable(), model))).toEqual(others.map(() => undefined));
  expect(
    ['claude-sonnet-4-5-20250929', 'claude-sonnet-4-99', 'made-up'].map((model) =>
      listedCost(model, tokens({ output: 1000 })),
    ),
  ).toEqual([0.015, undefined, undefined]);
  expect(listedCost('claude-sonnet-4-5', tokens({ cache_write_1h: 1000 }))).toBeCloseTo(0.006, 8);
});
