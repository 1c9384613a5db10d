// The resolved table as rows, for the terminal and the page.

import { isMap } from '../base/json.ts';
import { dollars } from '../base/money.ts';
import type { Context } from '../ledger/context.ts';
import { explainTable, projectTable } from '../table/layers.ts';
import { modelOn } from '../table/models.ts';
import { CLIENTS } from '../table/names.ts';
import type { Table } from '../table/schema.ts';
import { shippedFile } from '../table/shipped.ts';

export const useOf = ({ review_only, needs_grant }: Table['rungs'][number]): string =>
  `${review_only ? 'reviews only' : 'writes'}${needs_grant ? ', needs a grant' : ''}`;

/** Unless `all`, the long shipped lists are left out, since they would bury the rest. */
export async function tableRows(context: Context, all = false) {
  const { table, home, place } = context;
  const { settings, origins } = await explainTable(context, projectTable(home, place).trusted);
  const changed = Object.entries(origins).filter(([, file]) => file !== shippedFile);
  const from = (path: string) =>
    [...new Set(changed.flatMap(([key, file]) => (`${key}.`.startsWith(`${path}.`) ? file : [])))].join(', ') ||
    'shipped';

  const rungs = table.rungs.map((rung, index) => [
    rung.name,
    ...CLIENTS.map((client) => modelOn(table, client, 'write', index).model ?? ''),
    ...[rung.effort ?? '', useOf(rung), dollars(rung.review_usd), from(`rungs.${rung.name}`)],
  ]);
  const long = /^(checks|wrappers|prices|classes|kinds|classifier|verdicts|escalate|models)\./;
  const shown = leaves(settings).filter(
    ([path]) => !path.startsWith('rungs.') && (all || !long.test(path) || from(path) !== 'shipped'),
  );
  return {
    json: { settings, origins },
    rungs: [['rung', ...CLIENTS, 'effort', 'use', 'review', 'from'], ...rungs],
    settings: [['setting', 'value', 'from'], ...shown.map(([path, value]) => [path, value, from(path)])],
  };
}

const leaves = (value: unknown, path = ''): [string, string][] =>
  isMap(value)
    ? Object.entries(value).flatMap(([key, inner]) => leaves(inner, path ? `${path}.${key}` : key))
    : [[path, Array.isArray(value) ? value.join(', ') : String(value ?? 'unset')]];
