import { join } from 'node:path';
import { foldersOf } from '../../guard/tree/entries.ts';
import { statOf } from '../../guard/tree/hash.ts';
import type { Context } from '../../ledger/context.ts';
import { bytesOf, type Git, gitAt, indexOf, othersOf } from './git.ts';
import type { Difference, Store } from './store.ts';

/** How a worktree stood before the first writer. */
export interface Start {
  tree: string;
  /** What git did not track, which is never part of the change: each with a stamp that an edit alters. */
  others: Record<string, string>;
}

export interface Change {
  /** The trees that it lies between. Absent outside git. */
  trees?: { store: Store; from: string; to: string };
  files: Difference[];
  /** Untracked before the run, and edited by it. */
  edited: string[];
  /** New, but ignored, huge or a tool's output. */
  leftOut: string[];
}

/** GitHub takes nothing larger. */
const HUGE_BYTES = 100 << 20;

const statAt = (path: string) => statOf(bytesOf(path));

/** A move keeps the stamp, so a file that was only moved is still known. */
export function stampOf(path: string): string {
  const stats = statAt(path);
  return stats && !stats.isDirectory() ? `${stats.ino}:${stats.size}:${stats.mtimeMs}` : '';
}

export const isEmpty = ({ files, edited }: Change): boolean => files.length + edited.length === 0;

export const patchOf = ({ trees }: Change, ...flags: string[]): Buffer =>
  trees?.store.git.bytes(['diff-tree', '-p', '-r', ...flags, trees.from, trees.to]) ?? Buffer.alloc(0);

/** `index` is the store's `start`, and must be kept for `changeSince`. */
export const startOf = ({ place }: Context, index: Git): Start => ({
  tree: index.run(['write-tree']),
  others: Object.fromEntries(othersOf(index).map(({ name }) => [name, stampOf(join(place.worktree, name))])),
});

export function changeSince(context: Context, store: Store, start: Start): Change {
  const { worktree } = context.place;
  const index = store.index('now', 'start');
  const litter = new RegExp(context.table.guard.litter, 's');
  const trackedFolders = new Set(indexOf(index).flatMap(({ name }) => foldersOf(name)));
  index.run(['add', '--update']);

  // A folder with tracked files is the project's own, whatever its name.
  const isLitter = (name: string) => {
    const own = foldersOf(name).find((folder) => litter.test(`${folder}-`) && trackedFolders.has(folder));
    return litter.test(own ? `-/${name.slice(own.length)}` : name);
  };
  const stamps = new Set(Object.values(start.others).filter(Boolean));
  const wasThere = (name: string) => [name, ...foldersOf(name)].some((it) => Object.hasOwn(start.others, it));

  const [added, edited, leftOut]: [string[], string[], string[]] = [[], [], []];
  for (const { name, ignored } of filesBeside(context, index, wasThere)) {
    const path = join(worktree, name);
    if (wasThere(name)) {
      if (!ignored && !isLitter(name) && start.others[name] && start.others[name] !== stampOf(path)) edited.push(name);
    } else if (!ignored && !isLitter(name) && !stamps.has(stampOf(path)) && (statAt(path)?.size ?? 0) < HUGE_BYTES)
      added.push(name);
    // What is litter at any depth is surely nobody's work.
    else if (!litter.test(`-/${name.replace(/\/$/, '/-')}`)) leftOut.push(name);
  }
  index.run(['update-index', '--add', '--replace', '-z', '--stdin'], added.map((name) => `${name}\0`).join(''));
  const to = index.run(['write-tree']);
  return { trees: { store, from: start.tree, to }, files: store.differences(start.tree, to), edited, leftOut };
}

/** Git does not look into a new folder that is a repository itself, as scaffolders make them. */
function filesBeside(context: Context, git: Git, wasThere: (name: string) => boolean, prefix = '') {
  const files = prefix ? indexOf(git).map(({ name }) => ({ name, ignored: false })) : [];
  return [...files, ...othersOf(git)].flatMap(({ name: own, ignored }): ReturnType<typeof othersOf> => {
    const name = prefix + own;
    const path = join(context.place.worktree, name);
    if (!statAt(path)) return [];
    if (ignored || wasThere(name) || !name.endsWith('/')) return [{ name, ignored }];
    return filesBeside(context, gitAt(path, context.env), wasThere, name);
  });
}
