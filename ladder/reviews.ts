// What a verdict counts for. All of a task's reviews are one check.

import { keepLatest } from '../base/lists.ts';
import { close, fail, stall } from './climb.ts';
import { has, MAX_FINDINGS } from './findings.ts';
import type { Finding, ReceiptOf } from './receipt.ts';
import { type Effect, rungOf, type Step } from './state.ts';

export function countVerdict(step: Step, review: ReceiptOf<'check'>): Effect {
  // Outside git every tree is unknown, and only a claim starts a new round.
  const tree = review.tree ?? '';
  if (review.result === 'ACCEPT') return accept(step, tree);
  if (review.result === 'BLOCK' && review.findings?.length) return block(step, tree, review.findings);
  if (review.result === 'INCOMPLETE' && review.gap) return stall(step, review.gap);
  return { class: 'NOT_COUNTED', note: 'the verdict names nothing to mend' };
}

function accept(step: Step, tree: string): Effect {
  const { task } = step;
  if (tree && task.blocked.includes(tree)) return { class: 'NOT_COUNTED', note: 'a BLOCK of this tree outranks it' };
  if (tree && task.accepted?.tree !== tree) {
    task.accepted = { tree, ladder: structuredClone(task.ladder), launches: task.launches };
  }
  task.launches = 0;
  task.ladder.stall = undefined;
  for (const grant of task.grants) delete grant.from.max_review_launches;
  const move = close(step, (_, test) => !test, 'pass', 'a review accepted the work');
  return { class: 'PASS', judged: rungOf(task.claims.at(-1)), move };
}

function block(step: Step, tree: string, findings: Finding[]): Effect {
  const { task } = step;
  // Reviewers run side by side, and the outcome must not depend on which one ends first.
  if (task.accepted?.tree === tree) {
    const tests = task.ladder.open.filter((open) => open.test);
    const { ladder, launches } = task.accepted;
    // What tests have earned since the ACCEPT stands. With none of them open, it began the count of rounds again.
    const since = task.ladder.rounds;
    ladder.rounds = ladder.open.some((it) => it.test) ? Math.max(ladder.rounds, since) : ladder.rounds + since;
    if (task.ladder.rung <= ladder.rung) Object.assign(task, { ladder, news: undefined });
    task.ladder.open = [...tests, ...ladder.open.filter((it) => !it.test)];
    task.launches += launches;
    task.accepted = undefined;
  }
  task.ladder.stall = undefined;

  const open = task.ladder.open.find(({ test }) => !test);
  const claim = task.claims.findLast((it) => (it.tree ?? '') === tree);
  const again = task.blocked.includes(tree) || (claim !== undefined && claim.begun < task.ladder.climbedSeq);
  task.blocked = keepLatest(task.blocked, tree, 20, (other) => other === tree);
  if (!again) return { ...fail(step, { findings, said: claim?.log }, open?.findings ?? []), judged: rungOf(claim) };

  const known = open?.findings ?? [];
  const added = findings.filter((it) => !has(known, it)).map((it) => ({ ...it, streak: 0, checked: task.claimCount }));
  task.ladder.open = [
    ...task.ladder.open.filter((it) => it !== open),
    { findings: [...known, ...added].slice(0, MAX_FINDINGS) },
  ];
  return { class: 'NOT_COUNTED', note: 'this tree has already failed' };
}
