import { writePrivate } from '../base/files.ts';
import { dollars } from '../base/money.ts';
import { plural } from '../base/text.ts';
import { localTime } from '../base/time.ts';
import { openBoard } from '../report/board/board.ts';
import { startingLow } from '../report/break-even.ts';
import { snapshotOf } from '../report/document.ts';
import { entries, openEntries } from '../report/entries.ts';
import { contextOf, repositoriesOf } from '../report/repositories.ts';
import { type Summary, summarise } from '../report/summary.ts';
import { PARTS } from '../report/totals.ts';
import { look } from './here.ts';
import { note, oneLine, print, printJson } from './output.ts';
import { paint, printRows } from './terminal.ts';

const MAX_LISTED = 20;

export async function report({
  since,
  json,
  html,
  history,
  all,
}: {
  since?: string;
  json?: boolean;
  html?: string;
  history?: boolean;
  all?: boolean;
}): Promise<void> {
  if (history) return (await import('./history.ts')).reportHistory(since, json);
  const { context, view } = await look();
  if (html) {
    await writePrivate(html, await snapshotOf(await openBoard(context, { since, all })));
    note(`wrote ${html}`);
    if (!json) return;
  }
  const summary = summarise(context.table, since);
  for (const it of repositoriesOf(context).filter(({ isHere }) => all || isHere)) {
    const own = await contextOf(context, it);
    for await (const chunk of entries(own, openEntries(own, it.file, it.isHere ? view : undefined)))
      for (const entry of chunk) summary.add(entry, it.name, all);
  }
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
  const estimate = it.estimated_usd > 0 ? ` (an estimated ${dollars(it.estimated_usd)})` : '';
  const each = it.cost_per_accepted_task_usd;
  printRows([
    ['period', `${it.since ? `since ${localTime(it.since)}` : 'the whole ledger'}: ${plural(it.receipts, 'receipt')}`],
    ['spent', `${dollars(it.total_usd)} at list prices${unknown}${estimate}`],
    ['', `${dollars(it.session_usd)} by main agents, ${dollars(it.spend_usd)} by sub-agents and reviews`],
    [
      'accepted',
      `${plural(it.accepted_tasks, 'task')}${each === null ? '' : `, at ${dollars(each)} each in sub-agents and reviews`}`,
    ],
    ['reruns', `${it.reruns_refused} refused, ${it.reruns_reused} reused`],
    ['low start', startingLow(it.starting_low)],
  ]);
  const money = (sums: Record<string, number>) =>
    Object.entries(sums).map(([name, usd]) => [dollars(usd).padStart(9), name]);
  for (const by of PARTS) {
    const rows = money(it[`total_by_${by}`]);
    if (by !== 'repository' || rows.length > 1) section(`By ${by}`, rows, by === 'job' ? 5 : MAX_LISTED);
  }
  section(
    'Estimated, as these models had no price. Add one under `prices` in tiers.yaml',
    money(it.estimated_by_model),
  );
  const byRung = money(it.spend_by_rung).map(([usd = '', rung]) => [usd, rung === 'none' ? 'on no rung' : `${rung}`]);
  section('Sub-agents and reviews by rung', byRung);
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
    it.climbs.toReversed().map(({ at, task, from, to, why }) => [localTime(at), `${from} to ${to}`, `${task}: ${why}`]),
    100,
  );
  section(
    'Mismatches, latest first',
    it.mismatches.toReversed().map(({ at, task, text }) => [localTime(at), `${task}: ${text}`]),
  );
  section(
    `Of ${plural(it.warn_spawns, 'spawn')} in warn mode, enforce would have`,
    Object.entries(it.enforce_would_have).map(([what, count]) => [`${count} ×`, what]),
  );
}
