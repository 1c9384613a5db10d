// Adds up the conversations of a period. Whatever a fork or a resumed session repeats counts once.
import { exactly } from '../base/money.ts';
import { localDay } from '../base/time.ts';
import { addTo, emptyBill, figuresOf } from '../ladder/bill.ts';
import type { Tokens } from '../ladder/receipt.ts';
import { NO_TOKENS } from '../ladder/spend.ts';
import type { ClientName } from '../table/names.ts';
import type { Digest, Payer } from './past-digest.ts';

export type PastSummary = ReturnType<ReturnType<typeof summarisePast>['result']>;

/** One agent's requests on one model. */
type Part = Payer & {
  client: ClientName;
  project: string;
  requests: number;
  tokens: Tokens;
  /** Null if its price is unknown. */
  usd: number | null;
  lowerUsd: number | null;
};

/** Every time zone's day begins on one of these. */
const QUARTER_HOUR = 900_000;

export function summarisePast(since: number) {
  const seen = new Set<string>();
  const isNew = (id: string) => seen.size < seen.add(id).size;
  const inPeriod = (kind: string) => (it: { id: string; at: string }) =>
    Date.parse(it.at) >= since && isNew(kind + it.id);
  const bill = emptyBill();
  const parts: Part[] = [];
  const quarters = new Map<number, number>();
  const stuck: (Omit<Digest['stuck'][number], 'id'> & { client: ClientName })[] = [];
  const spawns: Digest['spawns'] = [];
  const unread = new Map<string, { path: string; lines: number[]; causes: string[] }>();
  const sums = { conversations: 0, enforce: 0, ladder: 0, lastBefore: 0 };

  function add({ client, project, payers, requests, ...digest }: Digest): void {
    const own = payers.map(
      (it): Part => ({ ...it, client, project, requests: 0, tokens: { ...NO_TOKENS }, usd: 0, lowerUsd: 0 }),
    );
    for (const [id, time, payer, counts, usd, estimate, lower, enforce, ladder] of requests) {
      if (time < since) sums.lastBefore = Math.max(sums.lastBefore, time);
      if (time < since || !isNew(id)) continue;
      const part = own[payer] as Part;
      part.requests++;
      part.tokens.input += counts[0];
      part.tokens.output += counts[1];
      part.tokens.cache_read += counts[2];
      part.tokens.cache_write += counts[3];
      part.tokens.cache_write_1h += counts[4];
      part.usd = plus(part.usd, usd);
      part.lowerUsd = plus(part.lowerUsd, plus(usd, lower));
      addTo(bill, { role: part.role, usd: usd ?? 0, estimate });
      const quarter = Math.floor(time / QUARTER_HOUR);
      quarters.set(quarter, (quarters.get(quarter) ?? 0) + (usd ?? 0));
      sums.enforce += enforce;
      sums.ladder += ladder;
    }
    const used = own.filter((it) => it.requests > 0);
    parts.push(...used);
    bill.unknown += used.filter(({ usd }) => usd === null).length;
    sums.conversations += Number(used.length > 0);
    stuck.push(...digest.stuck.filter(inPeriod('stuck')).map(({ id, ...it }) => ({ client, ...it })));
    spawns.push(...digest.spawns.filter(inPeriod('spawn')));
    for (const { path, line, cause } of digest.unread) {
      const file = unread.get(path) ?? { path, lines: [], causes: [] };
      if (line !== undefined) file.lines.push(line);
      if (!file.causes.includes(cause)) file.causes.push(cause);
      unread.set(path, file);
    }
  }

  function result() {
    const figures = figuresOf(bill);
    const agents = parts.filter(({ agent }) => agent);
    const days = new Map<string, number>();
    for (const [quarter, usd] of [...quarters].sort(([a], [b]) => a - b)) {
      const day = localDay(quarter * QUARTER_HOUR);
      days.set(day, exactly((days.get(day) ?? 0) + usd));
    }
    const totalBy = (key: 'client' | 'role' | 'project') =>
      Object.fromEntries(grouped(parts, [key]).map((it) => [it[key], it.known]));
    const byModel = (all: Part[]) => grouped(all, ['model']).map(({ model, tokens, usd }) => ({ model, tokens, usd }));
    const moved = spawns.filter(({ change }) => change);
    return {
      since: new Date(since).toISOString(),
      conversations: sums.conversations,
      requests: parts.reduce((sum, it) => sum + it.requests, 0),
      ...figures,
      total_by_client: totalBy('client'),
      total_by_role: totalBy('role'),
      total_by_project: totalBy('project'),
      total_by_day: Object.fromEntries(days),
      total_by_model: byModel(parts),
      stuck: stuck.sort((a, b) => b.at.localeCompare(a.at)),
      spawns: spawns.length,
      enforce_would_have: groupsOf(moved, ['role', 'change'])
        .map((all) => ({ role: all[0].role, change: all[0].change ?? '', spawns: all.length }))
        .sort((a, b) => b.spawns - a.spawns),
      repriced: {
        enforce_usd: exactly(figures.total_usd + sums.enforce),
        ladder_usd: exactly(figures.total_usd + sums.enforce + sums.ladder),
      },
      unread: [...unread.values()],
      agents_without_transcript: spawns.filter(({ lost }) => lost).length,
      // The rest is of sub-agents only.
      agents: new Set(agents.map(({ agent }) => agent)).size,
      by_model: byModel(agents),
      by_type: grouped(agents, TYPE).map(({ client, type, model, agents, tokens, usd }) => ({
        ...{ client, type, model, agents, tokens, usd },
      })),
      placed_lower: grouped(
        agents.filter(({ lower }) => lower),
        TYPE,
      ).map(({ client, type, model, agents, lower, usd, lowerUsd }) => ({
        ...{ client, type, model, agents, rung: lower, usd },
        same_tokens_at_that_rung_usd: lowerUsd,
      })),
    };
  }
  return { add, result, lastBefore: () => sums.lastBefore };
}

const TYPE: (keyof Part)[] = ['client', 'type', 'role', 'model'];

const plus = (a: number | null, b: number | null) => (a === null || b === null ? null : a + b);

export function groupsOf<T>(items: T[], keys: (keyof T)[]): [T, ...T[]][] {
  const groups = new Map<string, [T, ...T[]]>();
  for (const item of items) {
    const key = keys.map((it) => item[it]).join('\n');
    if (!groups.get(key)?.push(item)) groups.set(key, [item]);
  }
  return [...groups.values()];
}

/** The dearest first. `known` leaves out what has no price, where `usd` becomes null. */
const grouped = (parts: Part[], keys: (keyof Part)[]) =>
  groupsOf(parts, keys)
    .map((all) => {
      const sum = (of: (part: Part) => number) => exactly(all.reduce((total, it) => total + of(it), 0));
      const whole = (key: 'usd' | 'lowerUsd') =>
        all.some((it) => it[key] === null) ? null : sum((it) => it[key] ?? 0);
      const kinds = Object.keys(NO_TOKENS) as (keyof Tokens)[];
      return {
        ...all[0],
        agents: all.length,
        tokens: Object.fromEntries(kinds.map((kind) => [kind, sum((it) => it.tokens[kind])])) as Tokens,
        usd: whole('usd'),
        lowerUsd: whole('lowerUsd'),
        known: sum((it) => it.usd ?? 0),
      };
    })
    .sort((a, b) => b.known - a.known);
