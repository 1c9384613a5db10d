// Lists a worktree's files with the hash of each. Git's index supplies the hashes that it is sure of; the rest are read.
import { existsSync, type Stats } from 'node:fs';
import { join } from 'node:path';
import type { Table } from '../ladder/table.ts';
import type { Env } from '../ledger/home.ts';
import { GitFailure, gitIn, onDisk, readable } from './git.ts';
import { findDoubts } from './tree-doubts.ts';
import { digest, hashFile, hashLfsPointer, modeOf, statOf } from './tree-hash.ts';
import { findInputs } from './tree-inputs.ts';

/** Entries keep the form that `git ls-files -s -v` gives a clean file, so that most need no work at all. */
export interface Listing {
  files: string[];
  inputs: string[];
}

/** Up to these sizes, reading every file is quicker than asking git which ones changed. */
const FEW_FILES = 150;
const FEW_BYTES = 1 << 20;
const SMALL_INDEX_BYTES = 1 << 15;

export const nameOf = (entry: string): string => entry.slice(entry.indexOf('\t') + 1);

/** `prefix` is the path to a nested repository from the outermost one, to which the table's globs refer. */
export async function listWorktree(top: string, prefix: string, rules: Table['guard'], env: Env): Promise<Listing> {
  if (!existsSync(join(top, '.git'))) throw new GitFailure(`${top} is not the top of a worktree`);
  const git = gitIn(top, env);
  const listed = git(['ls-files', '-z', '--stage', '-v', '--others', '--exclude-standard']);
  const large = (statOf(join(top, '.git/index'))?.size ?? 0) > SMALL_INDEX_BYTES;
  const [records, early, ignored] = await Promise.all([
    listed,
    large ? findDoubts(git, top, env, listed) : undefined,
    git(['ls-files', '-z', '--others', '--ignored', '--directory', '--exclude-standard']),
    // Has the hash library loaded while git works.
    digest([]),
  ]);

  const matcher = (source: string) => {
    const pattern = new RegExp(source, 's');
    return (name: string) => pattern.test(readable(prefix + name));
  };
  const [isIgnored, isLitter, isInput] = [matcher(rules.ignore), matcher(rules.litter), matcher(rules.inputs.files)];
  const [untracked, litter, flagged, tracked]: [string[], string[], string[], string[]] = [[], [], [], []];
  const ignoresSome = rules.ignore !== '(?!)';
  for (const record of records) {
    if (record[0] === '?') {
      const name = record.slice(2).replace(/\/$/, '');
      if (!isIgnored(name)) (isLitter(name) ? litter : untracked).push(name);
    } else if (ignoresSome && isIgnored(nameOf(record))) continue;
    else if (record.startsWith('H 10') || record.startsWith('H 12')) tracked.push(record);
    // Git does not look at assume-unchanged or skip-worktree files, and has no one hash for a conflict or a submodule.
    else flagged.push(nameOf(record));
  }

  const unknown = [...untracked, ...flagged];
  const all = tracked.length + unknown.length <= FEW_FILES ? [...tracked.map(nameOf), ...unknown] : undefined;
  const few = all && all.reduce((sum, name) => sum + (statOf(onDisk(top, name))?.size ?? 0), 0) <= FEW_BYTES;
  const { stale, lfs } = few ? { stale: all, lfs: [] } : (early ?? (await findDoubts(git, top, env, listed)));
  const [toRead, inLfs] = [new Set([...unknown, ...stale]), new Set(lfs)];
  const algorithm = / \w{64} \d\t/.test(records.at(-1) ?? '') ? 'sha256' : 'sha1';

  function hashOf(name: string, stats: Stats, indexed: string | undefined): string {
    if (!inLfs.has(name) || stats.size <= FEW_BYTES) return hashFile(onDisk(top, name), stats, algorithm);
    // A pointer stands for the bytes exactly, and spares reading gigabytes. The prefix tells it from an unfetched one.
    const known = toRead.has(name) ? undefined : indexed?.split(' ')[2];
    return `lfs-${known ?? hashLfsPointer(onDisk(top, name), stats, algorithm)}`;
  }

  const nested: string[] = [];
  const own = rewrite(tracked, [...new Set([...toRead, ...lfs])].sort(), (name, indexed) => {
    const stats = isIgnored(name) ? undefined : statOf(onDisk(top, name));
    if (stats && !stats.isDirectory()) return `H ${modeOf(stats)} ${hashOf(name, stats, indexed)} 0\t${name}`;
    if (stats && existsSync(onDisk(top, `${name}/.git`))) nested.push(name);
    return undefined;
  });

  const inputs = findInputs(top, [...ignored, ...litter], {
    isInput: (name) => !isIgnored(name) && isInput(name),
    isSearched: matcher(rules.inputs.folders),
  });
  const placed = (entries: string[]) =>
    prefix ? entries.map((entry) => entry.replace('\t', () => `\t${prefix}`)) : entries;
  const listing = { files: placed(own), inputs: placed(inputs) };
  for (const name of nested) {
    const inner = await listWorktree(join(top, readable(name)), `${prefix}${name}/`, rules, env);
    listing.files = listing.files.concat(inner.files);
    listing.inputs = listing.inputs.concat(inner.inputs);
  }
  return listing;
}

/** Replaces, adds or removes the entries for `names`. Both lists are sorted, and so is the result. */
function rewrite(
  entries: string[],
  names: string[],
  read: (name: string, old?: string) => string | undefined,
): string[] {
  const parts: string[][] = [];
  let from = 0;
  for (const name of names) {
    let [low, high] = [from, entries.length];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if (nameOf(entries[middle] ?? '') < name) low = middle + 1;
      else high = middle;
    }
    const old = nameOf(entries[low] ?? '') === name ? entries[low] : undefined;
    const fresh = read(name, old);
    parts.push(entries.slice(from, low), fresh ? [fresh] : []);
    from = old ? low + 1 : low;
  }
  return parts.flat().concat(entries.slice(from));
}
