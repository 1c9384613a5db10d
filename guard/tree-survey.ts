// Asks git what is in a worktree, and which files must be read.
import { statSync } from 'node:fs';
import { join } from 'node:path';
import type { Env } from '../ledger/home.ts';
import { gitDirOf } from '../ledger/place.ts';
import { type Git, GitFailure, gitIn, onDisk } from './git.ts';
import { findConverted, readSettings, withoutFilters } from './tree-converted.ts';
import { nameOf, split } from './tree-entries.ts';
import { digest, statOf } from './tree-hash.ts';

export interface Survey {
  index: string;
  /** Files, and nested repositories. */
  untracked: string[];
  /** Files, and whole folders. */
  ignored: string[];
  /** Tracked files whose hash in the index may not be that of their bytes. */
  stale: string[];
  /** Kept by Git LFS, tracked or not. */
  lfs: string[];
}

/** Up to these sizes, reading every file is quicker than asking git which ones changed. */
export const FEW_BYTES = 1 << 20;
const FEW_FILES = 100;
const SMALL_INDEX_BYTES = 10_000;
const ATTEMPTS = 3;

/** A repository may be set to overlook some changes. Windows has no executable bit to compare. */
const STRICT = ['core.trustctime=true', 'core.checkStat=default', `core.fileMode=${process.platform !== 'win32'}`];
const INDEX = ['ls-files', '-z', '--stage', '-v'];
const STATUS = ['status', '-z', '--porcelain', '-uall', '--ignored=matching', '--ignore-submodules', '--no-renames'];

/** A guard reads the tree before and after its command, and the index seldom changes between. */
let last: { version: string; index: string } | undefined;

export async function surveyWorktree(top: string, env: Env): Promise<Survey> {
  const gitDir = gitDirOf(top);
  if (!gitDir) throw new GitFailure(`${top} is not the top of a worktree`);
  const git = gitIn(top, env);
  const indexFile = join(gitDir, 'index');
  const small = (statOf(indexFile)?.size ?? 0) <= SMALL_INDEX_BYTES && (await surveySmall(git, top));
  if (small) return small;
  // If a file is staged between the listing and the status, it looks clean beside its old hash.
  for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
    const version = versionOf(indexFile);
    const survey = await surveyAny(git, top, env, last?.version === version ? last.index : undefined);
    if (version !== versionOf(indexFile)) continue;
    last = { version, index: survey.index };
    return survey;
  }
  throw new GitFailure(`the index of ${top} keeps changing`);
}

function versionOf(file: string): string {
  const stats = statSync(file, { throwIfNoEntry: false });
  return [file, stats?.ino, stats?.size, stats?.ctimeMs].join();
}

async function surveySmall(git: Git, top: string): Promise<Survey | undefined> {
  const [listed, ignored] = await Promise.all([
    git([...INDEX, '--others', '--exclude-standard']),
    git(['ls-files', '-z', '--others', '--ignored', '--directory', '--exclude-standard']),
    loadHashing(),
  ]);
  const records = split(listed);
  const tracked = records.filter((record) => !record.startsWith('?'));
  const [stale, untracked] = [tracked.map(nameOf), tagged(records, '? ')];
  const bytes = (sum: number, name: string) => sum + (statOf(onDisk(top, name))?.size ?? 0);
  if (records.length > FEW_FILES || [...stale, ...untracked].reduce(bytes, 0) > FEW_BYTES) return undefined;
  return { index: [...tracked, ''].join('\0'), untracked, ignored: tagged(split(ignored), ''), stale, lfs: [] };
}

async function surveyAny(git: Git, top: string, env: Env, known?: string): Promise<Survey> {
  const settings = await readSettings(git);
  const status = git(STATUS, [...STRICT, ...withoutFilters(settings)]).then(split);
  const listed = known === undefined ? git(INDEX) : Promise.resolve(known);
  const [records, index, { converted, lfs }] = await Promise.all([
    status,
    listed,
    listed.then((index) => findConverted(git, { top, env, settings, index })),
    loadHashing(),
  ]);
  const modified = records.filter((record) => /^.[^ ?!]/.test(record)).map((record) => record.slice(3));
  return {
    index,
    untracked: tagged(records, '?? '),
    ignored: tagged(records, '!! '),
    stale: [...modified, ...converted],
    lfs,
  };
}

const tagged = (records: string[], tag: string): string[] =>
  records.filter((record) => record.startsWith(tag)).map((record) => record.slice(tag.length).replace(/\/$/, ''));

/** It takes a few milliseconds, which are free while git works. */
const loadHashing = () => digest('');
