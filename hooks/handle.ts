// payload → event → (table, task state) → decision → receipt → reply

import { isRefusal } from '../base/errors.ts';
import type { Env } from '../base/home.ts';
import { fields, string } from '../base/json.ts';
import type { Client, Event, Reply } from '../clients/client.ts';
import { isLostArchive } from '../ledger/archive.ts';
import { type Context, openContext } from '../ledger/context.ts';
import { isServed } from '../ledger/liveness.ts';
import { hasBudgets } from '../table/budgets.ts';
import { onQuota } from './budget.ts';
import { failed, type Handlers, type Hook, joined } from './hook.ts';
import { type Machine, thisMachine } from './machine.ts';
import { metered } from './meter.ts';
import { onIdle } from './minder.ts';
import { onOrder, onSessionChange } from './orders.ts';
import { onUnanswered } from './outages.ts';
import { onResume } from './resume.ts';
import { onHeard, onRest, onSessionStart } from './session.ts';
import { onDoor, onSpawn } from './spawn.ts';
import { onStart } from './start.ts';
import { onRequest } from './steer.ts';
import { onSpawned, onStop, onVerdict } from './stop.ts';

const handlers: Handlers<Reply> = {
  spawn: onSpawn,
  resume: onResume,
  door: onDoor,
  spawned: onSpawned,
  start: onStart,
  stop: onStop,
  unanswered: onUnanswered,
  request: onRequest,
  quota: onQuota,
  order: onOrder,
  'session-change': onSessionChange,
  verdict: onVerdict,
  shell: async (hook, event) => (await import('./command.ts')).onShell(hook, event),
  ran: async (hook, event) => (await import('./command.ts')).onRan(hook, event),
  heard: onHeard,
  'session-start': onSessionStart,
  rest: onRest,
  idle: onIdle,
};

/** The one way in, for a hook, for `rungs explain` and for an old transcript. */
export function dispatch(context: Context, machine: Machine, client: Client, event: Event): Promise<Reply> {
  return (handlers[event.kind] as (hook: Hook, event: Event) => Promise<Reply>)(
    hookFor(context, machine, client, event),
    event,
  );
}

const hookFor = (context: Context, machine: Machine, client: Client, event: Event): Hook => ({
  ...context,
  machine,
  client,
  voice: { ...client.voice(event), rungs: context.rungs },
});

/**
 * `moment` is the hook entry's own word for the event, in case the payload cannot be read.
 * In the resident process a fault is thrown, so that a fresh process gets the event.
 */
export async function handle(
  client: Client,
  payload: unknown,
  env: Env,
  moment?: string,
  isResident = false,
): Promise<Reply> {
  let event: Event | undefined;
  try {
    event = client.read(payload, env);
    // A client that Rungs has launched is told all it needs, and its work is checked when it ends.
    if (!event || (env.RUNGS_LAUNCH && event.kind === 'ran')) return {};
    const context = await openContext(event.cwd, env);
    if (event.pid && ['session-start', 'rest', 'shell'].includes(event.kind))
      (await import('../table/upkeep.ts')).markLimited(context.home, event.pid, hasBudgets(context.table));
    if (env.RUNGS_LAUNCH && event.kind === 'session-start') return {};
    // The filter may have been damaged, or deleted and made anew for another project.
    if (event.kind === 'rest') (await import('../table/upkeep.ts')).keepFilter(context.home, context.table);
    const machine = thisMachine(context, client.name, event.session);
    const run = (it: Event) =>
      metered(hookFor(context, machine, client, it), it, isResident || isServed(env), () =>
        dispatch(context, machine, client, it),
      );
    const { watch, ...reply } = await run(event).catch((error) =>
      event && isLostArchive(error) ? run(event) : Promise.reject(error),
    );
    if (watch?.length) (await import('../table/upkeep.ts')).watch(context.home, watch);
    const isHeard = !event.agent && event.kind !== 'idle';
    return { ...reply, message: joined(reply.message, isHeard && (await machine.takeProblem?.())) };
  } catch (error) {
    if (isResident && !isRefusal(error)) throw error;
    const kind =
      event?.kind ??
      moment ??
      (/(^Agent|^Task|spawn_agent)$/.test(string(fields(payload).tool_name) ?? '') ? 'spawn' : undefined);
    const before = (fields(payload).hook_event_name ?? 'PreToolUse') === 'PreToolUse';
    if (!before || (kind !== 'spawn' && kind !== 'resume' && kind !== 'door')) return failed(error);
    const { table } = await openContext(string(fields(payload).cwd) ?? '.', env).catch(() => openContext('/', env));
    return failed(error, table.mode);
  }
}
