// One repository's receipts. Reading takes no lock; deciding and writing happen together under one.
import { accessSync, constants, existsSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Refusal } from '../base/errors.ts';
import { chunksOf, codeOf, isReadOnly, makePrivateFolder } from '../base/files.ts';
import { hash } from '../base/hash.ts';
import type { Draft } from '../ladder/receipt.ts';
import { apply, hasSeen, rulesId } from '../ladder/replay.ts';
import type { Effect, State } from '../ladder/state.ts';
import { type Checkpoint, openCheckpoint } from './checkpoint.ts';
import { acceptsInInbox, inboxFile, inboxFolder, makeInbox, readInbox } from './inbox.ts';
import { appendReceipts, lock, stamped } from './lines.ts';
import type { Where } from './secrets/find.ts';
import { stored } from './secrets/mask.ts';
import { maskReceipt } from './secrets/receipts.ts';

/** A longer replay lets go of the lock, which others would otherwise take for a dead process's. */
const MAX_BYTES_UNDER_LOCK = 1 << 20;
const MAX_DAMAGED_LISTED = 1000;

export interface View {
  state: State;
  now: number;
  /** The numbers of the ledger's lines that had to be skipped. */
  damaged: number[];
  /** Up to this byte every other line is known to be a receipt. */
  checked: number;
}

export interface Change extends View {
  /** Applies a receipt to `state` at once, with its secrets masked. All of a change's receipts are written together when it returns. */
  add(draft: Draft): Effect;
}

export interface Ledger {
  file: string;
  read(): Promise<View>;
  update<T>(change: (change: Change) => T): Promise<T>;
  logFolder(): string;
}

export const ledgerFile = (home: string, repo: string): string => join(home, 'ledger', `${repo}.jsonl`);

export function openLedger({ home, ...where }: Where & { home: string }): Ledger {
  const { place, table } = where;
  const file = ledgerFile(home, place.repo);
  const inbox = inboxFile(place);
  const cache = join(home, 'cache', `state-${process.env.BUILD_ID}-${hash(place.repo, rulesId(table))}`);

  async function read(): Promise<View> {
    const checkpoint = openCheckpoint(cache, file);
    if ((checkpoint.behind() > 0 || existsSync(inbox)) && !isSandboxed()) return update((view) => view);
    await catchUp(checkpoint);
    for (const receipt of await readInbox(place)) apply(checkpoint.state, table, receipt);
    return {
      state: checkpoint.state,
      now: Date.now(),
      damaged: checkpoint.progress.damaged,
      checked: checkpoint.progress.offset,
    };
  }

  async function update<T>(change: (change: Change) => T, replayed?: Checkpoint): Promise<T> {
    const sandboxed = isSandboxed();
    if (sandboxed) openInbox();
    const usesInbox = sandboxed || existsSync(inbox);
    const releases = usesInbox ? [await lock(inbox)] : [];
    let checkpoint: Checkpoint;
    try {
      if (!sandboxed) releases.push(await lock(file));
      checkpoint = replayed ?? openCheckpoint(cache, file);
      if (checkpoint.behind() <= MAX_BYTES_UNDER_LOCK || replayed)
        return await commit(checkpoint, change, sandboxed, usesInbox);
    } finally {
      for (const release of releases) release();
    }
    await catchUp(checkpoint);
    return update(change, checkpoint);
  }

  async function commit<T>(
    checkpoint: Checkpoint,
    change: (change: Change) => T,
    sandboxed: boolean,
    usesInbox: boolean,
  ): Promise<T> {
    const { state, progress } = checkpoint;
    const torn = await catchUp(checkpoint);
    const mask = stored(where);
    // A sandbox may hide a secret's variable or file, so what was written in one is masked again.
    const added = (usesInbox ? await readInbox(place) : [])
      .map((receipt) => maskReceipt(receipt, mask))
      .filter((receipt) => !hasSeen(state, receipt.id) && apply(state, table, receipt));
    const collected = added.length;

    const now = Date.now();
    const add = (draft: Draft): Effect => {
      const receipt = maskReceipt(stamped(draft, now), mask);
      if (hasSeen(state, receipt.id)) return {};
      if (sandboxed && !acceptsInInbox(receipt))
        throw new Refusal(`${home} is read-only here. Run this in a terminal of your own.`);
      added.push(receipt);
      return apply(state, table, receipt);
    };
    const result = change({ state, now, damaged: progress.damaged, checked: progress.offset, add });
    if (sandboxed) {
      appendReceipts(inbox, added.slice(collected));
      return result;
    }

    progress.offset += torn + appendReceipts(file, added);
    progress.lines += added.length + Math.sign(torn);
    if (usesInbox) rmSync(inbox, { force: true });
    // If a stalled process's lock was taken from it, another may have written too, and this state lacks its lines.
    if (checkpoint.behind() === 0) await checkpoint.save();
    return result;
  }

  /** Applies the lines written since. Returns the size of a last one that has no end. */
  async function catchUp({ state, progress, behind }: Checkpoint): Promise<number> {
    if (behind() <= 0) return 0;
    const { parseReceipt } = await import('../ladder/receipt.ts');
    for (const { lines, end } of chunksOf(file, progress.offset)) {
      for (const [at, line] of lines.entries()) {
        const receipt = parseReceipt(line);
        const number = progress.lines + at + 1;
        if (receipt) apply(state, table, receipt);
        else if (line.trim() && progress.damaged.at(-1) !== number && progress.damaged.length < MAX_DAMAGED_LISTED) {
          progress.damaged.push(number);
        }
      }
      if (end === undefined) return behind();
      Object.assign(progress, { offset: end, lines: progress.lines + lines.length });
    }
    return 0;
  }

  function isSandboxed(): boolean {
    try {
      makePrivateFolder(dirname(file));
      accessSync(dirname(file), constants.W_OK);
      return false;
    } catch (error) {
      // Under a read-only mount, a folder that cannot be made is reported as missing.
      if (isReadOnly(error) || codeOf(error) === 'ENOENT') return true;
      throw error;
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

  function logFolder(): string {
    if (!isSandboxed()) return join(home, 'logs');
    openInbox();
    return join(inboxFolder(place), 'logs');
  }

  return { file, read, update: <T>(change: (change: Change) => T) => update(change), logFolder };
}
