// Where a task stands against the table: its rungs, its limits, and what it needs from a person.

import { exactly } from '../base/money.ts';
import { lowestRung, rungIndex } from '../table/models.ts';
import { LIMITS, type Limit, type Role } from '../table/names.ts';
import type { Table } from '../table/schema.ts';
import type { Needs } from './receipt.ts';
import type { Repo, Step, Task } from './state.ts';

/** A reviewer is one rung above the author, and an unknown author is taken to be on the lowest. */
export function rungFor(table: Table, task: Task, role: Role): number {
  if (role === 'write') return task.ladder.rung;
  if (role === 'read' || role === 'plan') return lowestRung(table);
  const author = Math.max(0, rungIndex(table, task.claims.at(-1)?.rung));
  return Math.min(author + 1, table.rungs.length - 1);
}

/** The longest run of failures that share a finding. */
export const failuresAtRung = (task: Task): number =>
  Math.max(0, ...task.ladder.open.flatMap(({ findings }) => findings.map(({ streak }) => streak)));

/** For reviews that are running, or whose cost is unknown. */
export const reserved = (repo: Repo, task: Task): number =>
  [...repo.slots, ...repo.runs, ...repo.agents].reduce(
    (sum, it) => sum + (it.task === task.key ? (it.reserve_usd ?? 0) : 0),
    task.spend.held,
  );

export function usage(repo: Repo, task: Task): Record<Limit, number> {
  const held = reserved(repo, task);
  return {
    max_rung_climbs: task.ladder.climbs,
    max_review_launches: task.launches,
    max_total_review_usd: task.spend.review + held,
    max_task_usd: task.spend.usd + held,
  };
}

const STOPS: Record<Limit, Role[]> = {
  max_rung_climbs: ['write'],
  max_review_launches: ['review'],
  max_total_review_usd: ['review'],
  max_task_usd: ['write', 'review', 'plan', 'read'],
};

/** A grant counts a limit afresh from when it was given. */
export const usedOf = ({ state, task, now }: Step, limit: Limit): number =>
  usage(state.repo, task)[limit] -
  (task.grants.findLast((grant) => grant.until > now && limit in grant.from)?.from[limit] ?? 0);

/** The limits that one more agent in this role would pass. */
const limitsPassed = (step: Step, role: Role, reserve = 0): Limit[] =>
  LIMITS.filter((limit) => {
    const max = step.table.limits[limit];
    if (max === undefined || !STOPS[limit].includes(role)) return false;
    const left = exactly(max - usedOf(step, limit));
    return limit === 'max_rung_climbs' ? left < 0 : left <= 0 || (limit !== 'max_review_launches' && left < reserve);
  });

/** What is missing before an agent may start. `rung` is set if the rung that it would run on takes a grant. */
export function needsOf(step: Step, role: Role, rung: string | undefined, reserve?: number): Needs | undefined {
  const granted = step.task.grants.some((grant) => grant.until > step.now && grant.rung === rung);
  const needs = { rung: granted ? undefined : rung, limits: limitsPassed(step, role, reserve) };
  return needs.rung || needs.limits.length > 0 ? needs : undefined;
}

/** What the task's next writer or reviewer would need. */
export function nextNeeds(step: Step, role: Role): Needs | undefined {
  const rung = step.table.rungs[rungFor(step.table, step.task, role)];
  return needsOf(step, role, rung?.needs_grant ? rung.name : undefined, role === 'review' ? rung?.review_usd : 0);
}

/** All that is waiting for a person: the last refusal, the next writer, and the limits on the next review. */
export function pendingNeeds(step: Step): Needs | undefined {
  const [waiting, writer] = [step.task.waiting, nextNeeds(step, 'write')];
  const limits = [waiting, writer, nextNeeds(step, 'review')].flatMap((needs) => needs?.limits ?? []);
  const rung = waiting?.rung ?? writer?.rung;
  return rung || limits.length > 0 ? { rung, limits: LIMITS.filter((limit) => limits.includes(limit)) } : undefined;
}
