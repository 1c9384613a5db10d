// How a command, or work in the background, has ended.
import { readBytes } from '../../base/files.ts';
import { type Fields, string } from '../../base/json.ts';
import type { CommandEnd } from '../client.ts';

const MAX_OUTPUT = 1 << 22;

const outputIn = (path: string | undefined) => path && readBytes(path, -MAX_OUTPUT, MAX_OUTPUT).toString();

export function succeeded(response: Fields): CommandEnd {
  const output =
    outputIn(string(response.persistedOutputPath)) || [response.stdout, response.stderr].map(string).join('\n');
  // The client also calls some non-zero exits a success, such as grep's "no match", and then says so.
  return {
    exit: response.returnCodeInterpretation ? undefined : 0,
    output,
    interrupted: response.interrupted === true,
  };
}

/** Of a command that fails, the client keeps this many characters, saves no copy, and then cuts out their middle. */
const KEPT_OF_FAILURE = 30_000;

export function failed(payload: Fields): CommandEnd {
  const error = string(payload.error) ?? '';
  const [head = '', code] = /^Exit code (\d+)\n?/.exec(error) ?? [];
  const cut = Number(/\.\.\. \[(\d+) characters truncated\] \.\.\./.exec(error)?.[1]);
  return {
    endLost: error.length + cut >= KEPT_OF_FAILURE || undefined,
    exit: code ? Number(code) : undefined,
    output: error.slice(head.length),
    interrupted: payload.is_interrupt === true,
  };
}

/** The end of background work arrives as text in a prompt. `end` is there if the work was a command. */
export const notesIn = (prompt: string) =>
  prompt
    .split('<task-notification>')
    .slice(1)
    .map((note) => {
      const tag = (name: string) => new RegExp(`<${name}>([^<]*)</${name}>`).exec(note)?.[1];
      const [status, summary] = [tag('status'), tag('summary')];
      const code = /exit code (\d+)\)?$/.exec(summary ?? '')?.[1];
      const interrupted = status !== 'completed' && status !== 'failed';
      const end: CommandEnd | undefined = summary?.startsWith('Background command')
        ? { exit: code ? Number(code) : undefined, output: outputIn(tag('output-file')) ?? '', interrupted }
        : undefined;
      return { id: tag('task-id'), call: tag('tool-use-id'), status, end, note };
    });

export function notifications(prompt: string) {
  const all = notesIn(prompt);
  return {
    commands: all.flatMap(({ call, end }) => (call && end ? { call, end } : [])),
    stopped: all.flatMap(({ id, status }) => (id && status && status !== 'completed' ? id : [])),
    ended: all.flatMap(({ id, status, end }) => (id && status === 'completed' && !end ? id : [])),
  };
}
