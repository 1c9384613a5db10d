// No acknowledged receipt is lost, no rung changes by accident, and no hook hangs.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import {
  cpSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  truncateSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { hooksOf } from '../support/hooks.ts';
import { asLines, seed, today } from '../support/ledger.ts';
import { story, times } from '../support/story.ts';
import { makeWorld, RUNGS } from '../support/world.ts';

const seeded = (arbitrary, numRuns) => fc.sample(arbitrary, { seed: 20_270_102, numRuns, unbiased: true });

/** A task on R1 with one failure there. */
function onR1() {
  const world = makeWorld({ files: { '~/.rungs/tiers.yaml': 'mode: enforce' } });
  const s = today();
  const terminal = { session: undefined, worktree: world.cwd, named: undefined };
  for (const _ of times(3)) {
    s.claim(terminal);
    s.red('A', terminal);
  }
  const file = seed(world, s.receipts);
  const where = async (options) =>
    (({ rung, failures_at_rung }) => `${rung}, ${failures_at_rung}`)(
      JSON.parse((await world.rungs(['status', '--json'], options)).stdout),
    );
  return { world, file, where, cache: join(world.rungsHome, 'cache'), ...hooksOf(world) };
}

/** It is denied, so it leaves a receipt and takes no slot. */
const denied = (sample, call, task = 'main') =>
  sample.spawn(call, { model: 'opus', effort: 'max', description: 'Work', prompt: `[task:${task}]` });
const callsIn = async (world) => new Set((await world.receipts()).map(({ call }) => call));

test('1,000 kills at random moments lose no acknowledged receipt', { timeout: 900_000 }, async () => {
  const { world, file, sample, where, cache } = onR1();
  const acknowledged = [];
  let locksLeft = 0;
  for (const [round, delay] of seeded(fc.integer({ min: 0, max: 12 }), 1000).entries()) {
    const child = spawn(process.execPath, [RUNGS, 'hook', 'claude', 'serve'], { cwd: world.cwd, env: world.env });
    const calls = Array.from({ length: 40 }, (_, n) => `${round}-${n}`);
    child.stdin
      .on('error', () => {})
      .write(asLines(calls.map((call, n) => denied(sample, call, `task-${(round * 7 + n) % 100}`))));
    const chunks = [];
    await once(
      child.stdout.on('data', (chunk) => chunks.push(chunk)),
      'data',
    );
    await sleep(delay);
    child.kill('SIGKILL');
    await once(child, 'close');
    const replies = chunks.join('').split('\n').slice(0, -1);
    expect(replies.filter((reply) => !reply.includes('[review-only]'))).toEqual([]);
    acknowledged.push(...calls.slice(0, replies.length));
    // As if the seconds had passed after which a dead holder's lock is taken. Another test waits them out.
    if (existsSync(`${file}.lock`) && ++locksLeft) utimesSync(`${file}.lock`, 0, 0);
  }

  const recorded = await callsIn(world);
  expect(acknowledged.filter((call) => !recorded.has(call))).toEqual([]);
  expect(locksLeft).toBeGreaterThan(50);
  const all = async () =>
    JSON.parse((await world.rungs(['status', '--all', '--json'])).stdout).sort((a, b) => a.task.localeCompare(b.task));
  const cached = await all();
  rmSync(cache, { recursive: true });
  expect([await where(), await all()]).toEqual(['R1, 1', cached]);
});

test("64 writers at once lose nothing, even when they all meet a dead holder's lock", async () => {
  const { world, file, send, sample, where } = onR1();
  mkdirSync(`${file}.lock`);
  const calls = Array.from({ length: 64 }, (_, n) => `call-${n}`);
  const replies = await Promise.all(calls.map((call) => send(denied(sample, call, call))));
  expect(replies.filter(({ permissionDecisionReason }) => !permissionDecisionReason.includes('[review-only]'))).toEqual(
    [],
  );
  const recorded = await callsIn(world);
  expect([calls.filter((call) => !recorded.has(call)), await where()]).toEqual([[], 'R1, 1']);
  expect(JSON.parse((await world.rungs(['status', '--all', '--json'])).stdout)).toHaveLength(65);
});

test('on a full disk a spawn is denied with the cause, and afterwards all is as it was', async () => {
  const { world, file, sample, where, spawn } = onR1();
  await where();
  // The limit on a file's size falls in the middle of the next receipt.
  writeFileSync(file, `${readFileSync(file, 'utf8').trimEnd().padEnd(8000)}\n`);
  const { stdout } = await world.run('bash', ['-c', `ulimit -f 8; exec node ${RUNGS} hook claude`], {
    input: JSON.stringify(sample.spawn('call', { description: 'Work' })),
  });
  expect(JSON.parse(stdout).hookSpecificOutput).toMatchObject({
    permissionDecision: 'deny',
    permissionDecisionReason: expect.stringContaining('EFBIG'),
  });

  expect((await spawn({ description: 'Work' })).updatedInput.model).toBe('opus');
  expect(await world.status()).toMatchObject({ rung: 'R1', failures_at_rung: 1, live_agents: 1, damaged_lines: 1 });
});

test("with a read-only home the guard's receipts wait in the inbox, and a spawn is denied with the cause", async () => {
  const { world, sample, where } = onR1();
  await world.rungs(['install', '--client', 'codex']);
  // Permissions do not bind root.
  const user = process.getuid() === 0 ? { uid: 65_534, gid: 65_534 } : {};
  if (user.uid) await world.run('chown', ['-R', '65534', world.root]);
  await world.run('chmod', ['-R', 'a-w', world.rungsHome]);
  const rungs = (args, input) => world.run(join(world.rungsHome, 'bin/rungs'), args, { ...user, input });
  const codes = [
    (await rungs(['claim-fix'])).code,
    (await rungs(['guard', '--', 'false'])).code,
    (await rungs(['guard', '--', 'false'])).code,
  ];
  const reply = await rungs(['hook', 'claude'], JSON.stringify(sample.spawn('call', { description: 'Work' })));
  await world.run('chmod', ['-R', 'u+w', world.rungsHome]);

  expect([codes, reply.stdout]).toEqual([[0, 1, 2], expect.stringMatching(/"deny".*is read-only here/)]);
  expect([await where(), (await world.status()).failed_rounds]).toEqual(['R1, 1', 2]);
});

test('a cache that is deleted, cut, stale or full of junk changes nothing', async () => {
  const { world, file, where, cache, send, sample } = onR1();
  const others = story();
  for (let n = 0; n < 50; n++)
    others.claim({ task: `other-${n}`, id: `other-${n}`, at: new Date(Date.now() + 1000).toISOString() });
  writeFileSync(file, asLines(others.receipts), { flag: 'a' });
  await where();
  cpSync(cache, join(world.root, 'stale'), { recursive: true });

  const harms = [
    (path) => rmSync(path),
    (path) => truncateSync(path, statSync(path).size >> 1),
    (path) => writeFileSync(path, '{"progress": 7}'),
    (path) => writeFileSync(path, Buffer.alloc(statSync(path).size)),
    () => cpSync(join(world.root, 'stale'), cache, { recursive: true }),
  ];
  for (const [round, [which, harm]] of seeded(fc.tuple(fc.nat(), fc.constantFrom(...harms)), 30).entries()) {
    const names = readdirSync(cache).sort();
    const name = names[which % names.length];
    harm(join(cache, name));
    expect(await where(), name).toBe('R1, 1');
    expect((await send(denied(sample, `call-${round}`, `other-${round}`))).permissionDecisionReason, name).toContain(
      '[review-only]',
    );
  }
});

test.each([-24 * 400, -1, 5])(
  'a clock that jumps by %i hours and back moves no rung, and hangs on no lock',
  async (hours) => {
    const { world, file, where, sample, spawn } = onR1();
    world.write({ '~/clock.cjs': `const real = Date.now; Date.now = () => real() + ${hours} * 3600000;` });
    const env = { NODE_OPTIONS: `--require ${join(world.home, 'clock.cjs')}` };
    await where();
    mkdirSync(`${file}.lock`);
    expect((await hooksOf(world, { env }).send(sample.spawn('call', { description: 'Work' }))).updatedInput.model).toBe(
      'opus',
    );
    expect([await where({ env }), await where(), (await spawn({ description: 'Work' })).updatedInput.model]).toEqual([
      'R1, 1',
      'R1, 1',
      'opus',
    ]);
  },
);

const LINE = asLines([
  { type: 'assistant', message: { id: 'm', model: 'claude-opus-5-6', usage: { output_tokens: 1000 } } },
]);

test.each([
  ['missing', undefined, 0, 1],
  ['half written', LINE + LINE.replace('"m"', '"n"').slice(0, 70), 0.02, 0],
  [
    'of an unknown shape',
    asLines([null, [], { type: 'assistant', message: { usage: 'lots' } }, { usage: { tokens: 5 } }]),
    0,
    1,
  ],
  ['binary', Buffer.from(seeded(fc.nat(255), 5000)), 0, 1],
])(
  'a transcript that is %s still gives the claim, and no made-up cost',
  async (_, content, spend_usd, unknown_costs) => {
    const { world, send, sample } = onR1();
    const own = { transcript_path: join(world.home, 'session.jsonl') };
    for (const payload of [sample.spawn('a', { description: 'Work' }), sample.spawned('a', 'a'), sample.start('a')])
      await send({ ...payload, ...own });
    world.write({ 'code.js': 'new', ...(content && { '~/session/subagents/agent-a.jsonl': content }) });
    for (const payload of [sample.stop('a', 'Done.', {}), sample.session('Stop')])
      expect(await send({ ...payload, ...own })).toEqual({});
    expect(await world.status()).toMatchObject({ rung: 'R1', live_agents: 0, spend_usd, unknown_costs });
    expect((await world.receipts()).findLast(({ kind }) => kind === 'stop').claim).toBe(true);
  },
);
