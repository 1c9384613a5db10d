// How a class gets onto a task.

import { lowestRung, nextWritingRung, rungIndex } from '../table/models.ts';
import { type Class, profileOf } from './classify.ts';
import type { Draft, ReceiptOf } from './receipt.ts';
import type { Step } from './state.ts';

/** The receipt that records a class, unless it would change nothing. A guess never overrules what someone has said. */
export function classReceipt({ table, task }: Step, found: Class, solving = false): Draft<'class'> | undefined {
  const { start, attempts } = profileOf(table, found);
  const { complexity, work, source, because } = found;
  const draft = {
    kind: 'class',
    task: task.key,
    complexity,
    work,
    source,
    because,
    start,
    attempts: solving ? attempts : undefined,
  } as const;
  const old = task.class;
  const overruled = !solving && source === 'guess' && (old?.source === 'tag' || old?.source === 'flag');
  const same =
    old?.complexity === complexity && old.work === work && old.source === source && old.attempts === draft.attempts;
  return overruled || same ? undefined : draft;
}

export function classed(
  { table, task }: Step,
  { complexity, work, source, because, start, attempts }: ReceiptOf<'class'>,
): void {
  const { ladder } = task;
  const wasAtStart = ladder.rung === task.start && ladder.open.length === 0 && !ladder.stall;
  task.class = { complexity, work, source, because, attempts };
  task.start = Math.max(lowestRung(table), nextWritingRung(table, rungIndex(table, start) - 1));
  ladder.rung = wasAtStart ? task.start : Math.max(ladder.rung, task.start);
}
