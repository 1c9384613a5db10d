// The report of `solve`, as text.
import { dollars, exactly } from '../base/money.ts';
import { clip, plural, some } from '../base/text.ts';
import type { Report } from '../solve/report.ts';
import { columns, oneLine } from './output.ts';
import { criteriaTable } from './verify.ts';

const headingOf = (outcome: Report['outcome']) =>
  outcome === 'person' ? 'STOPPED FOR A PERSON' : outcome.toUpperCase();

const costOf = (usd: number, unknown: number) =>
  `Cost: ${dollars(usd)}${unknown ? `, and ${plural(unknown, 'run')} of unknown cost` : ''}.`;

export function reportText(report: Report): string {
  const { outcome, why, answer, rounds, climbs, branch, patch, left_out, left_out_in, pull_request } = report;
  const rows = rounds.map(({ round, rung = '', writer, why, criteria, reviews }) => [
    ...[
      String(round),
      rung,
      writer?.model ?? '',
      writer?.failed ? 'writer failed' : criteria.map(({ status }) => status).join(' '),
    ],
    ...[
      reviews.map(({ verdict, client, rung = '' }) => `${verdict} (${client} ${rung})`).join(', '),
      why.replace(/\s+/g, ' '),
    ],
  ]);
  const criteria = rounds.findLast((round) => round.criteria.length > 0)?.criteria;
  return [
    answer,
    rows.length > 0 && !answer && columns([['round', 'rung', 'model', 'criteria', 'review', 'why'], ...rows]),
    criteria && criteriaTable(criteria),
    `${headingOf(outcome)}: ${why}\n${plural(climbs, 'climb')}. ${costOf(report.cost_usd, report.unknown_costs)}`,
    branch && `The commit is on branch ${branch}.`,
    patch && `The work so far is in ${patch}`,
    left_out &&
      `Written, but no part of the change, since git ignores them or did not track them: ${some(left_out)}${left_out_in ? `. They are kept in ${left_out_in}` : ''}`,
    pull_request,
  ]
    .filter(Boolean)
    .join('\n\n');
}

export const totalsOf = (reports: Report[]) => ({
  cost_usd: exactly(reports.reduce((sum, { cost_usd }) => sum + cost_usd, 0)),
  unknown_costs: reports.reduce((sum, { unknown_costs }) => sum + unknown_costs, 0),
});

/** A line for each issue, and under them what each one that has not passed needs. */
export function backlogText(reports: (Report & { issue: string })[]): string {
  const rows = reports.map(({ issue, outcome, rounds, cost_usd, pull_request, branch, patch }) => [
    ...[issue, headingOf(outcome), String(rounds.length), dollars(cost_usd)],
    pull_request ?? branch ?? patch ?? '',
  ]);
  const open = reports.filter(({ outcome }) => outcome !== 'passed');
  const { cost_usd, unknown_costs } = totalsOf(reports);
  return [
    columns([['issue', 'outcome', 'rounds', 'cost', 'work'], ...rows]),
    ...reports
      .filter((it) => open.includes(it) || !it.branch)
      .map(({ issue, why, answer }) => `Issue ${issue}: ${clip(oneLine(answer ?? why), 1000)}`),
    `${reports.length - open.length} of ${reports.length} passed. ${costOf(cost_usd, unknown_costs)}`,
  ].join('\n\n');
}
