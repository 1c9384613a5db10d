// A task's status: what `rungs status --json` prints, and what every other view of a task starts from.
import { showClass } from '../ladder/classify.ts';
import { checkName } from '../ladder/findings.ts';
import { rungName } from '../ladder/models.ts';
import { failuresAtRung, pendingNeeds, reserved, rungFor } from '../ladder/standing.ts';
import type { Step } from '../ladder/state.ts';

export type Status = ReturnType<typeof statusOf>;

export function statusOf(step: Step) {
  const { state, table, task, now } = step;
  const { ladder, spend } = task;
  const needs = pendingNeeds(step);
  return {
    task: task.key,
    mode: table.mode,
    rung: rungName(table, ladder.rung),
    class: task.class ? showClass(task.class) : null,
    reviewer_rung: rungName(table, rungFor(table, task, 'review')),
    failures_at_rung: failuresAtRung(task),
    failed_rounds: ladder.rounds,
    climbs: ladder.climbs,
    open_findings: ladder.open.flatMap(({ test, findings }) =>
      findings.map(({ id, file, summary, streak }) => ({
        id,
        file,
        summary,
        check: checkName(test),
        failures: streak,
      })),
    ),
    gap: ladder.stall?.gap ?? null,
    blocked_by: needs?.limits[0] ?? null,
    needs_approval: needs !== undefined,
    waiting_for: [...(needs?.rung ? [needs.rung] : []), ...(needs?.limits ?? [])],
    grants: task.grants
      .filter(({ until }) => until > now)
      .map(({ until, rung, from }) => ({ rung, limits: Object.keys(from), until: new Date(until).toISOString() })),
    spend_usd: cents(spend.usd),
    spend_by_rung: rounded(spend.byRung),
    spend_by_role: rounded(spend.byRole),
    review_usd: cents(spend.review),
    reserved_usd: cents(reserved(state.repo, task)),
    unknown_costs: spend.unknown,
    review_launches: task.launches,
    live_agents: state.repo.slots.filter((slot) => slot.task === task.key).length,
    mismatches: task.mismatches,
  };
}

/** Without the dust that adding binary fractions leaves. */
const cents = (usd: number) => Number(usd.toFixed(8));

const rounded = (all: Record<string, number>) =>
  Object.fromEntries(Object.entries(all).map(([key, usd]) => [key, cents(usd)]));
