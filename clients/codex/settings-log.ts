// What a thread's rollout says of its settings and its prompt cache.
import { count, type Fields, fields, string } from '../../base/json.ts';
import { HOUR } from '../../base/time.ts';
import type { Choice } from '../../table/models.ts';
import type { LiveThread } from '../client.ts';
import { firstLine, lastLine } from '../transcript-lines.ts';

/** The service does not say when it drops an unused cache, so this errs on the long side. */
export const CACHE_MS = HOUR;

const latest = (transcript: string, ...types: string[]) =>
  lastLine(transcript, types.length > 1 ? '"type":' : `"type":"${types[0]}"`, ({ type, payload }) =>
    types.includes(String(type === 'event_msg' ? fields(payload).type : type)),
  );

export function conversationIn(transcript: string) {
  const request = latest(transcript, 'token_usage_record', 'compacted');
  const counted = lastLine(transcript, '"type":"token_count"', ({ payload }) => Boolean(fields(payload).info));
  const tokens = count(fields(fields(fields(counted?.payload).info).last_token_usage).total_tokens);
  const warm = request?.type === 'token_usage_record' && Date.now() - Date.parse(String(request.timestamp)) < CACHE_MS;
  const turn = string(fields(latest(transcript, 'task_started')?.payload).turn_id);
  return { cache: { tokens, warm }, answeredBy: string(fields(request?.payload).model), turn };
}

function settingsOn({ payload, timestamp }: Fields) {
  const { model, reasoning_effort, collaboration_mode } = fields(fields(payload).thread_settings);
  const planning = fields(collaboration_mode).mode === 'plan';
  return { model: string(model), effort: string(reasoning_effort), planning, at: String(timestamp) };
}

/** Newest first, back to the last one that is no later than `since`. */
function settingsSince(transcript: string, since: string) {
  const found: ReturnType<typeof settingsOn>[] = [];
  lastLine(transcript, '"type":"thread_settings_applied"', (line) => {
    found.push(settingsOn(line));
    return String(line.timestamp) <= since;
  });
  // A longer look back starts again from the end.
  return [...new Map(found.map((it) => [JSON.stringify(it), it])).values()];
}

export const isPlanning = (transcript: string): boolean =>
  settingsOn(latest(transcript, 'thread_settings_applied') ?? {}).planning;

/** No hook fires for `/model`. Plan mode has settings of its own, so a change that comes with it is nobody's choice. */
export function choiceSince(transcript: string, since: string, ours?: Choice): ReturnType<LiveThread['chosen']> {
  const settings = settingsSince(transcript, since);
  // A choice from before the rollout began shows only in that the thread's instructions were written for another model.
  const { base_instructions, forked_from_id } = fields(!since && firstLine(transcript).payload);
  const [openedOn, oldest] = [string(fields(fields(base_instructions).provenance).model), settings.at(-1)];
  if (openedOn && oldest && !forked_from_id) settings.push({ ...oldest, model: openedOn });
  const changes = settings.flatMap((now, at) => {
    const before = settings[at + 1];
    if (!before || before.planning !== now.planning) return [];
    if (now.model === ours?.model && now.effort === ours?.effort) return [];
    return now.model !== before.model ? 'model' : now.effort !== before.effort ? 'effort' : [];
  });
  return (['model', 'effort'] as const).find((it) => changes.includes(it));
}
