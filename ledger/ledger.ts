// One repository's receipts. Reading takes no lock; deciding and writing happen together under one.
import { accessSync, constants, existsSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Refusal } from '../ladder/refusal.ts';
import { apply, hasSeen, rulesId } from '../ladder/replay.ts';
import type { Effect, State } from '../ladder/state.ts';
import type { Table } from '../ladder/table.ts';
import { hash } from '../ladder/text.ts';
import { type Checkpoint, openCheckpoint } from './checkpoint.ts';
import { chunksOf, isReadOnly, makePrivateFolder } from './files.ts';
import { acceptsInInbox, inboxFile, inboxFolder, makeInbox, readInbox } from './inbox.ts';
import { appendReceipts, lock, parseReceipt } from './lines.ts';
import type { Place } from './place.ts';
import { type Draft, FORMAT, type Receipt } from './receipt.ts';

/** A new checkpoint is saved once this many lines follow the last one. */
const CHECKPOINT_LINES = 24;
const MAX_DAMAGED_LISTED = 1000;

export interface View {
  state: State;
  now: number;
  /** The numbers of the ledger's lines that had to be skipped. */
  damaged: number[];
}

export interface Change extends View {
  /** Applies a receipt to `state` at once. All of a change's receipts are written together when it returns. */
  add(draft: Draft): Effect;
}

export type Ledger = ReturnType<typeof openLedger>;

export const ledgerFile = (home: string, repo: string): string => join(home, 'ledger', `${repo}.jsonl`);

export const uniqueId = (): string => hash(Date.now(), process.pid, Math.random());

export function openLedger(home: string, place: Place, table: Table) {
  const file = ledgerFile(home, place.repo);
  const inbox = inboxFile(place);
  const cache = join(home, 'cache', `state-${process.env.BUILD_ID}-${hash(place.repo, rulesId(table))}`);

  /** Applies the lines written since. Returns whether the state stands at the end of a whole line. */
  function catchUp({ state, progress }: Checkpoint): boolean {
    for (const { lines, end } of chunksOf(file, progress.offset)) {
      for (const [at, line] of lines.entries()) {
        const receipt = parseReceipt(line);
        const number = progress.lines + at + 1;
        if (receipt) apply(state, table, receipt);
        else if (line.trim() && progress.damaged.at(-1) !== number && progress.damaged.length < MAX_DAMAGED_LISTED) {
          progress.damaged.push(number);
        }
      }
      if (end === undefined) return false;
      Object.assign(progress, { offset: end, lines: progress.lines + lines.length });
    }
    return true;
  }

  async function replay(): Promise<Checkpoint> {
    const checkpoint = openCheckpoint(cache, file);
    const from = checkpoint.progress.lines;
    if (catchUp(checkpoint) && checkpoint.progress.lines - from >= CHECKPOINT_LINES) await checkpoint.save();
    return checkpoint;
  }

  function isSandboxed(): boolean {
    try {
      makePrivateFolder(dirname(file));
      accessSync(dirname(file), constants.W_OK);
      return false;
    } catch (error) {
      // Under a read-only mount, a folder that cannot be made is reported as missing.
      if (isReadOnly(error) || !existsSync(home)) return true;
      throw error;
    }
  }

  async function update<T>(change: (change: Change) => T): Promise<T> {
    const sandboxed = isSandboxed();
    if (sandboxed) openInbox();
    // The long part of a replay happens before the lock is taken.
    const checkpoint = await replay();
    const { state, progress } = checkpoint;
    const usesInbox = sandboxed || existsSync(inbox);
    const releases = usesInbox ? [await lock(inbox)] : [];
    try {
      if (!sandboxed) releases.push(await lock(file));
      catchUp(checkpoint);
      const waiting = (usesInbox ? readInbox(place) : []).filter(({ id }) => !hasSeen(state, id));
      for (const receipt of waiting) apply(state, table, receipt);

      const now = Date.now();
      const added: Receipt[] = [];
      const add = ({ id = uniqueId(), ...draft }: Draft): Effect => {
        if (hasSeen(state, id)) return {};
        const receipt: Receipt = { v: FORMAT, id, at: new Date(now).toISOString(), ...draft };
        if (sandboxed && !acceptsInInbox(receipt))
          throw new Refusal(`${home} is read-only here. Run this in a terminal of your own.`);
        added.push(receipt);
        return apply(state, table, receipt);
      };
      const result = change({ state, now, damaged: progress.damaged, add });

      if (sandboxed) appendReceipts(inbox, added);
      else appendReceipts(file, [...waiting, ...added]);
      if (usesInbox && !sandboxed) rmSync(inbox, { force: true });
      return result;
    } finally {
      for (const release of releases) release();
    }
  }

  function openInbox(): void {
    try {
      makeInbox(place);
    } catch (cause) {
      throw new Refusal(
        `Neither ${home} nor ${inboxFolder(place)} can be written, so nothing could be recorded. Allow writes to the worktree, or work without Rungs here.`,
        { cause },
      );
    }
  }

  async function read(): Promise<View> {
    if (existsSync(inbox) && !isSandboxed()) return update((view) => view);
    const { state, progress } = await replay();
    for (const receipt of readInbox(place)) apply(state, table, receipt);
    return { state, now: Date.now(), damaged: progress.damaged };
  }

  function logFolder(): string {
    if (!isSandboxed()) return join(home, 'logs');
    openInbox();
    return join(inboxFolder(place), 'logs');
  }

  return { file, read, update, logFolder };
}
