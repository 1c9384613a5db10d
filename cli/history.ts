// `rungs report --history`: a person's last weeks, on one screen.
import { basename } from 'node:path';
import { dollars } from '../base/money.ts';
import { clip, plural, some } from '../base/text.ts';
import { HOUR, localDay } from '../base/time.ts';
import { type Advice, adviceFor } from '../report/past-advice.ts';
import { transcriptsIn } from '../report/past-files.ts';
import { digestsOf } from '../report/past-store.ts';
import { groupsOf, type PastSummary, summarisePast } from '../report/past-summary.ts';
import { here } from './here.ts';
import { oneLine, printJson } from './output.ts';
import { paint, printRows, progressBar } from './terminal.ts';

const DAYS = 30;
const LISTED = 3;
const NAMES: Record<string, string> = {
  ...{ claude: 'Claude Code', codex: 'Codex' },
  ...{ main: 'main agent', write: 'writers', review: 'reviewers', plan: 'planners', read: 'readers' },
};

export async function reportHistory(from: string | undefined, json?: boolean): Promise<void> {
  const context = await here();
  const since = from ? Date.parse(from) : Date.now() - DAYS * 24 * HOUR;
  const all = transcriptsIn(context.env);
  const wanted = all.filter(({ written }) => written >= since);
  const files = wanted.flatMap((it) => it.files);
  const sizeOf = (some: typeof files) => some.reduce((sum, { size }) => sum + size, 0);
  const [bytes, summary, progress] = [sizeOf(files), summarisePast(since), progressBar()];
  let done = 0;
  progress(done, bytes);
  for await (const [conversation, digest] of digestsOf(context, wanted, all)) {
    summary.add(digest);
    done += sizeOf(conversation.files);
    progress(done, bytes);
  }

  const past = summary.result();
  const older = Math.max(summary.lastBefore(), all.findLast(({ written }) => written < since)?.written ?? 0);
  const next = past.requests > 0 ? adviceFor(past, context.table) : withNothing(older);
  if (json) return printJson({ transcripts: files.length, bytes, ...past, next }, 2);

  const period = from ? `since ${localDay(since)}` : `in the last ${DAYS} days`;
  if (past.requests > 0) {
    printSpending(past, period);
    printStuck(past);
    printSpawns(past);
    printRepricing(past);
  } else say(`No request of Claude Code or Codex was found ${period}.`);
  printUnread(past);
  heading('Next step');
  rows([[next.why], ...(next.command ? [[next.command]] : [])]);
}

function withNothing(older: number): Advice {
  if (!older)
    return {
      step: 'nothing',
      why: 'Run this where you use either client. Their transcripts are looked for in ~/.claude and ~/.codex, or in CLAUDE_CONFIG_DIR and CODEX_HOME.',
    };
  return {
    step: 'report',
    why: `There are older transcripts, the latest from ${localDay(older)}. Look further back.`,
    command: `rungs report --history --since ${localDay(older - DAYS * 24 * HOUR)}`,
  };
}

const say = (text: string) => printRows([[oneLine(text)]]);
const rows = (all: string[][]) => all.length > 0 && printRows(all.map((row) => ['', ...row.map(oneLine)]));
function heading(text: string): void {
  printRows([[''], [paint('strong', text)]]);
}
const more = (all: unknown[], which: string) =>
  all.length > LISTED ? ` (the ${which} ${LISTED}; --json has all)` : '';

function printSpending(past: PastSummary, period: string): void {
  const { total_usd, conversations, total_by_model: models } = past;
  const estimated = past.estimated_usd > 0 ? `, and an estimated ${dollars(past.estimated_usd)} more,` : '';
  printRows([
    [
      paint(
        'strong',
        `Your agents used ${dollars(total_usd)}${estimated} ${period}, in ${plural(conversations, 'conversation')}.`,
      ),
    ],
  ]);
  say('That is at list prices, whatever your plan charged. The largest parts:');
  const dearest = (all: [string, number][], names: typeof NAMES = {}, max = LISTED) =>
    some(
      all
        .filter(([, usd]) => usd > 0)
        .sort((a, b) => b[1] - a[1])
        .map(([name, usd]) => `${Object.hasOwn(names, name) ? names[name] : clip(name, 40)} ${dollars(usd)}`),
      max,
    );
  const unpriced = models.flatMap(({ model, usd }) => (usd === null ? model : []));
  const estimate =
    past.estimated_usd > 0 ? `; about ${dollars(past.estimated_usd)} more at their families' prices` : '';
  rows(
    [
      ['client', dearest(Object.entries(past.total_by_client), NAMES)],
      ['role', dearest(Object.entries(past.total_by_role), NAMES, 5)],
      ['model', dearest(models.map(({ model, usd }) => [model, usd ?? 0]))],
      ['project', dearest(Object.entries(past.total_by_project))],
      ['day', dearest(Object.entries(past.total_by_day))],
      ['no price', unpriced.length > 0 ? some(unpriced, LISTED) + estimate : ''],
    ].filter(([, text]) => text),
  );
}

function printStuck({ stuck }: PastSummary): void {
  const spells = groupsOf(
    stuck.map((it) => ({ ...it, on: it.tests[0] ? `on ${it.tests[0]}` : `as ${it.why}` })),
    ['task', 'by', 'on'],
  );
  if (spells.length === 0) heading('No agent was seen stuck, failing the same check again and again.');
  else
    heading(`Agents were stuck in ${plural(spells.length, 'place')}, failing again and again${more(spells, 'latest')}`);
  rows(
    spells.slice(0, LISTED).map(([{ at, task, by, on }, ...again]) => {
      const times = again.length > 0 ? `, ${again.length + 1} times` : '';
      return [
        localDay(at),
        `${by === 'main' ? 'The main agent' : 'A sub-agent'} in ${clip(task, 40)}${times}, ${clip(on, 200)}`,
      ];
    }),
  );
}

function printSpawns({ spawns, enforce_would_have: changes }: PastSummary): void {
  const moved = changes.reduce((sum, it) => sum + it.spawns, 0);
  if (spawns === 0) heading('No sub-agent was started.');
  else
    heading(
      `In enforce mode, Rungs would have changed ${moved || 'none'} of ${plural(spawns, 'sub-agent')}${more(changes, 'commonest')}`,
    );
  rows(changes.slice(0, LISTED).map(({ spawns, role, change }) => [`${spawns} ×`, `${NAMES[role]}, ${change}`]));
}

function printRepricing({ repriced, total_usd, agents_without_transcript: lost }: PastSummary): void {
  if (total_usd === 0) return;
  const share = (usd: number) => [
    dollars(usd).padStart(dollars(total_usd).length),
    `${((100 * usd) / total_usd).toFixed(1)}%`.padStart(6),
  ];
  heading('The same tokens, repriced for the models that Rungs would have picked');
  rows([
    [...share(total_usd), 'as they ran'],
    [
      ...share(repriced.enforce_usd),
      `with enforce, which picks for sub-agents${lost > 0 ? ' (those that left a transcript)' : ''}`,
    ],
    [...share(repriced.ladder_usd), 'with session: ladder, which picks for the main agent too'],
  ]);
  rows([
    ['Rungs starts on a cheap model and climbs when stuck. The cache that each move loses is included.'],
    ['This is not a saving: another model uses other tokens, and may fail.'],
  ]);
}

function printUnread({ unread, agents_without_transcript: lost }: PastSummary): void {
  if (unread.length + lost === 0) return;
  heading('Not counted');
  if (lost > 0) rows([[`${plural(lost, 'sub-agent')} left no transcript, so what they cost is missing above.`]]);
  if (unread.length === 0) return;
  rows([[`${plural(unread.length, 'file')} could not be read in full${more(unread, 'first')}:`]]);
  rows(
    unread.slice(0, LISTED).map(({ path, lines, causes }) => {
      const which = lines.length > 0 ? `${plural(lines.length, 'line')} of ` : '';
      return ['', `${which}${basename(path)}: ${clip(causes[0] ?? '', 100)}`];
    }),
  );
}
