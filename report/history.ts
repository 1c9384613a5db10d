// The ledger from its first line, each receipt with what it counted for.
import { apply, hasSeen } from '../ladder/replay.ts';
import { type Effect, emptyState } from '../ladder/state.ts';
import type { Context } from '../ledger/context.ts';
import { chunksOf } from '../ledger/files.ts';
import { readInbox } from '../ledger/inbox.ts';
import { parseReceipt, type Receipt } from '../ledger/receipt.ts';

export type Entry = Receipt & Effect;

export async function* entries({ ledger, table, place }: Context): AsyncGenerator<Entry[]> {
  const state = emptyState();
  const replay = (receipts: (Receipt | undefined)[]) =>
    receipts.flatMap((receipt) =>
      receipt && !hasSeen(state, receipt.id) ? { ...receipt, ...apply(state, table, receipt) } : [],
    );
  for (const { lines } of chunksOf(ledger.file)) yield replay(lines.map(parseReceipt));
  yield replay(await readInbox(place));
}
