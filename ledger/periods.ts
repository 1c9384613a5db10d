// What this day and this week have cost in all repositories. Each ledger is read once, from where the last look ended.
import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { chunksOf, ifPresent, writeCache } from '../base/files.ts';
import { parseJson } from '../base/json.ts';
import { readCache } from '../base/sealed.ts';
import { localDay, weekOf } from '../base/time.ts';
import { counted, itemOf, spentAt } from '../ladder/bill.ts';
import type { Receipt } from '../ladder/receipt.ts';
import type { Periods } from '../ladder/state.ts';

/** `day` and `week` are the totals at which a person gave a fresh allowance that day. */
type Day = { usd: number; day?: number; week?: number };
type Tally = { offset: number; days: Record<string, Day> };

const PRICED = /"kind":"(cost|grant)"|"cost_usd":|"models":/;

export function readPeriods(home: string, now: number): Periods {
  const [folder, cache] = [join(home, 'ledger'), join(home, 'cache', `periods-${process.env.BUILD_ID}`)];
  const [today, monday] = [localDay(now), weekOf(now)];
  const text = readCache(cache)?.toString() ?? '{}';
  const known = parseJson(text) as Record<string, Tally>;
  const tallies: Record<string, Tally> = {};
  for (const name of ifPresent(() => readdirSync(folder)) ?? []) {
    const stats = name.endsWith('.jsonl') ? statSync(join(folder, name), { throwIfNoEntry: false }) : undefined;
    if (!stats?.isFile() || localDay(stats.mtimeMs) < monday) continue;
    const tally = known[name] && known[name].offset <= stats.size ? known[name] : { offset: 0, days: {} };
    tallies[name] = tally.offset < stats.size ? readOn(join(folder, name), tally, monday) : tally;
  }
  if (JSON.stringify(tallies) !== text) void writeCache(cache, JSON.stringify(tallies));

  const all = Object.values(tallies).flatMap(({ days }) => Object.entries(days));
  function period(name: 'day' | 'week', from: string) {
    const days = all.flatMap(([day, it]) => (day >= from && day <= today ? it : []));
    return {
      from,
      usd: days.reduce((sum, { usd }) => sum + usd, 0),
      renewed: Math.max(0, ...days.map((it) => it[name] ?? 0)),
    };
  }
  return { day: period('day', today), week: period('week', monday) };
}

function readOn(file: string, tally: Tally, monday: string): Tally {
  const days = Object.fromEntries(Object.entries(tally.days).filter(([day]) => day >= monday));
  let { offset } = tally;
  for (const { lines, end } of chunksOf(file, offset)) {
    if (end === undefined) break;
    offset = end;
    for (const line of lines.filter((it) => PRICED.test(it))) {
      try {
        add(JSON.parse(line), days, monday);
      } catch {
        // The ledger's own readers report a damaged line.
      }
    }
  }
  return { offset, days };
}

function add(receipt: Receipt, days: Tally['days'], monday: string): void {
  const name = localDay(spentAt(receipt));
  if (name < monday) return;
  const day = days[name] ?? { usd: 0 };
  const item = itemOf(receipt);
  days[name] = {
    ...day,
    usd: day.usd + ((item && counted(item)) || 0),
    ...(receipt.kind === 'grant' && receipt.spent),
  };
}
