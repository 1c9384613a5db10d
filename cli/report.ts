import { writePrivate } from '../base/files.ts';
import { dollars } from '../base/money.ts';
import { plural } from '../base/text.ts';
import { openBoard } from '../report/board.ts';
import { documentOf } from '../report/document.ts';
import { entries, openEntries } from '../report/entries.ts';
import { type Summary, summarise } from '../report/summary.ts';
import { look } from './here.ts';
import { note, oneLine, print, printJson } from './output.ts';
import { paint, printRows } from './terminal.ts';

const MAX_LISTED = 20;

export async function report({
  since,
  json,
  html,
  history,
}: {
  since?: string;
  json?: boolean;
  html?: string;
  history?: boolean;
}): Promise<void> {
  if (history) return (await import('./history.ts')).reportHistory(since, json);
  const { context, view } = await look();
  if (html) {
    await writePrivate(html, documentOf(await (await openBoard(context, since)).update(), false));
    note(`wrote ${html}`);
    if (!json) return;
  }
  const reader = openEntries(context, context.ledger.file, view);
  const summary = summarise(context.table, reader.state, since);
  for await (const chunk of entries(context, reader)) chunk.forEach(summary.add);
  return json ? printJson(summary.result(), 2) : printSummary(summary.result());
}

function section(title: string, rows: string[][], max = MAX_LISTED): void {
  if (rows.length === 0) return;
  process.stdout.write(`\n${paint('strong', title)}\n`);
  printRows(rows.slice(0, max).map((row) => ['', ...row.map(oneLine)]));
  if (rows.length > max) print(`  and ${rows.length - max} more; --json has them all`);
}

function printSummary(it: Summary): void {
  const unknown = it.unknown_costs > 0 ? `, and ${plural(it.unknown_costs, 'run')} of unknown cost` : '';
  const each = it.cost_per_accepted_task_usd;
  printRows([
    ['period', `${it.since ? `since ${it.since}` : 'the whole ledger'}: ${plural(it.receipts, 'receipt')}`],
    ['spent', dollars(it.spend_usd) + unknown],
    [
      'accepted',
      `${plural(it.accepted_tasks, 'task')}${each === null ? '' : `; all spend over them is ${dollars(each)} each`}`,
    ],
    ['reruns', `${it.reruns_refused} refused, ${it.reruns_reused} reused`],
  ]);
  for (const by of ['task', 'rung', 'role', 'model'] as const) {
    section(
      `Spend by ${by}`,
      Object.entries(it[`spend_by_${by}`]).map(([name, usd]) => [dollars(usd).padStart(9), name]),
    );
  }
  section(
    'Pass rate: the checks that judged an attempt',
    it.pass_rates.map(({ rung, rate, passed, failed }) => [
      rung,
      `${Math.round(rate * 100)}%`,
      `${passed} of ${passed + failed}`,
    ]),
  );
  section(
    'Climbs, latest first',
    it.climbs
      .toReversed()
      .map(({ at, task, from, to, why }) => [at.slice(0, 16), `${from} to ${to}`, `${task}: ${why}`]),
    100,
  );
  section(
    'Mismatches, latest first',
    it.mismatches.toReversed().map(({ at, task, text }) => [at.slice(0, 16), `${task}: ${text}`]),
  );
  section(
    `Of ${plural(it.warn_spawns, 'spawn')} in warn mode, enforce would have`,
    Object.entries(it.enforce_would_have).map(([what, count]) => [`${count} ×`, what]),
  );
}
