// What one result counted for, given how its whole round stands.
import { rungName } from '../table/models.ts';
import type { Judgement, Outcome } from './judge.ts';
import { isClaimed, isPass, type Result, type Round } from './round.ts';
import type { Effect, Step } from './state.ts';

export const ONLY_WAIVED = 'only waived tests failed';

export const notCounted = (note?: string): Effect => ({ class: 'NOT_COUNTED', note });

const EFFECTS: Record<Outcome, Effect> = {
  failed: { class: 'FAIL' },
  progress: { class: 'PROGRESS' },
  stalled: { class: 'STALL' },
  overlap: notCounted('several writers are at work'),
  outranked: notCounted('this work is from below the rung that the job has climbed to'),
  new: notCounted('nobody had tried to fix this yet'),
  ignored: notCounted('it failed before this work, and no prompt or edit points at it'),
  flaky: notCounted('these also passed on the same code'),
};

/** `earlier` is how the round stood before this result, if it had others. `mended` if it closed the last finding. */
export function effectOf(
  step: Step,
  round: Round,
  result: Result,
  now: Judgement,
  earlier?: Judgement,
  mended = false,
): Effect {
  const outcome = now[result.test ? 'tests' : result.result === 'INCOMPLETE' ? 'gaps' : 'reviews'];
  const judged = round.author.rung ?? rungName(step.table, now.rung);
  if (isPass(result) && outcome !== 'overlap') {
    if (!result.test && outcome !== 'flaky') return notCounted('a BLOCK of the same code outranks it');
    const attempted = round.made === 'claim' || (round.made === 'turn' && (mended || isClaimed(round)));
    return { class: 'PASS', judged: attempted && !earlier ? judged : undefined };
  }
  if (outcome !== 'failed') return EFFECTS[outcome];
  return earlier && (earlier.tests === 'failed' || earlier.reviews === 'failed')
    ? notCounted('this code has already failed')
    : { class: 'FAIL', judged };
}
