// No hook fires between turns, and by the time one does, the next turn's model is fixed. So one small process stays
// with a thread on the ladder, for plan mode, `rungs use`, a cache gone cold, and a turn that ended with no Stop.
import { existsSync, statSync } from 'node:fs';
import { checkSync, lockSync } from 'proper-lockfile';
import { orElse } from '../base/errors.ts';
import type { Common, Reply } from '../clients/client.ts';
import { openContext } from '../ledger/context.ts';
import { homeTable } from '../table/layers.ts';
import type { Hook } from './hook.ts';
import { isOnLadder, steerThread, threadFile } from './thread.ts';

/** Between looks at three files' times. The server is asked only if one has changed, or after `RECHECK_MS`. */
const TICK_MS = 200;
const BUSY_MS = 600;
const RECHECK_MS = 30_000;
const MAX_FAULTS = 5;

export async function startMinder(hook: Hook, { session, cwd, transcript }: Common): Promise<void> {
  if (!isOnLadder(hook) || checkSync(threadFile(hook, session, 'minder'), { realpath: false })) return;
  const { spawn } = await import('node:child_process');
  const child = spawn(process.execPath, [process.argv[1] ?? '', 'hook', hook.client.name, 'idle'], {
    cwd: hook.home,
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
  });
  child.on('error', () => {}).unref();
  const payload = { hook_event_name: 'Idle', session_id: session, cwd, transcript_path: transcript };
  child.stdin.on('error', () => {}).end(JSON.stringify(payload));
}

/** Ends when the server lets go of the thread, the ladder is switched off, or Rungs is removed. */
export async function onIdle(first: Hook, event: Common): Promise<Reply> {
  const file = threadFile(first, event.session, 'minder');
  const release = orElse(() => lockSync(file, { realpath: false, onCompromised: () => process.exit() }), undefined);
  if (!release) return {};
  const { transcript = '', cwd } = event;
  const watched = [transcript, first.ledger.file, homeTable(first.home)];
  const timeOf = (path: string) => statSync(path, { throwIfNoEntry: false })?.mtimeMs;
  let [seen, faults] = ['', 0];
  while (faults < MAX_FAULTS && [transcript, process.argv[1] ?? ''].every(existsSync)) {
    const state = [...watched.map(timeOf), Math.floor(Date.now() / RECHECK_MS)].join();
    if (state !== seen) {
      try {
        const hook = { ...first, ...(await openContext(cwd, first.env)) };
        const steered = await steerThread(hook, event, 'idle');
        if (!steered || !(steered.isBusy || isOnLadder(hook))) break;
        [seen, faults] = [steered.isBusy ? '' : state, 0];
      } catch {
        faults++;
      }
    }
    await new Promise((wake) => setTimeout(wake, seen === state ? TICK_MS : BUSY_MS));
  }
  release();
  return {};
}
