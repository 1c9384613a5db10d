// A repository whose ledger has some of everything, written by the real hooks and guard.
import { join } from 'node:path';
import { hooksOf } from './hooks.ts';
import { asLines } from './ledger.ts';
import { PROJECT, RIGHT, wrong } from './project.ts';
import { makeWorld } from './world.ts';

export const HOSTILE = '=HYPERLINK("x") <img src=x onerror="document.title=1"></script> \u001b[31m\u009b2J';

/** Task `main` climbs and comes down; task `totals` is left on R2 with a finding open, as its second writer
 * really ran on R1. Each agent costs $0.20 or $0.40. */
export async function eventful() {
  const world = makeWorld({ files: { ...PROJECT, '~/.rungs/tiers.yaml': 'mode: enforce' } });
  const { send, sample } = hooksOf(world);
  let serial = 0;
  async function attempt(code, model, { prompt = 'Fix it', ranOn = model } = {}) {
    const id = `a${++serial}`;
    const own = { transcript_path: join(world.home, 'session.jsonl') };
    for (const payload of [sample.spawn(id, { prompt, description: 'Work' }), sample.spawned(id, id), sample.start(id)])
      await send({ ...payload, ...own });
    const line = { type: 'assistant', message: { id, model: `claude-${ranOn}-5-6`, usage: { output_tokens: 20_000 } } };
    world.write({ 'sum.js': code, [`~/session/subagents/agent-${id}.jsonl`]: asLines([line]) });
    await send({ ...sample.stop(id, 'Done.', { effort: 'medium' }), ...own });
    await world.rungs(['guard', '--', 'node', '--test']);
  }
  await attempt(wrong(1), 'sonnet');
  await attempt(wrong(2), 'sonnet');
  await attempt(RIGHT, 'opus');
  await world.rungs(['guard', '--', 'node', '--test']);
  await attempt(wrong(3), 'sonnet', { prompt: '[task:totals]' });
  await attempt(wrong(4), 'sonnet', { prompt: '[task:totals]', ranOn: 'opus' });
  return world;
}
