// Puts a check's result in its round.
import { keepLatest } from '../base/lists.ts';
import { worktreeAt } from './claims.ts';
import { hidesRunner } from './covers.ts';
import { effectOf, notCounted, ONLY_WAIVED } from './effect.ts';
import { checkName, has } from './findings.ts';
import { isOpen } from './job.ts';
import { knownOf, learn } from './known.ts';
import { isMentioned } from './mentions.ts';
import { hasOpen } from './position.ts';
import { scarcity } from './quota.ts';
import type { Finding } from './receipt.ts';
import { type Check, isPass, isTestResult, type Result, type Round, showsPass } from './round.ts';
import { roundOf } from './round-of.ts';
import { judgementOf, rejudge } from './rounds.ts';
import { sessionOf } from './seats.ts';
import type { Effect, Run, Step } from './state.ts';
import { UNREADABLE } from './unreadable.ts';

const MAX_RESULTS = 16;

/** `run` is the check's start receipt, if it has one. */
export function countResult(step: Step, check: Check, run?: Run): Effect {
  const { state, job, seat } = step;
  const { repo } = state;
  const { claim } = worktreeAt(repo, check.worktree);
  if (check.tree === UNREADABLE) return notCounted('git could not read the worktree');
  if (check.result === 'BLOCK' ? !check.findings?.length : check.result === 'INCOMPLETE' && !check.gap)
    return notCounted('the verdict names nothing to mend');
  if (check.result === 'red' && check.criterion === 'should') return notCounted('the criterion is not a must');
  if (run && claim && run.seq < claim.seq && !(run.tree && run.tree === claim.tree))
    return notCounted('it began before the last writer ended');

  const round = roundOf(step, check);
  repo.waived = repo.waived.filter(({ passed = round.seq }) => passed === round.seq);
  const earlier = round.results.length > 0 ? judgementOf(step, round) : undefined;
  const result = resultOf(step, check, round);
  round.results = keepLatest(round.results, result, MAX_RESULTS, isRepeatOf(result));
  round.launches = job.launches;
  round.scarce = scarcity(step, round.author.client ?? repo.sessions.find(({ id }) => id === seat?.session)?.client);
  round.edited ||= check.edited;
  if (isTestResult(result) && round.made !== 'overlap') {
    const whole = { ...result, result: check.result, findings: check.result === 'red' ? redIn(check) : [] };
    repo.known = learn(repo.known, result, round);
    for (const it of repo.waived) if (showsPass(whole, { ...it.finding, checks: [it.test] })) it.passed = round.seq;
  }

  const wasOpen = hasOpen(job.position);
  const judgement = rejudge(step, round);
  const session = seat && sessionOf(repo, seat.session);
  if (session) session.worktree = seat.worktree;
  if (
    session &&
    isPass(result) &&
    !result.test?.kind &&
    !isOpen(job) &&
    !repo.slots.some((slot) => slot.session === session.id)
  )
    session.mentions = [];
  const waived = check.result === 'red' && isPass(result);
  return {
    ...(waived
      ? notCounted(check.minor ? 'formatting and warnings are no findings' : ONLY_WAIVED)
      : effectOf(step, round, result, judgement, earlier, wasOpen && !hasOpen(job.position))),
    move: judgement.move,
  };
}

const isRepeatOf = (result: Result) => {
  const said = (it: Result) => JSON.stringify({ ...it, log: undefined });
  return (other: Result) => said(other) === said(result);
};

/** A run that names no test has a finding all the same, named after the check. */
const redIn = ({ findings, test, how, minor }: Check): Finding[] =>
  findings?.length || minor
    ? (findings ?? [])
    : [{ id: checkName(test), how, ...(test?.kind && { diagnostic: test.runner }) }];

function resultOf({ state: { repo } }: Step, check: Check, round: Round): Result {
  const { test, result, counts, skipped, gap, log, mentions = [], touched = [] } = check;
  if (!test) return { result, gap, findings: (result === 'BLOCK' && check.findings) || [] };
  const waived = repo.waived.map(({ finding }) => finding);
  // An unknown command is its own finding, so running it after a claim is work on it.
  const aimed = check.criterion !== undefined || (round.made === 'claim' && test.filters[0]?.startsWith('='));
  const findings = (result === 'red' ? redIn(check) : [])
    .map((finding, at) => ({
      ...finding,
      known: knownOf(repo.known, test, finding, round),
      worked:
        (check.findings?.length ? check.criterion !== undefined : aimed) ||
        // Old lint is everywhere, and to edit a file is not to take on its debt.
        (test.kind !== 'lint' && touched.includes(at)) ||
        isMentioned(mentions, finding),
    }))
    .filter((finding) => !has(waived, finding));
  const partial =
    check.partial || (result === 'red' && !check.findings?.length && !(check.minor && !hidesRunner(test))) || undefined;
  return { test, result: findings.length > 0 ? result : 'green', findings, partial, counts, skipped, log };
}
