import { existsSync, readdirSync, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { orElse } from '../../base/errors.ts';
import { ifPresent, readText } from '../../base/files.ts';
import { count, type Fields, fields, parseJson, string } from '../../base/json.ts';
import type { Usage } from '../../ladder/spend.ts';
import type { Choice } from '../../table/models.ts';
import type { Transcripts } from '../client.ts';
import { lastLine, requestsIn } from '../transcript-lines.ts';
import { promptsIn } from './prompts.ts';

export const agentTranscript = (root: string, agent: string): string =>
  join(root.replace(/\.jsonl$/, ''), 'subagents', `agent-${agent}.jsonl`);

/** A workflow's agents write one folder further down, which no hook names until they have stopped. */
export function located(transcript: string): string {
  if (existsSync(transcript)) return transcript;
  const folder = join(dirname(transcript), 'workflows');
  return (
    ifPresent(() => readdirSync(folder))
      ?.map((run) => join(folder, run, basename(transcript)))
      .find(existsSync) ?? transcript
  );
}

/** What the last request really ran on. */
export function lastChoice(transcript: string): Choice | undefined {
  const line = lastLine(transcript, '"usage":', (it) => requestIn(it) !== undefined, 1 << 18);
  const effort = string(line?.effort);
  return line && { model: requestIn(line)?.model, ...(effort && { effort }) };
}

/** Undefined for any other line, and for the messages that the client makes up itself. */
export function requestIn(line: Fields): (Usage & { id: string }) | undefined {
  const { id, model, usage } = fields(line.message);
  if (
    line.type !== 'assistant' ||
    typeof id !== 'string' ||
    typeof model !== 'string' ||
    model.startsWith('<') ||
    !usage
  )
    return undefined;
  return { id, at: string(line.timestamp), ...usageOf(model, fields(usage)) };
}

export function usageOf(model: string, used: Fields): Usage {
  const { speed, inference_geo, server_tool_use, iterations } = used;
  const advisors = (Array.isArray(iterations) ? iterations.map(fields) : []).filter(
    ({ type }) => type === 'advisor_message',
  );
  return {
    model,
    tokens: tokensOf(used),
    fast: speed === 'fast',
    inRegion: inference_geo === 'us',
    searches: count(fields(server_tool_use).web_search_requests),
    advisors: advisors.map((it) => usageOf(string(it.model) ?? model, it)),
  };
}

/** The API's count of cache writes includes the one-hour ones, which have their own price. */
export function tokensOf(used: Fields): Usage['tokens'] {
  const cache_write_1h = count(fields(used.cache_creation).ephemeral_1h_input_tokens);
  const cache_write = Math.max(0, count(used.cache_creation_input_tokens) - cache_write_1h);
  return {
    input: count(used.input_tokens),
    output: count(used.output_tokens),
    cache_read: count(used.cache_read_input_tokens),
    cache_write,
    cache_write_1h,
  };
}

let lastParent: { version: string; ids: Set<string> } | undefined;

/** A session's transcript can be tens of megabytes, and its forks are billed one after another. */
function requestsOfParent(path: string): Set<string> {
  const stats = statSync(path, { throwIfNoEntry: false });
  const version = [path, stats?.size, stats?.mtimeMs].join();
  if (lastParent?.version !== version)
    lastParent = { version, ids: new Set(requestsIn(path, /"usage":/, requestIn).keys()) };
  return lastParent.ids;
}

export const transcripts: Transcripts = {
  origin(transcript) {
    const meta = transcript && readText(transcript.replace(/\.jsonl$/, '.meta.json'));
    const call = string(fields(parseJson(meta ?? '')).toolUseId);
    return call ? { call } : undefined;
  },

  fate(transcript, since) {
    const line = lastLine(
      located(transcript),
      '"message":',
      ({ type }) => type === 'user' || type === 'assistant',
      1 << 16,
    );
    if (!line || String(line.timestamp) < since) return undefined;
    if (line.isApiErrorMessage) return 'error';
    return line.type === 'user' && JSON.stringify(line.message).includes('"[Request interrupted by user')
      ? 'lost'
      : undefined;
  },

  refused(transcript, call) {
    const line = lastLine(transcript, `"tool_use_id":${JSON.stringify(call)}`, ({ type }) => type === 'user', 1 << 20);
    const error = [fields(line?.message).content]
      .flat()
      .map(fields)
      .find((block) => block.tool_use_id === call && block.is_error);
    return /^The user doesn't want to proceed/.test(String(error?.content)) ? 'declined' : error !== undefined;
  },

  prompts: (transcript) => orElse(() => promptsIn(located(transcript)), ''),

  usage(transcript, { agent, type, from }) {
    const path = located(transcript);
    if (!existsSync(path)) return undefined;
    const own = requestsIn(
      path,
      /"usage":/,
      (line) => ((line.agentId ?? agent) === agent ? requestIn(line) : undefined),
      from,
    );
    // A fork may repeat its parent's lines as its own.
    const parent =
      type === 'fork' && own.size > 0
        ? requestsOfParent(`${path.replace(/[/\\]subagents[/\\].*/, '')}.jsonl`)
        : undefined;
    return [...own.values()].filter(({ id }) => !parent?.has(id));
  },

  // The hooks report every command's end.
  commandEnd: () => undefined,
};
