// The repricing of what the real clients have just written, with nothing installed.
import { expect, test } from 'vitest';
import { repriceIn } from '../support/transcripts.ts';
import { makeWorld } from '../support/world.ts';
import { claude } from './rig/claude.ts';
import { codex } from './rig/codex.ts';
import { sh, spawn } from './rig/script.ts';

test("Claude Code: the main agent's requests, each once, across a fork of the session", async () => {
  const world = makeWorld();
  const first = await claude.run(world, { main: [sh('true'), spawn('w')], w: [sh('true')] });
  const fork = await claude.run(world, { main: [] }, { args: ['--continue', '--fork-session'] });
  const made = [first, fork].map(({ requests }) => requests.filter(({ who }) => who === 'main').length);

  expect(made).toEqual([3, 1]);
  // On opus each is 1,000 × 4 + 200 × 20 + 5,000 × 0.2 + 300 × 5 millionths of a dollar, and half of that on sonnet.
  expect(await repriceIn(world)).toMatchObject([
    { requests: 3, baselineUsd: 0.0315, ladderUsd: 0.01575, moves: 0 },
    { requests: 1, baselineUsd: 0.0105, ladderUsd: 0.00525, moves: 0 },
  ]);
});

test("Claude Code: plan mode stays on the person's model", async () => {
  const world = makeWorld();
  await claude.run(world, { main: [sh('true')] }, { mode: 'plan' });
  const [{ baselineUsd, ladderUsd }] = await repriceIn(world);
  expect([baselineUsd, ladderUsd]).toEqual([0.021, 0.021]);
});

test('Claude Code: a compaction while on sonnet is read uncached on opus', async () => {
  const world = makeWorld();
  await claude.run(world, { main: [] });
  const { env } = await claude.mock(world, { main: [] });
  await world.run('claude', ['-p', '/compact', '--continue'], { env, timeout: 100_000 });
  // 6,500 × (4 − 0.2)
  expect(await repriceIn(world)).toMatchObject([{ requests: 1, lostCacheUsd: 0.0247 }]);
});

test("Codex: the main agent's requests, each once, and none of a sub-agent's", async () => {
  const world = makeWorld();
  const { requests } = await codex.run(world, { main: [sh('true'), spawn('w')], w: [sh('true')] });
  const made = requests.filter(({ child }) => !child).length;
  const [result, ...others] = await repriceIn(world);

  expect([result.requests, others]).toEqual([made, []]);
  // On sol each is 6,000 × 2 + 2,000 × 10 + 4,000 × 0.1 millionths of a dollar, and half of that on terra.
  expect(result.baselineUsd).toBeCloseTo(made * 0.0324, 6);
  expect(result.ladderUsd).toBeCloseTo(made * 0.0162, 6);
});
