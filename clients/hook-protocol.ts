// What the clients' hook protocols have in common.

import { Refusal } from '../ladder/refusal.ts';
import { isMap } from '../ladder/text.ts';
import type { Env } from '../ledger/home.ts';
import type { Reply } from './client.ts';

export type Fields = Record<string, unknown>;

/** Clients add fields and send null for an absent one, so a payload is read field by field. */
export const fields = (value: unknown): Fields => (isMap(value) ? value : {});
export const string = (value: unknown): string | undefined => (typeof value === 'string' && value ? value : undefined);

export const count = (value: unknown): number => (typeof value === 'number' && value > 0 && value < 1e12 ? value : 0);

export function open(value: unknown, env: Env) {
  const payload = fields(value);
  const [session, cwd] = [string(payload.session_id), string(payload.cwd)];
  if (!session || !cwd || !string(payload.hook_event_name)) {
    throw new Refusal(
      "The hook's input is not a client's payload: a JSON object with hook_event_name, session_id and cwd.",
    );
  }
  const common = {
    session,
    cwd,
    agent: string(payload.agent_id),
    pid: Math.abs(Number.parseInt(env.RUNGS_CLIENT_PID ?? '', 10)) || undefined,
  };
  const tool = string(payload.tool_name) ?? '';
  // With no id, two calls cannot be told from one call delivered twice, and are taken as two.
  const call = string(payload.tool_use_id) ?? String(Math.random());
  return { payload, common, tool, call, input: fields(payload.tool_input) };
}

/** Events whose reply may hold text for the agent. A client rejects the whole reply if another does. */
const TAKES_CONTEXT = /^(PreToolUse|PostToolUse|PostToolUseFailure|SubagentStart|SessionStart|UserPromptSubmit)$/;

export function answer(payload: unknown, { deny, context, message }: Reply, decision: Fields): object {
  const hookEventName = string(fields(payload).hook_event_name) ?? 'PreToolUse';
  const own = deny
    ? { permissionDecision: 'deny', permissionDecisionReason: deny }
    : { ...decision, additionalContext: context };
  const says = TAKES_CONTEXT.test(hookEventName) && Object.values(own).some(Boolean);
  return { systemMessage: message, hookSpecificOutput: says ? { hookEventName, ...own } : undefined };
}
