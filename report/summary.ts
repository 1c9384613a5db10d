// Adds entries up: where the money went, and what the ladder did.

import { exactly } from '../base/money.ts';
import { spentAt } from '../ladder/bill.ts';
import { wouldChange } from '../ladder/gate/messages.ts';
import { isClimb, type Move } from '../ladder/position.ts';
import type { Table } from '../table/schema.ts';
import { breakEven } from './break-even.ts';
import { facts } from './describe.ts';
import type { Entry } from './entries.ts';
import { bump, ranked, totals } from './totals.ts';

export type Summary = ReturnType<ReturnType<typeof summarise>['result']>;

type Note = { at: string; task: string; text: string };

/** `since` is an ISO time. Earlier entries still count toward the state, but not toward these figures. */
export function summarise(table: Table, since = '') {
  const [bill, lowStart] = [totals(), breakEven(table)];
  const judged = new Map<string, { passed: number; failed: number }>();
  const would = new Map<string, number>();
  /** For each task with a claim: whether a pass has left nothing open since. */
  const passed = new Map<string, boolean>();
  const climbs: (Move & Omit<Note, 'text'>)[] = [];
  const mismatches: Note[] = [];
  const counts = { receipts: 0, reruns_refused: 0, reruns_reused: 0, warn_spawns: 0 };

  /** `isAmongOthers` puts the repository's name before each task's. */
  function add(given: Entry, repository: string, isAmongOthers = false): void {
    if (!isSince(given, since)) return;
    const entry = isAmongOthers ? { ...given, task: `${repository}:${given.task}` } : given;
    const { at, task, move } = entry;
    counts.receipts++;
    bill.add(entry, repository);
    lowStart.add(entry);
    if (entry.claim || (entry.round && passed.has(task))) passed.set(task, entry.ends_job === true);
    if (move && isClimb(move.rule)) climbs.push({ at, task, ...move });
    if (entry.judged) {
      const tally = judged.get(entry.judged) ?? { passed: 0, failed: 0 };
      tally[entry.class === 'PASS' ? 'passed' : 'failed']++;
      judged.set(entry.judged, tally);
    }
    if (entry.kind === 'check' && entry.earlier)
      counts[entry.reason === 'REUSED' ? 'reruns_reused' : 'reruns_refused']++;
    if (entry.kind === 'stop' && entry.mismatch) mismatches.push({ at, task, text: facts(entry, table) });
    if (entry.kind === 'spawn' && entry.mode === 'warn') {
      counts.warn_spawns++;
      const change = wouldChange(table, entry, entry);
      if (change) bump(would, change.replace('this spawn', 'it'));
    }
  }

  function result() {
    const accepted = [...passed.values()].filter(Boolean).length;
    const figures = bill.result();
    const byTime = <T extends { at: string }>(all: T[]) => all.toSorted((a, b) => a.at.localeCompare(b.at));
    return {
      since: since || null,
      ...counts,
      ...figures,
      accepted_tasks: accepted,
      cost_per_accepted_task_usd: accepted > 0 ? exactly(figures.spend_usd / accepted) : null,
      pass_rates: [...judged]
        .sort(([a], [b]) => a.localeCompare(b, 'en', { numeric: true }))
        .map(([rung, it]) => ({ rung, ...it, rate: it.passed / (it.passed + it.failed) })),
      starting_low: lowStart.result(),
      climbs: byTime(climbs),
      mismatches: byTime(mismatches),
      enforce_would_have: ranked(would),
    };
  }
  return { add, result };
}

/** A cost counts from when it was run up, not from when it was billed. */
export const isSince = (entry: Entry, since: string): boolean =>
  entry.at >= since && (entry.kind !== 'cost' || !since || spentAt(entry) >= Date.parse(since));
