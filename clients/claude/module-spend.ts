// What the module adds to the bill: the responses that a transcript may not have yet, and a last word at a limit.
import type { Answer } from '../client.ts';
import type { Response, Step, Stream } from './module-api.ts';
import { isSteering } from './module-process.ts';

export interface Spender {
  /** Its responses that are not known to be billed, each with the time at which it was asked for. */
  recent?: { at: string; usage: Response['usage'] }[];
}

export async function* metered(spender: Spender, answer: Answer | undefined, send: () => Stream): Stream {
  const at = new Date().toISOString();
  const response = yield* send();
  const unbilled = (spender.recent ?? []).filter((it) => it.at > (answer?.billedTo ?? ''));
  spender.recent = isSteering('budgets') && response.usage ? [...unbilled, { at, usage: response.usage }] : unbilled;
  return response;
}

/** Ends an agent's turn with these words, and sends no request. */
export async function* lastWord({ turnId, index }: Step, text: string): Stream {
  yield { kind: 'text', index: 0, text };
  return { turnId, index, answer: text, toolUses: [], stopReason: 'end_turn', usage: null };
}
