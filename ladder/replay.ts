// The rung is a function of the receipts and the table, and of nothing else.

import { hash } from '../base/hash.ts';
import type { Table } from '../table/schema.ts';
import { linked, spawned, started, stopped } from './agents.ts';
import { claim } from './claims.ts';
import { classed } from './classes.ts';
import { billed, halted } from './costs.ts';
import { grant, lift, reset, use, waive } from './orders.ts';
import { wasSaid, wentOut } from './outages.ts';
import { quotaRead } from './quota.ts';
import type { Receipt } from './receipt.ts';
import { runEnded, runStarted } from './runs.ts';
import { adviceOf, keepTask, stepAt, takeSeat } from './seats.ts';
import type { Effect, Repo, State, Step } from './state.ts';
import { moved, sessionChanged } from './steer/moves.ts';

/** An event is known again for at least this many later receipts. */
const SEEN = 1000;

/** Each list of ids as a set, made once for a long replay. */
const indexes = new WeakMap<string[], Set<string>>();

/** The settings that a replay depends on. A cached state holds for as long as these do. */
export const rulesId = (table: Table): string =>
  hash(
    table.rungs.map(({ name, review_only, needs_grant }) => [name, review_only, needs_grant]),
    [table.failures_per_rung, table.max_failed_rounds, table.stalled_rounds, table.stall_similarity],
    [table.stale_after_claims, table.baseline_climbs, table.idle_hours, table.grant_hours, table.briefing.failures],
    table.limits.max_quota_percent,
  );

function indexOf(ids: string[]): Set<string> {
  const index = indexes.get(ids) ?? new Set(ids);
  indexes.set(ids, index);
  return index;
}

export const hasSeen = ({ repo }: State, id: string): boolean => indexOf(repo.seen).has(id);

/** Brings `state` up to date with one more receipt. `sees` is shown its job as it stood before. */
export function apply(state: State, table: Table, receipt: Receipt, sees?: (step: Step) => void): Effect {
  if (hasSeen(state, receipt.id)) return {};
  const { repo } = state;
  repo.seq++;
  indexOf(repo.seen).add(receipt.id);
  if (repo.seen.push(receipt.id) > 1.25 * SEEN) repo.seen = repo.seen.slice(-SEEN);

  const now = Date.parse(receipt.at);
  const step = stepAt(state, table, now, whoseIs(repo, receipt));
  keepTask(state, step.task, now, receipt.named);
  if (isWork(receipt)) takeSeat(step);
  sees?.(step);
  return dispatch(step, receipt) ?? {};
}

/** Whether it makes its job the task's latest. */
function isWork(receipt: Receipt): boolean {
  if (receipt.kind === 'check') return receipt.result !== undefined;
  if (receipt.kind === 'told') return !receipt.about;
  return receipt.kind === 'run'
    ? !receipt.test
    : !['link', 'start', 'stop', 'cost', 'revoke', 'outage', 'use', 'move', 'session', 'halt', 'quota'].includes(
        receipt.kind,
      );
}

function whoseIs(repo: Repo, receipt: Receipt): Parameters<typeof stepAt>[3] {
  const { task, named } = receipt;
  // What Rungs launches has a session of its own, and works in the terminal's job.
  if (receipt.kind === 'spawn' && receipt.door === 'launch') return { task, named };
  const slot = receipt.kind === 'stop' && repo.slots.find(({ id }) => id === receipt.spawn);
  return slot ? { task, session: slot.session, worktree: slot.worktree } : receipt;
}

// biome-ignore lint/suspicious/noConfusingVoidType: most receipts have no effect to report
function dispatch(step: Step, receipt: Receipt): Effect | void {
  const { state, table, task, job, seat } = step;
  switch (receipt.kind) {
    case 'spawn':
      return spawned(step, receipt);
    case 'link':
      return linked(state.repo, receipt);
    case 'start':
      return started(state.repo, receipt);
    case 'stop':
      return stopped(step, receipt);
    case 'cost':
      return billed(step, receipt);
    case 'halt':
      return halted(step, receipt);
    case 'quota':
      return quotaRead(state.repo, receipt);
    case 'claim': {
      const { worktree, tree, log, branch } = receipt;
      return claim(step, { worktree, tree, author: { log }, begun: state.repo.seq }, branch);
    }
    case 'run':
      return runStarted(step, receipt);
    case 'check':
      return runEnded(step, receipt);
    case 'class':
      return classed(step, receipt);
    case 'waive':
      return waive(step, receipt);
    case 'grant':
      return grant(step, receipt);
    case 'revoke':
      task.grants = [];
      return;
    case 'reset':
      return reset(step, receipt);
    case 'use':
      return use(step, receipt);
    case 'lift':
      return lift(step, receipt);
    case 'move':
      return moved(step, receipt);
    case 'session':
      return sessionChanged(step, receipt);
    case 'outage':
      return wentOut(state.repo, receipt);
    case 'told':
      if (receipt.about) return wasSaid(state.repo, receipt.about);
      for (const it of seat ? [seat] : job.seats) it.advised = adviceOf(table, job);
  }
}
