// Telling what somebody asked from all else that the client writes in the user's name.
import { basename } from 'node:path';
import { readBytes } from '../../base/files.ts';
import { type Fields, fields, parseJson } from '../../base/json.ts';
import { lastPrompts, textsIn } from '../transcript-lines.ts';

const INJECTED =
  /^(<(task-notification|teammate-message|agent-message|local-command-|bash-|ide_|user-prompt-submit-hook)|\[Request interrupted)/;
const REMINDERS = /<system-reminder>.*?<\/system-reminder>/gs;
/** It parts what a fork inherits from its own work. */
const FORK = /^<fork-boilerplate>.*?<\/fork-boilerplate>\s*(Your directive:)?/s;

/** The texts that a line puts to the agent, in a turn of their own or in the middle of one. */
export function heardIn({ type, message, attachment }: Fields): string[] {
  if (fields(attachment).type === 'queued_command') return textsIn(fields(attachment).prompt);
  return type === 'user' ? textsIn(fields(message).content) : [];
}

export const beginsFork = (line: Fields): boolean => heardIn(line).some((text) => FORK.test(text));

export function promptIn(line: Fields): string | undefined {
  const { isMeta, isCompactSummary, origin } = { ...line, ...fields(line.attachment) };
  const { kind = 'human' } = fields(origin);
  if (isMeta || isCompactSummary || (kind !== 'human' && kind !== 'composer')) return undefined;
  const texts = heardIn(line).map((text) => text.replace(REMINDERS, '').replace(FORK, '').trim());
  return (
    texts
      .filter((text) => text && !INJECTED.test(text))
      .map(asTyped)
      .join('\n') || undefined
  );
}

/** A slash command is stored as tags. */
function asTyped(text: string): string {
  if (!text.startsWith('<command-')) return text;
  const tag = (name: string) => new RegExp(`<command-${name}>(.*?)</command-${name}>`, 's').exec(text)?.[1] ?? '';
  return `${tag('name')} ${tag('args')}`.trim();
}

export function promptsIn(transcript: string): string {
  if (!basename(transcript).startsWith('agent-')) {
    const wanted = /^(?!.*"tool_use_id":).*"type":"(user|queued_command)"/s;
    return lastPrompts(transcript, wanted, (line) => (line.isSidechain ? undefined : promptIn(line))).join('\n\n');
  }
  // An agent is given its prompt first, however long it then works.
  const lines = readBytes(transcript, 0, 1 << 21)
    .toString()
    .split('\n');
  const fork = lines.findIndex((text) => text.includes('"<fork-boilerplate>') && beginsFork(fields(parseJson(text))));
  for (const text of lines.slice(Math.max(0, fork))) {
    const prompt = promptIn(fields(parseJson(text.trim())));
    if (prompt) return prompt;
  }
  return '';
}
