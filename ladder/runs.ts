// A command from its start receipt to its final one.

import { keepLatest } from '../base/lists.ts';
import { heardFrom } from './agents.ts';
import { addTo, reviewItem } from './bill.ts';
import type { ReceiptOf } from './receipt.ts';
import { remember } from './reruns.ts';
import { countResult } from './results.ts';
import type { Effect, Run, Step } from './state.ts';
import { agentOf } from './state.ts';

const MAX_OPEN_RUNS = 200;

export function runStarted({ state: { repo }, job }: Step, run: ReceiptOf<'run'>): void {
  repo.runs = keepLatest(repo.runs, { seq: repo.seq, ...run }, MAX_OPEN_RUNS);
  if (!run.test) job.launches++;
}

export function runEnded(step: Step, check: ReceiptOf<'check'>): Effect {
  const { state, task } = step;
  const { repo } = state;
  const run = repo.runs.find(({ id }) => id === check.run);
  repo.runs = repo.runs.filter((it) => it !== run);

  if (check.needs) task.waiting = check.needs;
  const cost = check.run && !check.test ? settle(step, check, run) : {};
  remember(repo, check, run);
  const agent = agentOf(repo, check.agent);
  if (agent && !check.test) agent.gaveVerdict = true;

  const { result, session } = check;
  if (result || check.test) repo.unchecked = undefined;
  if (session) heardFrom(repo, { ...check, session, client: run?.watch?.client });
  return { ...(result ? countResult(step, { ...check, result }, run) : { class: 'NOT_COUNTED' }), ...cost };
}

/** A review that ran to its end and names no cost keeps its reservation. One that was cut short frees it. */
function settle({ task, job }: Step, check: ReceiptOf<'check'>, run?: Run): Effect {
  const { cost_usd, launches = 1, execution, reason } = check;
  const item = reviewItem(check);
  if (run) job.launches = Math.max(0, job.launches + launches - 1);
  addTo(task.spend, item);
  if (cost_usd !== undefined || launches === 0 || reason === 'QUOTA' || reason === 'AUTH') return {};
  task.spend.unknown++;
  if (execution === 'COMPLETED' && item.estimate === 0) task.spend.held += run?.reserve_usd ?? 0;
  return { unknown_cost: true };
}
