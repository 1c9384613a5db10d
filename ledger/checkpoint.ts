// The replayed state, cached so that a hook reads none of the ledger. Deleting it loses nothing.
// A small head, rewritten with every change, holds the repository's part and the tasks last used.
import { renameSync, statSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { makePrivateFolder, readBytes } from '../base/files.ts';
import { parseJson } from '../base/json.ts';
import { readCache, sealed } from '../base/sealed.ts';
import { emptyRepo, type Repo, type State, type Task } from '../ladder/state.ts';
import { type ArchiveRef, isIntact, openArchive } from './archive.ts';

const MAX_RECENT_TASKS = 32;
const MARK_BYTES = 400;

/** How far into the ledger a state has been replayed. */
interface Progress {
  offset: number;
  lines: number;
  /** The numbers of the lines that were skipped. */
  damaged: number[];
}

interface Head {
  progress: Progress;
  /** The ledger's last bytes and its time. If either differs where it should not, it was edited, cut or replaced. */
  mark: string;
  modified?: number;
  repo: Repo;
  recent: Task[];
  archive?: ArchiveRef;
}

export interface Checkpoint {
  state: State;
  progress: Progress;
  /** How many of the ledger's bytes are yet to be replayed. */
  behind(): number;
  /** Only under the ledger's lock, and only when the state stands at `progress`. */
  save(): Promise<void>;
}

export function openCheckpoint(path: string, ledger: string): Checkpoint {
  const stats = () => statSync(ledger, { throwIfNoEntry: false });
  const markAt = (offset: number) =>
    readBytes(ledger, Math.max(0, offset - MARK_BYTES), Math.min(MARK_BYTES, offset)).toString('latin1');
  function holds({ progress, mark, modified, archive }: Head): boolean {
    const now = stats();
    if (!isIntact(path, archive)) return false;
    return now?.size === progress.offset ? now.mtimeMs === modified : mark === markAt(progress.offset);
  }
  const saved = parseJson(readCache(path)?.toString() ?? '') as Head | undefined;
  const head = saved && holds(saved) ? saved : undefined;

  const archive = openArchive(path, head?.archive);
  const recent = new Map(head?.recent.map((task) => [task.key, task]));
  const tasks: State['tasks'] = {
    get: (key) => recent.get(key) ?? archive.find(key),
    set: (key, task) => void recent.set(key, task),
    values: () => [...archive.all(recent), ...recent.values()],
  };
  const state = { repo: head?.repo ?? emptyRepo(), tasks };
  const progress = head?.progress ?? { offset: 0, lines: 0, damaged: [] };

  async function save(): Promise<void> {
    makePrivateFolder(dirname(path));
    const full = recent.size > MAX_RECENT_TASKS;
    const next: Head = {
      progress,
      mark: markAt(progress.offset),
      modified: stats()?.mtimeMs,
      repo: state.repo,
      recent: [...recent.values()].sort((a, b) => a.lastAt - b.lastAt).slice(full ? -MAX_RECENT_TASKS / 4 : 0),
      archive: full ? await archive.write(recent) : head?.archive,
    };
    // Under the lock there is one writer, and a head that a crash has torn is only a cache miss.
    writeFileSync(`${path}.new`, sealed(JSON.stringify(next)), { mode: 0o600 });
    renameSync(`${path}.new`, path);
  }
  return { state, progress, behind: () => (stats()?.size ?? 0) - progress.offset, save: () => save().catch(() => {}) };
}
