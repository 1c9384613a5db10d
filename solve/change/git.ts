// Runs git in one folder, whatever repository or index the caller's environment points at.
import { isUtf8 } from 'node:buffer';
import { spawnSync } from 'node:child_process';
import { Refusal } from '../../base/errors.ts';
import type { Env } from '../../base/home.ts';

export type Git = ReturnType<typeof gitAt>;

const DEADLINE_MS = 600_000;

export function gitAt(cwd: string, outer: Env, own: Env = {}, settings: string[] = []) {
  const unset = { GIT_DIR: undefined, GIT_INDEX_FILE: undefined, GIT_WORK_TREE: undefined };
  const env = { ...outer, ...unset, GIT_OPTIONAL_LOCKS: '0', ...own };
  const options = ['core.fsmonitor=', 'core.quotePath=false', ...settings].flatMap((setting) => ['-c', setting]);
  const spawn = (args: string[], input?: Buffer | string) =>
    spawnSync('git', [...options, ...args], {
      cwd,
      env,
      input: typeof input === 'string' ? bytesOf(input) : input,
      maxBuffer: Infinity,
      timeout: DEADLINE_MS,
    });

  function bytes(args: string[], input?: Buffer | string): Buffer {
    const { status, stdout, stderr, error } = spawn(args, input);
    if (status !== 0) throw new Refusal(`git ${args[0]} failed: ${error?.message ?? stderr.toString().trim()}`);
    return stdout;
  }
  /** Undefined where git says no. */
  function attempt(...args: string[]): Buffer | undefined {
    const { status, stdout } = spawn(args);
    return status === 0 ? stdout : undefined;
  }
  return {
    bytes,
    attempt,
    run: (args: string[], input?: Buffer | string) => bytes(args, input).toString().trim(),
    /** For a command with `-z`. */
    list: (...args: string[]) => bytes(args).toString('latin1').split('\0').filter(Boolean).map(nameOf),
    ask: (...args: string[]) =>
      attempt(...args)
        ?.toString()
        .trim(),
  };
}

/** A file's name need not be UTF-8. If it is not, each byte beyond ASCII is kept as a private character. */
function nameOf(raw: string): string {
  const bytes = Buffer.from(raw, 'latin1');
  return isUtf8(bytes)
    ? bytes.toString()
    : raw.replace(/[\x80-\xff]/g, (byte) => String.fromCharCode(0xf700 + byte.charCodeAt(0)));
}

export const bytesOf = (text: string): Buffer =>
  Buffer.concat(
    text
      .split(/([\uf780-\uf7ff])/)
      .map((part, at) => (at % 2 ? Buffer.of(part.charCodeAt(0) - 0xf700) : Buffer.from(part))),
  );

export const headOf = (git: Git): string | undefined => git.ask('rev-parse', '--verify', 'HEAD');

export interface Entry {
  name: string;
  mode: string;
  hash: string;
}

export const SUBMODULE = '160000';

export const indexOf = (git: Git): Entry[] =>
  git.list('ls-files', '-z', '--stage').map((line) => {
    const [mode = '', hash = ''] = line.split(' ', 2);
    return { name: line.slice(line.indexOf('\t') + 1), mode, hash };
  });

/** What git does not track: files, and with a closing slash whole ignored folders and nested repositories. */
export const othersOf = (git: Git): { name: string; ignored: boolean }[] =>
  git
    .list('status', '-z', '--porcelain', '-uall', '--ignored=matching', '--ignore-submodules', '--no-renames')
    .filter((line) => /^[?!]/.test(line))
    .map((line) => ({ name: line.slice(3), ignored: line.startsWith('!') }));
