// What the clients' hook protocols have in common.

import { Refusal } from '../base/errors.ts';
import type { Env } from '../base/home.ts';
import { type Fields, fields, string } from '../base/json.ts';
import type { Reply } from './client.ts';

/** Far above real use. What Rungs stores or sends back must stay small enough to be handled. */
export const MAX_PAYLOAD_BYTES = 64 << 20;
const MAX_NAME = 4096;
const MAX_NESTING = 100;
const NAMES = /(_id|_type|_name|_path|^cwd|^model|effort|^level|^skill)$/;

function checkLimits(payload: Fields): void {
  let level = [payload, fields(payload.tool_input), fields(payload.effort)];
  for (const [key, value] of level.flatMap((it) => Object.entries(it))) {
    if (typeof value === 'string' && value.length > MAX_NAME && NAMES.test(key))
      throw new Refusal(`The payload's ${key} is longer than ${MAX_NAME} characters.`);
  }
  level = [fields(payload.tool_input)];
  for (let depth = 0; level.length > 0; depth++) {
    if (depth > MAX_NESTING) throw new Refusal(`The tool's input is nested more than ${MAX_NESTING} levels deep.`);
    level = level.flatMap((it) =>
      Object.values(it).filter((value): value is Fields => typeof value === 'object' && value !== null),
    );
  }
}

export function open(value: unknown, env: Env) {
  if (value instanceof Refusal) throw value;
  const payload = fields(value);
  const [session, cwd] = [string(payload.session_id), string(payload.cwd)];
  if (!session || !cwd || !string(payload.hook_event_name)) {
    throw new Refusal(
      "The hook's input is not a client's payload: a JSON object with hook_event_name, session_id and cwd.",
    );
  }
  checkLimits(payload);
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

export function answer(payload: unknown, { halt, deny = halt, context, message }: Reply, decision: Fields): object {
  const hookEventName = string(fields(payload).hook_event_name) ?? 'PreToolUse';
  const own = deny
    ? { permissionDecision: 'deny', permissionDecisionReason: deny }
    : { ...decision, additionalContext: context };
  const says = TAKES_CONTEXT.test(hookEventName) && Object.values(own).some(Boolean);
  return { systemMessage: message, hookSpecificOutput: says ? { hookEventName, ...own } : undefined };
}
