// Inside a client's sandbox the home folder is read-only. Receipts wait in the worktree until a hook collects them.
import { writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { makePrivateFolder, readText } from '../base/files.ts';
import type { Place } from '../base/repository.ts';
import type { Receipt } from '../ladder/receipt.ts';

/** Any agent can write to an inbox, so nothing that takes a person is read from one. */
const ACCEPTED: Receipt['kind'][] = ['run', 'check', 'claim', 'waive'];

export const inboxFolder = ({ worktree }: Place): string => join(worktree, '.rungs', 'inbox');

/** Named after this very checkout, so that a file that came with a clone is never read. */
export const inboxFile = (place: Place): string => join(inboxFolder(place), `${place.repo}.jsonl`);

export function makeInbox(place: Place): void {
  makePrivateFolder(inboxFolder(place));
  const ignore = join(inboxFolder(place), '.gitignore');
  if (readText(ignore) !== '*\n') writeFileSync(ignore, '*\n');
}

export const acceptsInInbox = ({ kind }: Receipt): boolean => ACCEPTED.includes(kind);

export async function readInbox(place: Place): Promise<Receipt[]> {
  const text = readText(inboxFile(place));
  if (!text) return [];
  const { parseReceipt } = await import('../ladder/receipt.ts');
  return text.split('\n').flatMap((line) => {
    const receipt = line && parseReceipt(line);
    if (!receipt || !acceptsInInbox(receipt)) return [];
    // Logs end up in briefings, so a receipt may point only at the inbox's own.
    return 'log' in receipt && receipt.log
      ? { ...receipt, log: join(inboxFolder(place), 'logs', basename(receipt.log)) }
      : receipt;
  });
}
