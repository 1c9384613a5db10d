// The rung is a function of the receipts and the table, and of nothing else.

import { hash } from '../base/hash.ts';
import { HOUR } from '../base/time.ts';
import { lowestRung, rungIndex } from '../table/models.ts';
import type { Table } from '../table/schema.ts';
import { billed, linked, spawned, started, stopped } from './agents.ts';
import { makeClaim } from './claims.ts';
import { classed } from './classes.ts';
import { close } from './climb.ts';
import { has, sameFinding, showFinding } from './findings.ts';
import { usage } from './limits.ts';
import type { Receipt, ReceiptOf } from './receipt.ts';
import { runEnded, runStarted } from './runs.ts';
import { type Effect, freshLadder, type State, type Step, taskAt } from './state.ts';

/** An event is known again for at least this many later receipts. */
const SEEN = 1000;

/** Each list of ids as a set, made once for a long replay. */
const indexes = new WeakMap<string[], Set<string>>();

/** The settings that a replay depends on. A cached state holds for as long as these do. */
export const rulesId = (table: Table): string =>
  hash(
    table.rungs.map(({ name, review_only }) => [name, review_only]),
    [table.failures_per_rung, table.max_failed_rounds, table.stalled_rounds, table.stall_similarity],
    [table.stale_after_claims, table.baseline_climbs, table.idle_hours, table.grant_hours, table.briefing.failures],
  );

function indexOf(ids: string[]): Set<string> {
  const index = indexes.get(ids) ?? new Set(ids);
  indexes.set(ids, index);
  return index;
}

export const hasSeen = ({ repo }: State, id: string): boolean => indexOf(repo.seen).has(id);

/** Brings `state` up to date with one more receipt. */
export function apply(state: State, table: Table, receipt: Receipt): Effect {
  if (hasSeen(state, receipt.id)) return {};
  const { repo } = state;
  repo.seq++;
  indexOf(repo.seen).add(receipt.id);
  if (repo.seen.push(receipt.id) > 1.25 * SEEN) repo.seen = repo.seen.slice(-SEEN);

  const now = Date.parse(receipt.at);
  const task = taskAt(state, table, receipt.task, now);
  state.tasks.set(task.key, task);
  task.lastAt = Math.max(task.lastAt, now);
  task.named ||= receipt.named === true;
  return dispatch({ state, table, task, now }, receipt) ?? {};
}

// biome-ignore lint/suspicious/noConfusingVoidType: most receipts have no effect to report
function dispatch(step: Step, receipt: Receipt): Effect | void {
  const { state, task } = step;
  switch (receipt.kind) {
    case 'spawn':
      return spawned(step, receipt);
    case 'link':
      return linked(step, receipt);
    case 'start':
      return started(step, receipt);
    case 'stop':
      return stopped(step, receipt);
    case 'cost':
      return billed(step, receipt);
    case 'claim': {
      const { worktree, tree, log, branch } = receipt;
      return makeClaim(step, { worktree, tree, log, begun: state.repo.seq }, branch);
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
    case 'told':
      task.news = undefined;
  }
}

function waive(step: Step, { finding }: ReceiptOf<'waive'>): Effect {
  const { state, task } = step;
  const test = [...task.ladder.open, ...task.baseline].find(({ findings }) => has(findings, finding))?.test;
  if (test) state.repo.waived.push({ finding, test });
  return { move: close(step, (open) => sameFinding(open, finding), 'waive', `${showFinding(finding)} was waived`) };
}

function grant({ state, table, task, now }: Step, { rung, limits }: ReceiptOf<'grant'>): void {
  const used = usage(state.repo, task);
  const from = Object.fromEntries(limits.map((limit) => [limit, used[limit]]));
  task.grants = [
    ...task.grants.filter(({ until }) => until > now),
    { until: now + table.grant_hours * HOUR, rung, from },
  ];
  task.waiting = undefined;
}

/** The place on the ladder starts again. Spend stays, and so does what is known about the work. */
function reset({ state, table, task }: Step, { to }: ReceiptOf<'reset'>): void {
  task.start = lowestRung(table);
  task.ladder = { ...freshLadder(Math.max(task.start, rungIndex(table, to))), climbedSeq: state.repo.seq };
  Object.assign(task, {
    class: undefined,
    launches: 0,
    blocked: [],
    accepted: undefined,
    waiting: undefined,
    news: undefined,
  });
  for (const { from } of task.grants) {
    delete from.max_rung_climbs;
    delete from.max_review_launches;
  }
}
