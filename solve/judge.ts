// Whether a round's work passes: it changed something, its checks ran on it, and a reviewer accepts it if one must.

import { quote } from '../base/shell-words.ts';
import { some } from '../base/text.ts';
import { isUnrun, type Verified } from '../guard/verify.ts';
import { showFindings } from '../ladder/findings.ts';
import { awaitsReview } from '../ladder/position.ts';
import type { Effect } from '../ladder/state.ts';
import { runCriteria } from './baseline.ts';
import { isEmpty } from './change/change.ts';
import { show } from './change/show.ts';
import { bystandersIn, dodgedIn, weakeningOf } from './compare.ts';
import { stepNow } from './launcher.ts';
import type { Plan } from './plan.ts';
import type { Ending, Round } from './report.ts';
import { type Reviewed, review } from './review.ts';
import { runSetup } from './setup.ts';
import type { Workspace } from './workspace/workspace.ts';
import { clearWriter, faultWriter } from './write.ts';

const BYSTANDERS = 'only tests that were red before still fail';
export const UNCHANGED = 'the writer changed nothing';

/** How the run ends, or else why it needs another round. */
export async function judge(
  workspace: Workspace,
  plan: Plan,
  rounds: Round[],
  count: (effect: Effect) => void,
): Promise<Ending | string> {
  const { launcher, baseline } = workspace;
  const round = rounds.at(-1) as Round;
  async function fault(finding: string, report?: string) {
    round.fault = finding;
    count(await faultWriter(launcher, finding, report ?? finding));
    return finding;
  }

  const written = await workspace.change();
  const broken = await runSetup(launcher, workspace.setupFor(written));
  if (broken)
    return fault(`\`${broken.command}\` fails`, broken.output.slice(-2000)).then(
      (why) => `${why}, with its output in ${broken.log}`,
    );

  const { results, runs, failed } = await runCriteria(launcher, plan);
  round.criteria = results;
  for (const { status, id, reason } of results) launcher.say(`${id}: ${status} (${reason})`);
  for (const { effect } of runs) count(effect);
  const idle = isEmpty(written) ? UNCHANGED : undefined;
  const old = failed && !idle ? bystandersIn(workspace, plan, written, runs) : undefined;
  if (old) round.fault = BYSTANDERS;
  // More tests pass, or a third writer has had no effect on them: a dearer one would only cost more.
  if (old && (old.gained || rounds.filter(({ fault }) => fault === BYSTANDERS).length > 2)) {
    const waive = `${launcher.rungs} waive ${quote(old.findings[0]?.id ?? '')} --task ${quote(launcher.ref.task)} --reason TEXT`;
    // A failure that keeps other tests from running cannot be waived into a pass.
    const other = old.partial ? '' : `, or run \`${waive}\`${old.findings.length > 1 ? ' for each' : ''}`;
    return {
      outcome: 'person',
      why: `Only tests that were red before the work still fail, just as they did: ${showFindings(old.findings)}. If they are no part of the goal, name other checks with --criteria${other}. The next run goes on from this work.`,
    };
  }
  if (failed)
    return idle ?? `${results.flatMap(({ status, id }) => (status === 'FAILED' ? id : [])).join(', ')} failed`;
  if (idle) return fault(idle);

  // A project may have no tests at all, and then its test command is no evidence either way.
  const isMoot = ({ id }: Verified) => id === plan.standIn?.id && baseline[id]?.empty;
  const unrun = results.find((it) => isUnrun(it) && !isMoot(it));
  const cause = runs.find(({ final }) => unrun?.log && final.log === unrun.log)?.final.reason;
  if (
    unrun &&
    (cause === 'NO_TESTS' ||
      cause === 'USAGE' ||
      cause === 'MISSING_PROGRAM' ||
      (cause === 'TIMEOUT' && baseline[unrun.id]?.ran))
  )
    return fault(`${unrun.id} gives no result`, `\`${unrun.verify}\` must pass, and gave no result: ${unrun.reason}`);
  if (unrun)
    return {
      outcome: 'broken',
      why: `The check ${unrun.id} gave no result (${unrun.reason}), so the work is not verified. Mend that, and run this again.`,
    };
  const dodged = dodgedIn(workspace, runs);
  if (dodged.length > 0 && !/\bskip/i.test(plan.goal))
    return fault('a failing test was skipped', `These tests must pass, and are now skipped: ${some(dodged)}`);
  for (const effect of await clearWriter(launcher)) count(effect);

  const change = await workspace.change();
  const weakened = weakeningOf(workspace, change, runs);
  const verified = results.length > 0 && results.every(({ status }) => status === 'PASSED');
  const { position } = (await stepNow(launcher)).job;
  if (!plan.allowed.includes('review')) {
    const unjudged = results.find(({ priority, verify }) => priority === 'must' && !verify);
    const doubt = weakened[0] ?? (unjudged && `The criterion ${unjudged.id} has no command.`);
    if (doubt)
      return { outcome: 'person', why: `${doubt} The table's solve.checks allows no review, so judge it yourself.` };
  } else if (plan.checks.includes('review') || !verified || weakened.length > 0 || awaitsReview(position)) {
    const subject = { goal: plan.goal, change: show(launcher.table, change), criteria: results, weakened };
    const { reviews, halt, why = '' } = await review(launcher, { ...subject, client: plan.reviewer, reuse: 'any' });
    for (const done of reviews) {
      round.reviews.push(summaryOf(done));
      launcher.say(`review: ${done.final.result ?? done.final.reason}`);
      count(done.effect);
    }
    launcher.signal.throwIfAborted();
    const last = reviews.at(-1);
    const caveats = results.some(({ status }) => status === 'PASSED') ? weakened : ['No check ran green on it.'];
    return halt || !last ? { outcome: halt ?? 'broken', why } : verdictOf(last, caveats);
  }
  return { outcome: 'passed', why: verified ? 'Every criterion has PASSED.' : 'No check has failed.' };
}

function summaryOf({ client, model, final }: Reviewed): Round['reviews'][number] {
  const { rung, result, reason, findings, gap, cost_usd, execution, launches } = final;
  const unbilled = execution === 'NOT_STARTED' || launches === 0 ? 0 : null;
  return { client, model, rung, verdict: result ?? reason, findings, gap, cost_usd: cost_usd ?? unbilled };
}

function verdictOf(
  { final: { result, reason, findings = [], gap, needs, log }, message }: Reviewed,
  caveats: string[],
): Ending | string {
  if (needs) return { outcome: 'person', why: message ?? reason };
  if (result === 'BLOCK' && findings.length > 0) return `the review blocked it on ${showFindings(findings)}`;
  if (result === 'INCOMPLETE' && gap) return `the review named a gap: ${gap}`;
  if (result === 'ACCEPT') return { outcome: 'passed', why: ['The review accepted it.', ...caveats].join(' ') };
  return {
    outcome: 'broken',
    why: `The review gave no verdict that counts (${reason}). Run this again to have the work reviewed. Its output is in ${log}`,
  };
}
