// Finds and ends all that a command started. A process group would miss those that left it, so they are found by
// ancestry and, once their parent is gone, by a mark that they inherit in the environment.
import { type ChildProcess, spawnSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import type { Env } from '../../base/home.ts';
import { toolEnv } from './pipes.ts';

/** Differs on every run, so it is no part of a run's identity. */
const FAMILY_VARIABLE = 'RUNGS_FAMILY';

const POLL_MS = 25;
/** A process that is stuck in the kernel outlives even KILL. */
const KILL_ROUNDS = 40;

interface Running {
  pid: number;
  parent: number;
  marked: boolean;
}

/** An outer run's mark is kept, so that it finds the processes of a run inside it. */
export function markFamily(env: Env): { id: string; env: Env } {
  const id = `<${process.pid}${Math.random().toString(36).slice(1)}>`;
  return { id, env: { ...env, [FAMILY_VARIABLE]: (env[FAMILY_VARIABLE] ?? '') + id } };
}

export function familyOf(child: ChildProcess, mark: string) {
  let known = new Set<number>();

  /** Says whether anyone was left. Signal 0 only takes note of who is there. */
  function send(signal: NodeJS.Signals | 0): boolean {
    const root = child.exitCode === null && child.signalCode === null ? child.pid : undefined;
    if (process.platform === 'win32') {
      if (root && signal)
        spawnSync('taskkill', ['/pid', String(root), '/t', '/f'], { stdio: 'ignore', timeout: 10_000 });
      return root !== undefined;
    }
    const all = process.platform === 'linux' ? fromProc(mark) : fromPs(mark);
    known = new Set(all.filter(({ pid, marked }) => marked || known.has(pid)).map(({ pid }) => pid));
    if (root) known.add(root);
    for (const member of known) for (const { pid, parent } of all) if (parent === member) known.add(pid);
    for (const pid of known) attempt(() => process.kill(pid, signal));
    return known.size > 0;
  }

  async function killAfter(graceMs: number): Promise<void> {
    const pause = () => new Promise((done) => setTimeout(done, POLL_MS));
    for (const deadline = Date.now() + graceMs; Date.now() < deadline && send(0); ) await pause();
    for (let round = 0; round < KILL_ROUNDS && send('SIGKILL'); round++) await pause();
  }

  return { send, killAfter };
}

/** Only processes younger than this one can be family, and no other is looked into. */
function fromProc(mark: string): Running[] {
  const read = (pid: string, file: string) => attempt(() => readFileSync(`/proc/${pid}/${file}`, 'latin1')) ?? '';
  const statOf = (pid: string) => {
    // The program's name comes first, in brackets, and may hold anything.
    const fields = read(pid, 'stat')
      .replace(/^.*\) /s, '')
      .split(' ');
    return { zombie: fields[0] === 'Z', parent: Number(fields[1]), started: Number(fields[19]) };
  };
  const since = statOf('self').started;
  return (attempt(() => readdirSync('/proc')) ?? [])
    .filter((name) => /^\d+$/.test(name))
    .flatMap((pid) => {
      const { zombie, parent, started } = statOf(pid);
      return started >= since && !zombie
        ? { pid: Number(pid), parent, marked: read(pid, 'environ').includes(mark) }
        : [];
    });
}

function fromPs(mark: string): Running[] {
  const withEnvironment = process.platform === 'darwin' ? '-E' : '-e';
  const { stdout } = spawnSync('ps', ['-axww', withEnvironment, '-o', 'pid=,ppid=,state=,command='], {
    timeout: 10_000,
    env: toolEnv(),
    stdio: ['ignore', 'pipe', 'ignore'],
    encoding: 'latin1',
    maxBuffer: Number.POSITIVE_INFINITY,
  });
  return [...(stdout ?? '').matchAll(/^ *(\d+) +(\d+) +[^Z ].*/gm)].map(([line, pid, parent]) => ({
    pid: Number(pid),
    parent: Number(parent),
    marked: line.includes(mark),
  }));
}

/** A process may end at any moment, or belong to another user. */
function attempt<T>(action: () => T): T | undefined {
  try {
    return action();
  } catch {
    return undefined;
  }
}
