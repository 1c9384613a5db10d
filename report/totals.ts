// The whole bill, and its parts by repository, task, job, model, role and day.
import { exactly } from '../base/money.ts';
import { localDay } from '../base/time.ts';
import { addTo, emptyBill, figuresOf, itemOf, spentAt } from '../ladder/bill.ts';
import type { Entry } from './entries.ts';

export const PARTS = ['repository', 'task', 'job', 'model', 'role', 'day'] as const;

type Sums = Map<string, number>;

export const bump = (sums: Sums, key: string, by = 1): void =>
  void (by > 0 && sums.set(key, (sums.get(key) ?? 0) + by));

export const ranked = (sums: Sums): Record<string, number> =>
  Object.fromEntries([...sums].sort((a, b) => b[1] - a[1]).map(([key, value]) => [key, exactly(value)]));

export function totals() {
  const bill = emptyBill();
  const all = new Map<string, Sums>();
  const sums = (name: string) => all.get(name) ?? (all.set(name, new Map()).get(name) as Sums);

  function add(entry: Entry, repository: string): void {
    const item = itemOf(entry);
    if (!item) return;
    addTo(bill, item);
    if (entry.unknown_cost || ('unknown' in entry && entry.unknown)) bill.unknown++;
    const { usd, role } = item;
    const { task, job = 'none' } = entry;
    const keys = { repository, task, job: `${task} ${job}`, role, day: localDay(spentAt(entry)) };
    for (const [part, key] of Object.entries(keys)) bump(sums(part), key, usd);
    if (role !== 'main') bump(sums('spend by task'), task, usd);
    for (const part of ('models' in entry && entry.models) || [{ model: 'not reported', usd, estimate: 0 }]) {
      // A review with one unpriced model is an estimate as a whole.
      const [known, estimate] = usd > 0 ? [part.usd ?? 0, part.estimate] : [0, part.usd ?? part.estimate];
      bump(sums('model'), part.model, known);
      bump(sums('estimate'), part.model, estimate ?? 0);
      if (role !== 'main') bump(sums('spend by model'), part.model, known);
    }
  }

  const result = () => ({
    ...figuresOf(bill),
    total_by_repository: ranked(sums('repository')),
    total_by_task: ranked(sums('task')),
    total_by_job: ranked(sums('job')),
    total_by_model: ranked(sums('model')),
    total_by_role: ranked(sums('role')),
    total_by_day: Object.fromEntries(Object.entries(ranked(sums('day'))).sort(([a], [b]) => b.localeCompare(a))),
    estimated_by_model: ranked(sums('estimate')),
    spend_by_task: ranked(sums('spend by task')),
    spend_by_rung: ranked(new Map(Object.entries(bill.byRung))),
    spend_by_role: ranked(new Map(Object.entries(bill.byRole))),
    spend_by_model: ranked(sums('spend by model')),
  });
  return { add, result, figures: () => figuresOf(bill) };
}
