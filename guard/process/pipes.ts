// A command's stdin, stdout and stderr. What Node calls a pipe is a socket: a script cannot open it as /dev/stderr,
// and in a sandbox without network a Node child drops all that it writes to one. So commands get real pipes.
import { type ChildProcess, spawnSync } from 'node:child_process';
import {
  closeSync,
  constants,
  mkdtempSync,
  openSync,
  readdirSync,
  rmdirSync,
  unlinkSync,
  writeFileSync,
} from 'node:fs';
import { Socket } from 'node:net';
import { join } from 'node:path';
import type { Readable, Writable } from 'node:stream';

/** How long the output may stay open after the command's exit, held by something it left in the background. */
const LINGER_MS = 250;
/** More than a pipe holds. */
const PIPE_BYTES = 2 << 20;

/** For the system's own small tools, whatever PATH the command has. */
export const toolEnv = () => ({ PATH: `/usr/bin:/bin:${process.env.PATH ?? ''}` });

/** Nothing stays in `folder`: the files are unlinked as soon as they are open. */
export function openStdio(folder: string, input: string | undefined) {
  const scratch = mkdtempSync(join(folder, '.stdio-'));
  try {
    const stdin = input === undefined ? undefined : openInput(join(scratch, 'in'), input);
    const pipes = openPipes([join(scratch, 'out'), join(scratch, 'err')]);
    const closeTheirs = () => {
      for (const fd of [stdin, ...pipes.map(({ write }) => write)]) if (fd !== undefined) closeSync(fd);
    };
    return {
      stdio: [stdin ?? ('inherit' as const), ...[0, 1].map((at) => pipes[at]?.write ?? ('pipe' as const))],
      readers(child: ChildProcess): (Readable | null)[] {
        closeTheirs();
        if (pipes.length === 0) return [child.stdout, child.stderr];
        return pipes.map(({ read }) => new Socket({ fd: read, readable: true, writable: false }));
      },
      discard() {
        closeTheirs();
        for (const { read } of pipes) closeSync(read);
      },
    };
  } finally {
    for (const name of readdirSync(scratch)) unlinkSync(join(scratch, name));
    rmdirSync(scratch);
  }
}

function openInput(path: string, input: string): number {
  writeFileSync(path, input, { mode: 0o600 });
  return openSync(path, 'r');
}

/** None on Windows, whose own pipes are real, or on a file system that cannot hold one. */
function openPipes(paths: string[]): { read: number; write: number }[] {
  if (process.platform === 'win32') return [];
  if (spawnSync('mkfifo', paths, { env: toolEnv(), stdio: 'ignore', timeout: 5000 }).status !== 0) return [];
  return paths.map((path) => ({
    read: openSync(path, constants.O_RDONLY | constants.O_NONBLOCK),
    write: openSync(path, constants.O_WRONLY),
  }));
}

/** Copies no faster than `screen` takes it. Returns what to call, and wait for, once the command has exited. */
export function copyOutput(
  source: Readable | null | undefined,
  screen: (() => Writable) | undefined,
  keep: (chunk: Buffer) => void,
): () => Promise<void> {
  if (!source) return async () => {};
  const closed = new Promise((done) => source.on('close', done).on('error', done));
  const resume = () => source.resume();
  let target: Writable | undefined;
  let allowance = 0;
  let readerGone = false;
  // The reader has left, as `head` does. The command runs on, since its result still counts.
  const dropScreen = () => {
    readerGone = true;
    resume();
  };

  source.on('data', (chunk: Buffer) => {
    keep(chunk);
    collectAfter(chunk.length);
    if (!screen || readerGone) return;
    target ??= screen().on('error', dropScreen).on('drain', resume);
    allowance -= chunk.length;
    if (!target.write(chunk) && allowance < 0) source.pause();
  });

  return async () => {
    // What the command wrote is in the pipe by now, and must be read however slow the screen is.
    allowance = PIPE_BYTES;
    resume();
    const timer = setTimeout(() => setImmediate(() => source.destroy()), LINGER_MS);
    await closed;
    clearTimeout(timer);
    target?.off('drain', resume).off('error', dropScreen).off('error', ignore).on('error', ignore);
  };
}

let uncollected = 0;

/** Newer versions of V8 let over 100 MB of dead chunks pile up, and grow the young generation to match. */
function collectAfter(bytes: number): void {
  uncollected += bytes;
  if (uncollected < 16 << 20) return;
  uncollected = 0;
  process.getBuiltinModule('node:v8').setFlagsFromString('--expose-gc --semi-space-growth-factor=1');
  process.getBuiltinModule('node:vm').runInNewContext('gc()');
}

/** A write that is still queued may yet find its reader gone. */
const ignore = () => {};
