// How a class gets onto a task, or onto the job that `rungs solve` works in.
import { lowestRung, nextWritingRung, rungIndex } from '../table/models.ts';
import { type Class, isChosen, profileOf } from './classify.ts';
import { isOpen, setPosition } from './job.ts';
import type { Draft, ReceiptOf } from './receipt.ts';
import type { Step } from './state.ts';

/** The receipt that records a class, unless it would change nothing. */
export function classReceipt({ table, task, job }: Step, found: Class, solving = false): Draft<'class'> | undefined {
  const { start, attempts } = profileOf(table, found);
  const old = solving ? job.class : task.class;
  const same = old?.complexity === found.complexity && old.work === found.work && old.source === found.source;
  return same
    ? undefined
    : { kind: 'class', task: task.key, ...found, start, attempts: solving ? attempts : undefined };
}

/** Only a class that someone chose, for a task that someone named, sets the rung that its jobs start on. */
export function classed({ table, task, job }: Step, receipt: ReceiptOf<'class'>): void {
  const { complexity, work, source, because, start, attempts } = receipt;
  const found = { complexity, work, source, because };
  if (attempts !== undefined) job.class = { ...found, attempts };
  if (!task.named || !isChosen(found)) return;
  task.class = found;
  task.start = Math.max(lowestRung(table), nextWritingRung(table, rungIndex(table, start) - 1));
  setPosition(job, { ...job.position, rung: isOpen(job) ? Math.max(job.position.rung, task.start) : task.start });
}
