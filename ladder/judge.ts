// The one rule of the ladder: a position and a whole round give the next position.
import { plural } from '../base/text.ts';
import { rungIndex, rungName } from '../table/models.ts';
import type { Table } from '../table/schema.ts';
import { climb } from './climb.ts';
import { checkKey, checkTitle, has, MAX_FINDINGS } from './findings.ts';
import { type Failure, hasOpen, isFromReview, type Position, type Reason, startAt, type Tracked } from './position.ts';
import { isClaimed, isPass, type Result, type Round } from './round.ts';
import { type Weighed, weighGaps, weighReviews, weighTests } from './weigh.ts';

/** What the round's red tests, its blocking reviews or its gaps came to. */
export type Outcome = 'failed' | 'progress' | 'stalled' | 'overlap' | 'outranked' | 'new' | 'ignored' | 'flaky';

export interface Judgement {
  position: Position;
  /** The rung that the round was made on. */
  rung: number;
  tests: Outcome;
  reviews: Outcome;
  gaps: Outcome;
}

const MAX_FAILED_ON = 30;

export function judge(before: Position, given: Round, table: Table): Judgement {
  if (given.made === 'overlap')
    return { position: before, rung: before.rung, tests: 'overlap', reviews: 'overlap', gaps: 'overlap' };
  const round = { ...given, results: inOrder(given.results) };
  const alike = table.stall_similarity;
  const unprovenCount = before.baselineClimbs < table.baseline_climbs;
  const tests = weighTests(
    before.findings.filter((it) => !isFromReview(it)),
    round,
    unprovenCount,
  );
  const reviews = weighReviews(before.findings.filter(isFromReview), round, alike);
  const gaps = weighGaps(before.stall, round, alike);

  // Work that began before a climb, or runs below it, says nothing about the new rung.
  const author = rungIndex(table, round.author.rung);
  const outranked = round.begun < before.liftedAt || (before.liftedAt > 0 && author >= 0 && author < before.rung);
  const failing = outranked ? [] : [...tests.failing, ...reviews.failing];
  const red = [...tests.red, ...reviews.red];
  const stall = gaps && outranked ? { ...gaps, rounds: before.stall?.rounds ?? 0 } : gaps;

  const aged = <T extends { unchecked: number }>(it: T): T[] =>
    !isClaimed(round)
      ? [it]
      : it.unchecked + 1 < table.stale_after_claims
        ? [{ ...it, unchecked: it.unchecked + 1 }]
        : [];
  const unchecked = [...tests.unchecked, ...reviews.unchecked].flatMap((it) => (it.open ? aged(it) : it));
  const accepted = round.results.some(({ result }) => result === 'ACCEPT') && reviews.red.length === 0 && !gaps;
  const gapStands = before.stall && !accepted && reviews.red.length === 0 ? aged(before.stall)[0] : undefined;
  const cameBack =
    (failing.length > 0 && (tests.cameBack || reviews.cameBack)) || failing.some((it) => has(before.failedOn, it));

  const counted: Position = {
    ...before,
    findings: [...unchecked, ...(outranked ? red.map((it) => withStreakOf(before, it)) : red)].slice(-2 * MAX_FINDINGS),
    stall: stall ?? gapStands,
    failedRounds: before.failedRounds + Number(failing.length > 0),
    failedOn: [...before.failedOn, ...failing.map(plain)].slice(-MAX_FAILED_ON),
    cameBack: before.cameBack || cameBack,
    reviewsFrom: reviewsFrom(before, round, accepted, cameBack || (gaps?.rounds ?? 0) > 1),
    failedTypes: [...new Set([...before.failedTypes, ...((failing.length > 0 && round.author.types) || [])])],
    failures: [...before.failures, ...failuresIn(round, [tests, reviews], rungName(table, before.rung))].slice(
      -table.briefing.failures,
    ),
  };
  return {
    position: hasOpen(counted) ? climb(counted, round, failing, table) : end(before, counted, round, table),
    rung: before.rung,
    tests: outcomeOf(tests, outranked),
    reviews: outcomeOf(reviews, outranked),
    gaps: outranked ? 'outranked' : gaps?.rounds === 1 ? 'progress' : 'stalled',
  };
}

/** Any order will do, so long as it does not depend on which result came first. */
const inOrder = (results: Result[]) =>
  results.length < 2
    ? results
    : results
        .map((result) => ({ result, key: JSON.stringify([result.test, result.result, result.findings, result]) }))
        .sort((a, b) => (a.key < b.key ? -1 : 1))
        .map(({ result }) => result);

const plain = ({ id, file, summary }: Tracked) => ({ id, file, summary });

const withStreakOf = ({ findings }: Position, it: Tracked): Tracked => ({
  ...it,
  streak: findings.find((prior) => has([prior], it))?.streak ?? 0,
});

/** On a named task reviews count from the last ACCEPT. On a branch, only from when a finding came back. */
function reviewsFrom(before: Position, { named, launches }: Round, accepted: boolean, cameBack: boolean) {
  if (accepted) return named ? launches : undefined;
  return before.reviewsFrom ?? (cameBack && !named ? launches : undefined);
}

/** For the briefing: each check that failed, or has further to go. */
function failuresIn({ results, author }: Round, weighed: Weighed[], rung: string): Failure[] {
  const told = weighed.flatMap(({ failing, progress, red }) => (progress ? red.filter(({ open }) => open) : failing));
  const checks = new Map(told.map(({ checks }) => [checkKey(checks.at(-1)), checks.at(-1)]));
  return [...checks].map(([key, test]) => ({
    rung: author.rung ?? rung,
    test,
    findings: told.filter((it) => checkKey(it.checks.at(-1)) === key).map(plain),
    log: test && results.find((it) => !isPass(it) && checkKey(it.test) === key)?.log,
    said: author.log,
  }));
}

function outcomeOf({ red, failing, progress }: Weighed, outranked: boolean): Outcome {
  if (failing.length > 0) return outranked ? 'outranked' : 'failed';
  if (progress) return 'progress';
  if (red.length === 0) return 'flaky';
  return red.some(({ open, standing }) => open && standing === 'worked') ? 'new' : 'ignored';
}

/** With no finding open the job is over. A rung that a person chose lasts until something passes. */
function end(before: Position, now: Position, round: Round, table: Table): Position {
  // A green lint does not end the rung that a person chose for the work.
  const pass = round.results.find((it) => isPass(it) && (!it.test?.kind || hasOpen(before)));
  if (!pass && !hasOpen(before)) return now;
  const reason: Reason = pass
    ? { rule: 'pass', why: pass.test ? `${checkTitle(pass)} passed` : 'a review accepted the work' }
    : round.results.length > 0
      ? { rule: 'pass', why: 'the checks that had failed now pass' }
      : { rule: 'stale', why: `nobody checked its findings again in ${plural(table.stale_after_claims, 'claim')}` };
  return ended(now, round, reason);
}

/** What is known of the tests that counted for nothing is kept. */
export const ended = (
  now: Position,
  { seq, start, named }: Pick<Round, 'seq' | 'start' | 'named'>,
  reason: Reason,
): Position => ({
  ...startAt(start),
  since: seq,
  findings: now.findings,
  reviewsFrom: named ? now.reviewsFrom : undefined,
  reason,
});
