import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { messageOf, orElse } from '../base/errors.ts';
import { chunksOf, readBytes } from '../base/files.ts';
import { type Fields, fields, isMap, parseJson, string } from '../base/json.ts';
import type { Usage } from '../ladder/spend.ts';

/** The newest line that holds `needle` and that `accept` takes, among a transcript's last `reach` bytes. */
export function lastLine(
  path: string,
  needle: string,
  accept: (line: Fields) => boolean,
  reach = 1 << 23,
): Fields | undefined {
  for (let size = Math.min(reach, 1 << 16); ; size = Math.min(reach, size * 16)) {
    const bytes = readBytes(path, -size, size);
    for (let at = bytes.lastIndexOf(needle); at >= 0; ) {
      const [start, end] = [bytes.lastIndexOf(10, at) + 1, bytes.indexOf(10, at)];
      const line = parseJson(bytes.toString('utf8', start, end < 0 ? undefined : end));
      if (line && accept(fields(line))) return fields(line);
      at = start > 0 ? bytes.lastIndexOf(needle, start - 1) : -1;
    }
    if (bytes.length < size || size === reach) return undefined;
  }
}

export function firstLine(path: string): Fields {
  const start = readBytes(path, 0, 1 << 15);
  const bytes = start.includes(10) ? start : readBytes(path, 0, 1 << 18);
  const end = bytes.indexOf(10);
  return fields(parseJson(bytes.toString('utf8', 0, end < 0 ? undefined : end).trim()));
}

/** A transcript's requests by id. A streamed message is written several times, with more output each time. */
export function requestsIn<T extends Usage & { id: string }>(
  path: string,
  needle: RegExp,
  read: (line: Fields) => T | undefined,
  from = 0,
): Map<string, T> {
  const all = new Map<string, T>();
  for (const { lines } of chunksOf(path, from)) {
    for (const line of lines) {
      const request = needle.test(line) ? read(fields(parseJson(line))) : undefined;
      if (request && request.tokens.output >= (all.get(request.id)?.tokens.output ?? 0)) all.set(request.id, request);
    }
  }
  return all;
}

export type Skip = (path: string, line: number | undefined, cause: string) => void;

/** Visits the lines whose text is `wanted`, and parses no other. False if the file cannot be read. */
export function eachLine(
  path: string,
  wanted: (text: string) => boolean,
  visit: (line: Fields) => void,
  skip: Skip,
): boolean {
  let number = 0;
  function take(text: string) {
    if (!text || (text.startsWith('{') && text.endsWith('}') && !wanted(text))) return;
    const line = parseJson(text);
    if (!isMap(line)) return skip(path, number, 'not a JSON object');
    try {
      visit(line);
    } catch (error) {
      skip(path, number, messageOf(error));
    }
  }
  try {
    if (!statSync(path).isFile()) throw new Error('not a file');
    for (const { lines } of chunksOf(path)) {
      for (const text of lines) {
        number++;
        // This also takes off a byte order mark and a carriage return.
        take(text.trim());
      }
    }
    return true;
  } catch (error) {
    skip(path, undefined, messageOf(error));
    return false;
  }
}

const PROMPTS = 3;
const PROMPT_REACH = 1 << 22;

/** The last few prompts near a transcript's end, oldest first. `read` gives null for a line before which none counts. */
export function lastPrompts(path: string, wanted: RegExp, read: (line: Fields) => string | undefined | null): string[] {
  const found: string[] = [];
  const bytes = readBytes(path, -PROMPT_REACH, PROMPT_REACH);
  for (let end = bytes.length; end > 0 && found.length < PROMPTS; ) {
    const cut = bytes.lastIndexOf(10, end - 1);
    const text = bytes.toString('utf8', cut + 1, end);
    const prompt = wanted.test(text) ? read(fields(parseJson(text.trim()))) : undefined;
    if (prompt === null) break;
    if (prompt) found.unshift(prompt);
    end = cut;
  }
  return found;
}

/** The text of a message or a result, which is a string or a list of blocks. */
export const textsIn = (content: unknown): string[] =>
  [content].flat().flatMap((block) => string(block) ?? string(fields(block).text) ?? []);

/** At any depth, in order. One folder that cannot be read hides no other. */
export const transcriptsUnder = (folder: string): string[] =>
  orElse(() => readdirSync(folder, { withFileTypes: true }), [])
    .flatMap((entry) => {
      const path = join(folder, entry.name);
      if (entry.name.endsWith('.jsonl')) return path;
      return entry.isFile() ? [] : transcriptsUnder(path);
    })
    .sort();
