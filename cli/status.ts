import { dollars, exactly } from '../base/money.ts';
import { plural } from '../base/text.ts';
import { ago, localTime } from '../base/time.ts';
import { blindLines, blindness } from '../install/doctor/blind.ts';
import { showFinding, showFindings } from '../ladder/findings.ts';
import { approveCommand, spendLine } from '../ladder/gate/messages.ts';
import { outageNotice } from '../ladder/gate/notices.ts';
import { usage } from '../ladder/limits.ts';
import { outagesOf } from '../ladder/outages.ts';
import type { Step } from '../ladder/state.ts';
import { stepOf, whichTask } from '../ledger/context.ts';
import { type Status, shortLine, statusOf } from '../report/status.ts';
import { modelFor, showChoice } from '../table/models.ts';
import { CLIENTS, type Limit } from '../table/names.ts';
import { look } from './here.ts';
import { print, printJson } from './output.ts';
import { paint, printRows } from './terminal.ts';

const MAX_FINDINGS_SHOWN = 8;

const COUNTED: Record<Limit, string> = {
  max_rung_climbs: 'climbs',
  max_review_launches: 'review launches',
  max_total_review_usd: 'on reviews',
  max_task_usd: 'on this task',
  max_agent_usd: 'for one sub-agent',
  max_session_usd: 'for one session',
  max_day_usd: 'today',
  max_week_usd: 'this week',
};

export async function status(
  flag: string | undefined,
  options: { json?: boolean; short?: boolean; all?: boolean; task?: string },
): Promise<void> {
  const { context, view } = await look();
  const at = (key: string) => stepOf(context, view, { task: key });
  if (options.all) {
    const tasks = [...view.state.tasks.values()].sort((a, b) => b.lastAt - a.lastAt);
    const all = tasks.map(({ key, lastAt }) => ({
      ...statusOf(at(key)),
      last_receipt: new Date(lastAt).toISOString(),
    }));
    if (options.json) return printJson(all, 2);
    return all.length > 0
      ? printRows([
          ['rung', 'failures', 'spend', 'last', 'task'].map((it) => paint('faint', it)),
          ...all.map((it) => listed(it, view.now)),
        ])
      : print('This repository has no receipts yet.');
  }

  const step = at(whichTask(context, view, { flag: flag ?? options.task }).task);
  const now = statusOf(step);
  if (options.short && !options.json) return print(shortLine(now));
  const blind = await blindness(context, view.state.repo);
  if (options.json) return printJson({ ...now, blind: blind ?? null, damaged_lines: view.damaged.length }, 2);
  const notes = blind
    ? blindLines(context, blind).map((text, at) => [at === 0 ? 'blind' : '', paint(at === 0 ? 'bad' : '', text)])
    : [];
  printRows(
    [...glance(step, now, context.rungs), ...notes].map(([label = '', text = '']) => [paint('faint', label), text]),
  );
}

const listed = (it: Status & { last_receipt: string }, now: number) => [
  ...[
    it.rung,
    `${it.failures_at_rung} of ${it.failures_to_climb}`,
    dollars(it.total_usd),
    ago(it.last_receipt, now),
  ].map((cell) => paint('', cell)),
  paint('', it.task.replaceAll('\n', ' ')) + (it.needs_approval ? paint('person', ' needs you') : ''),
];

function glance(step: Step, now: Status, rungs: string): string[][] {
  const { table, task, job, state } = step;
  const rail = table.rungs.map(({ name, review_only, needs_grant }) => {
    const label = `${review_only ? `(${name})` : name}${needs_grant ? '*' : ''}`;
    return name === now.rung ? paint('here', `[${label}]`) : paint('faint', label);
  });
  const models = CLIENTS.map((client) => showChoice(modelFor(table, client, 'write', job.position.rung))).join(' or ');
  const findings = now.open_findings.map(
    (it) => paint('bad', showFinding(it)) + paint('', it.summary ? `: ${it.summary}` : ''),
  );
  const more = findings.length - MAX_FINDINGS_SHOWN;
  const open = [
    ...findings.slice(0, MAX_FINDINGS_SHOWN),
    more > 0 && `and ${more} more`,
    now.gap && paint('bad', `gap: ${now.gap}`),
  ].filter((it) => typeof it === 'string');
  const limits = Object.entries(now.limits).map(([name, { used, max }]) => {
    const text = name.endsWith('usd') ? `${dollars(used)} of ${dollars(max)}` : `${used} of ${max}`;
    const since = exactly(usage(step, name as Limit)) > used ? ' since your approval' : '';
    return paint(now.waiting_for.includes(name) ? 'person' : '', `${text} ${COUNTED[name as Limit]}${since}`);
  });
  const live = state.repo.slots
    .filter((slot) => slot.task === task.key)
    .map(({ role, rung, name, type }) => `${name ?? type ?? role} on ${rung}`);

  return [
    ['task', paint('strong', now.task) + paint('', `, in ${now.mode} mode${now.class ? `; ${now.class}` : ''}`)],
    ['ladder', `${rail.join(' ')}  ${paint('faint', '( ) reviews only, * needs a grant')}`],
    [
      'rung',
      paint(
        '',
        `${now.rung}: ${models}. ${plural(now.climbs, 'climb')}, ${now.failures_at_rung} of ${plural(now.failures_to_climb, 'failure')}.`,
      ),
    ],
    ...(now.held
      ? [
          [
            'held',
            paint(
              'person',
              `on ${now.held.model ?? now.held.rung}, until ${localTime(now.held.until)} or: ${rungs} use auto`,
            ),
          ],
        ]
      : []),
    ...now.main_agents.slice(-1).map((it) => ['main', paint('', `last moved to ${showChoice(it)}: ${it.why}`)]),
    ...open.map((text, index) => [index === 0 ? 'open' : '', text]),
    ['next', paint('', now.next_failure)],
    ...(now.offered_rung
      ? [['offer', paint('person', `${now.offered_rung} needs your approval: ${approveCommand(rungs, now.task)}`)]]
      : []),
    ...now.other_jobs.map(({ rung, open_findings }, index) => [
      index === 0 ? 'also' : '',
      paint(
        '',
        `another job is on ${rung}${open_findings.length > 0 ? `, with ${showFindings(open_findings)} open` : ''}`,
      ),
    ]),
    ['spend', spendLine(step)],
    ['limits', limits.join(', ') || 'none'],
    ...now.quota.map(({ client, percent, window, resets, at }, index) => [
      index === 0 ? 'quota' : '',
      paint(
        percent > (table.limits.max_quota_percent ?? Infinity) ? 'person' : '',
        `${client}: ${percent}% of the ${window} window, ${ago(at, step.now)}${resets ? `; it starts afresh at ${localTime(resets)}` : ''}`,
      ),
    ]),
    ['live', paint('', live.join(', ') || 'no agents')],
    ...now.grants.map(({ rung, limits, until }) => [
      'granted',
      paint('', `${[rung, ...limits].filter(Boolean).join(', ')}, until ${localTime(until)}`),
    ]),
    ...(now.mismatches > 0
      ? [['note', paint('bad', `${plural(now.mismatches, 'agent')} ran on another model than was decided`)]]
      : []),
    ...CLIENTS.flatMap((client) => outagesOf(state.repo, client, step.now)).map((it) => [
      'note',
      paint('bad', outageNotice(it)),
    ]),
    ...(now.needs_approval
      ? [
          [
            'person',
            paint(
              'person',
              `Waiting for your approval (${now.waiting_for.join(', ')}): ${approveCommand(rungs, now.task)}`,
            ),
          ],
        ]
      : []),
  ];
}
