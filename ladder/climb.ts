// The three ways up, and how far each takes a job.
import { clip, plural } from '../base/text.ts';
import { highestFreeRung, nextWritingRung, rungIndex } from '../table/models.ts';
import type { Table } from '../table/schema.ts';
import { showFindings } from './findings.ts';
import { isFromReview, type Position, type Reason, type Tracked } from './position.ts';
import type { Round } from './round.ts';

/** `now` already counts the round, whose failure is on `failing`. */
export function climb(now: Position, round: Round, failing: Tracked[], table: Table): Position {
  const repeated = failing.filter(({ streak }) => streak >= round.attempts);
  const reason = reasonToClimb(now, round, failing, repeated, table) ?? stallOf(now, table);
  if (!reason) return now;

  const { rung, offered } = destination(now.rung, round, table);
  if (rung <= now.rung && offered === undefined) return now;
  const causes = reason.rule === 'repeat' ? repeated : failing;
  const unprovenAlone = reason.rule !== 'stall' && causes.every(({ standing }) => standing === 'unproven');
  return {
    // While it waits for quota, work goes on as if the job had not been lifted.
    ...afresh(now, round.scarce ? now.liftedAt : round.seq),
    rung: Math.max(rung, now.rung),
    offered,
    climbs: now.climbs + Number(rung > now.rung),
    reason: { ...reason, main: round.author.main, ...(round.scarce && { scarce: round.scarce }) },
    baselineClimbs: now.baselineClimbs + Number(unprovenAlone),
  };
}

/** The counts of a job that has just been lifted. */
export const afresh = (now: Position, liftedAt: number): Position => ({
  ...now,
  liftedAt,
  failedRounds: 0,
  failedOn: [],
  cameBack: false,
  findings: now.findings.map((it) => ({ ...it, streak: 0 })),
  stall: now.stall && { ...now.stall, rounds: 0 },
});

function reasonToClimb(
  { failedRounds, cameBack }: Position,
  { attempts, named }: Round,
  failing: Tracked[],
  repeated: Tracked[],
  table: Table,
): Reason | undefined {
  const [first] = repeated;
  if (first) {
    const [tests, comments] = [repeated.filter((it) => !isFromReview(it)), repeated.filter(isFromReview)];
    const what =
      tests.length > 0 ? `${showFindings(tests, 1)} still failed` : `a review raised ${showFindings(comments, 1)}`;
    return { rule: 'repeat', why: `${what} after ${plural(attempts, 'attempt')}${attempts > 1 ? ' in a row' : ''}` };
  }
  // Four features with one comment each are not stuck.
  if (failing.length === 0 || failedRounds < table.max_failed_rounds || !(named || cameBack)) return undefined;
  return { rule: 'rounds', why: `${plural(failedRounds, 'attempt')} failed, the last on ${showFindings(failing, 1)}` };
}

function stallOf({ stall }: Position, { stalled_rounds }: Table): Reason | undefined {
  if (!stall || stalled_rounds === 0 || stall.rounds < stalled_rounds) return undefined;
  const gap = clip(stall.gaps.join('; '), 200);
  return { rule: 'stall', why: `${plural(stall.rounds, 'review')} in a row named the same gap: ${gap}` };
}

/** One rung above the job, or above an author that is stuck higher up. */
function destination(from: number, { author, scarce }: Round, table: Table): { rung: number; offered?: number } {
  const above = nextWritingRung(table, Math.max(from, rungIndex(table, author.rung)));
  const rung = above < 0 ? table.rungs.findLastIndex(({ review_only }) => !review_only) : above;
  if (scarce && rung > from) return { rung: from, offered: rung };
  if (!author.main || !table.rungs[rung]?.needs_grant || rung <= from) return { rung };
  return { rung: highestFreeRung(table, rung, true), offered: rung };
}
