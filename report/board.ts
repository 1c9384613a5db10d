// All that the page shows, kept up to date as receipts arrive.
import { basename } from 'node:path';
import { approveCommand } from '../ladder/gate/messages.ts';
import type { Context } from '../ledger/context.ts';
import { damageNotice, stepOf, tableNotices, whichTask } from '../ledger/context.ts';
import { type Mask, outgoing } from '../ledger/secrets/mask.ts';
import { maskFinding } from '../ledger/secrets/receipts.ts';
import { showChoice } from '../table/models.ts';
import { describe, toneOf } from './describe.ts';
import { type Entry, entries, openEntries, usdOf } from './entries.ts';
import { type Status, statusOf } from './status.ts';
import { summarise } from './summary.ts';
import { tableRows } from './table.ts';

const MAX_ROWS = 2000;
const MAX_TASKS = 200;
const MAX_LISTED = 100;

export type Row = ReturnType<typeof rowOf>;
export type Board = Awaited<ReturnType<Awaited<ReturnType<typeof openBoard>>['update']>>;

export async function openBoard(context: Context, since = '') {
  const reader = openEntries(context, context.ledger.file, await context.ledger.read());
  const summary = summarise(context.table, since);
  const { rungs, settings } = await tableRows(context);
  const mask = outgoing(context);
  let rows: Row[] = [];
  let serial = 0;

  async function update() {
    const view = await context.ledger.read();
    for await (const chunk of entries(context, reader)) {
      for (const entry of chunk) summary.add(entry, basename(context.place.worktree));
      const fresh = chunk.filter(({ at }) => at >= since).slice(-MAX_ROWS);
      rows = [...rows, ...fresh.map((entry) => rowOf(entry, ++serial))].slice(-MAX_ROWS);
    }
    const current = whichTask(context, view).task;
    const keys = [...reader.state.tasks.values()]
      .sort((a, b) => b.lastAt - a.lastAt)
      .slice(0, MAX_TASKS)
      .map(({ key }) => key);
    const { spend_by_task, climbs, mismatches, ...totals } = summary.result();
    const replayed = { ...view, state: reader.state };
    return {
      repository: basename(context.place.worktree),
      current,
      errors: [...tableNotices(context), damageNotice(context, view)].flatMap((error) => (error ? mask(error) : [])),
      ladder: context.table.rungs.map(({ name, review_only, needs_grant, claude, effort }) => ({
        name,
        review_only,
        needs_grant,
        model: showChoice({ model: claude, effort }),
      })),
      table: { rungs, settings: settings.map((row) => row.map(mask)) },
      tasks: [...new Set([current, ...keys])].map((key) => ({
        ...maskStatus(statusOf(stepOf(context, replayed, { task: key })), mask),
        approve: approveCommand(context.rungs, key),
      })),
      totals: { ...totals, climbs: climbs.slice(-MAX_LISTED), mismatches: mismatches.slice(-MAX_LISTED) },
      rows,
    };
  }
  return { update, wasCut: reader.wasCut };
}

/** The replayed state holds receipts as they were written, and an older one may have a secret. */
function maskStatus(status: Status, mask: Mask): Status {
  const masked = (findings: Status['open_findings']) => findings.map((finding) => maskFinding(finding, mask));
  return {
    ...status,
    open_findings: masked(status.open_findings),
    gap: status.gap && mask(status.gap),
    other_jobs: status.other_jobs.map((job) => ({ ...job, open_findings: masked(job.open_findings) })),
  };
}

function rowOf(entry: Entry, serial: number) {
  const { id, at, task, kind } = entry;
  return {
    serial,
    id,
    at,
    task,
    kind,
    tone: toneOf(entry),
    text: describe(entry),
    usd: usdOf(entry),
    steps: kind === 'spawn' ? entry.trace : [],
  };
}
