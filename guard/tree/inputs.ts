// Finds the git-ignored files that are input to a run.
import { readdirSync, statSync } from 'node:fs';
import { ifPresent } from '../../base/files.ts';
import { onDisk } from './git.ts';
import { hashFile } from './hash.ts';

interface Wanted {
  isInput(name: string): boolean;
  isSearched(name: string): boolean;
}

/** `ignored` names files and whole folders. Links are followed: worktrees often share one `.env` or `node_modules`. */
export function findInputs(top: string, ignored: string[], { isInput, isSearched }: Wanted): string {
  const found = new Map<string, string>();

  function visit(name: string, above: string[]) {
    if (!isInput(name) && !isSearched(name)) return;
    const path = onDisk(top, name);
    const stats = ifPresent(() => statSync(path));
    if (!stats) return;
    const folder = `${stats.dev}:${stats.ino}`;
    if (!stats.isDirectory()) {
      if (isInput(name)) found.set(name, hashFile(path, stats, 'sha1'));
    } else if (isSearched(name) && !above.includes(folder)) {
      for (const child of readdirSync(path, 'latin1')) visit(`${name}/${child}`, [...above, folder]);
    }
  }

  for (const name of ignored) visit(name, []);
  return [...found]
    .map(([name, hash]) => `${hash}\t${name}\0`)
    .sort()
    .join('');
}
