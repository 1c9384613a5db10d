// All that the page shows, kept up to date as receipts arrive.
import { basename } from 'node:path';
import { approveCommand } from '../ladder/gate/messages.ts';
import type { Context } from '../ledger/context.ts';
import { damageNotice, stepOf, tableNotices, whichTask } from '../ledger/context.ts';
import { showChoice } from '../table/models.ts';
import { describe, toneOf } from './describe.ts';
import { type Entry, entries, openEntries, usdOf } from './entries.ts';
import { statusOf } from './status.ts';
import { summarise } from './summary.ts';
import { tableRows } from './table.ts';

const MAX_ROWS = 2000;
const MAX_TASKS = 200;
const MAX_LISTED = 100;

export type Row = ReturnType<typeof rowOf>;
export type Board = Awaited<ReturnType<Awaited<ReturnType<typeof openBoard>>['update']>>;

export async function openBoard(context: Context, since = '') {
  const reader = openEntries(context.ledger.file, context.table, await context.ledger.read());
  const summary = summarise(context.table, reader.state, since);
  const { rungs, settings } = await tableRows(context);
  let rows: Row[] = [];
  let serial = 0;

  async function update() {
    const view = await context.ledger.read();
    for await (const chunk of entries(context, reader)) {
      for (const entry of chunk) summary.add(entry);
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
      errors: [...tableNotices(context), damageNotice(context, view)].filter((error) => error !== undefined),
      ladder: context.table.rungs.map(({ name, review_only, needs_grant, claude, effort }) => ({
        name,
        review_only,
        needs_grant,
        model: showChoice({ model: claude, effort }),
      })),
      table: { rungs, settings },
      tasks: [...new Set([current, ...keys])].map((key) => ({
        ...statusOf(stepOf(context, replayed, { task: key })),
        approve: approveCommand(context.rungs, key),
      })),
      totals: { ...totals, climbs: climbs.slice(-MAX_LISTED), mismatches: mismatches.slice(-MAX_LISTED) },
      rows,
    };
  }
  return { update, wasCut: reader.wasCut };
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
