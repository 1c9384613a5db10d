// What is known of a repository's tests outlives any job: which were red, and so which were green.
import { keepLatest } from '../base/lists.ts';
import { ranTest, type TestCheck } from './covers.ts';
import { checkKey, has, MAX_FINDINGS, sameFinding } from './findings.ts';
import type { Finding } from './receipt.ts';
import { isOnlyDiagnosed, isTestResult, type Red, type Round, showsPass, type TestResult } from './round.ts';

export interface KnownCheck {
  test: TestCheck;
  /** The first round in which it named all of its failures. */
  whole?: number;
  /** Each with the round in which it was first red. One that has `passed` is kept until that round is over.
   * One that was first red after a change is known to be red only in that `worktree`. */
  red: (Finding & { since: number; passed?: number; worktree?: string })[];
}

const MAX_CHECKS = 20;

/** What rounds before `round` showed. Its own results are left out, so that their order changes nothing. */
export function knownOf(
  known: KnownCheck[],
  test: TestCheck,
  finding: Finding,
  { seq: round, worktree }: Round,
): Red['known'] {
  const earlier = (seq = round) => seq < round;
  const reds = known.flatMap(({ red }) =>
    red.filter((it) => earlier(it.since) && !earlier(it.passed) && sameFinding(it, finding)),
  );
  if (reds.length > 0) return reds.some((it) => (it.worktree ?? worktree) === worktree) ? 'red' : undefined;
  const ran = known.some((it) => earlier(it.whole) && ranTest(it.test, { ...finding, checks: [test] }));
  return ran ? 'green' : undefined;
}

export function learn(
  known: KnownCheck[],
  run: TestResult,
  { seq, results, made, edited, worktree }: Round,
): KnownCheck[] {
  const isFlaky = (finding: Finding) =>
    results.some((other) => isTestResult(other) && showsPass(other, { ...finding, checks: [run.test] }));
  const all = known.map((it) => ({
    ...it,
    red: it.red
      .filter(({ passed = seq }) => passed === seq)
      .map((red) => (showsPass(run, { ...red, checks: [it.test] }) ? { ...red, passed: seq } : red)),
  }));
  const own = all.find(({ test }) => checkKey(test) === checkKey(run.test));
  const kept = own?.red ?? [];
  const fresh = run.findings
    .filter((it) => !has(kept, it) && !isFlaky(it))
    .map(({ id, file, diagnostic }) => ({
      id,
      file,
      ...(diagnostic && { diagnostic }),
      since: seq,
      worktree: made === 'claim' || edited ? worktree : undefined,
    }));
  const red = [...kept, ...fresh];
  // Unless every failure is on the list, a test that is missing from it need not have been green.
  const whole =
    red.length > MAX_FINDINGS
      ? undefined
      : (own?.whole ?? (run.partial || (!run.test.kind && isOnlyDiagnosed(run)) ? undefined : seq));
  const entry = { test: run.test, whole, red: red.slice(-MAX_FINDINGS) };
  return keepLatest(all, entry, MAX_CHECKS, (it) => it === own);
}

export const knownRed = (known: KnownCheck[]): Finding[] =>
  known.flatMap(({ red }) => red.filter(({ passed }) => !passed));
