import * as z from 'zod/mini';
import { isMap } from '../base/json.ts';
import { plainKey } from './lenient.ts';
import { familyOf, modelOn, rungIndex, rungWith } from './models.ts';
import { CLIENTS, ROLES } from './names.ts';
import { type Table, tableSchema } from './schema.ts';
import { readYaml, type Source } from './yaml.ts';

export interface Compiled {
  table: Table;
  /** The merged settings as they were written. */
  settings: unknown;
  /** The file that set each value, by its dotted path. */
  origins: Record<string, string>;
}

/** Lays one file over the table so far. Throws a Refusal that names the file, the line and the cause. */
export function addLayer(base: Compiled | undefined, source: Source): Compiled {
  const { value, parse } = readYaml(source);
  const origins = { ...base?.origins };
  const settings = merge(base?.settings, value ?? {}, [], (path) => {
    origins[path.join('.')] = source.file;
  });
  return { table: parse(coherentTable, settings), settings, origins };
}

function merge(base: unknown, layer: unknown, path: string[], note: (path: string[]) => void): unknown {
  if (!isMap(layer)) {
    note(path);
    return layer ?? undefined;
  }
  const merged = new Map(Object.entries(isMap(base) ? base : {}));
  for (const [written, value] of Object.entries(layer)) {
    const key = [...merged.keys()].find((known) => plainKey(known) === plainKey(written)) ?? written.trim();
    merged.set(key, merge(merged.get(key), value, [...path, key], note));
  }
  return Object.fromEntries(merged);
}

const coherentTable = z.pipe(
  tableSchema,
  z.transform((table, context) => {
    for (const [path, message] of faults(table)) context.issues.push({ code: 'custom', input: null, path, message });
    return table;
  }),
);

function* faults(table: Table): Generator<[path: string[], message: string]> {
  if (table.rungs.every((rung) => rung.review_only)) yield [['rungs'], 'needs at least one rung that writes'];
  for (const client of CLIENTS) {
    if (table.rungs.some((rung) => !rung.review_only) && ROLES.some((role) => rungWith(table, client, role, 0) < 0))
      yield [['rungs'], `needs at least one rung that writes with a model for ${client}`];
  }
  for (const [name, { start }] of Object.entries(table.classes)) {
    if (start && table.rungs[rungIndex(table, start)]?.review_only !== false) {
      yield [['classes', name, 'start'], `is ${start}, which is not a rung that writes. Name one, or set it to null`];
    }
  }
  for (const role of ROLES) {
    for (const name of Object.keys(table.roles[role].rungs)) {
      if (table.rungs.some((rung) => plainKey(rung.name) === plainKey(name))) continue;
      yield [['roles', role, 'rungs', name], `is not a rung. Use ${table.rungs.map((rung) => rung.name).join(', ')}`];
    }
    for (const [index, { name }] of table.rungs.entries()) {
      if (CLIENTS.every((client) => !modelOn(table, client, role, index).model))
        yield [['rungs', name], `has no model. Name one for ${CLIENTS.join(' or ')}`];
      for (const client of CLIENTS) {
        const { model, effort } = modelOn(table, client, role, index);
        const { families, aliases_only } = table.models[client];
        if (model && aliases_only && !(familyOf(table, client, model) in families)) {
          yield [['rungs', name, client], `is "${model}", in no known family. Use ${Object.keys(families).join(', ')}`];
        }
        if (!effort || !table.efforts.includes(effort)) {
          yield [['rungs', name, 'effort'], `must be one of ${table.efforts.join(', ')}, not "${effort ?? ''}"`];
        }
      }
    }
  }
}
