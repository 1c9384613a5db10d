import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { stringify } from 'csv-stringify/sync';
import { plural, some } from '../base/text.ts';
import { describe, toneOf } from '../report/describe.ts';
import { type Entry, entries, openEntries, usdOf } from '../report/entries.ts';
import { here, look } from './here.ts';
import { note, oneLine, toJson } from './output.ts';
import { paint } from './terminal.ts';

interface Options {
  json?: boolean;
  csv?: boolean;
  follow?: boolean;
  history?: boolean;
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
  const source = await (options.history ? fromTranscripts(since) : fromLedger());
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
  for await (const chunk of source()) {
    if (last === undefined) await show(chunk.filter(wanted));
    else tail = [...tail, ...chunk.filter(wanted)].slice(-last);
  }
  await show(tail);
  while (follow) {
    await sleep(POLL_MS);
    for await (const chunk of source()) await show(chunk.filter(wanted));
  }
}

async function fromLedger() {
  const { context, view } = await look();
  const reader = openEntries(context, context.ledger.file, view);
  return () => entries(context, reader);
}

async function fromTranscripts(since: string) {
  const [context, { historyEntries }] = await Promise.all([here(), import('../report/history.ts')]);
  return async function* () {
    const unread = new Map<string, { lines: string[]; causes: Set<string> }>();
    let conversations = 0;
    for await (const chunk of historyEntries(context, Date.parse(since) || 0, (path, line, cause) => {
      const { lines = [], causes = new Set<string>() } = unread.get(path) ?? {};
      if (line !== undefined) lines.push(String(line));
      unread.set(path, { lines, causes: causes.add(cause) });
    })) {
      conversations++;
      yield chunk;
    }
    for (const [path, { lines, causes }] of unread) {
      const which = lines.length > 0 ? `${plural(lines.length, 'line')} skipped (line ${some(lines)}): ` : '';
      note(`${path}: ${which}${some([...causes], 2)}`);
    }
    const skipped = unread.size > 0 ? `; ${plural(unread.size, 'file')} could not be read in full` : '';
    note(`read ${plural(conversations, 'conversation')}${skipped}.`);
  };
}

const line = (entry: Entry) =>
  `${paint('faint', `${entry.at}  ${entry.id.slice(0, 8)}`)}  ${oneLine(entry.task)}  ${entry.kind.padEnd(6)} ${paint(toneOf(entry), oneLine(describe(entry)))}`;

function cells(entry: Entry): unknown[] {
  const values = { ...entry, cost_usd: usdOf(entry) || '', summary: describe(entry) } as Record<string, unknown>;
  return COLUMNS.map((name) => (typeof values[name] === 'string' ? oneLine(values[name]).trim() : values[name]));
}
