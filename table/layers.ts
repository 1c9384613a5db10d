// Finds the table's layers, and compiles them only when their text has changed.

import { statSync } from 'node:fs';
import { devNull } from 'node:os';
import { join, resolve } from 'node:path';
import { rungsCommand } from '../base/command.ts';
import { isRefusal } from '../base/errors.ts';
import { codeOf, ifPresent, readText, writeCache, writePrivate } from '../base/files.ts';
import { hash } from '../base/hash.ts';
import type { Env } from '../base/home.ts';
import { parseJson } from '../base/json.ts';
import type { Place } from '../base/repository.ts';
import { readCache } from '../base/sealed.ts';
import type { Compiled } from './compile.ts';
import type { Table } from './schema.ts';
import { shippedFile, shippedText } from './shipped.ts';

interface Where {
  home: string;
  env: Env;
  place?: Place;
}

export interface Loaded {
  table: Table;
  /** Layers that could not be read. The last good text of each stands in for it. */
  errors: string[];
  /** A project's table that waits for a person. */
  untrusted?: string;
}

interface Layer {
  file: string;
  text?: string;
  /** Why it has no text, though it is there. */
  fault?: string;
  /** Where its last good text is kept. */
  kept?: string;
}

export const homeTable = (home: string): string => join(home, 'tiers.yaml');

/** A project's table counts only as the copy that a person accepted, which is kept out of the project's reach. */
export function projectTable(home: string, place: Place) {
  const file = join(place.worktree, '.rungs', 'tiers.yaml');
  const copy = join(home, 'trusted', `${place.repo}.yaml`);
  const isOwn = file !== homeTable(home);
  const { text, fault }: Partial<Layer> = isOwn ? readLayer(file) : {};
  const trusted = isOwn ? readText(copy) : undefined;
  const [now, before] = [text, trusted].map((it = '') => it.replaceAll('\r', '').trim());
  return { file, copy, text, fault, trusted, changed: now !== before };
}

export async function loadTable(where: Where): Promise<Loaded> {
  const { home, place } = where;
  const project = place && projectTable(home, place);
  const layers = layersOf(where, project?.trusted);
  const untrusted = project && noticeOf(home, project);

  const cache = join(home, 'cache', `table-${process.env.BUILD_ID}-${hash(layers.map(({ file }) => file))}.json`);
  // The layers themselves are the cache's key, so no clock or file time can make it stale.
  const key = `${JSON.stringify(layers)}\n`;
  const cached = readCache(cache)?.toString();
  const hit = cached?.startsWith(key) && (parseJson(cached.slice(key.length)) as Loaded | undefined);
  if (hit) return { ...hit, untrusted };

  const { table, errors } = await compile(layers);
  await writeCache(cache, key + JSON.stringify({ table, errors }));
  (await import('./upkeep.ts')).keepUp(home, table);
  return { table, errors, untrusted };
}

function noticeOf(home: string, { file, fault, trusted, changed }: ReturnType<typeof projectTable>) {
  const holds = trusted ? 'the accepted one holds' : 'it is not in force';
  if (fault) return `${fault} Until then ${holds}.`;
  if (!changed) return undefined;
  return `${file} has changed since a person last accepted it, so ${holds}. To accept it, run \`${rungsCommand(home)} trust\` in a terminal.`;
}

/** The table with where each setting came from. `project` stands in for the project's accepted text. */
export const explainTable = (where: Where, project: string | undefined) => compile(layersOf(where, project));

function layersOf({ home, env, place }: Where, project: string | undefined): Layer[] {
  const own = (file: string) => ({ ...readLayer(file), kept: join(home, 'last-good', `${hash(file)}.yaml`) });
  const extra = env.RUNGS_TIERS && resolve(env.RUNGS_TIERS);
  return [
    // The build's id, which names the cache, stands for data/.
    { file: shippedFile, text: readText(shippedFile) },
    { text: '', ...own(homeTable(home)) },
    ...(place && project !== undefined ? [{ file: join(place.worktree, '.rungs', 'tiers.yaml'), text: project }] : []),
    ...(extra ? [own(extra)] : []),
  ];
}

/** A clone can put anything at a table's path, and reading a pipe or a device may never end. */
function readLayer(file: string): Layer {
  try {
    const stats = ifPresent(() => statSync(file));
    if (!stats) return { file };
    if (stats.isFile() || file === devNull) return { file, text: readText(file) };
    return { file, fault: `${file} is not a file. Remove it, or put a table in its place.` };
  } catch (error) {
    return { file, fault: `${file} cannot be read (${codeOf(error)}). Make it readable, or remove it.` };
  }
}

async function compile([, ...layers]: Layer[]): Promise<Compiled & { errors: string[] }> {
  const { addLayer } = await import('./compile.ts');
  let compiled = addLayer(undefined, { file: shippedFile, text: shippedText() });
  const errors: string[] = [];
  const add = (file: string, text: string | undefined): string | undefined => {
    if (text === undefined) return `${file} is not there, yet RUNGS_TIERS names it. Create it or unset the variable.`;
    try {
      compiled = addLayer(compiled, { file, text });
      return undefined;
    } catch (error) {
      if (isRefusal(error)) return error.message;
      throw error;
    }
  };

  for (const { file, text, fault, kept } of layers) {
    const error = fault ?? add(file, text);
    const last = kept && readLayer(kept).text;
    if (error)
      errors.push(
        `${error} ${last && !add(file, last) ? 'Its last good version holds' : 'It is left out'} until it is mended.`,
      );
    else if (kept && text !== (last ?? '')) await writePrivate(kept, text ?? '').catch(() => {});
  }
  return { ...compiled, errors };
}
