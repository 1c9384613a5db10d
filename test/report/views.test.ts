import { spawn } from 'node:child_process';
import { expect, test } from 'vitest';
import { seedAll, workIn } from '../support/crowd.ts';
import { eventful, HOSTILE } from '../support/eventful.ts';
import { hooksOf } from '../support/hooks.ts';
import { seed, today } from '../support/ledger.ts';
import { times } from '../support/story.ts';
import { terminal } from '../support/terminal.ts';
import { makeWorld, RUNGS } from '../support/world.ts';

test('status, log and report agree on one ledger', async () => {
  const world = await eventful();
  const out = async (...args) => (await world.rungs(args)).stdout;
  world.write({ '~/.rungs/tiers.yaml': 'mode: warn' });
  await hooksOf(world).spawn({ description: 'Work', prompt: '[task:totals]' }, { model: 'claude-sonnet-5-6' });

  expect(await out('status', 'totals')).toMatch(
    /ladder +R0 R1 \[R2\] R3 \(R4\) R5\* .*open +adds two numbers.*next +The next failure stays here.*spend +\$0\.60 spent.*1 of 3 climbs.*live +general-purpose on R2.*1 agent ran on another model/s,
  );
  expect([await out('status', '--short'), await out('status', '--short', '--task', 'totals')]).toEqual([
    'main R0 · $0.80 · warn\n',
    'totals R2 · $0.60 · 1 live · warn\n',
  ]);
  expect(await out('status', '--all')).toMatch(/R2 +0 of 2 +\$0\.60 .* totals\nR0 +0 of 2 +\$0\.80 .* main/);

  expect(JSON.parse(await out('report', '--json'))).toMatchObject({
    spend_usd: 1.4,
    spend_by_task: { main: 0.8, totals: 0.6 },
    spend_by_rung: { R0: 0.6, R1: 0.8 },
    spend_by_role: { write: 1.4 },
    spend_by_model: { 'claude-opus-5-6': 0.8, 'claude-sonnet-5-6': 0.6 },
    accepted_tasks: 1,
    cost_per_accepted_task_usd: 1.4,
    pass_rates: [
      { rung: 'R0', passed: 0, failed: 3 },
      { rung: 'R1', passed: 1, failed: 1, rate: 0.5 },
    ],
    climbs: [{ task: 'main', to: 'R1', why: expect.stringContaining('adds two numbers') }, { task: 'totals' }],
    reruns_refused: 1,
    mismatches: [{ task: 'totals' }],
    enforce_would_have: { 'run it on R2 (opus/high), not claude-sonnet-5-6/high': 1 },
  });
  expect(await out('report')).toMatch(
    /spent +\$1\.40.*By model.*R1 +50% +1 of 2.*R0 to R1 +main: adds two numbers.*still failed.*1 × +run it on R2/s,
  );
  expect(JSON.parse(await out('report', '--json', '--since', '2999-01-01'))).toMatchObject({
    receipts: 0,
    spend_usd: 0,
    climbs: [],
  });

  const ids = async (...args) => (await world.receipts(...args)).map(({ task, kind }) => `${task} ${kind}`);
  expect(await ids('--class', 'FAIL, pass', '--task', 'main', '--since', '1h')).toEqual(times(3, 'main check'));
  expect(await ids('--kind', 'cost', '-n', '1')).toEqual(['totals cost']);
  expect((await world.rungs(['log', '--since', 'soon'])).stderr).toMatch(/or a date such as.*\n.*--help/);
  expect(await world.rungs(['log', '--kind', 'spwan'])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('Choose from spawn'),
  });
});

test.each([
  [0, 'The next failure stays here. After 2 on one finding, it climbs to R1.'],
  [1, 'One more failure on the same finding climbs to R1.'],
  [7, 'One more failure on the same finding climbs to R5, which needs approval.'],
  [8, 'This is the top: no failure takes it higher.'],
])('after %i failures: %s', (count, text) => expect(today().fails(times(count)).status().next_failure).toBe(text));

test("an agent's text is no formula in the CSV and no escape sequence anywhere", async () => {
  const world = makeWorld();
  await world.rungs(['guard', '--task', `@${HOSTILE}`, '--label', HOSTILE, '--', 'false']);
  const csv = (await world.rungs(['log', '--csv'])).stdout.split('\n');
  expect([csv[0], csv.length]).toEqual(['at,id,task,kind,class,rung,role,cost_usd,summary', 4]);
  expect(csv[1]).toMatch(/,"'@=HYPERLINK\(""x""\).*,"The check ""=HYPERLINK/);
  for (const args of ['log', 'log --json', 'log --csv', 'status --all', 'status --all --json']) {
    const { stdout } = await world.rungs(args.split(' '));
    expect([stdout.includes('HYPERLINK'), stdout.includes('\u001b'), stdout.includes('\u009b')], args).toEqual([
      true,
      false,
      false,
    ]);
  }
});

test('the log has a line for each round or decision, in local time', async () => {
  const world = await eventful();
  const log = async (...args) => (await world.rungs(['log', ...args], { env: { TZ: 'Asia/Kolkata' } })).stdout;
  const lines = (await log('--task', 'main')).trimEnd().split('\n');
  const failed = 'The tests (node) failed on adds two numbers (test/sum.test.js).';
  const starts = 'The writer general-purpose starts on';
  expect(lines.map((line) => line.slice(24).replace(/ {2}[\da-f]{8}$/, ''))).toEqual([
    `${starts} sonnet/medium (R0), in place of claude-opus-5-6/high.`,
    `Round 1, by the writer general-purpose on claude-sonnet-5-6/medium (R0), for $0.20. ${failed}`,
    `${starts} sonnet/medium (R0), in place of claude-opus-5-6/high.`,
    `Round 2, by the writer general-purpose on claude-sonnet-5-6/medium (R0), for $0.20. ${failed}`,
    'The job climbs to R1: adds two numbers (test/sum.test.js) still failed after 2 attempts in a row.',
    `${starts} opus/medium (R1), in place of claude-opus-5-6/high.`,
    'Round 3, by the writer general-purpose on claude-opus-5-6/medium (R1), for $0.40. The tests (node) passed.',
    'The job comes down to R0: the tests (node) passed.',
    'The tests (node) did not run again, as nothing has changed.',
  ]);
  const [{ at }] = await world.receipts();
  expect(lines[0].slice(0, 16)).toBe(
    new Date(Date.parse(at) + 19_800_000).toISOString().slice(0, 16).replace('T', ' '),
  );
  expect(await log('--task', 'main', '-n', '3')).toBe(`${lines.slice(-3).join('\n')}\n`);
  expect(await log('--kind', 'cost', '-n', '1')).toMatch(
    /totals {2}cost: The writer spent \$0\.40 on claude-opus-5-6\./,
  );
  expect((await world.rungs(['explain', lines[0].slice(-8)])).stdout).toContain('It is set to sonnet/medium');
});

test("a main agent's round has what it spent since the last one, and a reviewer's cost goes to the round that it judged", async () => {
  const world = makeWorld();
  const s = workIn(world, 'main', 1);
  for (const usd of [0.5, 0.25]) {
    s.spends(usd, 'claude-opus-5-6', { role: 'main' });
    s.spends(usd, 'claude-opus-5-6', { role: 'main' });
    s.turn('A');
  }
  s.start('r', { role: 'review' });
  s.review({ verdict: 'INCOMPLETE', gap: 'no docs' }, { agent: 'r' });
  s.stop('r');
  s.spends(2, 'claude-opus-5-6', { role: 'review', agent: 'r' });
  seedAll(world, [s]);
  expect((await world.rungs(['log'])).stdout.match(/Round.*/g)).toEqual([
    'Round 1, by the main agent on claude-opus-5-6, for $1.00. The tests (vitest) failed on A. That does not count: nobody had tried to fix this yet.',
    'Round 2, by the main agent on claude-opus-5-6, for $2.50. The tests (vitest) failed on A, and the review found the work unfinished: no docs.',
  ]);
});

test('writers that overlap share a round, and a review of green work belongs to its job', async () => {
  const world = makeWorld();
  const s = workIn(world, 'main', 1);
  for (const agent of ['a', 'b']) {
    s.spawn({ id: `spawn-${agent}` });
    s.link(`spawn-${agent}`, agent);
    s.start(agent);
  }
  for (const agent of ['a', 'b']) {
    s.edit();
    s.stop(agent);
    s.spends(1, 'claude-sonnet-5-6', { role: 'write', agent });
  }
  s.green();
  s.spawn({ role: 'review' });
  s.start('r', { role: 'review' });
  s.review({ verdict: 'ACCEPT' }, { agent: 'r' });
  s.stop('r');
  s.spends(4, 'claude-opus-5-6', { role: 'review', agent: 'r' });
  seedAll(world, [s]);
  expect((await world.rungs(['log'])).stdout).toMatch(
    /Round 1, by 2 writers on .*, for \$6\.00\. .*passed, and the review accepted/,
  );
  expect(Object.values(JSON.parse((await world.rungs(['report', '--json'])).stdout).total_by_job)).toEqual([6]);
});

test('status says so when the main agent fails on below the rung that its job has reached', () => {
  const s = today().wasGreen();
  for (const _ of times(3)) s.turn('A', { main: 'R1' });
  expect(s.status()).toMatchObject({ rung: 'R2', next_failure: expect.stringContaining('climbs to R3') });
  s.turn('A', { main: 'R1' });
  expect(s.status().next_failure).toContain('still on R1, where its failures move nothing');
});

test('--follow prints a round again when a result comes', async () => {
  const world = makeWorld();
  await world.rungs(['claim-fix']);
  const child = spawn(process.execPath, [RUNGS, 'log', '--follow'], { cwd: world.cwd, env: world.env });
  world.defer(() => void child.kill());
  const chunks = [];
  child.stdout.on('data', (chunk) => chunks.push(chunk));
  await expect
    .poll(() => chunks.join(''), { timeout: 30_000 })
    .toContain('Round 1, by a claim. No check has run on it.');
  await world.rungs(['guard', '--label', 'later', '--', 'true']);
  await expect
    .poll(() => chunks.join(''), { timeout: 30_000 })
    .toContain('Round 1, by a claim. The check "later" passed.');
});

test('status has colour in a terminal, none with NO_COLOR, and fits a narrow window', async () => {
  const world = makeWorld();
  const s = today().fails(['AB']);
  seed(world, s.receipts);
  async function screenOf(env) {
    const tty = terminal(world, ['sh', '-c', `stty cols 40; ${process.execPath} ${RUNGS} status`], env);
    await tty.shows(/\[exit 0\]/);
    return tty.screen('-e');
  }
  expect(await screenOf({})).toContain('\u001b[31mA');
  const plain = await screenOf({ NO_COLOR: '1' });
  expect([
    plain.includes('\u001b'),
    plain.includes('[R0]'),
    Math.max(...plain.split('\n').map((line) => line.trimEnd().length)) <= 40,
  ]).toEqual([false, true, true]);
});
