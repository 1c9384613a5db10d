// A task's status: what `rungs status --json` prints, and what every other view of a task starts from.

import { dollars, exactly } from '../base/money.ts';
import { HOUR } from '../base/time.ts';
import { figuresOf } from '../ladder/bill.ts';
import { showClass } from '../ladder/classify.ts';
import { checkName } from '../ladder/findings.ts';
import { holdOf } from '../ladder/hold.ts';
import { isOpen } from '../ladder/job.ts';
import { pendingNeeds, reserved, rungFor, unapproved, usage, usedOf } from '../ladder/limits.ts';
import { failuresAtRung, openFindings, type Position } from '../ladder/position.ts';
import { windowName, windowsOf } from '../ladder/quota.ts';
import { attemptsOf } from '../ladder/rounds.ts';
import { jobsOf } from '../ladder/seats.ts';
import type { Step } from '../ladder/state.ts';
import { nextWritingRung, rungIndex, rungName } from '../table/models.ts';
import { LIMITS } from '../table/names.ts';

export type Status = ReturnType<typeof statusOf>;

export function statusOf(step: Step) {
  const { state, table, task, job, now } = step;
  const { position } = job;
  const { spend } = task;
  const hold = holdOf(step);
  const found = task.class ?? job.class;
  const needs = pendingNeeds(step);
  return {
    task: task.key,
    mode: table.mode,
    session: table.session,
    rung: rungName(table, position.rung),
    class: found ? showClass(found) : null,
    reviewer_rung: rungName(table, rungFor(step, 'review')),
    failures_at_rung: failuresAtRung(position),
    failures_to_climb: attemptsOf(step),
    next_failure: nextFailure(step),
    failed_rounds: position.failedRounds,
    climbs: position.climbs,
    open_findings: findingsOf(position),
    gap: position.stall?.gaps.join('; ') ?? null,
    offered_rung: unapproved(step)?.rung ?? null,
    held: hold ? { rung: hold.rung, model: hold.model, until: new Date(hold.until).toISOString() } : null,
    main_agents: mainAgents(step),
    other_jobs: jobsOf(step)
      .filter((other) => other !== job && isOpen(other))
      .map(({ position }) => ({ rung: rungName(table, position.rung), open_findings: findingsOf(position) })),
    blocked_by: needs?.limits[0] ?? null,
    needs_approval: needs !== undefined,
    waiting_for: [...(needs?.rung ? [needs.rung] : []), ...(needs?.limits ?? [])],
    grants: task.grants
      .filter(({ until }) => until > now)
      .map(({ until, rung, from }) => ({ rung, limits: Object.keys(from), until: new Date(until).toISOString() })),
    ...figuresOf(spend),
    spend_by_rung: rounded(spend.byRung),
    spend_by_role: rounded(spend.byRole),
    review_usd: exactly(spend.byRole.review ?? 0),
    reserved_usd: exactly(reserved(state.repo, task)),
    quota: windowsOf(state.repo, now).map((it) => ({ window: windowName(it), ...it })),
    limits: Object.fromEntries(
      LIMITS.flatMap((name) =>
        table.limits[name] === undefined
          ? []
          : [[name, { used: exactly(usedOf(step, name)), max: table.limits[name] }]],
      ),
    ),
    review_launches: usage(step, 'max_review_launches'),
    live_agents: state.repo.slots.filter((slot) => slot.task === task.key).length,
    mismatches: task.mismatches,
  };
}

/** Those of the task's sessions that Rungs has put on a model, the latest last. */
const mainAgents = ({ state, table, task, now }: Step) =>
  state.repo.sessions.flatMap(({ id, client, course }) =>
    table.session === 'ladder' &&
    course?.mode === 'enforce' &&
    course.task === task.key &&
    now - Date.parse(course.at) < table.idle_hours * HOUR
      ? { session: id, client, ...course.runs, why: course.why }
      : [],
  );

const findingsOf = (position: Position) =>
  openFindings(position).map(({ id, file, summary, checks, streak }) => ({
    id,
    file,
    summary,
    check: checkName(checks.at(-1)),
    failures: streak,
  }));

const rounded = (all: Record<string, number>) =>
  Object.fromEntries(Object.entries(all).map(([key, usd]) => [key, exactly(usd)]));

function nextFailure(step: Step): string {
  const { table, task } = step;
  const { position } = step.job;
  const to = table.rungs[nextWritingRung(table, position.rung)];
  if (!to) return 'This is the top: no failure takes it higher.';
  const { author, rounds: latest } = step.job;
  const lags = author?.main && (latest.at(-1)?.seq ?? 0) > position.liftedAt && position.liftedAt > 0;
  if (lags && author.rung && rungIndex(table, author.rung) < position.rung) {
    const way =
      table.session === 'ladder' && table.mode === 'enforce'
        ? 'It goes up at your next prompt'
        : 'It should hand the work to a sub-agent';
    return `The main agent is still on ${author.rung}, where its failures move nothing. ${way}.`;
  }
  const climbs = `climbs to ${to.name}${to.needs_grant || position.climbs >= (table.limits.max_rung_climbs ?? Infinity) ? ', which needs approval' : ''}.`;
  const [left, rounds] = [attemptsOf(step) - failuresAtRung(position), table.max_failed_rounds - position.failedRounds];
  if ((rounds <= 1 && (task.named || position.cameBack)) || attemptsOf(step) === 1) return `The next failure ${climbs}`;
  return left <= 1
    ? `One more failure on the same finding ${climbs}`
    : `The next failure stays here. After ${left} on one finding, it ${climbs}`;
}

export const shortLine = (it: Status): string =>
  [
    `${it.task} ${it.rung}${it.failures_at_rung > 0 ? ` ${it.failures_at_rung}/${it.failures_to_climb} failed` : ''}`,
    it.estimated_usd > 0
      ? `about ${dollars(it.total_usd + it.estimated_usd)}`
      : dollars(it.total_usd) + (it.unknown_costs > 0 ? '+?' : ''),
    it.quota.length > 0 && `quota ${Math.ceil(Math.max(...it.quota.map(({ percent }) => percent)))}%`,
    it.live_agents > 0 && `${it.live_agents} live`,
    it.held && `held on ${it.held.model ?? it.held.rung}`,
    it.needs_approval && 'needs you',
    it.mode === 'warn' && 'warn',
  ]
    .filter(Boolean)
    .join(' · ');
