import { type Fields, fields, string } from '../../base/json.ts';
import { firstLine, lastPrompts, textsIn } from '../transcript-lines.ts';

/** From the client's record of a submitted prompt. Messages in the user's role also carry injected context. */
export function promptIn({ type, message, item }: Fields): string | undefined {
  const isItem = type === 'item_completed' && fields(item).type === 'UserMessage';
  const text = type === 'user_message' ? string(message) : isItem ? textsIn(fields(item).content).join('\n') : '';
  // An editor puts its open files in front, and a schedule submits prompts of its own.
  const typed = text?.replace(/^\s*# .*?\n## My request for Codex:/s, '').trim();
  return typed && !typed.startsWith('<heartbeat>') ? typed : undefined;
}

/** Whether a line comes after all that a fork has copied. Only lines that can tell give an answer. */
export function isOwn(line: Fields, meta: Fields): boolean | undefined {
  const first = meta.subagent_history_start_ordinal;
  if (!meta.forked_from_id) return true;
  if (typeof first === 'number' && typeof line.ordinal === 'number') return line.ordinal >= first;
  // These ids begin with the time at which they were made.
  const turn = string(fields(line.payload).turn_id);
  if (turn?.[14] === '7') return turn.slice(0, 13) >= String(meta.id).slice(0, 13);
  // The copy is written at once.
  return Date.parse(String(line.timestamp)) - Date.parse(String(meta.timestamp)) > 2000 || undefined;
}

export function promptsIn(transcript: string): string {
  const meta = fields(firstLine(transcript).payload);
  const isAgent = fields(meta.source).subagent !== undefined;
  const prompts = lastPrompts(transcript, /"type":"(user_message|UserMessage|turn_context)"/, (line) =>
    isAgent && isOwn(line, meta) === false ? null : promptIn(fields(line.payload)),
  );
  // Where the message is encrypted, the task's name is all that can be read of it.
  return prompts.join('\n\n') || (string(meta.agent_path)?.split('/').at(-1) ?? '');
}
