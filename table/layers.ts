// Finds the table's layers, and compiles them only when their text has changed.

import { join, resolve } from 'node:path';
import { rungsCommand } from '../base/command.ts';
import { isRefusal } from '../base/errors.ts';
import { readText, writeCache } from '../base/files.ts';
import { hash } from '../base/hash.ts';
import type { Env } from '../base/home.ts';
import { parseJson } from '../base/json.ts';
import type { Place } from '../base/repository.ts';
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
  /** Where its last good text is kept. */
  kept?: string;
}

export const homeTable = (home: string): string => join(home, 'tiers.yaml');

/** A project's table counts only as the copy that a person accepted, which is kept out of the project's reach. */
export function projectTable(home: string, place: Place) {
  const file = join(place.worktree, '.rungs', 'tiers.yaml');
  const copy = join(home, 'trusted', `${place.repo}.yaml`);
  const [text, trusted] = file === homeTable(home) ? [] : [readText(file), readText(copy)];
  const [now, before] = [text, trusted].map((it = '') => it.replaceAll('\r', '').trim());
  return { file, copy, text, trusted, changed: now !== before };
}

export async function loadTable(where: Where): Promise<Loaded> {
  const { home, place } = where;
  const project = place && projectTable(home, place);
  const layers = layersOf(where, project?.trusted);
  const untrusted = project?.changed
    ? `${project.file} has changed since a person last accepted it, so ${project.trusted ? 'the accepted one holds' : 'it is not in force'}. To accept it, run \`${rungsCommand(home)} trust\` in a terminal.`
    : undefined;

  const cache = join(home, 'cache', `table-${process.env.BUILD_ID}-${hash(layers.map(({ file }) => file))}.json`);
  // The layers themselves are the cache's key, so no clock or file time can make it stale.
  const key = `${JSON.stringify(layers)}\n`;
  const cached = readText(cache);
  const hit = cached?.startsWith(key) && (parseJson(cached.slice(key.length)) as Loaded | undefined);
  if (hit) return { ...hit, untrusted };

  const { table, errors } = await compile(layers);
  await writeCache(cache, key + JSON.stringify({ table, errors }));
  (await import('./upkeep.ts')).keepUp(home, table);
  return { table, errors, untrusted };
}

/** The table with where each setting came from. `project` stands in for the project's accepted text. */
export const explainTable = (where: Where, project: string | undefined) => compile(layersOf(where, project));

function layersOf({ home, env, place }: Where, project: string | undefined): Layer[] {
  const own = (file: string) => ({ file, kept: join(home, 'last-good', `${hash(file)}.yaml`) });
  const extra = env.RUNGS_TIERS && resolve(env.RUNGS_TIERS);
  return [
    // The build's id, which names the cache, stands for data/.
    { file: shippedFile, text: readText(shippedFile) },
    { ...own(homeTable(home)), text: readText(homeTable(home)) ?? '' },
    ...(place && project !== undefined ? [{ file: join(place.worktree, '.rungs', 'tiers.yaml'), text: project }] : []),
    ...(extra ? [{ ...own(extra), text: readText(extra) }] : []),
  ];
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

  for (const { file, text, kept } of layers) {
    const error = add(file, text);
    const last = kept && readText(kept);
    if (error)
      errors.push(
        `${error} ${last && !add(file, last) ? 'Its last good version holds' : 'It is left out'} until it is mended.`,
      );
    else if (kept && text !== (last ?? '')) await writeCache(kept, text ?? '');
  }
  return { ...compiled, errors };
}
