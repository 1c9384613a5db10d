// Asks git what is in a worktree, and which files must be read.
import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { ifPresent, writeCache } from '../../base/files.ts';
import { hash } from '../../base/hash.ts';
import { type Env, rungsHome } from '../../base/home.ts';
import { gitDirOf } from '../../base/repository.ts';
import { readCache } from '../../base/sealed.ts';
import { findConverted, readSettings, withoutFilters } from './converted.ts';
import { flaggedIn, foldersOf, nameOf, split } from './entries.ts';
import { type Git, GitFailure, gitIn, onDisk } from './git.ts';
import { digest, statOf } from './hash.ts';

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
const IGNORED = ['ls-files', '-z', '--others', '--ignored', '--directory', '--exclude-standard'];
export const STATUS = ['status', '-z', '--porcelain', '-uall', '--ignore-submodules', '--no-renames'];

/** A guard reads the tree before and after its command, and the index seldom changes between. */
let last: { version: string; known: Known } | undefined;

/** What holds for as long as the index does. */
interface Known {
  settings: string[];
  listed?: Promise<Listed>;
}

interface Listed {
  index: string;
  flagged: string[];
}

/** Ignored files are listed only with `isSearched`, which picks the ignored folders that the caller looks into anyway. */
export async function surveyWorktree(top: string, env: Env, isSearched?: (name: string) => boolean): Promise<Survey> {
  const gitDir = gitDirOf(top);
  if (!gitDir) throw new GitFailure(top, 'its .git is no repository.');
  const git = gitIn(top, env);
  const indexFile = join(gitDir, 'index');
  const small = (statOf(indexFile)?.size ?? 0) <= SMALL_INDEX_BYTES && (await surveySmall(git, top, isSearched));
  if (small) return small;
  // If a file is staged between the listing and the status, it looks clean beside its old hash.
  for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
    const version = versionOf(indexFile);
    const known: Known = (last?.version === version && last.known) || { settings: readSettings(git) };
    // The status takes longest, so it starts first.
    const status = git(isSearched ? [...STATUS, '--ignored=matching'] : STATUS, [
      ...STRICT,
      ...withoutFilters(known.settings),
    ]);
    known.listed ??= listIndex(git, top, env, version).then((index) => {
      loadHashing();
      return { index, flagged: flaggedIn(index) };
    });
    const converted = known.listed.then(({ index }) =>
      findConverted(git, { top, env, settings: known.settings, index }),
    );
    const survey = surveyOf(...(await Promise.all([status, known.listed, converted])));
    if (version !== versionOf(indexFile)) continue;
    last = { version, known };
    return survey;
  }
  throw new GitFailure(top, 'its index keeps changing.', 'Let the git command that is at work there finish.');
}

function versionOf(file: string): string {
  const stats = statSync(file, { throwIfNoEntry: false });
  const config = statSync(join(file, '../config'), { throwIfNoEntry: false });
  return [file, stats?.ino, stats?.size, stats?.ctimeMs, config?.ctimeMs].join();
}

async function surveySmall(git: Git, top: string, isSearched?: (name: string) => boolean): Promise<Survey | undefined> {
  const [listed] = await Promise.all([git([...INDEX, '--others', '--exclude-standard']), loadHashing()]);
  const records = split(listed);
  const tracked = records.filter((record) => !record.startsWith('?'));
  const [stale, untracked] = [tracked.map(nameOf), tagged(records, '? ')];
  const bytes = (sum: number, name: string) => sum + (statOf(onDisk(top, name))?.size ?? 0);
  if (records.length > FEW_FILES || [...stale, ...untracked].reduce(bytes, 0) > FEW_BYTES) return undefined;
  const beside = isSearched ? unlisted(top, [...stale, ...untracked]) : [];
  // Only git can tell an ignored folder from one that holds nothing but ignored files.
  const unsure = beside.some((name) => !isSearched?.(name) && statOf(onDisk(top, name))?.isDirectory());
  const ignored = unsure ? tagged(split(await git(IGNORED)), '') : beside;
  return { index: [...tracked, ''].join('\0'), untracked, ignored, stale, lfs: [] };
}

/** Whatever stands beside the listed files and their folders, and is not listed itself, is ignored. */
function unlisted(top: string, names: string[]): string[] {
  const folders = new Set(['', ...names.flatMap(foldersOf)]);
  const known = new Set([...names, '.git']);
  return [...folders]
    .flatMap((folder) =>
      (ifPresent(() => readdirSync(onDisk(top, folder), 'latin1')) ?? []).map((name) => folder + name),
    )
    .filter((name) => !known.has(name) && !folders.has(`${name}/`));
}

/** Listing a large index takes as long as a status, and competes with it. The listing holds for as long as the index. */
async function listIndex(git: Git, top: string, env: Env, version: string): Promise<string> {
  const cache = join(rungsHome(env), 'cache', `index-${hash(top)}`);
  const head = `${hash(version)}\n`;
  const kept = readCache(cache)?.toString('latin1');
  if (kept?.startsWith(head)) return kept.slice(head.length);
  const index = await git(INDEX);
  if (index.length > FEW_BYTES / 4) await writeCache(cache, Buffer.from(head + index, 'latin1'));
  return index;
}

function surveyOf(
  status: string,
  { index, flagged }: Listed,
  { converted, lfs }: Awaited<ReturnType<typeof findConverted>>,
): Survey {
  const records = split(status);
  const modified = records.filter((record) => /^.[^ ?!]/.test(record)).map((record) => record.slice(3));
  return {
    index,
    untracked: tagged(records, '?? '),
    ignored: tagged(records, '!! '),
    stale: [...modified, ...converted, ...flagged],
    lfs,
  };
}

const tagged = (records: string[], tag: string): string[] =>
  records.filter((record) => record.startsWith(tag)).map((record) => record.slice(tag.length).replace(/\/$/, ''));

/** It takes a few milliseconds, which are free while git works. */
const loadHashing = () => digest('');
