import { fields } from '../../base/json.ts';
import type { Client, Reply } from '../client.ts';
import { answer } from '../hook-protocol.ts';

/** Never `allow`: that would skip the client's own review of the call. */
export const write = (payload: unknown, reply: Reply): object =>
  reply.halt
    ? { ...answer(payload, { halt: reply.halt }, {}), continue: false, stopReason: reply.halt }
    : answer(payload, reply, {
        ...(reply.ask && { permissionDecision: 'ask', permissionDecisionReason: reply.ask }),
        updatedInput: reply.rewrite && { ...fields(fields(payload).tool_input), ...reply.rewrite },
      });

export const voice: Client['voice'] = ({ effortless }) => ({
  choice: ({ model, effort }) => `model "${model}"${effortless ? '' : ` and effort "${effort}"`}`,
  tag: (name) => `[rung-${name}:REASON] to the prompt`,
});
