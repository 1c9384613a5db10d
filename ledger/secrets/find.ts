// Where the secrets in a text are: known by their value, by their shape, or by the table's own patterns.
import type { Env } from '../../base/home.ts';
import type { Place } from '../../base/repository.ts';
import type { Table } from '../../table/schema.ts';
import { secretFiles } from './files.ts';
import { knownSecrets } from './known.ts';
import { shapesIn } from './shapes.ts';
import { type Find, spansOf } from './spans.ts';
import { valueFinder } from './values.ts';

export interface Where {
  table: Table;
  env: Env;
  place: Place;
}

export function finderOf({ table, env, place }: Where): Find {
  const { secret_names, secret_values } = table.escalate;
  const valuesIn = valueFinder(knownSecrets(new RegExp(secret_names, 'i'), env, secretFiles(place, env)));
  const patterns = secret_values.map((source) => new RegExp(source, 'gi'));
  return (text) => [
    ...valuesIn(text),
    ...shapesIn(text),
    ...patterns.flatMap((pattern) => spansOf(text, pattern, { name: 'escalate.secret_values' })),
  ];
}
