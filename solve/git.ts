// The git work of review, isolation and delivery. None of it touches the person's files, index or HEAD.
import { spawnSync } from 'node:child_process';
import { cpSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Refusal } from '../base/errors.ts';
import { ifPresent } from '../base/files.ts';
import type { Env } from '../base/home.ts';
import { gitDirOf } from '../base/repository.ts';
import { wordsOf } from '../base/text.ts';
import type { Context } from '../ledger/context.ts';

export type Repository = ReturnType<typeof repositoryOf>;

/** Undefined outside git. */
export const openRepository = (context: Context): Repository | undefined =>
  gitDirOf(context.place.worktree) ? repositoryOf(context) : undefined;

function repositoryOf({ place: { worktree }, env: outer, table }: Context) {
  const base = {
    ...outer,
    GIT_DIR: undefined,
    GIT_INDEX_FILE: undefined,
    GIT_WORK_TREE: undefined,
    GIT_OPTIONAL_LOCKS: '0',
  };
  const spawn = (args: string[], env?: Env, input?: Buffer | string) =>
    spawnSync('git', args, { cwd: worktree, env: { ...base, ...env }, input, maxBuffer: Infinity });
  function bytes(args: string[], env?: Env, input?: Buffer | string): Buffer {
    const { status, stdout, stderr, error } = spawn(args, env, input);
    if (status !== 0) throw new Refusal(`git ${args[0]} failed: ${error?.message ?? stderr.toString().trim()}`);
    return stdout;
  }
  const git = (...call: Parameters<typeof bytes>) =>
    bytes(...call)
      .toString()
      .trim();
  const list = (args: string[]) => bytes(args).toString().split('\0').filter(Boolean);
  /** Undefined where git says no. */
  function ask(...args: string[]): string | undefined {
    const { status, stdout } = spawn(args);
    return status === 0 ? stdout.toString().trim() : undefined;
  }

  function withIndex<T>(use: (env: Env & { GIT_INDEX_FILE: string }) => T): T {
    const folder = mkdtempSync(join(tmpdir(), 'rungs-index-'));
    try {
      return use({ GIT_INDEX_FILE: join(folder, 'index') });
    } finally {
      rmSync(folder, { recursive: true, force: true });
    }
  }

  /** The worktree's content as a git tree: committed or not, tracked or not, but without litter. */
  const snapshot = () =>
    withIndex((env) => {
      // By the index's own time git knows which files may have changed within the same second.
      ifPresent(() =>
        cpSync(join(gitDirOf(worktree) ?? '', 'index'), env.GIT_INDEX_FILE, { preserveTimestamps: true }),
      );
      const litter = new RegExp(table.guard.litter, 's');
      const fresh = list(['ls-files', '-z', '--others', '--exclude-standard']).filter(
        (name) => !litter.test(name) && !name.endsWith('/'),
      );
      git(['add', '--update'], env);
      git(['update-index', '--add', '-z', '--stdin'], env, fresh.map((name) => `${name}\0`).join(''));
      return git(['write-tree'], env);
    });

  /** Plumbing, so that no setting of the person's changes its form. */
  const diff = (from: string, to: string, ...flags: string[]) => bytes(['diff-tree', '-p', '-r', ...flags, from, to]);
  const files = (from: string, to: string) => list(['diff-tree', '-r', '-z', '--name-only', from, to]);

  /** A commit on `parent` with just this patch. Where git knows no identity, as in CI, the commit is by Rungs. */
  const commit = (parent: string, patch: Buffer, message: string) =>
    withIndex((env) => {
      git(['read-tree', parent], env);
      git(['apply', '--cached', '--3way', '--whitespace=nowarn'], env, patch);
      const identity = ask('var', 'GIT_COMMITTER_IDENT')
        ? []
        : ['-c', 'user.name=Rungs', '-c', 'user.email=rungs@localhost'];
      return git([...identity, 'commit-tree', '-p', parent, git(['write-tree'], env)], undefined, message);
    });

  /** Makes a branch with a valid name that is not yet taken, whatever the words. */
  function branch(words: string, at: string): string {
    const slug = wordsOf(words.normalize('NFKD').replace(/[\u0300-\u036f]/g, ''))
      .join('-')
      .replace(/[^a-z0-9-]/g, '')
      .slice(0, 48)
      .replace(/^-+|-+$/g, '');
    const stem = `rungs${ask('rev-parse', '--verify', 'refs/heads/rungs') ? '-' : '/'}${slug || 'change'}`;
    const taken = (name: string) => ask('show-ref', name) !== undefined;
    let name = stem;
    for (let n = 2; taken(name); n++) name = `${stem}-${n}`;
    git(['branch', '--no-track', name, at]);
    return name;
  }

  return { git, list, ask, snapshot, diff, files, commit, branch, head: () => ask('rev-parse', '--verify', 'HEAD') };
}

/** Where a task's change begins: where the branch left `ref`, or else the default branch. */
export function baseOf(repository: Repository, ref: string | undefined): string {
  const fork = (name: string) => repository.ask('merge-base', '--end-of-options', 'HEAD', name);
  const base = ref ? fork(ref) : ['origin/HEAD', 'main', 'master', 'HEAD'].map(fork).find(Boolean);
  if (ref && !base)
    throw new Refusal(`--base ${ref} is not a commit that shares history with HEAD. Name a branch, a tag or a commit.`);
  return base ?? repository.git(['mktree'], undefined, '');
}
