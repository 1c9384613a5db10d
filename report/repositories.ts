// The ledgers in the home folder.
import { readdirSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { ifPresent, readBytes } from '../base/files.ts';
import { parseJson } from '../base/json.ts';
import { type Place, placeOf } from '../base/repository.ts';
import { type Context, contextAt } from '../ledger/context.ts';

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

const LOOKED_AT_BYTES = 1 << 16;

/** Each repository has a table of its own. Its latest receipts say where it is, or was. */
export async function contextOf(here: Context, { file, isHere }: Repository): Promise<Context> {
  if (isHere) return here;
  const repo = basename(file, '.jsonl');
  const text = readBytes(file, -LOOKED_AT_BYTES, LOOKED_AT_BYTES).toString();
  const named = [...text.matchAll(/"worktree":("(?:[^"\\]|\\.)*")/g)].map(([, path = '']) => String(parseJson(path)));
  const folders = [...new Set(named.reverse())];
  const worktree = folders[0] ?? file;
  const gone: Place = { repo, worktree, branch: '', cwd: worktree };
  return contextAt(folders.map((folder) => placeOf(folder)).find((it) => it.repo === repo) ?? gone, here.env);
}
