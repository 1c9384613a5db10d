// Which repository, worktree and branch a folder is in. Read from git's own files: starting git would slow every spawn.
import { realpathSync, statSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { ifPresent, readText } from './files.ts';
import { hash } from './hash.ts';
import { type Env, userHome } from './home.ts';

export interface Place {
  /** Names the repository's ledger. Its worktrees share it. */
  repo: string;
  /** The worktree's top or, outside git, the folder itself. */
  worktree: string;
  /** The key of the default task: the branch or, with none, the worktree. */
  branch: string;
  cwd: string;
}

/** A repository of dotfiles does not hold the projects below it. The home folder itself keeps that one's ledger. */
export function placeOf(folder: string, env: Env = process.env): Place {
  const cwd = existing(resolve(folder));
  for (let top = cwd; ; top = dirname(top)) {
    const gitDir = gitDirOf(top);
    const head = gitDir && readText(join(gitDir, 'HEAD'));
    if (gitDir && head) {
      const common = existing(resolve(gitDir, readText(join(gitDir, 'commondir'))?.trim() ?? '.'));
      const repo = keyOf(basename(common) === '.git' ? dirname(common) : common);
      return { repo, worktree: top, branch: branchOf(head, top) || rebasing(gitDir) || top, cwd };
    }
    if (top === dirname(top) || isHome(top, env) || isHome(dirname(top), env))
      return { repo: keyOf(cwd), worktree: cwd, branch: cwd, cwd };
  }
}

export function isHome(folder: string, env: Env): boolean {
  try {
    return folder === realpathSync.native(userHome(env));
  } catch {
    // A service's account may have no home, or one that it cannot enter.
    return false;
  }
}

/** A client may remove a throwaway worktree before its last hook runs. */
const existing = (path: string): string => ifPresent(() => realpathSync.native(path)) ?? existing(dirname(path));

const keyOf = (path: string) =>
  `${basename(path)
    .replace(/[^\w-]/g, '_')
    .slice(0, 40)}-${hash(path)}`;

export function gitDirOf(top: string): string | undefined {
  const dotGit = join(top, '.git');
  const stats = statSync(dotGit, { throwIfNoEntry: false });
  if (!stats?.isFile()) return stats && dotGit;
  const target = /^gitdir: (.+)/.exec(readText(dotGit) ?? '')?.[1];
  return target && resolve(top, target.trim());
}

/** HEAD is detached during a rebase, but the work is still the branch's. */
const rebasing = (gitDir: string) =>
  ['rebase-merge', 'rebase-apply']
    .map((folder) => /^refs\/heads\/(.+)/.exec(readText(join(gitDir, folder, 'head-name')) ?? '')?.[1])
    .find(Boolean);

function branchOf(head: string, cwd: string): string | undefined {
  const branch = /^ref: refs\/heads\/(.+)/.exec(head)?.[1]?.trim();
  if (branch !== '.invalid') return branch;
  // A repository in the reftable format keeps HEAD where only git can read it.
  const { spawnSync } = process.getBuiltinModule('node:child_process');
  return spawnSync('git', ['branch', '--show-current'], {
    cwd,
    encoding: 'utf8',
    stdio: ['ignore', 'pipe', 'ignore'],
    timeout: 2000,
    killSignal: 'SIGKILL',
  }).stdout?.trim();
}
