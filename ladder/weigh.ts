// What a round's tests, and its reviews, do to the findings that were tracked before it.
import { similarity } from '../base/text.ts';
import { covers, ranTest } from './covers.ts';
import { checkKey, checkName, has, MAX_FINDINGS, sameFile, sameFinding } from './findings.ts';
import { isMentioned } from './mentions.ts';
import type { Position, Tracked } from './position.ts';
import type { Finding } from './receipt.ts';
import { isClaimed, isTestResult, type Red, type Result, type Round, showsPass, type Test } from './round.ts';

export interface Weighed {
  /** Those that the round did not check. */
  unchecked: Tracked[];
  /** Those that are red in it. */
  red: Tracked[];
  /** Those of `red` that make it a failure. */
  failing: Tracked[];
  /** Whether any of those was red before. */
  cameBack: boolean;
  progress: boolean;
}

const MAX_CHECKS = 3;

/** `unprovenCount` is false once tests that nobody is at work on have lifted the job as far as they may. */
export function weighTests(before: Tracked[], round: Round, unprovenCount: boolean): Weighed {
  const runs = round.results.filter(isTestResult);
  const passes = (test: Test) => runs.some((run) => showsPass(run, test));
  const reported = redTests(before, round);
  // Red and green on one tree is flaky.
  const steady = reported.filter((test) => !passes(test));
  const gone = before.filter((it) => !reported.some((test) => sameTest(it, test)) && passes(it));
  const isNew = (test: Test) =>
    !before.some((it) => sameTest(it, test)) && before.some(({ checks }) => checks.some((it) => ranTest(it, test)));
  // A mended lint is no progress on a test, nor the other way round.
  const progressIn = (diagnostic: boolean) => {
    const isAlike = (it: Finding) => Boolean(it.diagnostic) === diagnostic;
    const fewer = runs.some((run) => failsLess(run, before.filter(isAlike)));
    return fewer || (gone.some(isAlike) && !steady.filter(isAlike).some(isNew));
  };
  const [onTests, onDiagnostics] = [progressIn(false), progressIn(true)];

  const claimed = isClaimed(round);
  const weighed = steady.map(({ known, worked, ...test }) => {
    const prior = before.find((it) => sameTest(it, test));
    const progress = test.diagnostic ? onDiagnostics : onTests;
    const standing = standingOf({ ...test, known, worked }, prior, round);
    const counts = standing === 'worked' || (standing === 'unproven' && claimed && unprovenCount);
    // A test that fails in another way is a new finding as far as Repeat goes. With no name, it may be another test.
    const anew = Boolean(prior?.how && test.how && prior.how !== test.how && isNameless(prior) === isNameless(test));
    const redBefore = prior !== undefined && !(anew && isNameless(test));
    // Work that adds passing tests is being built, not repeated: it counts for Rounds, and only on a test it is meant for.
    const built = !progress && prior !== undefined && passesMore(test, prior);
    const fails =
      counts &&
      !progress &&
      !(built && standing === 'unproven') &&
      (claimed || (round.made === 'turn' && round.edited === true && redBefore));
    const streak = anew || built ? Number(fails && claimed) : (prior?.streak ?? 0) + Number(fails);
    const checks = withChecks(prior?.checks ?? [], test.checks);
    const open = counts || prior?.open === true;
    const tracked: Tracked = { ...test, how: test.how ?? prior?.how, checks, standing, open, streak, unchecked: 0 };
    return { tracked, fails, progress, wasOpen: prior?.open };
  });
  return {
    unchecked: before.filter((it) => !gone.includes(it) && !reported.some((test) => sameTest(it, test))),
    red: weighed.map(({ tracked }) => tracked),
    failing: weighed.filter(({ fails }) => fails).map(({ tracked }) => tracked),
    cameBack: weighed.some(({ fails, wasOpen }) => fails && wasOpen),
    progress: weighed.some(({ tracked, progress }) => progress && tracked.open),
  };
}

const passesMore = ({ counts: now, checks }: Test, { counts: was, checks: earlier }: Test) =>
  Boolean(now && was && now.passed > was.passed && now.failed <= was.failed) &&
  checkKey(checks.at(-1)) === checkKey(earlier.at(-1));

function standingOf(test: Red, prior: Tracked | undefined, round: Round): Tracked['standing'] {
  if (test.worked || isMentioned(round.mentions, test)) return 'worked';
  if (prior) return prior.standing;
  if (test.known === 'red' || !(round.edited || round.made === 'claim')) return 'old';
  return test.known === 'green' ? 'worked' : 'unproven';
}

/** Each test once, however many runs it was red in. */
function redTests(before: Tracked[], { results }: Round): (Red & Test)[] {
  const all = results.filter(isTestResult).flatMap(({ findings, test, counts }) =>
    findings.flatMap((finding) => {
      const red = { ...finding, checks: [test], counts };
      // A run that names no test is taken to fail on those that it failed on before.
      const earlier = isNameless(red) ? before.filter((it) => sameTest(it, red)) : [];
      return earlier.length > 0
        ? earlier.map((it) => ({
            ...red,
            id: it.id,
            file: it.file,
            diagnostic: it.diagnostic,
            how: isNameless(it) ? red.how : undefined,
          }))
        : red;
    }),
  );
  const merged: (Red & Test)[] = [];
  for (const test of [...all.filter((it) => !isNameless(it)), ...all.filter(isNameless)]) {
    const first = merged.find((it) => sameTest(it, test));
    if (!first) merged.push(test);
    else Object.assign(first, { worked: first.worked || test.worked, checks: withChecks(test.checks, first.checks) });
  }
  return merged;
}

/** The finding of a run whose output names no test. */
const isNameless = ({ id, checks }: Test) => checks.some((check) => id === checkName(check));

const standsFor = (nameless: Test, test: Test) =>
  isNameless(nameless) &&
  nameless.checks.some((check) => ranTest(check, test) || test.checks.some((other) => covers(other, check)));

const sameTest = (a: Test, b: Test) =>
  isNameless(a) || isNameless(b) ? standsFor(a, b) || standsFor(b, a) : sameFinding(a, b);

const withChecks = (older: Test['checks'], newer: Test['checks']) =>
  [...older.filter((check) => !newer.some((it) => checkKey(it) === checkKey(check))), ...newer].slice(-MAX_CHECKS);

/** Where names are cut off, the counts show progress. */
function failsLess({ test, counts, findings }: Result, before: Tracked[]): boolean {
  const same = before.filter(({ checks }) => checkKey(checks.at(-1)) === checkKey(test));
  const earlier = same.at(-1)?.counts;
  if (!counts || !earlier || (findings.length >= counts.failed && same.length >= earlier.failed)) return false;
  return counts.failed < earlier.failed && counts.passed >= earlier.passed;
}

/** A round's reviews are merged into one, in which a BLOCK outranks an ACCEPT. */
export function weighReviews(before: Tracked[], { results }: Round, alike: number): Weighed {
  const same = (a: Finding, b: Finding) =>
    sameFinding(a, b) || (sameFile(a.file, b.file) && similarity(a.summary ?? '', b.summary ?? '') >= alike);
  const verdicts = results.filter(({ result }) => result === 'BLOCK' || result === 'ACCEPT');
  const all = verdicts.flatMap(({ findings }) => findings);
  const merged = all.filter((it, at) => !has(all.slice(0, at), it)).slice(0, MAX_FINDINGS);
  const priors = merged.map((finding) => before.find((it) => same(it, finding)) ?? restated(before, finding));
  const progress =
    merged.length > 0 &&
    !priors.includes(undefined) &&
    before.some((it) => !priors.includes(it) && !merged.some((now) => same(it, now)));

  const red = merged.map((finding, at): Tracked => {
    const streak = (priors[at]?.streak ?? 0) + Number(!progress);
    return { ...finding, checks: [], standing: 'worked', open: true, streak, unchecked: 0 };
  });
  return {
    unchecked: verdicts.length > 0 ? [] : before,
    red,
    failing: progress ? [] : red,
    cameBack: priors.some(Boolean),
    progress,
  };
}

/** A re-review that marks a point as not dealt with means an earlier one in that file, however it words it. */
function restated(before: Tracked[], { file, summary = '' }: Finding): Tracked | undefined {
  if (!/\b(NOT|PARTIALLY) (ADDRESSED|RESOLVED|FIXED)\b/.test(summary)) return undefined;
  const likeness = (it: Tracked) => similarity(it.summary ?? '', summary);
  return before.filter((it) => it.file === file).sort((a, b) => likeness(b) - likeness(a))[0];
}

/** A gap stays open until a review accepts or blocks. Undefined if the round names none. */
export function weighGaps(before: Position['stall'], { results }: Round, alike: number): Position['stall'] {
  const gaps = results.flatMap(({ result, gap }) => (result === 'INCOMPLETE' && gap) || []);
  if (gaps.length === 0) return undefined;
  const again = gaps.filter((gap) => before?.gaps.some((earlier) => similarity(earlier, gap) >= alike));
  // Only those that were repeated can go on being the same gap.
  return before && again.length > 0
    ? { gaps: again, rounds: before.rounds + 1, unchecked: 0 }
    : { gaps, rounds: 1, unchecked: 0 };
}
