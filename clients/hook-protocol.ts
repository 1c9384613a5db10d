// What the clients' hook protocols have in common.
import * as z from 'zod/mini';
import { isMap } from '../ladder/lenient.ts';
import { Refusal } from '../ladder/refusal.ts';
import type { Env } from '../ledger/home.ts';
import type { Reply } from './client.ts';

const envelope = z.looseObject({ hook_event_name: z.string(), session_id: z.string(), cwd: z.string() });

export type Fields = Record<string, unknown>;

/** Clients add fields and send null for an absent one, so all but the envelope is read field by field. */
export const fields = (value: unknown): Fields => (isMap(value) ? value : {});
export const string = (value: unknown): string | undefined => (typeof value === 'string' && value ? value : undefined);

export function open(value: unknown, env: Env) {
  const { data: payload, error } = envelope.safeParse(value);
  if (!payload) {
    const missing = error?.issues[0]?.path.join('.');
    throw new Refusal(
      `The hook's input ${missing ? `has no ${missing}` : 'is not a JSON object'}. It must be a client's hook payload.`,
    );
  }
  const common = {
    session: payload.session_id,
    cwd: payload.cwd,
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
