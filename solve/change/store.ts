// Git trees of a worktree, made in a folder of Rungs' own: nothing is written to the person's `.git`.
// A submodule's files stand in a tree like any others, so that a change inside one is seen.
import { appendFileSync, cpSync, existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { ifPresent, makePrivateFolder } from '../../base/files.ts';
import type { Env } from '../../base/home.ts';
import { type Entry, type Git, gitAt, indexOf, SUBMODULE } from './git.ts';

export type Store = ReturnType<typeof openStore>;

/** `before` or `after` is absent where there is no such file. */
export interface Difference {
  name: string;
  before?: Entry;
  after?: Entry;
}

export function openStore(top: string, env: Env, folder: string) {
  const objects = join(folder, 'objects');
  const pathIn = (repository: string, name: string) =>
    resolve(repository, gitAt(repository, env).run(['rev-parse', '--git-path', name]));
  function borrowFrom(repository: string) {
    const [list, line] = [join(objects, 'info', 'alternates'), `${pathIn(repository, 'objects')}\n`];
    if (!ifPresent(() => readFileSync(list, 'utf8'))?.includes(line)) appendFileSync(list, line);
  }
  makePrivateFolder(join(objects, 'info'));
  borrowFrom(top);

  const file = (index: string) => join(folder, `${index}.index`);
  const on = (index: string): Git =>
    gitAt(top, env, { GIT_OBJECT_DIRECTORY: objects, GIT_INDEX_FILE: file(index) }, [
      'core.splitIndex=false',
      'core.safecrlf=false',
      'index.sparse=false',
    ]);
  const git = on('scratch');

  /** By an index's own time git knows which files may have changed within the same second. */
  function copy(from: string, index: string): Git {
    rmSync(file(index), { force: true });
    rmSync(`${file(index)}.lock`, { force: true });
    ifPresent(() => cpSync(from, file(index), { preserveTimestamps: true }));
    return on(index);
  }

  function flatten(index: Git): void {
    const submodules = indexOf(index).filter(({ name, mode, hash }) => {
      if (mode !== SUBMODULE || !existsSync(join(top, name, '.git'))) return false;
      borrowFrom(join(top, name));
      return index.attempt('cat-file', '-e', hash);
    });
    for (const { name, hash } of submodules) {
      index.run(['update-index', '--force-remove', '--', name]);
      index.run(['read-tree', `--prefix=${name}/`, hash]);
    }
    if (submodules.length > 0) flatten(index);
  }

  function differences(from: string, to: string): Difference[] {
    const words = git.list('diff-tree', '-r', '-z', '--no-renames', from, to);
    return words.flatMap((word, at) => {
      if (at % 2) return [];
      const name = words[at + 1] ?? '';
      const [oldMode = '', newMode = '', oldHash = '', newHash = ''] = word.slice(1).split(' ');
      const entry = (mode: string, hash: string) => (Number(mode) ? { name, mode, hash } : undefined);
      return { name, before: entry(oldMode, oldHash), after: entry(newMode, newHash) };
    });
  }

  function merged(ours?: Entry, base?: Entry, theirs?: Entry): Entry | undefined {
    if (!ours || !base || !theirs) return undefined;
    const [current, old, other] = [ours, base, theirs].map(({ hash }, at) => {
      const path = join(folder, `merge-${at}`);
      writeFileSync(path, git.attempt('cat-file', 'blob', hash) ?? '\0');
      return path;
    }) as [string, string, string];
    const text = git.attempt('merge-file', '-p', current, old, other);
    const mode = base.mode === theirs.mode ? ours.mode : theirs.mode;
    return text && { ...ours, mode, hash: git.run(['hash-object', '-w', '--stdin'], text) };
  }

  return {
    git,
    differences,
    /** A fresh index, as a copy of another. */
    index: (name: string, from: string) => copy(file(from), name),

    /** An index of the tracked files as they stand. */
    tracked(name: string): Git {
      const index = copy(pathIn(top, 'index'), name);
      index.run(['add', '--update']);
      flatten(index);
      index.run(['add', '--update']);
      return index;
    },

    /** An index of a commit or a tree. */
    read(name: string, tree: string, { flat = true } = {}): Git {
      const index = copy('', name);
      index.run(['read-tree', tree]);
      if (flat) flatten(index);
      return index;
    },

    /** Makes these changes in an index, merging where its files have others. Returns the files where they clash. */
    carry(index: Git, changes: Difference[]): string[] {
      const entries = new Map(indexOf(index).map((entry) => [entry.name, entry]));
      const same = (a?: Entry, b?: Entry) => a?.hash === b?.hash && a?.mode === b?.mode;
      const clashes: string[] = [];
      const lines = changes.flatMap(({ name, before, after }) => {
        const now = entries.get(name);
        if (same(now, after)) return [];
        const next = same(now, before) ? after : merged(now, before, after);
        if (next || same(now, before)) return `${next?.mode ?? 0} ${(next ?? now)?.hash}\t${name}\0`;
        clashes.push(name);
        return [];
      });
      index.run(['update-index', '-z', '--replace', '--index-info'], lines.join(''));
      return clashes;
    },
  };
}
