// A file of receipts: reading it past damage, and appending to it under a lock.
import { appendFileSync } from 'node:fs';
import { lockSync } from 'proper-lockfile';
import { Refusal } from '../ladder/refusal.ts';
import { parseJson } from '../ladder/text.ts';
import { codeOf, readBytes } from './files.ts';
import { type Receipt, receiptSchema } from './receipt.ts';

/** A lock is held for milliseconds. One this old belongs to a process that was killed. */
const STALE_MS = 2500;
const PATIENCE_MS = 20_000;

/** Undefined for a line that is damaged, or in a format that this version does not know. */
export const parseReceipt = (line: string): Receipt | undefined => receiptSchema.safeParse(parseJson(line.trim())).data;

export function appendReceipts(file: string, receipts: Receipt[]): void {
  if (receipts.length === 0) return;
  // A torn last line must not swallow the next one.
  const torn = (readBytes(file, -1, 1)[0] ?? 10) !== 10;
  const lines = receipts.map((receipt) => `${JSON.stringify(receipt)}\n`).join('');
  appendFileSync(file, torn ? `\n${lines}` : lines, { mode: 0o600 });
}

/** Returns the function that releases the lock. */
export async function lock(file: string): Promise<() => void> {
  for (const deadline = process.uptime() + PATIENCE_MS / 1000; process.uptime() < deadline; ) {
    try {
      return lockSync(file, { stale: STALE_MS, realpath: false, onCompromised: () => {} });
    } catch (error) {
      // ENOENT: another process cleared a stale lock at the same moment.
      if (codeOf(error) !== 'ELOCKED' && codeOf(error) !== 'ENOENT') throw error;
      await new Promise((wake) => setTimeout(wake, 2 + Math.random() * 20));
    }
  }
  throw new Refusal(
    `${file} has been locked for ${PATIENCE_MS / 1000} seconds. If no Rungs process is running, remove ${file}.lock.`,
  );
}
