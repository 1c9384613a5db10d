// Which lines of a rollout stand for a request.
import { count, type Fields, fields, string } from '../../base/json.ts';
import type { Tokens } from '../../ladder/receipt.ts';

/** Here cached tokens are a part of the input. */
export function tokensIn(usage: unknown): Tokens {
  const { input_tokens, output_tokens, cached_input_tokens, cache_write_input_tokens } = fields(usage);
  const [cache_read, cache_write] = [count(cached_input_tokens), count(cache_write_input_tokens)];
  return {
    input: Math.max(0, count(input_tokens) - cache_read - cache_write),
    output: count(output_tokens),
    cache_read,
    cache_write,
    cache_write_1h: 0,
  };
}

/** Takes a rollout's lines in order. Older clients write a count for each request, and newer ones a record too. */
export function usageReader(): (line: Fields) => { call: string; usage: unknown; model?: string } | undefined {
  let hasRecords = false;
  /** The id of the turn or, in the oldest rollouts, of the thread. A fork's copy keeps it. */
  let scope: unknown;
  let counted: unknown;
  return ({ type, payload }) => {
    const body = fields(payload);
    if (type === 'session_meta') scope ??= body.id;
    if (body.type === 'task_started') scope = body.turn_id ?? scope;
    if (type === 'token_usage_record') {
      hasRecords = true;
      return { call: String(body.response_id), usage: body.usage, model: string(body.model) };
    }
    if (body.type !== 'token_count' || hasRecords) return undefined;
    const { total_token_usage, last_token_usage: usage } = fields(body.info);
    const total = fields(total_token_usage).total_tokens;
    // The last count is written again with every change of the rate limits.
    if (total === undefined || total === counted) return undefined;
    counted = total;
    return { call: `${scope}:${total}`, usage };
  };
}
