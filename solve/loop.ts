// Write, verify, review, climb.

import { plural } from '../base/text.ts';
import { type Verified, verify } from '../guard/verify.ts';
import { classReceipt } from '../ladder/classes.ts';
import { checkKey, showFindings } from '../ladder/findings.ts';
import { moveLine } from '../ladder/gate/news.ts';
import type { Move } from '../ladder/position.ts';
import { awaitsReview, isClimb } from '../ladder/position.ts';
import type { Finding } from '../ladder/receipt.ts';
import type { Effect } from '../ladder/state.ts';
import { stepOf } from '../ledger/context.ts';
import { type Halt, stepNow } from './launcher.ts';
import type { Plan } from './plan.ts';
import { inquiryPrompt, writerPrompt } from './prompts.ts';
import { review } from './review.ts';
import type { Workspace } from './workspace.ts';
import { type Written, write, writerCheck } from './write.ts';

export interface Round {
  why: string;
  /** Absent when the round only checks what an interrupted run left. */
  writer?: Omit<Written, 'effect' | 'said'>;
  criteria: Verified[];
  reviews: {
    client: string;
    model: string;
    rung?: string;
    verdict: string;
    findings?: Finding[];
    gap?: string;
    cost_usd: number | null;
  }[];
  moves: Move[];
}

export interface Ending {
  outcome: 'passed' | 'answered' | 'failed' | Halt['halt'];
  why: string;
  answer?: string;
}

/** Adds each round to `rounds` as it begins, so that the caller has them however this ends. */
export async function loop(workspace: Workspace, plan: Plan, rounds: Round[], signal: AbortSignal): Promise<Ending> {
  const { resumed } = workspace;
  const launcher = { ...workspace.launcher, class: plan.class };
  const inquiry = plan.class.work === 'inquiry';
  await launcher.ledger.update((change) => {
    const receipt = classReceipt(stepOf(launcher, change, launcher.ref), plan.class, true);
    if (receipt) change.add({ ...receipt, ...launcher.ref });
  });

  let why = resumed && !inquiry ? 'an earlier run left work to check' : "the task's rung";
  while (rounds.length < launcher.table.solve.max_rounds && !signal.aborted) {
    const round: Round = { why, criteria: [], reviews: [], moves: [] };
    launcher.say(`round ${rounds.push(round)}: ${why}`);
    const count = ({ move }: Effect) => {
      if (move) round.moves.push(move);
      if (move) launcher.say(moveLine(launcher.ref.task, move));
    };

    if (!resumed || inquiry || rounds.length > 1) {
      const prompt = inquiry
        ? inquiryPrompt(plan.goal)
        : writerPrompt(launcher.table, (await stepNow(launcher)).job, plan.goal, plan.class.work, plan.criteria);
      const written = await write(launcher, plan.client, prompt, inquiry ? 'read' : 'write');
      if (!('effect' in written)) {
        rounds.pop();
        return { outcome: written.halt, why: written.why };
      }
      const { effect, said, halt, why: cause = '', ...writer } = written;
      round.writer = writer;
      count(effect);
      if (halt) return { outcome: halt, why: cause };
      if (inquiry)
        return writer.failed
          ? { outcome: 'failed', why: said }
          : { outcome: 'answered', why: 'It was a question.', answer: said };
    }

    const result = round.writer?.failed
      ? 'the writer ended in an error'
      : await judge(workspace, plan, round, count, signal);
    if (typeof result !== 'string') return result;
    const climb = round.moves.find(({ rule }) => isClimb(rule));
    why = climb ? `climbed, as ${climb.why}` : result;
  }
  if (signal.aborted) return { outcome: 'interrupted', why: 'Interrupted.' };
  return {
    outcome: 'failed',
    why: `It has not passed in ${plural(rounds.length, 'round')}, the table's solve.max_rounds. Run it again to go on.`,
  };
}

/** How the run ends, or else why it needs another round. */
async function judge(
  { launcher, diff }: Workspace,
  plan: Plan,
  round: Round,
  count: (effect: Effect) => void,
  signal: AbortSignal,
): Promise<Ending | string> {
  const { results, runs, failed } = await verify(launcher, plan.criteria, {
    ref: launcher.ref,
    timeoutMs: launcher.timeoutMs,
  });
  round.criteria = results;
  for (const { status, id, reason } of results) launcher.say(`${id}: ${status} (${reason})`);
  for (const { effect } of runs) count(effect);
  if (signal.aborted) return { outcome: 'interrupted', why: 'Interrupted.' };
  if (failed)
    return `${results
      .filter(({ status }) => status === 'FAILED')
      .map(({ id }) => id)
      .join(', ')} failed`;

  const { position } = (await stepNow(launcher)).job;
  const verified = results.length > 0 && results.every(({ status }) => status === 'PASSED');
  const needsReview =
    plan.allowed.includes('review') && (plan.checks.includes('review') || !verified || awaitsReview(position));
  if (needsReview) {
    const {
      reviews,
      halt,
      why = '',
    } = await review(launcher, { goal: plan.goal, diff: diff()?.toString(), reuse: 'any' });
    for (const { client, model, effect, final } of reviews) {
      const { rung, result, reason, findings, gap, cost_usd, execution, launches } = final;
      round.reviews.push({
        client,
        model,
        rung,
        verdict: result ?? reason,
        findings,
        gap,
        cost_usd: cost_usd ?? (execution === 'NOT_STARTED' || launches === 0 ? 0 : null),
      });
      launcher.say(`review: ${result ?? reason}`);
      count(effect);
    }
    const last = reviews.at(-1);
    if (halt || !last) return { outcome: halt ?? 'broken', why };
    const { result, reason, findings = [], gap, needs, log } = last.final;
    if (reason === 'SIGNAL') return { outcome: 'interrupted', why: 'Interrupted.' };
    if (needs) return { outcome: 'person', why: last.message ?? reason };
    if (result === 'BLOCK' && findings.length > 0) return `the review blocked it on ${showFindings(findings)}`;
    if (result === 'INCOMPLETE' && gap) return `the review named a gap: ${gap}`;
    if (result !== 'ACCEPT')
      return {
        outcome: 'broken',
        why: `The review gave no verdict that counts (${reason}). Run this again to have the work reviewed. Its output is in ${log}`,
      };
  }

  const cleared = writerCheck(launcher, 'green');
  if (position.findings.some(({ checks }) => checkKey(checks[0]) === checkKey(cleared.test)))
    count(await launcher.ledger.update(({ add }) => add(cleared)));
  return {
    outcome: 'passed',
    why: needsReview ? 'The review accepted it.' : verified ? 'Every criterion has PASSED.' : 'No check has failed.',
  };
}
