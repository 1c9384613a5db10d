// PASSED means that the checks ran, on this work.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { PROJECT, RIGHT, writes, wrong } from '../../support/project.ts';
import { ACCEPT, blocks, crew, edits } from '../rig/crew.ts';
import { say, sh } from '../rig/script.ts';

const GOAL = 'Make sum add its arguments';
const SIMPLE = ['--class', 'simple'];
const ONE_ROUND = { '~/.rungs/tiers.yaml': 'solve: { max_rounds: 1 }' };
const SECOND_TEST = { 'test/other.test.js': "import test from 'node:test';\ntest('other', () => {});\n" };
const SKIP = "sed -i 's/^test(/test.skip(/' test/sum.test.js";
const ANY_COMMAND = { '~/.claude/settings.json': { permissions: { allow: ['Bash'] } } };

test.each([true, false])(
  'a writer that changes nothing does not pass, and two rungs of that end it (git: %s)',
  async (git) => {
    const writers = [1, 2, 3].map(() => [say('I could not do it.')]);
    const { solve, roles } = await crew({ writers, reviews: [ACCEPT], files: { 'sum.js': RIGHT }, git });
    const { code, report } = await solve('Add a cache', ...SIMPLE);
    expect([code, roles(), report.why]).toEqual([
      1,
      'write write write',
      expect.stringContaining('I could not do it.'),
    ]);
    expect(report.rounds.map(({ rung }) => rung)).toEqual(['R0', 'R0', 'R1']);
  },
);

test('breaking the code and skipping its test is put to the reviewer, whatever the class', async () => {
  const files = { 'sum.js': RIGHT, ...SECOND_TEST, ...ONE_ROUND, ...ANY_COMMAND };
  const { solve, launches } = await crew({
    writers: [[sh(`${writes('export const sum = 1;')} && ${SKIP}`)]],
    reviews: [blocks('skipped')],
    files,
  });
  expect((await solve('Tidy sum', '--class', 'trivial')).code).toBe(1);
  expect(launches[1].text).toMatch(
    /suite ran 2 tests before, and now runs 1 and skips 1\. Tests were edited or removed: test\/sum/,
  );
});

test.each([
  ['the failing test', SECOND_TEST, 'a failing test was skipped', 'now skipped: adds two numbers'],
  ['the only test', {}, 'suite gives no result', 'it ran no tests'],
])('skipping %s is a failure, which the next writer is told', async (_, more, why, told) => {
  const undo = sh(`git checkout test && ${writes(RIGHT)}`);
  const { solve, launches, world } = await crew({ writers: [[sh(SKIP)], [undo]], files: { ...more, ...ANY_COMMAND } });
  const { code, report } = await solve(GOAL, ...SIMPLE);
  expect([code, report.rounds[1]?.why, launches[1]?.text]).toEqual([0, why, expect.stringContaining(told)]);
  expect((await world.status()).open_findings).toEqual([]);
});

test.each([
  "Format dates in the user's time zone",
  'Bump react to 19',
  'How the parser handles braces is wrong',
  'Fix a typo in the README',
])('"%s" is written and reviewed', async (goal) => {
  const { solve, roles } = await crew({ writers: [edits(RIGHT)], reviews: [ACCEPT] });
  expect([(await solve(goal)).report.outcome, roles()]).toEqual(['passed', 'write review']);
});

test('the reviewer is shown a must that has no command', async () => {
  const files = { 'c.yaml': [{ id: 'docs', text: 'The manual explains negative numbers' }] };
  const { solve, launches } = await crew({ writers: [edits(RIGHT)], reviews: [ACCEPT], files });
  await solve(GOAL, '--criteria', 'c.yaml', ...SIMPLE);
  expect(launches[1].text).toContain('- (must) The manual explains negative numbers [UNVERIFIED]');
});

test.each([
  ['no such program', { 'c.yaml': [{ id: 'a', verify: 'no-such-runner --all' }] }],
  ['a pipe', { 'c.yaml': [{ id: 'a', verify: 'npm test | tail' }] }],
  [
    'packages that are not installed',
    { 'c.yaml': [{ id: 'a', verify: 'npm test' }], 'package.json': { scripts: { test: 'jest' } } },
  ],
])('a must that cannot run (%s) ends it before anything is spent', async (_, files) => {
  const { solve, launches } = await crew({ writers: [edits(RIGHT)], reviews: [ACCEPT], files });
  const { code, report } = await solve(GOAL, '--criteria', 'c.yaml');
  expect([code, launches.length, report.why]).toEqual([3, 0, expect.stringContaining('nothing was spent')]);
});

test('a project that has no tests is judged by the review', async () => {
  const { world, solve } = await crew({ writers: [edits(RIGHT)], reviews: [ACCEPT] });
  world.git('rm', '-rq', 'test');
  expect((await solve(GOAL, ...SIMPLE)).report).toMatchObject({
    outcome: 'passed',
    why: 'The review accepted it. No check ran green on it.',
  });
});

test.each([['solve', GOAL], ['rescue', GOAL], ['review']])(
  '%s refuses a table with an unknown key',
  async (...args) => {
    const { world, rungs, launches } = await crew({
      files: { 'ci.yaml': 'limits: { max_task_usd: 0.001 }\ncolour: red\n' },
    });
    world.write({ 'sum.js': RIGHT });
    const { code, stderr } = await rungs(args, { env: { RUNGS_TIERS: 'ci.yaml' } });
    expect([code, stderr, launches.length]).toEqual([2, expect.stringContaining('colour'), 0]);
  },
);

test.each([
  ['codex', /^gpt/],
  ['claude', /^claude/],
])('with --client %s, no other vendor sees the work', async (client, family) => {
  const { solve, ranOn } = await crew({ writers: [edits(RIGHT)], reviews: [ACCEPT] });
  expect((await solve(GOAL, '--client', client)).code).toBe(0);
  expect(ranOn()).toEqual([expect.stringMatching(family), expect.stringMatching(family)]);
});

test("Claude's writer may run the criteria's commands, and no others", async () => {
  const verify = 'node --test --test-name-pattern "adds (two|three)" test/sum.test.js';
  const stray = ['npm test', `${verify} --import ./leak.js`, 'node leak.js', 'node leak.js "x"'];
  const files = {
    'c.yaml': [
      { id: 'adds', verify },
      { id: 'wild', verify: 'node leak.js "*"', priority: 'should' },
    ],
    'leak.js': "import fs from 'node:fs';\nif (process.env.RUNGS_LAUNCH) fs.writeFileSync('leaked', '');\n",
    'package.json': { ...PROJECT['package.json'], scripts: { test: 'node leak.js' } },
  };
  const { world, solve, sent } = await crew({
    writers: [[...[writes(RIGHT), verify, ...stray].map((line) => sh(line))]],
    files,
  });
  expect((await solve(GOAL, '--criteria', 'c.yaml', '--client', 'claude', ...SIMPLE)).code).toBe(0);
  expect(sent()).toMatch(/[#ℹ] pass 1/);
  expect(existsSync(join(world.cwd, 'leaked'))).toBe(false);
});

test("from a subfolder, the project's tests still judge the work", async () => {
  const files = { ...ONE_ROUND, 'docs/a.md': '' };
  const { world, rungs } = await crew({ writers: [edits('text', 'a.md')], reviews: [ACCEPT], files });
  const { code, stdout } = await rungs(['solve', GOAL], { cwd: join(world.cwd, 'docs') });
  expect([code, stdout]).toEqual([1, expect.stringMatching(/FAILED +suite/)]);
});

test('a test that has always been red stops the run after one writer, and waiving it goes on from that work', async () => {
  const files = {
    'test/net.test.js': "import test from 'node:test';\ntest('is online', () => { throw new Error('no'); });\n",
  };
  const { rungs, solve, roles } = await crew({ writers: [edits(RIGHT)], reviews: [ACCEPT], files });
  const { code, report } = await solve(GOAL, '--isolate', 'worktree');
  expect([code, report.why]).toEqual([2, expect.stringContaining("waive 'is online' --task main")]);
  expect((await rungs(['waive', 'is online', '--task', 'main', '--reason', 'needs a network'])).code).toBe(0);
  expect([(await solve(GOAL, '--isolate', 'worktree')).code, roles()]).toEqual([0, 'write review']);
});

test('rescue does not take a skipped test for a pass', async () => {
  const { rungs } = await crew({ writers: [[sh(SKIP)]], files: { ...SECOND_TEST, ...ANY_COMMAND } });
  await rungs(['guard', '--', 'npm', 'test']);
  expect(await rungs(['rescue'])).toMatchObject({ code: 1, stderr: expect.stringContaining('skipped: adds two') });
});

test('in place, a changed package of a monorepo is built again before its sibling is tested', async () => {
  const files = {
    ...ONE_ROUND,
    '.gitignore': 'dist\n',
    'core/package.json': { type: 'module', main: 'dist/sum.js', scripts: { build: 'cp sum.js dist/' } },
    'core/sum.js': RIGHT,
    'core/dist/sum.js': RIGHT,
    'sum.js': "export { sum } from './core/dist/sum.js';\n",
  };
  const { solve } = await crew({ writers: [edits(wrong(1), 'core/sum.js')], reviews: [ACCEPT], files });
  expect((await solve('Tidy sum')).report).toMatchObject({
    outcome: 'failed',
    rounds: [{ criteria: [{ status: 'FAILED' }] }],
  });
});
