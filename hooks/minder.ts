// By the time any hook fires, the turn's model is fixed. So one process stays with the client's server and moves its
// threads between turns: when they open, and for plan mode, `rungs use`, a cold cache, or a turn that had no Stop.
import { type FSWatcher, statSync, watch } from 'node:fs';
import { checkSync, lockSync } from 'proper-lockfile';
import { orElse } from '../base/errors.ts';
import { userHome } from '../base/home.ts';
import type { Client, Common, Reply, ThreadServer } from '../clients/client.ts';
import { type Context, openContext } from '../ledger/context.ts';
import type { Hook } from './hook.ts';
import { isOnLadder, lockFile, steerThread } from './thread.ts';

/** A prompt that comes with the opening of a thread carries its own model, and would undo a move made before it. */
const SETTLE_MS = 200;
/** Nothing announces a cache gone cold, or the end of a grant. */
const REVIEW_MS = 60_000;
const ALL = '';

type Where = Pick<Context, 'home' | 'env' | 'table'>;

/** Each build has its own, so that an upgrade need not wait for the old minder to end. */
function minderLock(where: Where, client: Client): string | undefined {
  const address = client.server?.address(where.env);
  return address && lockFile(where, 'minder', `${address} ${process.env.BUILD_ID}`);
}

export async function startMinder(where: Where, client: Client, cwd: string, entry = process.argv[1] ?? '') {
  const lock = isOnLadder(where) && minderLock(where, client);
  if (!lock || checkSync(lock, { realpath: false })) return;
  const { spawn } = await import('node:child_process');
  const child = spawn(process.execPath, [entry, 'hook', client.name, 'idle'], {
    cwd: where.home,
    env: { ...where.env, RUNGS_HOME: where.home },
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
  });
  child.on('error', () => {}).unref();
  child.stdin.on('error', () => {}).end(JSON.stringify({ hook_event_name: 'Idle', session_id: 'minder', cwd }));
}

export async function onIdle(hook: Hook, { cwd }: Common): Promise<Reply> {
  const lock = minderLock(hook, hook.client);
  const options = { realpath: false, onCompromised: () => process.exit() };
  const release = lock && orElse(() => lockSync(lock, options), undefined);
  if (!release) return {};
  try {
    const server = await hook.client.server?.connect(hook);
    if (server) await mind(hook, server, cwd);
  } finally {
    release();
  }
  return {};
}

/** Until the server ends, Rungs is upgraded, or no folder is left with both the ladder and Rungs' hooks. */
async function mind(first: Hook, server: ThreadServer, startedIn: string): Promise<void> {
  const entry = process.argv[1] ?? '';
  const version = () => statSync(entry, { throwIfNoEntry: false })?.mtimeMs;
  const started = version();
  const folders = new Set([userHome(first.env), startedIn]);
  const watchers = new Map<string, FSWatcher[]>();
  const due = new Set<string>();
  let queue: Promise<unknown> = Promise.resolve();
  let isEnding = false;

  /** One thing at a time. What fails is tried again at the next review. */
  function wake(id: string): void {
    if (due.has(id)) return;
    due.add(id);
    setTimeout(() => {
      queue = queue.then(() => attend(id)).catch(() => {});
    }, SETTLE_MS).unref();
  }

  async function attend(id: string): Promise<void> {
    due.delete(id);
    // Before any work, which would make a deleted home folder again.
    if (version() !== started) server.close();
    else await (id === ALL ? review() : look(id));
  }

  /** A file may have been replaced or made since, so each look watches anew. */
  function wakeOn(id: string, paths: string[]): void {
    const old = watchers.get(id) ?? [];
    const open = (path: string) => watch(path, { persistent: false }, () => wake(id)).on('error', () => {});
    const opened = paths.flatMap((path) => orElse(() => [open(path)], []));
    if (opened.length > 0) watchers.set(id, opened);
    else watchers.delete(id);
    for (const watcher of old) watcher.close();
  }

  /** True if the thread has yet to get the person's model back, or to follow its job. */
  async function look(id: string): Promise<boolean> {
    wakeOn(id, []);
    const thread = await server.mainThread(id);
    if (!thread) return false;
    const hook = { ...first, ...(await openContext(thread.cwd, first.env)) };
    // Without the hooks nothing would ever climb.
    const isOn = isOnLadder(hook) && (await server.hooksIn(thread.cwd, id)).run;
    if (isOn) folders.add(thread.cwd);
    if (isOn && (await thread.startLog())) {
      wake(id);
      return true;
    }
    const files = isOn && !thread.isBusy ? [thread.transcript, hook.ledger.file] : [];
    wakeOn(id, files);
    const table = isOn ? hook.table : { ...hook.table, session: 'watch' as const };
    const steered = await steerThread({ ...hook, table }, thread, 'idle');
    // The first move may have made the ledger.
    wakeOn(id, files);
    return steered?.isBusy === true;
  }

  async function review(): Promise<void> {
    const waiting = [];
    for (const id of await server.loaded()) waiting.push(await look(id).catch(() => false));
    const hookFiles = [];
    for (const folder of folders) {
      const context = await openContext(folder, first.env).catch(() => undefined);
      if (context && isOnLadder(context)) hookFiles.push(...(await server.hooksIn(folder)).files);
    }
    wakeOn(ALL, [first.home, entry, ...new Set(hookFiles)]);
    isEnding = hookFiles.length === 0;
    if (isEnding && !waiting.includes(true)) server.close();
  }

  server.onChange((id) => wake(isEnding ? ALL : id));
  wakeOn(ALL, [first.home]);
  wake(ALL);
  setInterval(() => wake(ALL), REVIEW_MS).unref();
  await server.closed;
}
