// The ledgers in the home folder.
import { readdirSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { ifPresent } from '../base/files.ts';
import type { Context } from '../ledger/context.ts';

export interface Repository {
  file: string;
  /** Its folder's name, with the ledger's hash if another has the same. */
  name: string;
  isHere: boolean;
}

export function repositoriesOf({ ledger }: Context): Repository[] {
  const folder = dirname(ledger.file);
  const found = (ifPresent(() => readdirSync(folder)) ?? []).filter((name) => name.endsWith('.jsonl'));
  const files = [...new Set([ledger.file, ...found.sort().map((name) => join(folder, name))])];
  const short = (file: string) => basename(file).replace(/-[^-]*$/, '');
  return files.map((file) => ({
    file,
    name: files.some((other) => other !== file && short(other) === short(file))
      ? basename(file, '.jsonl')
      : short(file),
    isHere: file === ledger.file,
  }));
}
