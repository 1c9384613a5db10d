import { fields } from '../../base/json.ts';
import type { Client, Reply } from '../client.ts';
import { answer } from '../hook-protocol.ts';

/** Codex ignores a rewrite that comes without `allow`. There, `allow` skips neither the sandbox nor an approval. */
export function write(payload: unknown, reply: Reply): object {
  if (reply.halt) {
    const deny = `${reply.halt} Call no more tools, or this turn will be interrupted. End it now, and pass this on.`;
    return answer(payload, { deny, message: reply.halt }, {});
  }
  if (!reply.rewrite) return answer(payload, reply, {});
  const { model, effort } = reply.rewrite;
  const updatedInput = { ...fields(fields(payload).tool_input), model, reasoning_effort: effort };
  return answer(payload, reply, { permissionDecision: 'allow', updatedInput });
}

export const voice: Client['voice'] = (event) => ({
  choice: ({ model, effort }) => `model "${model}" and reasoning_effort "${effort}"`,
  tag: (name) =>
    event.kind === 'spawn' && event.name
      ? `__${name}_REASON (in lower case) to the end of task_name`
      : `[rung-${name}:REASON] to the message`,
});
