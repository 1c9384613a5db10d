// Write, verify, review, climb.

import { clip, plural, some } from '../base/text.ts';
import { classReceipt } from '../ladder/classes.ts';
import { moveLine } from '../ladder/gate/news.ts';
import { isClimb } from '../ladder/position.ts';
import type { Effect } from '../ladder/state.ts';
import { stepOf } from '../ledger/context.ts';
import { judge, UNCHANGED } from './judge.ts';
import { stepNow } from './launcher.ts';
import type { Plan } from './plan.ts';
import { inquiryPrompt, writerPrompt } from './prompts.ts';
import type { Ending, Round } from './report.ts';
import type { Workspace } from './workspace/workspace.ts';
import { write } from './write.ts';

/** Filled in as the run goes, so that the caller has it however this ends. */
export interface Progress {
  rounds: Round[];
  /** The last writer's own account. */
  said?: string;
  /** Set while a writer's changes have not been taken in. */
  writing?: boolean;
}

export async function loop(place: Workspace, plan: Plan, progress: Progress): Promise<Ending> {
  const launcher = { ...place.launcher, class: plan.class };
  const workspace = { ...place, launcher };
  const { rounds } = progress;
  const inquiry = plan.class.work === 'inquiry';
  await launcher.ledger.update((change) => {
    const receipt = classReceipt(stepOf(launcher, change, launcher.ref), plan.class, true);
    if (receipt) change.add({ ...receipt, ...launcher.ref });
  });

  const resumed = workspace.resumed && !inquiry;
  const idleRungs = new Set<string | undefined>();
  let why = resumed ? 'an earlier run left work to check' : "the task's rung";
  let last = '';
  while (rounds.length < launcher.table.solve.max_rounds) {
    launcher.signal.throwIfAborted();
    const round: Round = { why, criteria: [], reviews: [], moves: [] };
    launcher.say(`round ${rounds.push(round)}: ${why}`);
    const count = ({ move }: Effect) => {
      if (move) round.moves.push(move);
      if (move) launcher.say(moveLine(launcher.ref.task, move));
    };

    if (!resumed || rounds.length > 1) {
      const { leftOut } = await workspace.change();
      const aside =
        leftOut.length > 0 ? `\n\nGit ignores these, so the work must not depend on them: ${some(leftOut)}` : '';
      const prompt = inquiry
        ? inquiryPrompt(plan.goal)
        : writerPrompt(launcher, (await stepNow(launcher)).job, plan.goal + aside, plan.class.work, plan.criteria);
      progress.writing = true;
      const written = await write(launcher, plan.client, prompt, inquiry ? undefined : plan.commands);
      await workspace.change('effect' in written ? written : undefined);
      progress.writing = false;
      if (!('effect' in written)) {
        rounds.pop();
        return { outcome: written.halt, why: written.why };
      }
      const { effect, said, work: _, halt, why: cause = '', ...writer } = written;
      round.writer = writer;
      progress.said = said;
      count(effect);
      if (halt) return { outcome: halt, why: cause };
      if (inquiry)
        return writer.failed
          ? { outcome: 'failed', why: said }
          : { outcome: 'answered', why: 'It was a question.', answer: said };
    }

    const result = round.writer?.failed ? 'the writer ended in an error' : await judge(workspace, plan, rounds, count);
    if (typeof result !== 'string') return result;
    // What two models will not start on is a fault of the goal, and a dearer one would only cost more.
    if (result === UNCHANGED && idleRungs.add(round.writer?.rung).size > 1)
      return {
        outcome: 'failed',
        why: `Writers on two rungs changed nothing. The last one said: ${clip(progress.said ?? '', 500)}`,
      };
    last = result;
    const climb = round.moves.find(({ rule }) => isClimb(rule));
    why = climb ? `climbed, as ${climb.why}` : result;
  }
  return {
    outcome: 'failed',
    why: `It has not passed in ${plural(rounds.length, 'round')}, the table's solve.max_rounds: ${last}. Run it again to go on.`,
  };
}
