// `npm run bench -- history FOLDER`: real main agents' tokens at the ladder's prices, under the shipped table.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { Refusal } from '../base/errors.ts';
import { dollars } from '../base/money.ts';
import { plural, some } from '../base/text.ts';
import { columns } from '../cli/output.ts';
import { type Context, openContext } from '../ledger/context.ts';
import { conversationsIn } from '../report/history.ts';
import { type Repriced, repricer, type Terms } from '../report/repricing.ts';
import { lowestRung, modelFor } from '../table/models.ts';
import type { ClientName } from '../table/names.ts';
import type { Table } from '../table/schema.ts';
import { layOut } from './transcripts.ts';

const DEAR = { claude: { model: 'opus', effort: 'medium' }, codex: { model: 'gpt-6.2-astra', effort: 'medium' } };
const CLIENTS = [
  { client: 'claude', title: 'Claude Code', baseline: 'always-opus', target: 0.6 },
  { client: 'codex', title: 'Codex', baseline: 'always-astra', target: 0.3 },
] as const;
const THRESHOLDS = [0, 20_000, 30_000, 45_000, 60_000, 120_000];

interface Policy {
  name: string;
  terms: Terms;
  threshold?: number;
  only?: ClientName;
}

export async function repricing(folder: string): Promise<string> {
  const home = mkdtempSync(join(tmpdir(), 'rungs-repricing-'));
  try {
    layOut(folder, home);
    return await reportOn(folder, await openContext(home, { HOME: home }));
  } finally {
    rmSync(home, { recursive: true, force: true });
  }
}

function policiesFor(table: Table): Policy[] {
  const lowest = (client: ClientName) => modelFor(table, client, 'write', lowestRung(table));
  const sweep = (terms: Terms): Policy[] => [
    { name: 'never come down', terms: { ...terms, alwaysWarm: true }, threshold: -1 },
    ...THRESHOLDS.map((threshold) => ({ name: `down when cold, or within ${threshold} tokens`, terms, threshold })),
    { name: 'come down at every prompt', terms, threshold: Number.POSITIVE_INFINITY },
  ];
  return [
    { name: 'the ladder, as shipped', terms: { own: DEAR } },
    { name: 'the same, against the models that really ran', terms: {} },
    { name: 'always R0', terms: { own: { claude: lowest('claude'), codex: lowest('codex') } } },
    ...sweep({ own: DEAR }),
    { name: 'if the first request on R0 finds no cache', terms: { own: DEAR, coldStart: true } },
    // As with a prompt on the command line, or in a server's first thread. The cache rule then decides.
    { name: 'if the first turn cannot start low', terms: { own: DEAR, firstTurnOnOwn: true }, only: 'codex' },
  ];
}

async function reportOn(folder: string, context: Context): Promise<string> {
  const unread = new Set<string>();
  const skip = (path: string) => void unread.add(path);
  const runs = policiesFor(context.table).map((policy) => {
    const table = {
      ...context.table,
      short_conversation_tokens: policy.threshold ?? context.table.short_conversation_tokens,
    };
    const results: Record<ClientName, Repriced[]> = { claude: [], codex: [] };
    return { ...policy, results, reprice: repricer({ ...context, table }, policy.terms, skip) };
  });
  for (const conversation of conversationsIn(context.env, 0, skip, true)) {
    const { name } = conversation.client;
    for (const { only = name, results, reprice } of runs) {
      const result = only === name && (await reprice(conversation));
      if (result) results[name].push(result);
    }
  }

  const sections = CLIENTS.map((about) =>
    section(
      about,
      runs.flatMap(({ name, results }) =>
        results[about.client].length > 0 ? { name, all: results[about.client] } : [],
      ),
    ),
  );
  if (!sections.some(Boolean))
    throw new Refusal(
      `${folder} holds no conversation of Claude Code or Codex. Name a home with .claude or .codex in it, or a folder of their .jsonl transcripts.`,
    );
  return [
    "A repricing, not a saving: the main agent's same tokens at other prices, lost caches included. No model was run.",
    ...sections.map((text, at) => text ?? `${CLIENTS[at]?.title}: no conversations.`),
    ...(unread.size > 0
      ? [
          `${plural(unread.size, 'file')} could not be read in full: ${some([...unread].map((path) => basename(path)))}.`,
        ]
      : []),
  ].join('\n\n');
}

const sum = (all: Repriced[], key: keyof Repriced) => all.reduce((total, it) => total + Number(it[key] ?? 0), 0);
const priced = (all: Repriced[]) => all.filter((it) => it.baselineUsd !== undefined && it.ladderUsd !== undefined);
const shareOf = (all: Repriced[]) => sum(all, 'ladderUsd') / sum(all, 'baselineUsd');
const dearer = (all: Repriced[]) =>
  priced(all).filter(({ climbed, ladderUsd = 0, baselineUsd = 0 }) => !climbed && ladderUsd > baselineUsd);
const verdict = (figure: number, target: number) => `(target ${target}: ${figure <= target ? 'met' : 'MISSED'})`;

function showDearer(all: Repriced[]): string {
  const { length } = dearer(all);
  const replanned = sum(dearer(all), 'replanned');
  const why = replanned > 0 ? ` ${replanned} of them lost a warm cache by entering plan mode.` : '';
  return `${length} ${verdict(length, 0)}.${why}`;
}

function section({ title, baseline, target }: (typeof CLIENTS)[number], runs: { name: string; all: Repriced[] }[]) {
  const [shipped, real, lowest, ...others] = runs;
  if (!shipped || !real || !lowest) return undefined;
  const { all } = shipped;
  const unpriced = real.all.length - priced(real.all).length;
  const rows = [shipped, ...others, { ...real, all: priced(real.all) }].map(({ name, all }) => [
    name,
    all.length > 0 ? shareOf(all).toFixed(3) : 'unknown',
    String(sum(all, 'moves')),
    dollars(sum(all, 'lostCacheUsd')),
    String(sum(all, 'climbed')),
    String(dearer(all).length),
    dollars(sum(dearer(all), 'ladderUsd') - sum(dearer(all), 'baselineUsd')),
  ]);
  return [
    `${title}: ${plural(all.length, 'conversation')}, ${plural(sum(all, 'requests'), 'request')}, ${dollars(sum(all, 'baselineUsd'))} on ${baseline}`,
    `The ladder comes to ${shareOf(all).toFixed(3)} of ${baseline} ${verdict(shareOf(all), target)}.`,
    `Always R0 comes to ${(sum(lowest.all, 'baselineUsd') / sum(all, 'baselineUsd')).toFixed(3)}.`,
    `Never climbed, and dearer than on ${baseline}: ${showDearer(all)}`,
    `Never climbed, and dearer than on the models that really ran: ${showDearer(real.all)}`,
    ...(unpriced > 0 ? [`That leaves out ${plural(unpriced, 'conversation')} on a model whose price is unknown.`] : []),
    '',
    columns([['policy', 'share', 'moves', 'lost cache', 'climbed', 'dearer', 'by'], ...rows]),
  ].join('\n');
}
