// A command from its start receipt to its final one.

import { keepLatest } from '../base/lists.ts';
import { agentOf } from './agents.ts';
import type { ReceiptOf } from './receipt.ts';
import { remember } from './reruns.ts';
import { countVerdict } from './reviews.ts';
import { spend } from './spend.ts';
import type { Effect, Run, Step } from './state.ts';
import { countTests } from './tests.ts';

const MAX_OPEN_RUNS = 200;

export function runStarted({ state: { repo }, task }: Step, run: ReceiptOf<'run'>): void {
  repo.runs = keepLatest(repo.runs, { seq: repo.seq, ...run }, MAX_OPEN_RUNS);
  if (!run.test) task.launches++;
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

  if (!check.result) return { class: 'NOT_COUNTED', ...cost };
  if (!check.test) return { ...countVerdict(step, check), ...cost };
  const attempt = repo.worktrees.find(({ path }) => path === check.worktree)?.attempt;
  if (attempt) attempt.lastRun = check;
  return countTests(step, check, check.test, run);
}

/** A review that ran to its end and names no cost keeps its reservation. One that was cut short frees it. */
function settle(
  { task }: Step,
  { cost_usd, launches = 1, execution, reason, rung }: ReceiptOf<'check'>,
  run?: Run,
): Effect {
  if (run) task.launches = Math.max(0, task.launches + launches - 1);
  spend(task, 'review', rung, cost_usd ?? 0);
  if (cost_usd !== undefined || launches === 0 || reason === 'QUOTA' || reason === 'AUTH') return {};
  task.spend.unknown++;
  if (execution === 'COMPLETED') task.spend.held += run?.reserve_usd ?? 0;
  return { unknown_cost: true };
}
