// Asks git about a worktree, without letting it write or start anything.
import { spawn, spawnSync } from 'node:child_process';
import { dirname } from 'node:path';
import type { Env } from '../../base/home.ts';

/**
 * Resolves to a command's output. It is decoded as latin1, one character for each byte,
 * because a file's name need not be UTF-8, and so that names sort in git's order.
 */
export interface Git {
  (args: string[], settings?: string[]): Promise<string>;
  /** For a quick question that a slow one has to wait for. An answer that is awaited would queue behind other work. */
  now(args: string[]): string;
}

export class GitFailure extends Error {}

/** These exit with 1 when they find nothing. */
const SEARCHES = ['config', 'grep'];

export function gitIn(top: string, inherited: Env): Git {
  // Under a git hook, GIT_DIR and GIT_INDEX_FILE point at another repository or a half-made index.
  const kept = Object.entries(inherited).filter(([name]) => !/^GIT_(?!CONFIG_|EXEC_PATH$)/i.test(name));
  const env = {
    ...Object.fromEntries(kept),
    GIT_CEILING_DIRECTORIES: dirname(top),
    GIT_OPTIONAL_LOCKS: '0',
    GIT_NO_LAZY_FETCH: '1',
    // Otherwise some commands write to a pipe one record at a time.
    GIT_FLUSH: '0',
    LC_ALL: 'C',
  };
  const failure = (args: string[], code: number | null) =>
    code === 0 || (code === 1 && SEARCHES.includes(args[0] ?? ''))
      ? undefined
      : new GitFailure(`git ${args[0]} failed in ${top}`);

  const ask = (args: string[], settings: string[] = []) =>
    new Promise<string>((resolve, reject) => {
      const options = ['core.fsmonitor=', ...settings].flatMap((setting) => ['-c', setting]);
      const git = spawn('git', [...options, ...args], { cwd: top, env, stdio: ['ignore', 'pipe', 'ignore'] });
      const chunks: Buffer[] = [];
      git.on('error', reject).on('close', (code) => {
        const error = failure(args, code);
        if (error) reject(error);
        else resolve(Buffer.concat(chunks).toString('latin1'));
      });
      git.stdout.on('data', (chunk) => chunks.push(chunk));
    });

  function now(args: string[]): string {
    const { status, stdout } = spawnSync('git', args, {
      cwd: top,
      env,
      stdio: ['ignore', 'pipe', 'ignore'],
      encoding: 'latin1',
    });
    const error = failure(args, status);
    if (error) throw error;
    return stdout;
  }
  return Object.assign(ask, { now });
}

/** A name from git, as people and globs read it. */
export const readable = (name: string): string =>
  /[\x80-\xff]/.test(name) ? Buffer.from(name, 'latin1').toString() : name;

/** A name from git, as the file system takes it. */
export const onDisk = (top: string, name: string): Buffer | string =>
  /[\x80-\xff]/.test(name) ? Buffer.concat([Buffer.from(`${top}/`), Buffer.from(name, 'latin1')]) : `${top}/${name}`;
