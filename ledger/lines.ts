// A file of receipts: appending to it, under a lock.
import { appendFileSync, mkdirSync, realpathSync, rmdirSync, statSync, utimesSync } from 'node:fs';
import { lockSync } from 'proper-lockfile';
import { Refusal } from '../base/errors.ts';
import { codeOf, ifPresent, readBytes } from '../base/files.ts';
import { hash } from '../base/hash.ts';
import { FORMAT } from '../ladder/format.ts';
import type { Draft, Receipt } from '../ladder/receipt.ts';

/** A lock is held for milliseconds. One this old belongs to a process that was killed. */
const STALE_MS = 2500;
const PATIENCE_MS = 20_000;

/** The lock library copies the `fs` it is given, and copying all of node:fs loads Node's streams. */
const fs = { mkdirSync, realpathSync, rmdirSync, statSync, utimesSync };

export const uniqueId = (): string => hash(Date.now(), process.pid, Math.random());

export const stamped = ({ id = uniqueId(), ...draft }: Draft, now: number): Receipt => ({
  v: FORMAT,
  id,
  at: new Date(now).toISOString(),
  ...draft,
});

/** Returns how many bytes that took. */
export function appendReceipts(file: string, receipts: Receipt[]): number {
  // A torn last line must not swallow the next one.
  const torn = (readBytes(file, -1, 1)[0] ?? 10) !== 10;
  const text = (torn ? '\n' : '') + receipts.map((receipt) => `${JSON.stringify(receipt)}\n`).join('');
  if (text) appendFileSync(file, text, { mode: 0o600 });
  return Buffer.byteLength(text);
}

/** Returns the function that releases the lock. */
export async function lock(file: string): Promise<() => void> {
  const elapsed = () => process.uptime() * 1000;
  let watched = { changed: 0, since: 0 };
  for (const deadline = elapsed() + PATIENCE_MS; elapsed() < deadline; ) {
    try {
      return lockSync(file, { stale: STALE_MS, realpath: false, fs, onCompromised: () => {} });
    } catch (error) {
      // ENOENT: another process cleared a stale lock at the same moment.
      if (codeOf(error) !== 'ELOCKED' && codeOf(error) !== 'ENOENT') throw error;
      // After the clock has gone back, a dead holder's lock looks new for ever. It is also stale once it has stood still.
      const changed = statSync(`${file}.lock`, { throwIfNoEntry: false })?.ctimeMs ?? 0;
      if (changed !== watched.changed) watched = { changed, since: elapsed() };
      else if (changed && elapsed() - watched.since > STALE_MS) ifPresent(() => rmdirSync(`${file}.lock`));
      await new Promise((wake) => setTimeout(wake, 2 + Math.random() * 20));
    }
  }
  throw new Refusal(
    `${file} has been locked for ${PATIENCE_MS / 1000} seconds. If no Rungs process is running, remove ${file}.lock.`,
  );
}
