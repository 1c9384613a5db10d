// Around the handlers of a real hook: the main agent's bill, the quota, and the limits that stop a running agent.
import type { Event, Reply } from '../clients/client.ts';
import { hasBudgets } from '../table/budgets.ts';
import { billSession } from './bill-session.ts';
import { holdToBudgets, onQuota, untoldHalt } from './budget.ts';
import { type Hook, joined } from './hook.ts';

const TOOL_CALLS: Event['kind'][] = ['shell', 'spawn', 'resume', 'door'];
const BEFORE_A_CLIMB: Event['kind'][] = ['ran', 'rest', 'spawn', 'stop'];

/** `asksFirst` if the client asks before each request, so that no tool call need be held. */
export async function metered(hook: Hook, event: Event, asksFirst: boolean, run: () => Promise<Reply>): Promise<Reply> {
  const { kind } = event;
  const { name } = hook.client;
  const windows = BEFORE_A_CLIMB.includes(kind) ? event.quota?.() : undefined;
  if (windows) await onQuota(hook, { ...event, windows });
  if (kind === 'session-start') await billSession(hook, name, event, { fresh: event.fresh, cleared: event.cleared });
  // Before the result, so that a round is billed for the work that led to it.
  if (kind === 'ran') await billSession(hook, name, event);

  const isStep = kind === 'request' || (!asksFirst && TOOL_CALLS.includes(kind));
  const held = isStep && hasBudgets(hook.table) ? await holdToBudgets(hook, event) : {};
  if (held.halt) return held;
  const reply = await run();
  if (kind === 'rest') await billSession(hook, name, event, { others: !event.ended, ended: event.ended });
  const late = kind === 'session-start' ? await untoldHalt(hook, event) : {};
  return {
    ...reply,
    billedTo: held.billedTo,
    context: joined(reply.context, late.context),
    message: joined(held.message, reply.message, late.message),
  };
}
