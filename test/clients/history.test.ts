import { expect, test } from 'vitest';
import { makeWorld } from '../support/world.ts';
import { claude } from './rig/claude.ts';
import { codex } from './rig/codex.ts';
import { sh, spawn } from './rig/script.ts';

test("--history matches the mocks' tokens on what both real clients wrote, with nothing installed", async () => {
  const world = makeWorld();
  const work = { w: [sh('true')], f: [sh('true')], cheap: [] };
  const one = await claude.run(
    world,
    {
      main: [spawn('w', { type: 'Explore' }), spawn('f', { type: 'fork' }), spawn('cheap', { model: 'haiku' })],
      ...work,
    },
    { env: { CLAUDE_CODE_FORK_SUBAGENT: '1' } },
  );
  const two = await codex.run(world, {
    main: [sh('true'), spawn('w', { fork_turns: 'none' }), spawn('f'), spawn('cheap', { model: 'gpt-6-luna' })],
    ...work,
  });
  const requests = [...one.requests.filter(({ agent }) => agent), ...two.requests.filter(({ child }) => child)];
  const past = JSON.parse((await world.rungs(['report', '--history', '--json'])).stdout);

  const each = {
    claude: { input: 1000, output: 200, cache_read: 5000, cache_write: 300 },
    gpt: { input: 6000, output: 2000, cache_read: 4000, cache_write: 0 },
  };
  expect([past.agents, past.by_model.length, requests.length]).toEqual([6, 4, 10]);
  const all = [...one.requests, ...two.requests];
  expect(past).toMatchObject({ requests: all.length, unread: [], agents_without_transcript: 0 });
  expect(past.total_usd).toBeCloseTo(past.session_usd + past.spend_usd);
  const sums = [...past.by_model.map((it) => [it, requests]), ...past.total_by_model.map((it) => [it, all])];
  for (const [{ model, tokens }, among] of sums) {
    const count = among.filter((request) => request.model === model).length;
    expect(tokens, model).toMatchObject(
      Object.fromEntries(Object.entries(each[model.split('-')[0]]).map(([kind, size]) => [kind, size * count])),
    );
  }
  expect(
    past.placed_lower.map((it) => `${it.type} ${it.model} ${it.usd} ${it.same_tokens_at_that_rung_usd}`).sort(),
  ).toEqual([
    'Explore claude-opus-5-6 0.021 0.0105',
    'fork claude-opus-5-6 0.021 0.0105',
    'write gpt-6.2-sol 0.1296 0.0648',
  ]);
  expect((await world.rungs(['report', '--history'])).stdout).toMatch(
    /in 2 conversations.*changed \d of 6 sub-agents.*not a saving.*Next step/s,
  );
});
