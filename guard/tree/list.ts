// Lists a worktree's files with the hash of each. Git's index supplies the hashes that it is sure of; the rest are read.
import { existsSync, type Stats } from 'node:fs';
import { join } from 'node:path';
import { readText } from '../../base/files.ts';
import type { Env } from '../../base/home.ts';
import type { Table } from '../../table/schema.ts';
import { entryFor, rewrite, under, without } from './entries.ts';
import { onDisk, readable } from './git.ts';
import { hashFile, hashLfsPointer, LARGE_BYTES, modeOf, stampOf, statOf } from './hash.ts';
import { findInputs } from './inputs.ts';
import { FEW_BYTES, surveyWorktree } from './survey.ts';

type Rules = Table['guard'] & { withInputs: boolean };

export interface Listing {
  files: string;
  inputs: string;
  untracked: string[];
  /** Files and whole folders. Listed only with the inputs. */
  ignored: string[];
}

/** Where the untracked files come to more than this, as a folder of data does, only those the size of source are read. */
const MAX_UNTRACKED_BYTES = 4 * LARGE_BYTES;
const SOURCE_BYTES = 1 << 16;

/** `prefix` is the path to a nested repository from the outermost one, to which the table's globs refer. */
export async function listWorktree(top: string, rules: Rules, env: Env, prefix = ''): Promise<Listing> {
  const matcher = (source: string) => {
    const pattern = new RegExp(source, 's');
    return (name: string) => pattern.test(readable(prefix + name));
  };
  const [isIgnored, isLitter, isInput] = [matcher(rules.ignore), matcher(rules.litter), matcher(rules.inputs.files)];
  const isSearched = matcher(rules.inputs.folders);
  const { index, untracked, ignored, stale, lfs } = await surveyWorktree(
    top,
    env,
    rules.withInputs ? isSearched : undefined,
  );
  const litter = new Set(untracked.filter(isLitter));
  const toRead = new Set([...untracked, ...stale]);
  const inLfs = new Set(lfs);
  const algorithm = algorithmOf(top, index);

  const fresh = new Map(untracked.map((name) => [name, litter.has(name) ? undefined : statOf(onDisk(top, name))]));
  const bytes = [...fresh.values()].reduce((sum, it) => sum + (it && it.size <= LARGE_BYTES ? it.size : 0), 0);
  const limit = bytes > MAX_UNTRACKED_BYTES ? SOURCE_BYTES : LARGE_BYTES;

  function hashOf(name: string, stats: Stats, indexed: string | undefined): string {
    if (toRead.has(name) && stats.size > (fresh.has(name) ? limit : LARGE_BYTES)) return stampOf(stats);
    if (!inLfs.has(name) || stats.size <= FEW_BYTES) return hashFile(onDisk(top, name), stats, algorithm);
    // A pointer stands for the bytes exactly, and spares reading gigabytes. The prefix tells it from an unfetched one.
    return `lfs-${(!toRead.has(name) && indexed) || hashLfsPointer(onDisk(top, name), stats, algorithm)}`;
  }

  const nested: string[] = [];
  const counted = rules.ignore === '(?!)' ? index : without(index, isIgnored);
  let files = rewrite(counted, [...toRead, ...lfs], (name, indexed) => {
    const stats = litter.has(name) || isIgnored(name) ? undefined : (fresh.get(name) ?? statOf(onDisk(top, name)));
    if (stats && !stats.isDirectory()) return entryFor(name, modeOf(stats), hashOf(name, stats, indexed));
    if (stats && existsSync(onDisk(top, `${name}/.git`))) nested.push(name);
    return '';
  });
  let inputs = findInputs(top, [...ignored, ...litter], {
    isInput: (name) => isInput(name) && !isIgnored(name),
    isSearched,
  });

  for (const name of nested) {
    const inner = await listWorktree(join(top, readable(name)), rules, env, `${prefix}${name}/`);
    files += under(name, inner.files);
    inputs += under(name, inner.inputs);
    for (const it of inner.untracked) untracked.push(`${name}/${it}`);
    for (const it of inner.ignored) ignored.push(`${name}/${it}`);
  }
  return { files, inputs, untracked, ignored };
}

/** While the index is empty, only the repository's configuration says which hash it will use. */
function algorithmOf(top: string, index: string): string {
  const isSha256 = index
    ? /^. \d+ \w{64} /.test(index)
    : /objectformat\s*=\s*sha256/i.test(readText(join(top, '.git/config')) ?? '');
  return isSha256 ? 'sha256' : 'sha1';
}
