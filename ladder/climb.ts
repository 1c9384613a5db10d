// The three ways up and the one way down.

import { keepLatest } from '../base/lists.ts';
import { clip, plural, similarity } from '../base/text.ts';
import { nextWritingRung, rungName } from '../table/models.ts';
import { checkKey, checkName, has, isMentioned, isWholeFile, sameFinding, showFindings } from './findings.ts';
import type { Finding } from './receipt.ts';
import { type Effect, type Failure, freshLadder, type Move, type OpenFinding, type Step } from './state.ts';

export const attemptsOf = ({ table, task }: Step): number =>
  Math.min(table.failures_per_rung, task.class?.attempts ?? Infinity);

/** Counts one failure. `earlier` is what the check last failed on. */
export function fail(step: Step, failure: Omit<Failure, 'rung'>, earlier: Finding[]): Effect {
  const { table, task } = step;
  const { ladder } = task;
  const { test, findings } = failure;
  const key = checkKey(test);
  const before = ladder.open.find((open) => checkKey(open.test) === key)?.findings ?? [];

  const isOld = (finding: Finding) =>
    !task.named && !isMentioned(task, finding) && task.baseline.some((old) => has(old.findings, finding));
  const counts = (finding: Finding) => ladder.baselineClimbs < table.baseline_climbs || !isOld(finding);
  const progress =
    findings.length < earlier.length &&
    findings.every((finding) => has(isWholeFile(finding) ? earlier.filter(isWholeFile) : earlier, finding));

  const open = findings.map((finding) => ({
    streak: (before.find((it) => sameFinding(it, finding))?.streak ?? 0) + Number(!progress && counts(finding)),
    checked: task.claimCount,
    ...finding,
  }));
  ladder.open = [...ladder.open.filter((it) => checkKey(it.test) !== key), { test, findings: open }];
  ladder.failures = keepLatest(
    ladder.failures,
    { rung: rungName(table, ladder.rung), ...failure },
    table.briefing.failures,
  );
  if (progress) return { class: 'PROGRESS' };
  if (!findings.some(counts)) return { class: 'NOT_COUNTED', note: 'these tests were red before the work began' };

  ladder.rounds++;
  const attempts = attemptsOf(step);
  const repeated = open.filter(({ streak }) => streak >= attempts);
  if (repeated.length === 0 && ladder.rounds < table.max_failed_rounds) return { class: 'FAIL' };
  if ((repeated.length > 0 ? repeated : findings).every(isOld)) ladder.baselineClimbs++;
  const move =
    repeated.length > 0
      ? climb(
          step,
          'repeat',
          `${checkName(test)} failed ${plural(attempts, 'time')} in a row on ${showFindings(repeated)}`,
        )
      : climb(step, 'rounds', `${plural(ladder.rounds, 'attempt')} failed, the last on ${showFindings(findings)}`);
  return { class: 'FAIL', move };
}

/** Counts an INCOMPLETE verdict. The gap stays open until a review accepts or blocks. */
export function stall(step: Step, gap: string): Effect {
  const { table, task } = step;
  const last = task.ladder.stall;
  const same = last !== undefined && similarity(last.gap, gap) >= table.stall_similarity;
  const rounds = same ? last.rounds + 1 : 1;
  task.ladder.stall = { gap, rounds, checked: task.claimCount };
  const stuck = table.stalled_rounds > 0 && rounds >= table.stalled_rounds;
  const move = stuck
    ? climb(step, 'stall', `${plural(rounds, 'review')} in a row named the same gap: ${clip(gap, 200)}`)
    : undefined;
  return { class: same ? 'STALL' : 'PROGRESS', move };
}

function climb({ state, table, task }: Step, rule: Move['rule'], why: string): Move | undefined {
  const { ladder } = task;
  const to = nextWritingRung(table, ladder.rung);
  if (to < 0) return undefined;
  task.news = { from: rungName(table, ladder.rung), to: rungName(table, to), rule, why };
  Object.assign(ladder, { rung: to, climbs: ladder.climbs + 1, climbedSeq: state.repo.seq, rounds: 0 });
  for (const finding of ladder.open.flatMap((open) => open.findings)) finding.streak = 0;
  if (ladder.stall) ladder.stall.rounds = 0;
  return task.news;
}

/** Closes the findings that `closes` picks. When none is left open, the task returns to its starting rung. */
export function close(
  { table, task }: Step,
  closes: (finding: OpenFinding, test: Failure['test']) => boolean,
  rule: Move['rule'],
  why: string,
): Move | undefined {
  const { ladder } = task;
  ladder.open = ladder.open
    .map(({ test, findings }) => ({ test, findings: findings.filter((finding) => !closes(finding, test)) }))
    .filter(({ findings }) => findings.length > 0);
  if (ladder.open.length > 0 || ladder.stall) return undefined;

  task.ladder = freshLadder(task.start);
  for (const grant of task.grants) delete grant.from.max_rung_climbs;
  if (ladder.rung === task.start) return undefined;
  task.waiting = undefined;
  task.news = { from: rungName(table, ladder.rung), to: rungName(table, task.start), rule, why };
  return task.news;
}
