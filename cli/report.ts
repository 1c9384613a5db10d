import { writePrivate } from '../base/files.ts';
import { dollars } from '../base/money.ts';
import { plural } from '../base/text.ts';
import { openBoard } from '../report/board.ts';
import type { BreakEven } from '../report/break-even.ts';
import { documentOf } from '../report/document.ts';
import { entries, openEntries } from '../report/entries.ts';
import { repositoriesOf } from '../report/repositories.ts';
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
    await writePrivate(html, documentOf(await (await openBoard(context, since)).update(), false));
    note(`wrote ${html}`);
    if (!json) return;
  }
  const summary = summarise(context.table, since);
  for (const { file, name, isHere } of repositoriesOf(context).filter((it) => all || it.isHere)) {
    const chunks = isHere ? entries(context, openEntries(context, file, view)) : openEntries(context, file).more();
    for await (const chunk of chunks)
      for (const entry of chunk) summary.add(all ? { ...entry, task: `${name}:${entry.task}` } : entry, name);
  }
  return json ? printJson(summary.result(), 2) : printSummary(summary.result());
}

function section(title: string, rows: string[][], max = MAX_LISTED): void {
  if (rows.length === 0) return;
  process.stdout.write(`\n${paint('strong', title)}\n`);
  printRows(rows.slice(0, max).map((row) => ['', ...row.map(oneLine)]));
  if (rows.length > max) print(`  and ${rows.length - max} more; --json has them all`);
}

function startingLow({ rung, jobs, passed, pass_rate, break_even_rate, verdict }: BreakEven): string {
  const percent = (rate: number) => `${Math.round(rate * 100)}%`;
  if (pass_rate === null)
    return `No job has yet passed or climbed on ${rung}, so it is too early to say whether starting there pays.`;
  const needed =
    break_even_rate === null
      ? 'the rate at which it breaks even is not known'
      : `it breaks even at ${percent(break_even_rate)}`;
  const outcome = {
    pays: 'Starting there pays.',
    does_not_pay: 'Starting there does not pay: consider a stronger lowest rung.',
    too_few: 'That is too few jobs to tell.',
  };
  return `${rung} finished ${passed} of ${plural(jobs, 'job')} (${percent(pass_rate)}) with no climb, and ${needed}. ${outcome[verdict]}`;
}

function printSummary(it: Summary): void {
  const unknown = it.unknown_costs > 0 ? `, and ${plural(it.unknown_costs, 'run')} of unknown cost` : '';
  const estimate = it.estimated_usd > 0 ? ` (an estimated ${dollars(it.estimated_usd)})` : '';
  const each = it.cost_per_accepted_task_usd;
  printRows([
    ['period', `${it.since ? `since ${it.since}` : 'the whole ledger'}: ${plural(it.receipts, 'receipt')}`],
    ['spent', `${dollars(it.total_usd)} at list prices${unknown}${estimate}`],
    ['', `${dollars(it.session_usd)} by main agents, ${dollars(it.spend_usd)} by sub-agents and reviews`],
    [
      'accepted',
      `${plural(it.accepted_tasks, 'task')}${each === null ? '' : `; sub-agents and reviews over them come to ${dollars(each)} each`}`,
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
  section("Models with no price, estimated at their family's", money(it.estimated_by_model));
  section('Sub-agents and reviews by rung', money(it.spend_by_rung));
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
