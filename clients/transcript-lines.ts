import { chunksOf, readBytes } from '../base/files.ts';
import { type Fields, fields, parseJson } from '../base/json.ts';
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

export const firstLine = (path: string): Fields =>
  fields(
    parseJson(
      readBytes(path, 0, 1 << 18)
        .toString()
        .split('\n', 1)[0] ?? '',
    ),
  );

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
