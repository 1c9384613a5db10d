// A command from its start receipt to its final one.
import type { ReceiptOf } from '../ledger/receipt.ts';
import { agentOf } from './agents.ts';
import { countVerdict } from './reviews.ts';
import { type Effect, keepLatest, type Step } from './state.ts';
import { countTests } from './tests.ts';

const MAX_OPEN_RUNS = 200;

export function runStarted({ state: { repo }, task }: Step, run: ReceiptOf<'run'>): void {
  repo.runs = keepLatest(repo.runs, { ...run, seq: repo.seq }, MAX_OPEN_RUNS);
  if (!run.test) task.launches++;
}

export function runEnded(step: Step, check: ReceiptOf<'check'>): Effect {
  const { state, task } = step;
  const { repo } = state;
  const run = repo.runs.find(({ id }) => id === check.run);
  repo.runs = repo.runs.filter((it) => it !== run);

  if (run && !check.test) {
    task.launches = Math.max(0, task.launches + (check.launches ?? 1) - 1);
    settle(step, check.cost_usd ?? (check.launches === 0 ? 0 : undefined), run.reserve_usd);
  }
  const agent = agentOf(repo, check.agent);
  if (agent && !check.test) agent.gaveVerdict = true;

  if (!check.result) return { class: 'NOT_COUNTED' };
  if (!check.test) return countVerdict(step, check);
  const attempt = repo.worktrees.find(({ path }) => path === check.worktree)?.attempt;
  if (attempt) attempt.lastRun = check;
  return countTests(step, check, check.test, run);
}

/** A review whose cost is unknown keeps its reservation. */
function settle({ task: { spend } }: Step, usd: number | undefined, reserved = 0): void {
  spend.usd += usd ?? 0;
  spend.review += usd ?? 0;
  if (usd !== undefined) return;
  spend.unknown++;
  spend.held += reserved;
}
