// Where a job stands against the table: its rungs, its limits, and what it needs from a person.
import { exactly } from '../base/money.ts';
import { lowestRung, reviewerRung, rungName, secondRung } from '../table/models.ts';
import { BUDGETS, type Budget, LIMITS, type Limit, type Role } from '../table/names.ts';
import { counted } from './bill.ts';
import { holdOf } from './hold.ts';
import type { Needs } from './receipt.ts';
import { agentOf, type Repo, type Spender, type Step, type Task } from './state.ts';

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

/** All that counts toward a limit, whatever has been granted. */
export function usage(step: Step, limit: Limit): number {
  const { state, task, job } = step;
  const { spend } = task;
  const { climbs, reviewsFrom = task.named ? 0 : job.launches } = job.position;
  if (limit === 'max_rung_climbs') return climbs;
  if (limit === 'max_review_launches') return Math.max(0, job.launches - reviewsFrom);
  if (limit === 'max_total_review_usd')
    return (spend.byRole.review ?? 0) + spend.reviewEstimate + reserved(state.repo, task);
  return limit === 'max_task_usd' ? counted(spend) + reserved(state.repo, task) : (spenderOf(step, limit).spent ?? 0);
}

/** From a terminal, the session or agent is the one that has been stopped, or else the task's latest session. */
function spenderOf(
  { state: { repo }, task, seat, agent, periods }: Step,
  limit: Exclude<Budget, 'max_task_usd'>,
): Spender {
  const isHalted = ({ haltedOn }: Spender) => haltedOn === task.key;
  if (limit === 'max_agent_usd') return (agent ? agentOf(repo, agent) : repo.agents.findLast(isHalted)) ?? {};
  if (limit === 'max_session_usd')
    return (
      repo.sessions.findLast((it) => (seat ? it.id === seat.session : isHalted(it))) ??
      repo.sessions.findLast((it) => !seat && it.meter?.task === task.key) ??
      {}
    );
  const period = periods?.()[limit === 'max_day_usd' ? 'day' : 'week'];
  return { spent: period?.usd, renewed: period?.renewed };
}

const ALL: Role[] = ['write', 'review', 'plan', 'read'];

/** Whose start a limit stops. An agent's or a session's own limit stops that one alone. */
const STOPS: Record<Limit, Role[]> = {
  max_rung_climbs: ['write'],
  max_review_launches: ['review'],
  max_total_review_usd: ['review'],
  max_task_usd: ALL,
  max_agent_usd: [],
  max_session_usd: [],
  max_day_usd: ALL,
  max_week_usd: ALL,
};

const isOnTask = (limit: Limit): limit is Exclude<Limit, Budget> | 'max_task_usd' =>
  limit === 'max_task_usd' || !BUDGETS.some((it) => it === limit);

/** A grant counts a limit afresh from when it was given. */
export function usedOf(step: Step, limit: Limit): number {
  const { launches, renewed, position } = step.job;
  const used = usage(step, limit);
  if (!isOnTask(limit)) return used - (spenderOf(step, limit).renewed ?? 0);
  const from = step.task.grants.findLast(({ until, from }) => until > step.now && limit in from)?.from[limit];
  if (from === undefined) return used;
  // These two are a job's own counts, and the allowance lapses when one starts again.
  if (limit === 'max_review_launches') return Math.min(used, launches - (renewed.launches ?? 0));
  if (limit !== 'max_rung_climbs') return used - from;
  return renewed.climbs && renewed.climbs.seq > position.since ? used - renewed.climbs.count : used;
}

function needing(step: Step, rung: string | undefined, limits: Limit[]): Needs | undefined {
  const now = (limit: Limit) => (limits.includes(limit) ? usage(step, limit) : undefined);
  const [day, week] = [now('max_day_usd'), now('max_week_usd')];
  if (!rung && limits.length === 0) return undefined;
  return day === undefined && week === undefined ? { rung, limits } : { rung, limits, spent: { day, week } };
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
  return needing(step, isGranted(step, rung) ? undefined : rung, limitsPassed(step, role, reserve));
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
  // A review that nobody has asked for may never need what it would reserve of the task's sum.
  const reviews = nextNeeds(step, 'review')?.limits.filter((limit) => !STOPS[limit].includes('write')) ?? [];
  const limits = [...(waiting?.limits ?? []), ...(writer?.limits ?? []), ...reviews];
  // A day may have ended since, or a limit been raised.
  const stands = (limit: Limit) =>
    isOnTask(limit) || exactly(usedOf(step, limit)) >= (step.table.limits[limit] ?? Infinity);
  return needing(
    step,
    waiting?.rung ?? writer?.rung,
    LIMITS.filter((limit) => limits.includes(limit) && stands(limit)),
  );
}
