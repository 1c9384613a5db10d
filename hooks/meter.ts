// Around the handlers of a real hook: the main agent's bill, the quota, and the limits that stop a running agent.
import type { Event, Reply } from '../clients/client.ts';
import { hasBudgets } from '../table/budgets.ts';
import { billSession } from './bill-session.ts';
import { holdToBudgets, onQuota } from './budget.ts';
import { type Hook, joined } from './hook.ts';

const TOOL_CALLS: Event['kind'][] = ['shell', 'spawn', 'resume', 'door'];

/** `asksFirst` if the client asks before each request, so that no tool call need be held. */
export async function metered(hook: Hook, event: Event, asksFirst: boolean, run: () => Promise<Reply>): Promise<Reply> {
  const { kind } = event;
  const { name } = hook.client;
  const windows = kind === 'ran' || kind === 'rest' ? event.quota?.() : undefined;
  if (windows) await onQuota(hook, { ...event, windows });
  if (kind === 'session-start') await billSession(hook, name, event, { fresh: event.fresh });
  // Before the result, so that a round is billed for the work that led to it.
  if (kind === 'ran') await billSession(hook, name, event);

  const isStep = kind === 'request' || (!asksFirst && TOOL_CALLS.includes(kind));
  const held = isStep && hasBudgets(hook.table) ? await holdToBudgets(hook, event) : {};
  if (held.halt) return held;
  const reply = await run();
  if (kind === 'rest') await billSession(hook, name, event, { others: !event.ended, ended: event.ended });
  return { ...reply, billedTo: held.billedTo, message: joined(held.message, reply.message) };
}
