import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { FAILING_TEST, installed, RIGHT, writes, wrong } from '../../support/project.ts';
import { asPerson } from '../../support/terminal.ts';
import { claude } from '../rig/claude.ts';
import { codex } from '../rig/codex.ts';
import { ACCEPT, blocks, crew, edits, incomplete } from '../rig/crew.ts';
import { apiError, say, sh, spawn } from '../rig/script.ts';

const GOAL = 'Make sum add its arguments';
/** What one of the mocks' requests costs. */
const PRICE = {
  'claude-sonnet-5-6': 0.00525,
  'claude-opus-5-6': 0.0105,
  'gpt-6.1-terra': 0.0162,
  'gpt-6.2-sol': 0.0324,
};

describe.each([
  [claude, codex],
  [codex, claude],
])('solve with $name writing', (writer, other) => {
  const using = ['--client', writer.name, '--reviewer', other.name];

  test('fails twice on R0, passes on R1 with a briefing, and is accepted by the other client on R2', async () => {
    const selfTested = (text) => [sh(writes(text)), sh('npm test'), say('Fixed it.')];
    const { world, solve, ranOn, launches, requests } = await crew({
      writers: [selfTested(wrong(1)), selfTested(wrong(2)), selfTested(RIGHT)],
      reviews: [ACCEPT],
      hooks: true,
    });
    const { code, report, stderr } = await solve(GOAL, ...using);

    expect(ranOn(), stderr).toEqual([writer.rungs.R0, writer.rungs.R0, writer.rungs.R1, other.rungs.R2]);
    expect(launches[2].text).toMatch(new RegExp(`Rungs briefing[\\s\\S]*${FAILING_TEST}`));
    expect(launches[3].text).toContain(`+${RIGHT.trim()}`);
    const cost = expect.closeTo(
      requests().reduce((sum, { model }) => sum + PRICE[model], 0),
      6,
    );
    expect([code, report]).toMatchObject([0, { outcome: 'passed', climbs: 1, cost_usd: cost, unknown_costs: 0 }]);
    expect(report.rounds.map(({ rung, why }) => `${rung} ${why}`)).toEqual([
      "R0 the task's rung",
      'R0 suite failed',
      expect.stringMatching(/^R1 climbed/),
    ]);
    expect((await world.rungs(['log'])).stdout.match(/Round \d, by a writer on \S+ \(R\d\), for \$/g)).toHaveLength(3);
    expect(Object.values(JSON.parse((await world.rungs(['report', '--json'])).stdout).total_by_job)).toEqual([cost]);
    // The installed hooks saw these runs too, and counted none of them again.
    expect(await world.status()).toMatchObject({ rung: 'R0', spend_usd: cost, live_agents: 0, reserved_usd: 0 });
    expect((await world.receipts()).flatMap((receipt) => receipt.class ?? [])).toEqual([
      'FAIL',
      'FAIL',
      'PASS',
      'PASS',
    ]);
  });

  test('a 429 climbs nothing, and an error of its own is a failure', async () => {
    const { world, solve, ranOn } = await crew({
      writers: [[apiError()], [apiError()], [apiError(400)], [apiError(400)], edits(RIGHT)],
      reviews: [ACCEPT],
    });
    for (const _ of [1, 2])
      expect(await solve(GOAL, ...using)).toMatchObject({ code: 3, report: { why: expect.stringContaining('QUOTA') } });
    expect(await world.status()).toMatchObject({ rung: 'R0', failed_rounds: 0 });
    expect((await solve(GOAL, ...using)).code).toBe(0);
    expect(ranOn().slice(2, 5)).toEqual([writer.rungs.R0, writer.rungs.R0, writer.rungs.R1]);
    expect(await world.status()).toMatchObject({ rung: 'R0', open_findings: [] });
  });

  test("a reviewer's prose is no verdict, and a second run reviews the work without writing it again", async () => {
    const { solve, launches } = await crew({
      writers: [edits(RIGHT)],
      reviews: [[say('I found little to remark on.')], ACCEPT],
    });
    expect(await solve(GOAL, ...using)).toMatchObject({
      code: 3,
      report: { rounds: [{ reviews: [{ verdict: 'NO_VERDICT' }] }] },
    });
    expect((await solve(GOAL, ...using)).code).toBe(0);
    expect(launches.map(({ role }) => role)).toEqual(['write', 'review', 'review']);
    expect(launches[2].text).toContain(`+${RIGHT.trim()}`);
  });

  test('an inquiry cannot write, prints its answer, and skips checks and review', async () => {
    const { world, rungs, launches } = await crew({ writers: [[sh('touch written'), say('It returns zero.')]] });
    expect(await rungs(['solve', 'What does sum return?', ...using])).toMatchObject({
      code: 0,
      stdout: expect.stringMatching(/^It returns zero\./),
    });
    expect([launches.length, existsSync(join(world.cwd, 'written'))]).toEqual([1, false]);
    expect((await world.receipts()).map(({ kind }) => kind)).not.toContain('run');
  });

  test('review falls back once after a quota failure', async () => {
    const { world, rungs, ranOn } = await crew({
      writers: [edits(wrong(1))],
      reviews: [[apiError()], blocks('constant')],
    });
    await rungs(['rescue', GOAL, ...using]);
    const blocked = await rungs(['review']);
    expect([blocked.code, blocked.stdout]).toEqual([1, 'BLOCK\n- constant (sum.js): about constant\n']);
    expect(ranOn().slice(1)).toEqual([other.rungs.R1, writer.rungs.R1]);
    expect(await world.status()).toMatchObject({ failures_at_rung: 1, reserved_usd: 0 });
  });
});

describe('solve', () => {
  const fine = (count) => Array.from({ length: count }, (_, n) => edits(`${RIGHT.trim()} // ${n}`));

  test.each([
    ['a stall climbs', ['The docs are missing', 'the docs are missing.', 'The docs are missing!'], 'R1'],
    ['progress does not', ['The docs are missing', 'No test for negative numbers', 'The changelog is stale'], 'R0'],
  ])('%s', async (_, gaps, rung) => {
    const { solve, launches } = await crew({ writers: fine(4), reviews: [...gaps.map(incomplete), ACCEPT] });
    const { code, report } = await solve(GOAL);
    expect([code, ...report.rounds.map((round) => round.rung)]).toEqual([0, 'R0', 'R0', 'R0', rung]);
    expect(launches[2].text).toContain(gaps[0]);
  });

  test('stops for a person at the top rung, in warn mode too, and goes on after the grant', async () => {
    const writers = [...[1, 2, 3, 4].map((n) => edits(wrong(n))), edits(RIGHT)];
    const { world, solve, ranOn } = await crew({ writers });
    expect(await solve(GOAL, '--class', 'trivial')).toMatchObject({
      code: 2,
      report: { outcome: 'person', climbs: 4, why: expect.stringContaining('approve-top main') },
    });
    expect(ranOn()).toEqual([claude.rungs.R0, claude.rungs.R1, claude.rungs.R2, 'claude-opus-5-6/xhigh']);
    await asPerson(world, ['approve-top'], { answer: 'y' });
    expect(await solve(GOAL, '--class', 'trivial')).toMatchObject({
      code: 0,
      report: { rounds: [{}, { rung: 'R5', reviews: [] }] },
    });
    expect(ranOn().slice(4)).toEqual([claude.rungs.R5]);
  });

  test('of a named task, with new findings in review after review, climbs and then stops for a person', async () => {
    const { solve } = await crew({ writers: fine(9), reviews: [...'abcdefgh'].map((id) => blocks(`finding-${id}`)) });
    expect(await solve(GOAL, '--task', 'sum')).toMatchObject({
      code: 2,
      report: { climbs: 2, why: expect.stringContaining('max_review_launches') },
    });
  });

  test.each([
    ['simple', [], 'write'],
    ['simple', [{ id: 'pretty', text: 'Reads well' }], 'write review'],
    ['critical', [], 'write review'],
  ])('of a %s task with the further criteria %j launches: %s', async (name, more, roles) => {
    const criteria = [{ id: 'adds', text: 'Adds', verify: 'node --test test/sum.test.js' }, ...more];
    const { solve, launches } = await crew({ writers: fine(1), reviews: [ACCEPT], files: { 'c.yaml': criteria } });
    const { report } = await solve(GOAL, '--class', name, '--criteria', 'c.yaml');
    expect(launches.map(({ role }) => role).join(' ')).toBe(roles);
    expect(report.rounds).toMatchObject([
      name === 'critical' ? { rung: 'R1', criteria: [{ id: 'adds' }, { id: 'suite' }] } : { rung: 'R0' },
    ]);
  });

  test('works outside git, and --dry-run launches and records nothing', async () => {
    const { world, rungs, launches } = await crew({ writers: fine(1), reviews: [ACCEPT], git: false });
    expect((await rungs(['solve', 'Fix the password check', '--dry-run'])).stdout).toMatch(
      /critical task \(a guess, from "password"\)\nwriter +claude, from R1.*suite: npm test.*by codex/s,
    );
    expect([launches, await world.receipts()]).toEqual([[], []]);
    expect((await rungs(['solve', GOAL])).stdout).toMatch(
      /1 +R0 +sonnet\/medium +PASSED +ACCEPT \(codex R1\)[\s\S]*PASSED: The review accepted it/,
    );
  });
});

describe('review', () => {
  test('sees committed, uncommitted and new files, and exits 0, 2 or 3', async () => {
    const { world, rungs, launches } = await crew({ reviews: [[sh('touch written'), say('Fine.')], ACCEPT] });
    const review = (...args) => rungs(['review', '--client', 'codex', ...args]);
    expect(await review()).toMatchObject({ code: 2, stderr: expect.stringContaining('no change to review') });
    world.git('checkout', '-qb', 'feature');
    world.write({ 'committed.js': 'one' });
    world.commit();
    world.write({ 'sum.js': RIGHT, 'new.js': 'two' });

    const codes = [
      await review('--base', 'nowhere'),
      await review('--budget', '61'),
      await review(),
      await review(),
      await review(),
    ].map(({ code }) => code);
    expect(codes).toEqual([2, 2, 3, 0, 2]);
    expect(launches[1].text).toMatch(/committed\.js[\s\S]*new\.js[\s\S]*sum\.js/);
    expect(world.git('status', '--short')).toBe('M sum.js\n?? new.js');
  });

  test('that outlives its timeout has no verdict, and frees what it reserved', async () => {
    const { world, rungs } = await crew({ reviews: [[() => new Promise(() => {})]] });
    world.write({ 'sum.js': RIGHT });
    expect(await rungs(['review', '--timeout', '3'])).toMatchObject({
      code: 3,
      stderr: expect.stringContaining('TIMEOUT'),
    });
    expect((await world.status()).reserved_usd).toBe(0);
  });
});

test("rescue sends one briefed writer from the other client on the task's rung, then runs only the failing test command", async () => {
  const { world, env, rungs, launches } = await crew({ writers: [edits(RIGHT)], hooks: true });
  expect(await rungs(['rescue'])).toMatchObject({ code: 2, stderr: expect.stringContaining('no failing check') });
  const attempt = (name) => [spawn(name), sh('npm test 2>&1 | tail -40 && echo x >> ~/pushed')];
  await claude.run(world, { main: [...attempt('w1'), ...attempt('w2')], w1: edits(wrong(1)), w2: edits(wrong(2)) });

  const { code, stdout } = await world.rungs(['rescue'], { env });
  expect([code, launches.map(({ on }) => on)]).toEqual([0, [codex.rungs.R1]]);
  expect(launches[0].text).toMatch(new RegExp(`Rungs briefing[\\s\\S]*${FAILING_TEST}`));
  expect(stdout).toMatch(/[#ℹ] pass 1/);
  expect([(await world.status()).rung, (await world.run('cat', [join(world.home, 'pushed')])).stdout]).toEqual([
    'R0',
    'x\nx\n',
  ]);
});

test.each([claude, codex])('$name: a risky subject or a class tag puts that one spawn on R1', async (client) => {
  const world = await installed(client);

  const described = (words) => (client === claude ? { description: words } : { taskName: words.replaceAll(' ', '_') });
  const main = [
    spawn('a', described('fix the payments retry')),
    spawn('b', described('fix a typo')),
    spawn('c', { tag: 'class:critical' }),
    spawn('d', described('fix a typo')),
  ];
  const api = await client.run(world, { main, a: [], b: [], c: [], d: [] });
  expect([...'abcd'].map(api.ranOn)).toEqual([client.rungs.R1, client.rungs.R0, client.rungs.R1, client.rungs.R0]);
});
