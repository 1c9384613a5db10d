// A ledger from its first line, each receipt with what it counted for. Every view of the past reads this.
import { existsSync, statSync } from 'node:fs';
import { chunksOf } from '../base/files.ts';
import { parseJson } from '../base/json.ts';
import { placeOf } from '../base/repository.ts';
import { declinedSpawns } from '../clients/refusals.ts';
import { itemOf } from '../ladder/bill.ts';
import { parseReceipt, type Receipt } from '../ladder/receipt.ts';
import { apply, hasSeen } from '../ladder/replay.ts';
import { type Effect, emptyState } from '../ladder/state.ts';
import type { Context } from '../ledger/context.ts';
import { readInbox } from '../ledger/inbox.ts';
import type { View } from '../ledger/ledger.ts';
import { stamped } from '../ledger/lines.ts';
import { type Mask, outgoing } from '../ledger/secrets/mask.ts';
import { maskReceipt } from '../ledger/secrets/receipts.ts';
import { jobFinder, type Placing } from './job-finder.ts';

export type Entry = Receipt & Effect & Placing;

/** Each call of `more` goes on where the last one ended, a chunk at a time. */
export function openEntries(context: Context, file: string, known?: Pick<View, 'checked' | 'damaged'>) {
  const shown = entryMasker(context);
  // Lines that the checkpoint has already found sound are not validated again.
  const sound = known?.damaged.length === 0 ? known.checked : 0;
  const state = emptyState();
  const jobs = jobFinder();
  let offset = 0;
  function replay(receipts: (Receipt | undefined)[]): Entry[] {
    const all: Entry[] = [];
    for (const receipt of receipts) {
      if (!receipt || hasSeen(state, receipt.id)) continue;
      const effect = apply(state, context.table, receipt, jobs.before);
      all.push(shown(Object.assign(receipt, effect, jobs.after(receipt))));
    }
    return all;
  }
  function* more(): Generator<Entry[]> {
    for (const { lines, end } of chunksOf(file, offset)) {
      offset = end ?? offset;
      yield replay(end && end <= sound ? (lines.map(parseJson) as Receipt[]) : lines.map(parseReceipt));
    }
  }
  return {
    state,
    replay,
    more,
    idOf: jobs.idOf,
    offset: () => offset,
    wasCut: () => (statSync(file, { throwIfNoEntry: false })?.size ?? 0) < offset,
  };
}

/** This repository's, with whatever waits in the inbox. */
export async function* entries(
  context: Context,
  reader = openEntries(context, context.ledger.file),
): AsyncGenerator<Entry[]> {
  yield* reader.more();
  yield reader.replay(await readInbox(context.place));
  yield reader.replay(declinedSpawns(reader.state.repo).map((draft) => stamped(draft, Date.now())));
}

/** An older receipt, or a transcript, may hold a secret. The export reads every project's, each with its own files of secrets. */
export function entryMasker(context: Context): (entry: Entry) => Entry {
  const masks = new Map<string, Mask>();
  let worktree = context.place.worktree;
  function mask(text: string): string {
    const found = masks.get(worktree) ?? outgoing({ ...context, place: placeAt(worktree) });
    masks.set(worktree, found);
    return found(text);
  }
  // What is left of a worktree that is gone is some folder above it, which is no project.
  const placeAt = (path: string) =>
    path !== context.place.worktree && existsSync(path) ? placeOf(path) : context.place;
  return (entry) => {
    worktree = entry.worktree ?? worktree;
    const masked = maskReceipt(entry, mask);
    return entry.move ? { ...masked, move: { ...entry.move, why: mask(entry.move.why) } } : masked;
  };
}

export const usdOf = (entry: Entry): number => itemOf(entry)?.usd ?? 0;
