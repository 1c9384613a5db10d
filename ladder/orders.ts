// What a person, or for a waiver anyone, has decided.
import { HOUR } from '../base/time.ts';
import { lowestRung, rungIndex } from '../table/models.ts';
import type { Limit } from '../table/names.ts';
import { afresh } from './climb.ts';
import { has, sameFinding, showFinding } from './findings.ts';
import { setPosition } from './job.ts';
import { ended } from './judge.ts';
import { usage } from './limits.ts';
import { hasOpen, startAt } from './position.ts';
import type { ReceiptOf } from './receipt.ts';
import { moveTo } from './rounds.ts';
import { activeJobs, jobsOf } from './seats.ts';
import type { Effect, Spender, Step } from './state.ts';

/** It holds for the whole repository, so every job lets go of the finding. */
export function waive(step: Step, { finding }: ReceiptOf<'waive'>): Effect {
  const {
    state: { repo },
    table,
    task,
    now,
  } = step;
  const tracked = step.job.position.findings.find((it) => sameFinding(it, finding));
  const test = tracked?.checks.at(-1) ?? repo.known.find(({ red }) => has(red, finding))?.test;
  if (test) repo.waived.push({ finding, test });

  const [move] = [...new Set([step.job, ...activeJobs(repo, table, now)])].map((job) => {
    const findings = job.position.findings.filter((it) => !sameFinding(it, finding));
    if (findings.length === job.position.findings.length) return undefined;
    const left = { ...job.position, findings };
    const terms =
      job === step.job ? { start: task.start, named: task.named } : { start: lowestRung(table), named: false };
    const why = `${showFinding(finding)} was waived`;
    const position = hasOpen(left) ? left : ended(left, { ...terms, seq: repo.seq }, { rule: 'waive', why });
    const moved = job === step.job ? moveTo(step, position, repo.seq) : undefined;
    setPosition(job, position);
    return moved;
  });
  return { move };
}

export function grant(step: Step, { rung, limits }: ReceiptOf<'grant'>): void {
  const { state, table, task, now } = step;
  const from = Object.fromEntries(limits.map((limit) => [limit, usage(step, limit)]));
  const renew = (all: Spender[], limit: Limit) => {
    for (const it of all.filter(({ haltedOn }) => haltedOn === task.key)) if (limit in from) it.renewed = it.spent;
  };
  renew(state.repo.agents, 'max_agent_usd');
  renew(state.repo.sessions, 'max_session_usd');
  for (const { renewed, launches, position } of jobsOf(step)) {
    if ('max_review_launches' in from) renewed.launches = launches;
    if ('max_rung_climbs' in from) renewed.climbs = { count: position.climbs, seq: state.repo.seq };
  }
  task.grants = [
    ...task.grants.filter(({ until }) => until > now),
    { until: now + table.grant_hours * HOUR, rung, from },
  ];
  task.waiting = undefined;
}

/** The person's latest order wins, so this ends what they chose in that session or, from a terminal, in any on the task. */
export function use(
  { state, table, task, now }: Step,
  { hold, session, from }: Pick<ReceiptOf<'use'>, 'hold' | 'session' | 'from'>,
): void {
  const left = from === undefined ? undefined : state.tasks.get(from);
  task.hold = hold && { ...hold, session, until: left?.hold?.until ?? now + table.grant_hours * HOUR };
  if (left) left.hold = undefined;
  else
    for (const it of state.repo.sessions)
      if (session ? it.id === session : it.chose?.task === task.key) it.chose = undefined;
}

/** As after a climb, the counts start again and the findings stay. */
export function lift(step: Step, { rung, session }: ReceiptOf<'lift'>): void {
  const { state, table, job } = step;
  const reason = { rule: 'reset', why: 'a person moved it up' } as const;
  use(step, { session });
  setPosition(job, {
    ...afresh(job.position, state.repo.seq),
    rung: Math.max(job.position.rung, rungIndex(table, rung)),
    reason,
  });
}

/** The task's jobs start again. Spend stays, and so does what is known of the tests. */
export function reset(step: Step, { to }: ReceiptOf<'reset'>): void {
  const { state, table, task } = step;
  Object.assign(task, { start: lowestRung(table), class: undefined, waiting: undefined, hold: undefined });
  const reason = { rule: 'reset', why: 'a person reset the task' } as const;
  for (const job of jobsOf(step)) {
    // The other jobs' sessions find this one, as they would any that a terminal has opened.
    const rung = job === step.job ? Math.max(task.start, rungIndex(table, to)) : task.start;
    setPosition(job, { ...startAt(rung), reason, liftedAt: rung > task.start ? state.repo.seq : 0 });
    Object.assign(job, { class: undefined, launches: 0, renewed: {}, terminal: true });
  }
}
