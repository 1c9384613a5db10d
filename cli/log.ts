import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { stringify } from 'csv-stringify/sync';
import type { Fields } from '../base/json.ts';
import { plural, some } from '../base/text.ts';
import { localTime } from '../base/time.ts';
import { describe, type Tone, toneOf } from '../report/describe.ts';
import { type Entry, entries, openEntries, usdOf } from '../report/entries.ts';
import { lineOf, type Moment, storyteller } from '../report/story.ts';
import type { Table } from '../table/schema.ts';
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
const UNSETTLED_LINES = 2000;
const COLUMNS = ['at', 'id', 'task', 'kind', 'class', 'rung', 'role', 'cost_usd', 'summary'];
const csv = (rows: unknown[][]) => stringify(rows, { escape_formulas: true });

export async function log(options: Options): Promise<void> {
  const { since = '', last, follow } = options;
  const { table, source } = await (options.history ? fromTranscripts(since) : fromLedger());
  const asReceipts = options.json || options.csv || options.kind || options.class;
  const linesOf = asReceipts ? receiptLines(table, options) : storyLines(table, options);
  async function show(lines: Line[]) {
    const text = lines.map((line) => line()).join('');
    if (text && !process.stdout.write(text)) await once(process.stdout, 'drain');
  }

  if (options.csv) process.stdout.write(csv([COLUMNS]));
  // A round's line waits for its results and its cost.
  const waiting = new Set<Line>();
  const kept = last ?? (asReceipts ? 0 : UNSETTLED_LINES);
  for await (const chunk of source()) {
    for (const line of linesOf(chunk)) waiting.add(line);
    const settled = [...waiting].slice(0, Math.max(0, waiting.size - kept));
    for (const line of settled) waiting.delete(line);
    if (last === undefined) await show(settled);
  }
  await show([...waiting]);
  if (!asReceipts && !follow && waiting.size === 0)
    note(`there is no round or decision to show${options.history ? '' : ' in this repository'}.`);
  while (follow) {
    await sleep(POLL_MS);
    for await (const chunk of source()) await show([...new Set(linesOf(chunk))]);
  }
}

/** It is worded when it is printed. */
type Line = () => string;

const isWanted = ({ since = '', task }: Options, it: Pick<Entry, 'at' | 'task'>) =>
  it.at >= since && it.task === (task ?? it.task);

const row = ({ at, task }: Pick<Entry, 'at' | 'task'>, tone: Tone, text: string, id = '') =>
  `${paint('faint', localTime(at))}  ${oneLine(task)}  ${paint(tone, oneLine(text))}${id && paint('faint', `  ${id.slice(0, 8)}`)}\n`;

function storyLines(table: Table, options: Options) {
  const tell = storyteller(table, options.since);
  const lines = new WeakMap<Moment, Line>();
  function lineFor(it: Moment): Line {
    const line = lines.get(it) ?? (() => row(it, it.tone, lineOf(it), 'trace' in it && it.trace ? it.id : ''));
    lines.set(it, line);
    return line;
  }
  return (chunk: Entry[]) =>
    chunk.flatMap((entry) => {
      const told = tell(entry);
      return isWanted(options, entry) ? told.map(lineFor) : [];
    });
}

function receiptLines(table: Table, options: Options) {
  const wanted = (entry: Entry) =>
    isWanted(options, entry) &&
    (options.kind?.includes(entry.kind) ?? true) &&
    (options.class?.includes(entry.class?.toLowerCase() ?? '') ?? true);
  function text(entry: Entry): string {
    if (options.json) return `${toJson(entry)}\n`;
    const summary = describe(entry, table);
    if (!options.csv) return row(entry, toneOf(entry), `${entry.kind}: ${summary}`, entry.id);
    const values: Fields = { ...entry, cost_usd: usdOf(entry) || '', summary };
    return csv([COLUMNS.map((name) => values[name]).map((it) => (typeof it === 'string' ? oneLine(it).trim() : it))]);
  }
  return (chunk: Entry[]) => chunk.filter(wanted).map((entry) => () => text(entry));
}

async function fromLedger() {
  const { context, view } = await look();
  const reader = openEntries(context, context.ledger.file, view);
  return { table: context.table, source: () => entries(context, reader) };
}

async function fromTranscripts(since: string) {
  const [context, { historyEntries }] = await Promise.all([here(), import('../report/history.ts')]);
  async function* source() {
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
    note('this is what Rungs would have recorded, one conversation after another, with no costs.');
  }
  return { table: context.table, source };
}
