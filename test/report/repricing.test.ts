// Every figure is worked out from data/prices.yaml, in dollars per million tokens:
//   sonnet  input 2, output 10, read 0.1, written for an hour 4      terra  input 1, output 5, read 0.05
//   opus    input 4, output 20, read 0.2, written for an hour 8      sol    input 2, output 10, read 0.1
//                                                                    astra  input 8, output 40, read 0.4
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { repricing } from '../../bench/repricing.ts';
import { claudeLines, codexLines, reprice } from '../support/transcripts.ts';
import { makeWorld } from '../support/world.ts';

const ASTRA = { own: { codex: { model: 'gpt-6.2-astra', effort: 'medium' } } };
const inClaude = async (write, terms) =>
  (await reprice({ '~/.claude/projects/p/s.jsonl': claudeLines(write) }, terms))[0];
const inCodex = async (write, terms) => (await reprice({ '~/.codex/sessions/s.jsonl': codexLines(write) }, terms))[0];

describe('Claude Code', () => {
  const calm = (it) => it.prompt().request(0, 10_000, 1000).request(10_000, 2000, 500);

  test('a calm conversation runs on sonnet, and a streamed message counts once', async () => {
    // 12,000 × 8 + 10,000 × 0.2 + 1,500 × 20
    expect(await inClaude(calm)).toMatchObject({
      ...{ requests: 2, baselineUsd: 0.128, ladderUsd: 0.064, lostCacheUsd: 0 },
      ...{ moves: 0, climbed: false, replanned: false },
    });
  });

  test("the person's model is the transcript's, unless one is given", async () => {
    const onSonnet = (it) => calm(it.on('claude-sonnet-5-6'));
    expect(await inClaude(onSonnet)).toMatchObject({ baselineUsd: 0.064, ladderUsd: 0.064 });
    expect(await inClaude(onSonnet, { own: { claude: { model: 'opus' } } })).toMatchObject({ baselineUsd: 0.128 });
    expect((await inClaude((it) => calm(it.on('claude-opus-99')))).baselineUsd).toBeUndefined();
  });

  // Three red runs on sonnet, with one edit before each: 100,000 × 4 + 5 × 100,000 × 0.1 = 0.45.
  // The run that passes is asked for on opus, which writes the cache anew: 100,000 × 8 = 0.8.
  const stuck = (it) => {
    it.prompt().request(0, 100_000).edit().request(100_000).test(false);
    for (let n = 0; n < 2; n++) it.request(100_000).edit().request(100_000).test(false);
    return it.request(100_000).edit().test(true);
  };

  test('a climb loses the cache, and a large warm one keeps the agent up', async () => {
    expect(await inClaude((it) => stuck(it).wait(50).prompt().request(100_000))).toMatchObject({
      ...{ baselineUsd: 0.94, ladderUsd: 1.27, lostCacheUsd: 0.78 },
      ...{ moves: 1, climbed: true },
    });
  });

  test('it comes down once the cache is cold, but not if the request shows that it was warm', async () => {
    // Even the 10,000 that were read are written: 100,000 × 4.
    const cold = await inClaude((it) => stuck(it).wait(61).prompt().request(10_000, 90_000));
    expect(cold).toMatchObject({ ladderUsd: 1.65, lostCacheUsd: 0.819, moves: 2 });
    expect(await inClaude((it) => stuck(it).wait(61).prompt().request(100_000))).toMatchObject({ moves: 1 });
  });

  test("a compaction reads the whole conversation uncached, at the price of the person's model", async () => {
    // 150,000 × 4 on sonnet. Then, on opus, 150,000 × 4 in place of × 0.2, and a summary of 1,000 × 20.
    const compacted = await inClaude((it) => it.prompt().request(0, 150_000).compact(1000));
    expect(compacted).toMatchObject({ baselineUsd: 1.25, ladderUsd: 1.22, lostCacheUsd: 0.57, moves: 0 });
  });

  test.each([
    ['its prompt', (it) => it.prompt({ permissionMode: 'plan' })],
    ['a call that enters it', (it) => it.tool('EnterPlanMode')],
    ['nothing but its end', (it) => it.prompt()],
  ])('plan mode, known by %s, runs on opus, and a short conversation comes down after it', async (_, enter) => {
    const planned = await inClaude((it) =>
      enter(it.prompt().request(0, 10_000)).request(10_000).tool('ExitPlanMode').request(10_000),
    );
    // 10,000 × (4 + 8 + 4)
    expect(planned).toMatchObject({ ladderUsd: 0.16, moves: 2, climbed: false, replanned: true });
  });

  test('someone who plans on opus and works on sonnet is not kept on opus for its cache', async () => {
    const result = await inClaude((it) => {
      it.prompt({ permissionMode: 'plan' }).request(0, 100_000).tool('ExitPlanMode');
      it.on('claude-sonnet-5-6').request(0, 100_000).request(100_000);
    });
    expect(result).toMatchObject({ baselineUsd: 1.21, ladderUsd: 1.21, lostCacheUsd: 0 });
  });

  test('a change of model that the person made holds', async () => {
    const chosen = await inClaude((it) =>
      it.on('claude-sonnet-5-6').prompt().request(0, 10_000).on('claude-opus-5-6').prompt().request(0, 10_000),
    );
    expect(chosen).toMatchObject({ baselineUsd: 0.12, ladderUsd: 0.12, moves: 0 });
  });

  test('a resumed copy counts only its own requests, and a sub-agent none', async () => {
    const all = await reprice({
      '~/.claude/projects/p/a.jsonl': claudeLines(calm),
      '~/.claude/projects/p/b.jsonl': claudeLines((it) => calm(it).prompt().request(12_000)),
      '~/.claude/projects/p/gone/subagents/agent-a1.jsonl': claudeLines(calm).replaceAll('msg_', 'other_'),
    });
    expect(all.map(({ requests }) => requests)).toEqual([2, 1]);
  });
});

describe('Codex', () => {
  const calm = (it) => it.prompt().request(20_000, 0, 1000).prompt().request(1000, 20_000);

  test.each([false, true])('each request counts once (with usage records: %s)', async (records) => {
    // 21,000 × 8 + 20,000 × 0.4 + 1,000 × 40
    const result = await inCodex((it) => calm(it.with({ records })), ASTRA);
    expect(result).toMatchObject({ requests: 2, baselineUsd: 0.216, ladderUsd: 0.027, moves: 0 });
  });

  test('if the first turn cannot start low, the second pays for the move', async () => {
    const result = await inCodex((it) => it.prompt().request(10_000).prompt().request(0, 10_000), {
      ...ASTRA,
      firstTurnOnOwn: true,
    });
    expect(result).toMatchObject({ ladderUsd: 0.09, lostCacheUsd: 0.0095, moves: 1 });
  });

  // Each request reads 100,000: 0.005 on terra, 0.01 on sol, and 0.2 on sol without its cache.
  const reds = (it, count) => {
    for (let n = 0; n < count; n++) it.edit().test(false).request(0, 100_000);
    return it;
  };

  test('a climb takes effect at the next turn, and a step of effort loses the cache too', async () => {
    const stuck = (it) => reds(it.prompt(), 3).request(0, 100_000);
    expect(await inCodex(stuck, ASTRA)).toMatchObject({ ladderUsd: 0.02, moves: 0, climbed: false });
    // The first failures count as terra's, though sol really made them, so it takes two more to reach a higher effort.
    const twice = await inCodex((it) => reds(stuck(it).prompt(), 2).prompt().request(0, 100_000), ASTRA);
    expect(twice).toMatchObject({ ladderUsd: 0.43, lostCacheUsd: 0.38, moves: 2, climbed: true });
  });

  test.each([true, false])('a fork counts only its own requests (its original is there: %s)', async (isThere) => {
    const fork = (id) => codexLines((it) => calm(it).fork(id).prompt().request(0, 21_000));
    const files = { '~/.codex/sessions/b.jsonl': fork('b'), '~/.codex/sessions/c.jsonl': fork('c') };
    const all = await reprice({ ...(isThere && { '~/.codex/sessions/a.jsonl': codexLines(calm) }), ...files });
    expect(all.map(({ requests }) => requests)).toEqual(isThere ? [2, 1, 1] : [1, 1]);
  });
});

describe('the benchmark', () => {
  const files = (claude, codex) => ({
    [`${claude}/a.jsonl`]: claudeLines((it) => it.prompt().request(0, 10_000)),
    [`${codex}/b.jsonl`]: codexLines((it) => it.prompt().request(10_000)),
  });

  test.each([
    ['a home', files('.claude/projects/p', '.codex/sessions/2027')],
    ['any folder', files('one', 'one/two')],
  ])('reprices the transcripts in %s', async (_, files) => {
    const text = await repricing(makeWorld({ git: false, files }).cwd);
    expect(text).toContain('The ladder comes to 0.500 of always-opus (target 0.6: met).');
    expect(text).toContain('The ladder comes to 0.125 of always-astra (target 0.3: met).');
    expect(text).toMatch(/^A repricing, not a saving.*never come down.*first turn cannot start low +1\.000/s);
  });

  test('says when a folder holds none, or is not there', async () => {
    const { cwd } = makeWorld({ git: false, files: { 'other.jsonl': '{"a":1}\n' } });
    await expect(repricing(cwd)).rejects.toThrow(`${cwd} holds no conversation of Claude Code or Codex.`);
    await expect(repricing(join(cwd, 'gone'))).rejects.toThrow('is not a folder');
  });
});
