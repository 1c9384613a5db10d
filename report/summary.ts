// Adds entries up: where the money went, and what the ladder did.

import { exactly } from '../base/money.ts';
import { addTo, emptyBill, figuresOf, itemOf } from '../ladder/bill.ts';
import { wouldChange } from '../ladder/gate/messages.ts';
import type { Move } from '../ladder/position.ts';
import { hasOpen, isClimb } from '../ladder/position.ts';
import type { State } from '../ladder/state.ts';
import type { Table } from '../table/schema.ts';
import { describe } from './describe.ts';
import type { Entry } from './entries.ts';

export type Summary = ReturnType<ReturnType<typeof summarise>['result']>;

type Note = { at: string; task: string; text: string };

/** `since` is an ISO time. Earlier entries still count toward the state, but not toward these figures. */
export function summarise(table: Table, state: State, since = '') {
  const spend = {
    task: new Map<string, number>(),
    rung: new Map<string, number>(),
    role: new Map<string, number>(),
    model: new Map<string, number>(),
  };
  const judged = new Map<string, { passed: number; failed: number }>();
  const would = new Map<string, number>();
  /** Whether a pass has followed the task's last claim. */
  const passed = new Map<string, boolean>();
  const climbs: (Move & Omit<Note, 'text'>)[] = [];
  const mismatches: Note[] = [];
  const bill = emptyBill();
  const counts = { receipts: 0, reruns_refused: 0, reruns_reused: 0, warn_spawns: 0 };
  const bump = (map: Map<string, number>, key: string, by = 1) => map.set(key, (map.get(key) ?? 0) + by);

  function charge(entry: Extract<Entry, { kind: 'cost' | 'check' }>): void {
    const item = itemOf(entry);
    if (entry.kind === 'cost' ? entry.unknown : entry.unknown_cost) bill.unknown++;
    if (item) addTo(bill, item);
    if (!item?.usd || item.role === 'main') return;
    const { usd } = item;
    bump(spend.task, entry.task, usd);
    bump(spend.rung, entry.rung ?? 'none', usd);
    bump(spend.role, entry.kind === 'cost' ? entry.role : 'review', usd);
    for (const part of entry.models ?? [{ model: 'not reported', usd }])
      if (part.usd) bump(spend.model, part.model, part.usd);
  }

  function add(entry: Entry): void {
    const { at, task, move } = entry;
    if (at < since) return;
    counts.receipts++;
    if (entry.claim) passed.set(task, false);
    if (entry.class === 'PASS' && passed.has(task)) passed.set(task, true);
    if (move && isClimb(move.rule)) climbs.push({ at, task, ...move });
    if (entry.judged) {
      const tally = judged.get(entry.judged) ?? { passed: 0, failed: 0 };
      tally[entry.class === 'PASS' ? 'passed' : 'failed']++;
      judged.set(entry.judged, tally);
    }
    if (entry.kind === 'cost' || entry.kind === 'check') charge(entry);
    if (entry.kind === 'check' && entry.earlier)
      counts[entry.reason === 'REUSED' ? 'reruns_reused' : 'reruns_refused']++;
    if (entry.kind === 'stop' && entry.mismatch) mismatches.push({ at, task, text: describe(entry) });
    if (entry.kind === 'spawn' && entry.mode === 'warn') {
      counts.warn_spawns++;
      const change = wouldChange(table, entry, entry);
      if (change) bump(would, change.replace('this spawn', 'it'));
    }
  }

  function result() {
    const isClear = (key: string) =>
      ![state.tasks.get(key)?.job, ...state.repo.jobs].some((job) => job?.task === key && hasOpen(job.position));
    const accepted = [...passed].filter(([key, pass]) => pass && isClear(key)).length;
    const ranked = (map: Map<string, number>) =>
      Object.fromEntries([...map].sort((a, b) => b[1] - a[1]).map(([key, value]) => [key, exactly(value)]));
    return {
      since: since || null,
      ...counts,
      ...figuresOf(bill),
      spend_by_task: ranked(spend.task),
      spend_by_rung: ranked(spend.rung),
      spend_by_role: ranked(spend.role),
      spend_by_model: ranked(spend.model),
      accepted_tasks: accepted,
      cost_per_accepted_task_usd: accepted > 0 ? exactly(bill.usd / accepted) : null,
      pass_rates: [...judged]
        .sort(([a], [b]) => a.localeCompare(b, 'en', { numeric: true }))
        .map(([rung, it]) => ({ rung, ...it, rate: it.passed / (it.passed + it.failed) })),
      climbs,
      mismatches,
      enforce_would_have: ranked(would),
    };
  }
  return { add, result };
}
