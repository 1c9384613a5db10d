// A ledger from its first line, each receipt with what it counted for. Every view of the past reads this.
import { statSync } from 'node:fs';
import { chunksOf } from '../base/files.ts';
import { parseJson } from '../base/json.ts';
import { parseReceipt, type Receipt } from '../ladder/receipt.ts';
import { apply, hasSeen } from '../ladder/replay.ts';
import { type Effect, emptyState } from '../ladder/state.ts';
import type { Context } from '../ledger/context.ts';
import { readInbox } from '../ledger/inbox.ts';
import type { View } from '../ledger/ledger.ts';
import type { Table } from '../table/schema.ts';

export type Entry = Receipt & Effect;

/** Each call of `more` goes on where the last one ended, a chunk at a time. */
export function openEntries(file: string, table: Table, known?: Pick<View, 'checked' | 'damaged'>) {
  // Lines that the checkpoint has already found sound are not validated again.
  const sound = known?.damaged.length === 0 ? known.checked : 0;
  const state = emptyState();
  let offset = 0;
  function replay(receipts: (Receipt | undefined)[]): Entry[] {
    const all: Entry[] = [];
    for (const receipt of receipts) {
      if (receipt && !hasSeen(state, receipt.id)) all.push(Object.assign(receipt, apply(state, table, receipt)));
    }
    return all;
  }
  function* more(): Generator<Entry[]> {
    for (const { lines, end } of chunksOf(file, offset)) {
      offset = end ?? offset;
      yield replay(end && end <= sound ? (lines.map(parseJson) as Receipt[]) : lines.map(parseReceipt));
    }
  }
  return { state, replay, more, wasCut: () => (statSync(file, { throwIfNoEntry: false })?.size ?? 0) < offset };
}

/** This repository's, with whatever waits in the inbox. */
export async function* entries(
  { ledger, table, place }: Context,
  reader = openEntries(ledger.file, table),
): AsyncGenerator<Entry[]> {
  yield* reader.more();
  yield reader.replay(await readInbox(place));
}

export function usdOf(entry: Entry): number {
  if (entry.kind === 'cost') return entry.models.reduce((sum, { usd = 0 }) => sum + usd, 0);
  return entry.kind === 'check' ? (entry.cost_usd ?? 0) : 0;
}
