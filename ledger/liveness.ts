// Whether the process behind a start receipt is still there. A sandbox hides process ids, so a guard also keeps
// touching its log.
import { readlinkSync, statSync, utimesSync } from 'node:fs';
import { hostname } from 'node:os';
import { codeOf, ifPresent } from '../base/files.ts';
import { hash } from '../base/hash.ts';
import type { Env } from '../base/home.ts';
import type { Run } from '../ladder/state.ts';
import type { Change } from './ledger.ts';

export const BEAT_MS = 500;
const SILENCE_MS = 5000;

export const thisProcess = () => ({
  pid: process.pid,
  space: hash(
    hostname(),
    ifPresent(() => readlinkSync('/proc/self/ns/pid')),
  ),
});

export function isGone(pid: number): boolean {
  try {
    return !process.kill(pid, 0);
  } catch (error) {
    return codeOf(error) === 'ESRCH';
  }
}

/** Names a client and its resident process. A nested client inherits it, and a process that has died leaves it behind. */
export const serverMark = (env: Env, pid: number | string = process.pid): string =>
  `${env.RUNGS_CLIENT_PID ?? process.ppid}:${pid}`;

/** Whether a resident process answers for this client. The hook script asks the same, to spare starting Node. */
export function isServed(env: Env): boolean {
  const pid = env.RUNGS_MODULE?.split(':')[1];
  return pid !== undefined && env.RUNGS_MODULE === serverMark(env, pid) && !isGone(Number(pid));
}

/** Returns the function that stops it. */
export function startHeartbeat(log: string): () => void {
  const timer = setInterval(() => ifPresent(() => utimesSync(log, new Date(), new Date())), BEAT_MS);
  return () => clearInterval(timer);
}

export const lastBeat = ({ log, at }: Run): number =>
  Math.max(Date.parse(at), (log && statSync(log, { throwIfNoEntry: false })?.mtimeMs) || 0);

/** Closes each guarded run whose process is gone, which frees what it reserved. */
export function reconcile(change: Change): Run[] {
  const lost = change.state.repo.runs.filter((run) => {
    if (!run.owner) return false;
    return (
      Math.abs(change.now - lastBeat(run)) > SILENCE_MS ||
      (run.owner.space === thisProcess().space && isGone(run.owner.pid))
    );
  });
  for (const run of lost) closeRun(change, run, 'PROCESS_GONE');
  return lost;
}

export function closeRun(
  change: Change,
  { id, task, session, worktree, source, program, label, test, log }: Run,
  reason: string,
): void {
  const facts = { task, session, worktree, source, program, label, test, log };
  change.add({ id: hash('gone', id), kind: 'check', run: id, ...facts, execution: 'INTERRUPTED', reason });
}
