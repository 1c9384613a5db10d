import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { stringify } from 'csv-stringify/sync';
import { describe, toneOf } from '../report/describe.ts';
import { type Entry, entries, openEntries, usdOf } from '../report/entries.ts';
import { look } from './here.ts';
import { oneLine, toJson } from './output.ts';
import { paint } from './terminal.ts';

interface Options {
  json?: boolean;
  csv?: boolean;
  follow?: boolean;
  task?: string;
  kind?: string[];
  class?: string[];
  since?: string;
  last?: number;
}

const POLL_MS = 250;
const COLUMNS = ['at', 'id', 'task', 'kind', 'class', 'rung', 'role', 'cost_usd', 'summary'];
const csv = (rows: unknown[][]) => stringify(rows, { escape_formulas: true });

export async function log(options: Options): Promise<void> {
  const { task, kind, class: classes, since = '', last, follow } = options;
  const { context, view } = await look();
  const reader = openEntries(context.ledger.file, context.table, view);
  const wanted = (entry: Entry) =>
    entry.at >= since &&
    entry.task === (task ?? entry.task) &&
    (kind?.includes(entry.kind) ?? true) &&
    (classes?.includes(entry.class?.toLowerCase() ?? '') ?? true);
  async function show(all: Entry[]) {
    const text = options.csv
      ? csv(all.map(cells))
      : all.map((entry) => `${options.json ? toJson(entry) : line(entry)}\n`).join('');
    if (text && !process.stdout.write(text)) await once(process.stdout, 'drain');
  }

  if (options.csv) process.stdout.write(csv([COLUMNS]));
  let tail: Entry[] = [];
  for await (const chunk of entries(context, reader)) {
    if (last === undefined) await show(chunk.filter(wanted));
    else tail = [...tail, ...chunk.filter(wanted)].slice(-last);
  }
  await show(tail);
  while (follow) {
    await sleep(POLL_MS);
    for await (const chunk of entries(context, reader)) await show(chunk.filter(wanted));
  }
}

const line = (entry: Entry) =>
  `${paint('faint', `${entry.at}  ${entry.id.slice(0, 8)}`)}  ${oneLine(entry.task)}  ${entry.kind.padEnd(6)} ${paint(toneOf(entry), oneLine(describe(entry)))}`;

function cells(entry: Entry): unknown[] {
  const values = { ...entry, cost_usd: usdOf(entry) || '', summary: describe(entry) } as Record<string, unknown>;
  return COLUMNS.map((name) => (typeof values[name] === 'string' ? oneLine(values[name]).trim() : values[name]));
}
