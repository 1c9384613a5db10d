// What the shell tools have answered, in their several formats.
import { fields, parseJson, string } from '../../base/json.ts';

/** One answer about a command. With `session`, it is still running. */
export interface Chunk {
  output: string;
  exit?: number;
  session?: string;
}

const HEADER = /^(?:Chunk ID|Exit code|Wall time): .*?\nOutput:\n?/ms;

/** Undefined for a refusal, or any other answer to a command that did not run. */
export function chunkIn(text: string): Chunk | undefined {
  const json = jsonChunk(text);
  if (json) return json;
  const header = /^(Command|Chunk ID|Exit code|Wall time): /.test(text) && HEADER.exec(text);
  if (!header) return undefined;
  const code = /^(?:Process exited with code|Exit code:) (-?\d+)/m.exec(header[0])?.[1];
  return {
    output: text.slice(header.index + header[0].length),
    exit: code ? Number(code) : undefined,
    session: /^Process running with session ID (\d+)/m.exec(header[0])?.[1],
  };
}

function jsonChunk(text: string): Chunk | undefined {
  const body = text.replace(/^Warning: truncated output.*\nTotal output lines.*\n\n(?=\{)/, '');
  if (!body.startsWith('{')) return undefined;
  // When it is cut in the middle, the fields before the output may be all that still parses.
  const json = fields(parseJson(body) ?? parseJson(body.replace(/,"output":.*/s, '}')));
  const exit = json.exit_code ?? fields(json.metadata).exit_code;
  const session = typeof json.session_id === 'number' ? String(json.session_id) : undefined;
  if (typeof exit !== 'number' && !session) return undefined;
  return { output: string(json.output) ?? '', exit: typeof exit === 'number' ? exit : undefined, session };
}

/** A cell prints what its code chooses: whole answers, or only their output, with or without a note on how it ended. */
export function chunksIn(printed: string[], calls: number): Chunk[] {
  const chunks: Chunk[] = [];
  let bare = false;
  for (const text of printed) {
    const whole = jsonChunk(text);
    const [, name, value] = /^\s*(exit|session)(?:[_ ]?(?:code|id))?[ =:]+(-?\d+|undefined)\s*$/i.exec(text) ?? [];
    const last = chunks.at(-1);
    if (whole) chunks.push(whole);
    else if (name) {
      const note = /^e/i.test(name) ? { exit: Number(value) } : { session: value };
      if (!last) chunks.push({ output: '' });
      if (value !== 'undefined') Object.assign(chunks.at(-1) ?? {}, note);
    } else if (last && bare) last.output = text;
    else chunks.push({ output: text });
    bare = whole?.output === '' && !text.includes('"output":');
  }
  if (calls === 1 && chunks.length !== 1) {
    const told = chunks.findLast(({ exit, session }) => exit !== undefined || session);
    return [{ ...told, output: chunks.map(({ output }) => output).join('\n') }];
  }
  // Better no answer than another command's.
  return chunks.length === calls ? chunks : [];
}
