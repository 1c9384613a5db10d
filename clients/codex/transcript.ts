import { existsSync } from 'node:fs';
import { orElse } from '../../base/errors.ts';
import { type Fields, fields, string } from '../../base/json.ts';
import type { Transcripts } from '../client.ts';
import { firstLine, lastLine } from '../transcript-lines.ts';
import { promptsIn } from './prompts.ts';
import { helperRequests, requestsOf } from './spent.ts';

const body = (line: Fields | undefined) => fields(line?.payload);

const contextIn = (transcript: string) =>
  body(lastLine(transcript, '"type":"turn_context"', ({ type }) => type === 'turn_context', 1 << 20));

/** No payload carries the running effort. It is absent here too when the model's default applies. */
export const effortIn = (transcript: string): string | undefined => string(contextIn(transcript).effort);

/** Where a thread began. A command's payload has the command's own folder. */
export function folderOf(transcript: string): string | undefined {
  const cwd = orElse(() => string(body(firstLine(transcript)).cwd), undefined);
  return cwd && existsSync(cwd) ? cwd : undefined;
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

  helperRequests,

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
