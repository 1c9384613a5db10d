// Where a job stands against the table: its rungs, its limits, and what it needs from a person.
import { exactly } from '../base/money.ts';
import { lowestRung, reviewerRung, rungName, secondRung } from '../table/models.ts';
import { LIMITS, type Limit, type Role } from '../table/names.ts';
import { holdOf } from './hold.ts';
import type { Needs } from './receipt.ts';
import type { Repo, Step, Task } from './state.ts';

export function rungFor(step: Step, role: Role): number {
  const { table, job } = step;
  const { rung, offered } = job.position;
  if (role === 'read') return lowestRung(table);
  if (role === 'review') return reviewerRung(table, job.author?.rung);
  const earned = offered !== undefined && isGranted(step, rungName(table, offered)) ? offered : rung;
  const writing = holdOf(step)?.index ?? earned;
  return role === 'write' ? writing : Math.max(writing, secondRung(table));
}

/** To hold a task on a rung is to grant it. */
export const isGranted = ({ task, now }: Step, rung: string | undefined): boolean =>
  [...task.grants, task.hold].some((grant) => grant && grant.until > now && grant.rung === rung);

/** For reviews that are running, or whose cost is unknown. */
export const reserved = (repo: Repo, task: Task): number =>
  [...repo.slots, ...repo.runs, ...repo.agents].reduce(
    (sum, it) => sum + (it.task === task.key ? (it.reserve_usd ?? 0) : 0),
    task.spend.held,
  );

export function usage({ state, task, job }: Step): Record<Limit, number> {
  const held = reserved(state.repo, task);
  const { climbs, reviewsFrom = task.named ? 0 : job.launches } = job.position;
  return {
    max_rung_climbs: climbs,
    max_review_launches: Math.max(0, job.launches - reviewsFrom),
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
export function usedOf(step: Step, limit: Limit): number {
  const { launches, renewed, position } = step.job;
  const used = usage(step)[limit];
  const from = step.task.grants.findLast(({ until, from }) => until > step.now && limit in from)?.from[limit];
  if (from === undefined) return used;
  // These two are a job's own counts, and the allowance lapses when one starts again.
  if (limit === 'max_review_launches') return Math.min(used, launches - (renewed.launches ?? 0));
  if (limit !== 'max_rung_climbs') return used - from;
  return renewed.climbs && renewed.climbs.seq > position.since ? used - renewed.climbs.count : used;
}

/** The limits that one more agent in this role would pass. */
const limitsPassed = (step: Step, role: Role, reserve = 0): Limit[] =>
  LIMITS.filter((limit) => {
    const max = step.table.limits[limit];
    if (max === undefined || !STOPS[limit].includes(role)) return false;
    // Under a hold, climbs raise nothing.
    if (limit === 'max_rung_climbs' && holdOf(step)) return false;
    const left = exactly(max - usedOf(step, limit));
    return limit === 'max_rung_climbs' ? left < 0 : left <= 0 || (limit !== 'max_review_launches' && left < reserve);
  });

/** What is missing before an agent may start. `rung` is set if the rung that it would run on takes a grant. */
export function needsOf(step: Step, role: Role, rung: string | undefined, reserve?: number): Needs | undefined {
  const needs = { rung: isGranted(step, rung) ? undefined : rung, limits: limitsPassed(step, role, reserve) };
  return needs.rung || needs.limits.length > 0 ? needs : undefined;
}

/** What the job's next writer or reviewer would need. */
export function nextNeeds(step: Step, role: Role): Needs | undefined {
  const rung = step.table.rungs[rungFor(step, role)];
  return needsOf(step, role, rung?.needs_grant ? rung.name : undefined, role === 'review' ? rung?.review_usd : 0);
}

/** The rung that a stuck main agent has earned, while it lacks its grant. */
export function unapproved(step: Step): Needs | undefined {
  const rung = step.table.rungs[step.job.position.offered ?? -1]?.name;
  return rung && !isGranted(step, rung) ? { rung, limits: [] } : undefined;
}

/** All that is waiting for a person: the last refusal, the next writer, and the limits on the next review. */
export function pendingNeeds(step: Step): Needs | undefined {
  const [waiting, writer] = [step.task.waiting, nextNeeds(step, 'write')];
  const limits = [waiting, writer, nextNeeds(step, 'review')].flatMap((needs) => needs?.limits ?? []);
  const rung = waiting?.rung ?? writer?.rung;
  return rung || limits.length > 0 ? { rung, limits: LIMITS.filter((limit) => limits.includes(limit)) } : undefined;
}
