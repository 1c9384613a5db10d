// A running agent's change of model: its receipt, and what that means for the state.
import { keepLatest } from '../../base/lists.ts';
import { exactly } from '../../base/money.ts';
import { type Choice, differs, rungReached } from '../../table/models.ts';
import type { Table } from '../../table/schema.ts';
import type { Draft, ReceiptOf } from '../receipt.ts';
import { MAX_SEATS, sessionOf } from '../seats.ts';
import { costOf, NO_TOKENS, priceOfChoice } from '../spend.ts';
import { agentOf, type Step } from '../state.ts';
import type { Course, Upcoming } from './course.ts';
import { reasonFor } from './wording.ts';

export function moveReceipt(step: Step, request: Upcoming, course: Course): Omit<Draft<'move'>, 'task' | 'session'> {
  const { table } = step;
  const { client, own, running } = request;
  const { runs, cause } = course;
  const tokens = losesCache(table, request, runs) ? request.cache.tokens : 0;
  return {
    ...{ kind: 'move', client, mode: table.mode, own, from: running, runs, cause, why: reasonFor(step, course) },
    rung: rungReached(table, client, runs),
    cache: { tokens, usd: tokens > 0 ? rewritingCost(table, request, runs) : 0 },
  };
}

export function losesCache(table: Table, { client, running, cache }: Upcoming, runs: Choice): boolean {
  const next = table.models[client].effort_keeps_cache ? { model: runs.model } : runs;
  return cache.warm && running !== undefined && differs(table, client, running, next);
}

/** What it costs to write the conversation to the new model's cache, beyond reading it from there. */
function rewritingCost(table: Table, { client, cache }: Upcoming, { model = '' }: Choice): number | undefined {
  const price = priceOfChoice(table, client, model);
  if (!price) return undefined;
  const as = (kind: string) => costOf(price, { ...NO_TOKENS, [kind]: cache.tokens });
  return exactly(as(cache.hour ? 'cache_write_1h' : 'cache_write') - as('cache_read'));
}

export function moved({ state: { repo } }: Step, receipt: ReceiptOf<'move'>): void {
  const { client, at, task, mode, own, runs, rung, cause, why } = receipt;
  if (receipt.agent) {
    const agent = agentOf(repo, receipt.agent);
    if (agent) Object.assign(agent, { decided: runs, rung, movedAt: repo.seq });
    return;
  }
  const session = Object.assign(sessionOf(repo, receipt.session), {
    client,
    course: { at, task, mode, own, runs, cause, why },
  });
  if (mode === 'enforce') session.rung = rung;
}

/** The person has chosen in the client, or has cleared the conversation and goes on with the same work. */
export function sessionChanged({ state: { repo }, task }: Step, receipt: ReceiptOf<'session'>): void {
  const earlier = repo.sessions.find(({ id }) => id === receipt.follows);
  const session = sessionOf(repo, receipt.session);
  if (earlier) {
    const { chose, course, worktree, mentions } = earlier;
    Object.assign(session, { chose, course, worktree, mentions });
    for (const job of repo.jobs)
      for (const seat of job.seats.filter((it) => it.session === earlier.id))
        job.seats = keepLatest(job.seats, { ...seat, session: session.id }, MAX_SEATS);
  }
  if (receipt.meter) {
    // Lines from before this moment may yet be copied in, as when a conversation is forked.
    const tail = receipt.meter.fresh ? undefined : { at: receipt.at, models: [] };
    Object.assign(session, { client: receipt.meter.client, meter: { ...receipt.meter, task: task.key, tail } });
  }
  if (receipt.chose === 'nothing') session.chose = undefined;
  // A model is chosen with its effort.
  else if (receipt.chose)
    session.chose = { what: session.chose?.what === 'model' ? 'model' : receipt.chose, task: task.key };
}
