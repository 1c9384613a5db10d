// What taking the entries out of a file cannot tell: whether the file, or an empty section in it, was there before.
// Only that difference is kept, not a copy, since settings may hold keys.
import { readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod/mini';
import { ifPresent, readText, writePrivate } from '../base/files.ts';
import { hash } from '../base/hash.ts';
import { parseJson } from '../base/json.ts';
import { SCOPES } from '../clients/settings.ts';
import { CLIENTS } from '../table/names.ts';
import { splice } from './json.ts';

const schema = z.object({
  file: z.string(),
  name: z.enum(CLIENTS),
  scope: z.enum(SCOPES),
  created: z.optional(z.enum(['file', 'folder'])),
  /** Turns the text without the entries, if it still has this hash, into the original. */
  patch: z.object({ hash: z.string(), start: z.number(), end: z.number(), text: z.string() }),
});

export type Origin = z.infer<typeof schema>;

const folderOf = (home: string) => join(home, 'installs');
const pathOf = (home: string, file: string) => join(folderOf(home), `${hash(file)}.json`);

export const readOrigins = (home: string): Origin[] =>
  (ifPresent(() => readdirSync(folderOf(home))) ?? []).flatMap(
    (name) => schema.safeParse(parseJson(readText(join(folderOf(home), name)) ?? '')).data ?? [],
  );

export const saveOrigin = (home: string, origin: Origin) =>
  writePrivate(pathOf(home, origin.file), JSON.stringify(origin));

export const forgetOrigin = (home: string, file: string): void => rmSync(pathOf(home, file), { force: true });

export function patchFrom(stripped: string, original: string): Origin['patch'] {
  const most = Math.min(stripped.length, original.length);
  let [start, tail] = [0, 0];
  while (start < most && stripped[start] === original[start]) start++;
  while (start + tail < most && stripped.at(-1 - tail) === original.at(-1 - tail)) tail++;
  return {
    hash: hash(stripped),
    start,
    end: stripped.length - tail,
    text: original.slice(start, original.length - tail),
  };
}

/** Undefined for a file that Rungs created and that holds nothing else. */
export function restored(stripped: string, origin: Origin | undefined): string | undefined {
  if (origin?.created && /^\s*\{\s*\}\s*$/.test(stripped)) return undefined;
  const patch = origin?.patch;
  return patch?.hash === hash(stripped) ? splice(stripped, patch.start, patch.end, patch.text) : stripped;
}
