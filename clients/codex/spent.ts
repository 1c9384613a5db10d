// What a live thread has used: its requests, those of the client's helpers, and the plan's windows.
import { readdirSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { orElse } from '../../base/errors.ts';
import { readBytes } from '../../base/files.ts';
import { count, type Fields, fields, string } from '../../base/json.ts';
import type { QuotaWindow } from '../../ladder/receipt.ts';
import { totalTokens, type Usage } from '../../ladder/spend.ts';
import { firstLine, lastLine, requestsIn } from '../transcript-lines.ts';
import { isOwn } from './prompts.ts';
import { tokensIn, usageReader } from './usage.ts';

const WANTED = /"type":"(token_usage_record|token_count|turn_context|thread_settings_applied|task_started|compacted)"/;
/** The settings are written only when they change, which may have been long ago. */
const REACH = 1 << 28;
/** An older reading may be behind what another session has reported since. */
const QUOTA_MS = 5 * 60_000;

/** A thread's requests. */
export function requestsOf(path: string, from = 0): (Usage & { id: string; thread: unknown })[] {
  const meta = fields(firstLine(path).payload);
  const usageIn = usageReader();
  const compactions = new Map<unknown, string | undefined>();
  let running: string | undefined;
  let [fast, own, behind] = [false, from > 0, from > 0];

  function read(line: Fields) {
    const body = fields(line.payload);
    if (line.type === 'turn_context') running = string(body.model);
    if (line.type === 'compacted') compactions.set(body.compaction_response_id, running);
    if (body.type === 'thread_settings_applied')
      fast = /^(priority|fast)$/.test(String(fields(body.thread_settings).service_tier));
    own ||= isOwn(line, meta) === true;
    const { call: id, usage, model = running } = usageIn(line) ?? {};
    const tokens = tokensIn(usage);
    // A fork copies its parent's counts, but no record.
    if (!id || !model || totalTokens(tokens) === 0 || (!own && body.type === 'token_count')) return undefined;
    return { id, at: string(line.timestamp), model, thread: body.thread_id, tokens, fast };
  }
  const all = requestsIn(
    path,
    WANTED,
    (line) => {
      if (behind && line.timestamp) {
        for (const earlier of inForceAt(path, String(line.timestamp))) read(earlier);
        behind = false;
      }
      return read(line);
    },
    from,
  );
  // Before a fork moves to another model, its history may be compacted on the old one, yet recorded under the new.
  return [...all.values()].map((request) => ({ ...request, model: compactions.get(request.id) ?? request.model }));
}

/** The earlier lines that a reading from the middle of a rollout depends on. */
function inForceAt(path: string, time: string): Fields[] {
  const last = (type: string, accept = (line: Fields) => String(line.timestamp) <= time) =>
    [lastLine(path, `"type":"${type}"`, accept, REACH)].filter((line) => line !== undefined);
  const isCount = ({ timestamp, payload }: Fields) => String(timestamp) < time && Boolean(fields(payload).info);
  return [
    ...['thread_settings_applied', 'turn_context', 'task_started', 'token_usage_record'].flatMap((type) => last(type)),
    ...last('token_count', isCount),
  ];
}

/** Rollouts lie in YYYY/MM/DD. These are the ones of this one's day and, with `later`, of the days after it. */
function neighbours(path: string, later: boolean): string[] {
  const day = dirname(path);
  const under = (folder: string, depth: number): string[] =>
    orElse(() => readdirSync(folder), []).flatMap((name) => {
      const it = join(folder, name);
      if (depth === 0) return name.endsWith('.jsonl') ? it : [];
      return it >= day.slice(0, it.length) ? under(it, depth - 1) : [];
    });
  return later && /\d{4}[/\\]\d\d[/\\]\d\d$/.test(day) ? under(join(day, '../../..'), 3) : under(day, 0);
}

export const rolloutBeside = (path: string, thread: string): string | undefined =>
  neighbours(path, false).find((it) => it.endsWith(`${thread}.jsonl`));

/** A review runs in a thread of its own, whose start and end no hook reports. */
export function helperRequests(path: string): Usage[] {
  const id = basename(path, '.jsonl').slice(-36);
  const isHelper = (other: string) => {
    if (!readBytes(other, 0, 1024).includes(`"parent_thread_id":"${id}"`)) return false;
    const { subagent } = fields(fields(firstLine(other).payload).source);
    return subagent !== undefined && !fields(subagent).thread_spawn;
  };
  return neighbours(path, true)
    .filter(isHelper)
    .flatMap((it) => requestsOf(it));
}

export function quotaIn(path: string): QuotaWindow[] | undefined {
  const limitsOn = (line?: Fields) => fields(fields(line?.payload).rate_limits);
  // Other ids are allowances of single models.
  const isPlans = (line: Fields) => (limitsOn(line).limit_id ?? 'codex') === 'codex' && Boolean(limitsOn(line).primary);
  const line = lastLine(path, '"used_percent"', isPlans, 1 << 20);
  if (!line || Date.now() - Date.parse(String(line.timestamp)) > QUOTA_MS) return undefined;
  const { primary, secondary } = limitsOn(line);
  return [primary, secondary].map(fields).flatMap(({ used_percent, window_minutes, resets_at }) => {
    const resets = count(resets_at) ? new Date(count(resets_at) * 1000).toJSON() : undefined;
    const minutes = count(window_minutes);
    return minutes && typeof used_percent === 'number' ? { minutes, percent: used_percent, resets } : [];
  });
}
