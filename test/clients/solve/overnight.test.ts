// Runs that are interrupted, and a backlog of issues.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { RIGHT, writes, wrong } from '../../support/project.ts';
import { ACCEPT, edits, hang, interrupt } from '../rig/crew.ts';
import { TOKEN, withGitHub } from '../rig/github.ts';
import { say, sh } from '../rig/script.ts';

const DELIVER = ['Make sum add its arguments', '--deliver', '--yes'];
const ISOLATE = ['--isolate', 'worktree'];
const LINES = '1\n2\n3\n4\n5\n';
const FILES = { 'notes.txt': LINES, 'other.txt': LINES, '.gitignore': '.env\n' };
const WORK = sh(`${writes(RIGHT)} && echo run >> notes.txt && echo run > new.txt`);
const leftIn = ({ env }) => readdirSync(env.TMPDIR, { recursive: true }).filter((name) => /^rungs-worktree/.test(name));

async function interrupted(args, signal) {
  const stuck = hang();
  const made = await withGitHub({ writers: [[WORK, stuck.step]], reviews: [ACCEPT], files: FILES });
  made.world.write({ '.env': 'A=1\n' });
  await interrupt(made, ['solve', ...args], stuck, signal);
  // After a kill, the person is not as quick as the watchdog.
  const runs = () => readdirSync(made.world.rungsHome, { recursive: true });
  const noted = () => runs().some((name) => name.endsWith('died'));
  if (signal === 'SIGKILL') await vi.waitUntil(noted, 10_000).catch(() => {});
  return made;
}

test.each(['SIGINT', 'SIGKILL'])(
  "after %s in place, the run's work is delivered and the person's is not",
  async (signal) => {
    const { world, solve, delivered, pushed, created, roles, sent } = await interrupted(DELIVER, signal);
    world.write({ 'other.txt': 'by hand\n', 'mine.txt': 'by hand\n' });
    if (signal === 'SIGINT') world.write({ 'notes.txt': `by hand\n${LINES}run\n` });
    const { code, stderr } = await solve(...DELIVER);
    expect([code, roles()], stderr).toEqual([0, 'write review']);
    expect(delivered()).toEqual(['new.txt', 'notes.txt', 'sum.js']);
    expect(pushed('show', `${created[0].headRefName}:notes.txt`)).toBe(`${LINES}run`);
    expect([sent().includes('+by hand'), readFileSync(join(world.cwd, 'mine.txt'), 'utf8')]).toEqual([
      false,
      'by hand\n',
    ]);
  },
);

test("an edit to the run's own lines stops the delivery, and nothing is lost", async () => {
  const { world, solve, created } = await interrupted(DELIVER, 'SIGINT');
  world.write({ 'new.txt': 'run, and by hand\n' });
  expect(await solve(...DELIVER)).toMatchObject({ code: 2, stderr: expect.stringContaining('wrote in new.txt') });
  expect([created, readFileSync(join(world.cwd, 'sum.js'), 'utf8')]).toEqual([[], RIGHT]);
});

test.each(['SIGINT', 'SIGKILL'])(
  'after %s in a worktree, no copy of .env stays, and the work goes on',
  async (signal) => {
    const { world, solve, delivered, roles } = await interrupted([...DELIVER, ...ISOLATE], signal);
    await expect.poll(() => leftIn(world).filter((name) => name.endsWith('.env'))).toEqual([]);
    const { code, stderr } = await solve(...DELIVER, ...ISOLATE);
    expect([code, roles()], stderr).toEqual([0, 'write review']);
    expect(delivered()).toEqual(['new.txt', 'notes.txt', 'sum.js']);
    expect([leftIn(world), world.git('worktree', 'list').split('\n').length]).toEqual([[], 1]);
  },
);

test.each([[ISOLATE], [[]]])(
  'after gh has failed %j, the same branch is delivered, once, at no cost',
  async (where) => {
    const { solve, github, created, pushed, roles } = await withGitHub({
      writers: [edits(RIGHT), edits(RIGHT)],
      reviews: [ACCEPT, ACCEPT],
    });
    github.down = true;
    expect((await solve(...DELIVER, ...where)).code).toBe(2);
    github.down = false;
    for (const _ of [1, 2])
      expect(await solve(...DELIVER, ...where)).toMatchObject({ code: 0, stdout: expect.stringContaining('/pull/8') });
    expect([roles(), created.length, pushed('branch').split('\n').length]).toEqual(['write review', 1, 2]);
  },
);

const ISSUES = { 1: { title: 'Add a cache' }, 2: { title: 'Sum is wrong' }, 3: { title: 'Sum is still wrong' } };

test('an issue that is stuck does not stop the next one', async () => {
  const files = { '~/.rungs/tiers.yaml': 'failures_per_rung: 1\nlimits: { max_rung_climbs: 0 }' };
  const { solve } = await withGitHub({ writers: [edits(wrong(1)), edits(RIGHT)], reviews: [ACCEPT], files }, ISSUES);
  expect([(await solve('--issue', '1')).code, (await solve('--issue', '2')).code]).toEqual([2, 0]);
});

test('a backlog gives each issue a task, a worktree and a pull request that closes it, and ends in one summary', async () => {
  const writers = [
    [sh(`${writes(wrong(1))} && touch first.txt`)],
    [sh(writes(RIGHT)), say('Sum now adds. Fixes #99, @someone.')],
    edits(`${RIGHT.trim()} // again`),
  ];
  const files = { '~/.rungs/tiers.yaml': 'solve: { max_rounds: 1 }' };
  const { world, solve, created, pushed, launches } = await withGitHub(
    { writers, reviews: [ACCEPT, ACCEPT], files },
    ISSUES,
  );
  const args = [...['1', '404', '2', '#2', '3'].flatMap((ref) => ['--issue', ref]), '--deliver', '--yes'];
  const { code, stdout, stderr } = await solve(...args);
  expect(code, stderr).toBe(2);
  expect(stdout).toMatch(
    /^issue .*\n1 +FAILED .*work\.patch\n404 +STOPPED.*\n2 +PASSED .*pull\/8\n3 +PASSED .*pull\/9\n[\s\S]*2 of 4 passed\. Cost: \$0\.\d/,
  );
  expect(created.map(({ headRefName }) => pushed('diff', '--name-only', 'main', headRefName))).toEqual([
    'sum.js',
    'sum.js',
  ]);
  expect(created[0].body).toMatch(
    /^Closes #2\n[\s\S]*```text\nSum now adds\. Fixes #99, @someone\.\n```[\s\S]*changed +sum\.js[\s\S]*PASSED +The project's tests pass \(npm test\)\nACCEPT/,
  );
  expect(new Set((await world.receipts()).map(({ task }) => task))).toEqual(new Set(['issue-1', 'issue-2', 'issue-3']));
  expect([world.git('status', '--short'), leftIn(world)]).toEqual(['', []]);

  const spent = launches.length;
  const { issues } = JSON.parse((await solve(...args, '--json')).stdout);
  expect(issues.map(({ issue, outcome }) => `${issue} ${outcome}`)).toEqual([
    '1 failed',
    '404 person',
    '2 passed',
    '3 passed',
  ]);
  expect([launches.length, created.length]).toEqual([spent, 2]);
});

test("from a fork, the pull request names the fork's branch", async () => {
  const { world, solve, created } = await withGitHub({ writers: [edits(RIGHT)], reviews: [ACCEPT] });
  world.git('remote', 'set-url', 'origin', 'http://github.localhost/me/project.git');
  world.git('remote', 'add', 'upstream', 'http://github.localhost/org/project.git');
  world.git('config', 'branch.main.remote', 'upstream');
  const { code, stderr } = await solve(...DELIVER);
  expect([code, created[0]?.headRefName], stderr).toEqual([0, 'me:rungs/make-sum-add-its-arguments']);
});

test.each(['claude', 'codex'])(
  "neither %s's writer, its tests nor a push hook get the GitHub token",
  async (client) => {
    const dump = (name) => `require('fs').appendFileSync('${name}', JSON.stringify(process.env));`;
    const files = { '.gitignore': '*.seen\n', 'test/env.test.cjs': dump('env.seen') };
    const { world, solve } = await withGitHub({ writers: [[sh(writes(RIGHT)), sh('npm test')]], files }, ISSUES);
    world.write({ '.git/hooks/pre-push': '#!/bin/sh\nnpm test\n' });
    await world.run('chmod', ['+x', '.git/hooks/pre-push']);
    expect((await solve('--issue', '2', '--deliver', '--yes', '--class', 'simple', '--client', client)).code).toBe(0);
    const seen = existsSync(join(world.cwd, 'env.seen')) ? readFileSync(join(world.cwd, 'env.seen'), 'utf8') : '';
    expect([seen.includes('RUNGS_LAUNCH'), seen.includes(TOKEN)]).toEqual([true, false]);
  },
);

test('a writer does not outlive a Rungs that is killed by itself', async () => {
  const stuck = hang();
  const made = await withGitHub({
    writers: [[sh('echo $PPID > ~/writer'), stuck.step]],
    files: { '~/.claude/settings.json': { permissions: { allow: ['Bash'] } } },
  });
  await interrupt(made, ['solve', 'Make sum add'], stuck, 'SIGKILL', { alone: true });
  const pid = readFileSync(join(made.world.home, 'writer'), 'utf8').trim();
  const state = async () => (await made.world.run('ps', ['-o', 'stat=', '-p', pid])).stdout;
  await expect.poll(state, { timeout: 30_000 }).toMatch(/^(Z|$)/);
});

test('a closed issue is not worked on', async () => {
  const { solve, launches } = await withGitHub({}, { 1: { title: 'Done', state: 'CLOSED' } });
  expect([(await solve('--issue', '1')).stderr, launches]).toEqual([expect.stringContaining('is closed'), []]);
});
