// Asks git about a worktree, without letting it write or start anything.
import { spawn, spawnSync } from 'node:child_process';
import { dirname } from 'node:path';
import { messageOf, Refusal } from '../../base/errors.ts';
import { codeOf } from '../../base/files.ts';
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

/** The worktree is in git, but cannot be read. */
export class GitFailure extends Refusal {
  constructor(top: string, cause: string, next = 'Mend that, so that `git status` works there.') {
    super(`The worktree ${top} cannot be read, because ${cause}\n${next}`);
  }
}

/** These exit with 1 when they find nothing. */
const SEARCHES = ['config', 'grep', 'check-ignore'];
const DEADLINE_SECONDS = 20;

interface Ended {
  status: number | null;
  stderr?: Buffer;
  error?: unknown;
}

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
  const argvOf = (args: string[], settings: string[] = []) => [
    ...['core.fsmonitor=', ...settings].flatMap((setting) => ['-c', setting]),
    ...args,
  ];

  const ask = (args: string[], settings?: string[]) =>
    new Promise<string>((resolve, reject) => {
      const git = spawn('git', argvOf(args, settings), { cwd: top, env, stdio: ['ignore', 'pipe', 'pipe'] });
      const [out, err]: [Buffer[], Buffer[]] = [[], []];
      function end(ended: Ended) {
        clearTimeout(timer);
        const failure = failureOf(top, args, ended);
        if (failure) reject(failure);
        else resolve(Buffer.concat(out).toString('latin1'));
      }
      // Its pipes are not waited for: a git that is stuck on a dead disk cannot even be killed.
      const timer = setTimeout(() => {
        git.kill('SIGKILL');
        git.unref();
        for (const pipe of git.stdio) pipe?.destroy();
        end({ status: null, error: { code: 'ETIMEDOUT' } });
      }, DEADLINE_SECONDS * 1000);
      git.on('error', (error) => end({ status: null, error }));
      git.on('close', (status) => end({ status, stderr: Buffer.concat(err) }));
      git.stdout.on('data', (chunk) => out.push(chunk));
      git.stderr.on('data', (chunk) => err.push(chunk));
    });

  function now(args: string[]): string {
    const ended = spawnSync('git', argvOf(args), {
      cwd: top,
      env,
      stdio: ['ignore', 'pipe', 'pipe'],
      timeout: DEADLINE_SECONDS * 1000,
      killSignal: 'SIGKILL',
    });
    const failure = failureOf(top, args, ended);
    if (failure) throw failure;
    return ended.stdout.toString('latin1');
  }
  return Object.assign(ask, { now });
}

function failureOf(top: string, [command = '']: string[], { status, stderr, error }: Ended): GitFailure | undefined {
  if (!error && (status === 0 || (status === 1 && SEARCHES.includes(command)))) return undefined;
  if (codeOf(error) === 'ENOENT')
    return new GitFailure(top, 'git was not found.', 'Install git, or put it on the PATH.');
  if (codeOf(error) === 'ETIMEDOUT')
    return new GitFailure(top, `\`git ${command}\` gave no answer within ${DEADLINE_SECONDS} seconds.`);
  const said = error ? messageOf(error) : stderr?.toString().trim().slice(-1000);
  return new GitFailure(top, said ? `git says:\n${said}` : `\`git ${command}\` failed, and did not say why.`);
}

/** A name from git, as people and globs read it. */
export const readable = (name: string): string =>
  /[\x80-\xff]/.test(name) ? Buffer.from(name, 'latin1').toString() : name;

/** A name from git, as the file system takes it. */
export const onDisk = (top: string, name: string): Buffer | string =>
  /[\x80-\xff]/.test(name) ? Buffer.concat([Buffer.from(`${top}/`), Buffer.from(name, 'latin1')]) : `${top}/${name}`;
