// One repository's tasks, jobs and rounds, kept up to date as receipts arrive.
import { itemOf } from '../../ladder/bill.ts';
import type { Context } from '../../ledger/context.ts';
import { outgoing } from '../../ledger/secrets/mask.ts';
import { type Entry, entries, entryMasker, openEntries } from '../entries.ts';
import type { Repository } from '../repositories.ts';
import { type Moment, storyteller } from '../story.ts';
import { isSince } from '../summary.ts';
import { totals } from '../totals.ts';

export interface Job {
  id: string;
  began: string;
  lastAt: string;
  /** Its receipts lie between these bytes of the ledger. Those from an inbox may be put anywhere later. */
  from: number;
  to: number;
  usd: number;
  passed: boolean;
  moments: Moment[];
}

export interface Task {
  lastAt: string;
  bill: ReturnType<typeof totals>;
  /** The latest last. */
  jobs: Map<string, Job>;
}

export type Source = Awaited<ReturnType<typeof openSource>>;

/** Finding the secrets takes time, so these serve until the next update. */
const masksOf = (context: Context) => ({ text: outgoing(context), entry: entryMasker(context) });

/** It keeps only what has happened `since`, and hands each such entry to `counts`. */
export async function openSource(
  context: Context,
  repository: Repository,
  since: string,
  counts: (entry: Entry) => void,
) {
  const reader = openEntries(context, repository.file, repository.isHere ? await context.ledger.read() : undefined);
  const tell = storyteller(context.table, since);
  const tasks = new Map<string, Task>();
  let masks = masksOf(context);
  const placed = new WeakSet<Moment>();

  function add(entry: Entry, from: number, to: number): void {
    const { at } = entry;
    const moments = tell(entry).filter((it) => !placed.has(it));
    if (!isSince(entry, since)) return;
    counts(entry);
    const task = tasks.get(entry.task) ?? { lastAt: at, bill: totals(), jobs: new Map<string, Job>() };
    tasks.set(entry.task, Object.assign(task, { lastAt: at }));
    task.bill.add(entry, repository.name);
    const usd = itemOf(entry)?.usd ?? 0;
    if (moments.length === 0 && !entry.round && usd === 0) return;

    // An order belongs to no job, and is told with the latest.
    const id = entry.job ?? [...task.jobs.keys()].at(-1) ?? entry.id.slice(0, 8);
    const job = task.jobs.get(id) ?? { id, began: at, lastAt: at, from, to, usd: 0, passed: false, moments: [] };
    task.jobs.set(id, Object.assign(job, { lastAt: at, to, usd: job.usd + usd }));
    if (entry.round) job.passed = entry.ends_job === true;
    job.moments.push(...moments);
    for (const moment of moments) placed.add(moment);
  }

  /** Whether there was anything new. */
  async function update(): Promise<boolean> {
    masks = masksOf(context);
    let [from, isNew] = [reader.offset(), false];
    for await (const chunk of entries(context, reader)) {
      for (const entry of chunk) add(entry, from, reader.offset() > from ? reader.offset() : Number.POSITIVE_INFINITY);
      [from, isNew] = [reader.offset(), isNew || chunk.length > 0];
    }
    return isNew;
  }
  return { context, ...repository, reader, tasks, update, masks: () => masks };
}
