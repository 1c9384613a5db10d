import { existsSync } from 'node:fs';
import { orElse } from '../../base/errors.ts';
import { count, type Fields, fields, string } from '../../base/json.ts';
import type { Tokens } from '../../ladder/receipt.ts';
import type { Usage } from '../../ladder/spend.ts';
import type { Transcripts } from '../client.ts';
import { firstLine, lastLine, requestsIn } from '../transcript-lines.ts';
import { promptsIn } from './prompts.ts';

const body = (line: Fields | undefined) => fields(line?.payload);

const contextIn = (transcript: string) =>
  body(lastLine(transcript, '"type":"turn_context"', ({ type }) => type === 'turn_context', 1 << 20));

/** No payload carries the running effort. It is absent here too when the model's default applies. */
export const effortIn = (transcript: string): string | undefined => string(contextIn(transcript).effort);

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

/** A thread's requests. */
export function requestsOf(path: string, from?: number): (Usage & { id: string; thread: unknown })[] {
  const compactions = new Map<unknown, string | undefined>();
  let running: string | undefined;
  const all = requestsIn(
    path,
    /"type":"(token_usage_record|turn_context|compacted)"/,
    (line) => {
      const { response_id: id, model, usage, thread_id: thread, compaction_response_id } = body(line);
      if (line.type === 'turn_context') running = string(model);
      if (line.type === 'compacted') compactions.set(compaction_response_id, running);
      const isRequest = line.type === 'token_usage_record' && typeof id === 'string' && typeof model === 'string';
      return isRequest ? { id, at: string(line.timestamp), model, thread, tokens: tokensIn(usage) } : undefined;
    },
    from,
  );
  // Before a fork moves to another model, its history may be compacted on the old one, yet recorded under the new.
  return [...all.values()].map((request) => ({ ...request, model: compactions.get(request.id) ?? request.model }));
}

/** How an agent's last turn began or ended, if that was after `since`. */
function lastTurn(transcript: string, since: string): Fields | undefined {
  const isTurn = (line: Fields) => /^(task_started|task_complete|turn_aborted)$/.test(String(body(line).type));
  const line = lastLine(transcript, '"type":"event_msg"', isTurn, 1 << 16);
  return line && String(line.timestamp) >= since ? body(line) : undefined;
}

function answerTo(transcript: string, call: string): string | undefined {
  const isAnswer = (line: Fields) => body(line).type === 'function_call_output';
  return string(body(lastLine(transcript, `"call_id":${JSON.stringify(call)}`, isAnswer, 1 << 20)).output);
}

/** In an error's code. */
const CAUSES = [
  ['quota', /usage_limit|rate_limit|:429\b/],
  ['overload', /overloaded|internal_server|:5\d\d\b/],
  ['unknown', /:40[34]\b/],
] as const;

export const transcripts: Transcripts = {
  usage: (transcript, { agent, from }) =>
    existsSync(transcript)
      ? requestsOf(transcript, from).filter(({ thread = agent }) => !agent || thread === agent)
      : undefined,

  prompts: (transcript) => orElse(() => promptsIn(transcript), ''),

  origin(transcript) {
    if (!transcript) return {};
    const name = string(body(firstLine(transcript)).agent_path)
      ?.split('/')
      .at(-1);
    return name ? { name } : undefined;
  },

  fate(transcript, since) {
    const turn = lastTurn(transcript, since);
    if (!turn || turn.type === 'task_started') return undefined;
    return turn.error ? 'error' : 'lost';
  },

  outage(transcript, since) {
    const { message, codex_error_info: code } = fields(lastTurn(transcript, since)?.error);
    const model = code ? string(contextIn(transcript).model) : undefined;
    if (!model) return undefined;
    // A plan that does not include the model answers 400, and names it.
    const named = code === 'other' && string(message)?.includes(model) ? 'unknown' : undefined;
    const cause = CAUSES.find(([, pattern]) => pattern.test(JSON.stringify(code)))?.[0] ?? named;
    return cause && { model, cause };
  },

  rejected: (transcript, call) =>
    /^(Unknown model|Reasoning effort|Full-history forked)/.test(answerTo(transcript, call) ?? ''),

  refused(transcript, call) {
    const output = answerTo(transcript, call);
    // A spawn that went ahead is answered in JSON, and often before its agent starts.
    return output !== undefined && !output.startsWith('{');
  },

  commandEnd(transcript, call) {
    const isEnd = (line: Fields) =>
      body(line).type === 'item_completed' && fields(body(line).item).type === 'CommandExecution';
    const { exit_code: exit, aggregated_output: output } = fields(
      body(lastLine(transcript, `"id":${JSON.stringify(call)}`, isEnd)).item,
    );
    return typeof exit === 'number' ? { exit, output: string(output) ?? '', interrupted: exit < 0 } : undefined;
  },
};
