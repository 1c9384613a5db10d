// What a finished test run counts for.

import { hash } from '../base/hash.ts';
import { keepLatest } from '../base/lists.ts';
import { close, fail } from './climb.ts';
import { covers, type TestCheck } from './covers.ts';
import { checkKey, checkName, has, mention } from './findings.ts';
import type { Finding, ReceiptOf } from './receipt.ts';
import { type Claim, type Effect, type Run, rungOf, type Step } from './state.ts';

const MAX_BASELINE_CHECKS = 8;
export const ONLY_WAIVED = 'only waived tests failed';

/** `started` is the run's start receipt, if it has one. */
export function countTests(step: Step, run: ReceiptOf<'check'>, test: TestCheck, started?: Run): Effect {
  const { state, task } = step;
  const key = checkKey(test);
  const claim = waitingClaim(step, run, started);
  const first = claim !== undefined && !claim.ran.includes(key);
  if (first && run.criterion !== 'should') claim.ran = keepLatest(claim.ran, key, 20);

  if (run.result === 'green') {
    state.repo.waived = state.repo.waived.filter((waiver) => !covers(test, waiver.test));
    task.baseline = task.baseline.filter((old) => !covers(test, old.test));
    return { class: 'PASS', judged: first ? rungOf(claim) : undefined, move: pass(step, test) };
  }

  const open = task.ladder.open.find((it) => checkKey(it.test) === key)?.findings;
  const baseline = task.baseline.find((old) => checkKey(old.test) === key);
  const unwaived = (all: Finding[]) =>
    all.filter(
      (it) =>
        !has(
          state.repo.waived.map(({ finding }) => finding),
          it,
        ),
    );
  const earlier = unwaived(open?.map(({ id, file }) => ({ id, file })) ?? baseline?.findings ?? []);
  const named = run.findings ?? [];
  // Output that was cut short matches whatever the check failed on last.
  const asBefore = earlier.length > 0 && (run.partial || named.length === 0) && named.every((it) => has(earlier, it));
  const findings = asBefore ? earlier : unwaived(named.length > 0 ? named : [{ id: checkName(test) }]);
  if (findings.length === 0) return { class: 'NOT_COUNTED', note: ONLY_WAIVED, move: pass(step, test) };

  if (run.criterion === 'should') return { class: 'NOT_COUNTED', note: 'the criterion is not a must' };
  if (run.criterion)
    mention(
      task,
      findings.map(({ id }) => hash(id)),
    );

  // Work that began before the last climb says nothing about the new rung.
  if (first && !claim.failed && claim.begun > task.ladder.climbedSeq) {
    claim.failed = true;
    return Object.assign(fail(step, { test, findings, log: run.log, said: claim.log }, earlier), {
      judged: rungOf(claim),
    });
  }

  for (const finding of task.ladder.open.flatMap((it) => it.findings)) {
    if (has(findings, finding)) finding.checked = task.claimCount;
  }
  const midAttempt = state.repo.worktrees.some(({ path, attempt }) => path === run.worktree && attempt);
  if (task.claimCount === 0 && !(baseline && midAttempt)) {
    const old = { test, findings, tree: midAttempt ? run.tree : undefined };
    task.baseline = keepLatest(task.baseline, old, MAX_BASELINE_CHECKS, (other) => other === baseline);
  }
  const note = midAttempt ? 'a writer is at work' : task.claimCount === 0 ? 'no fix has been claimed' : 'no new claim';
  return { class: 'NOT_COUNTED', note };
}

const pass = (step: Step, test: TestCheck) =>
  close(step, (_, failed) => failed !== undefined && covers(test, failed), 'pass', `${checkName(test)} passed`);

/** The claim that a run follows: in its worktree or on its tree, with no writer started there since. */
function waitingClaim({ state, task }: Step, run: ReceiptOf<'check'>, started?: Run): Claim | undefined {
  const claim = task.claims.findLast(({ worktree, tree }) => worktree === run.worktree || (tree && tree === run.tree));
  const writerSeq = state.repo.worktrees.find(({ path }) => path === run.worktree)?.writerSeq ?? 0;
  if (!claim || claim.seq < writerSeq) return undefined;
  const tooEarly = started && started.seq < claim.seq && !(claim.tree && claim.tree === started.tree);
  return tooEarly ? undefined : claim;
}
