// Takes the decision to run and writes its receipt in one locked step, so that of many identical runs one starts.

import { actorIn } from '../clients/index.ts';
import { askThePerson, grantFacts } from '../ladder/gate/messages.ts';
import { rungFor } from '../ladder/limits.ts';
import type { Draft } from '../ladder/receipt.ts';
import { type Admission, admit, type Candidate, resultLine } from '../ladder/reruns.ts';
import type { Whose } from '../ladder/seats.ts';
import type { Effect, Result, Run, Step } from '../ladder/state.ts';
import { agentOf } from '../ladder/state.ts';
import { type Context, stepOf, whichTask } from '../ledger/context.ts';
import { BEAT_MS, lastBeat, reconcile, thisProcess } from '../ledger/liveness.ts';

export type Facts = Omit<Draft<'run'>, 'kind' | 'task' | 'id' | 'repeat'>;
export type Terms = Pick<Candidate, 'repeat' | 'reason' | 'reuse'> & {
  task?: string;
  ref?: Whose;
  budget?: number;
  /** Whether an identical run's result still stands. It may take a while, so it is asked outside the lock. */
  holds?(earlier: Result): Promise<boolean>;
};

export interface Guarded {
  final: Draft<'check'>;
  effect: Effect;
  /** What to tell whoever asked, beyond the receipt. */
  message?: string;
  /** Why git could not read the tree. */
  problem?: string;
}

/** Returns the start receipt, or else the refusal. */
export async function enter(context: Context, id: string, facts: Facts, terms: Terms): Promise<Draft<'run'> | Guarded> {
  const { table, ledger, env } = context;
  let watched: { run: Run; beat: number } | undefined;
  let asked: { id: string; holds: boolean } | undefined;
  for (;;) {
    const outcome = await ledger.update((change): Draft<'run'> | Guarded | { ask: Result } | undefined => {
      reconcile(change);
      const ref = terms.ref ?? whichTask(context, change, { flag: terms.task, ...actorIn(env), isCheck: true });
      const step = stepOf(context, change, ref);
      const rung = facts.test ? undefined : table.rungs[rungFor(step, 'review')];
      const reserve_usd = rung && (terms.budget ?? rung.review_usd);
      const outdated = asked?.holds ? undefined : asked?.id;
      const admission = admit(step, { ...facts, ...terms, reserve_usd, outdated });
      if ('earlier' in admission && terms.holds && admission.earlier.id !== asked?.id)
        return { ask: admission.earlier };
      if (admission.kind === 'run') {
        const start = {
          ...admission,
          id,
          kind: 'run',
          ...ref,
          ...facts,
          agent: terms.ref ? undefined : agentOf(change.state.repo, actorIn(env).agent)?.agent,
          rung: rung?.name,
          reserve_usd,
          owner: thisProcess(),
        } as const;
        change.add(start);
        return start;
      }
      // A run is refused only for one that shows a sign of life. With `reuse`, its result is worth waiting for.
      if (admission.kind === 'running') {
        if (watched?.run.id !== admission.run.id) watched = { run: admission.run, beat: lastBeat(admission.run) };
        if (terms.reuse || lastBeat(admission.run) === watched.beat) return undefined;
      }
      const { message, ...refusal } = refuse(context, step, admission);
      const final = {
        id,
        kind: 'check',
        ...ref,
        ...facts,
        log: undefined,
        execution: 'NOT_STARTED',
        ...refusal,
      } as const;
      return { final, message, effect: change.add(final) };
    });
    if (!outcome) await new Promise((wake) => setTimeout(wake, BEAT_MS / 2));
    else if ('ask' in outcome) asked = { id: outcome.ask.id, holds: (await terms.holds?.(outcome.ask)) ?? true };
    else return outcome;
  }
}

type Refused = Pick<
  Draft<'check'>,
  'reason' | 'earlier' | 'result' | 'exit' | 'needs' | 'log' | 'findings' | 'partial' | 'gap'
> & { message: string };

function refuse({ rungs }: Context, step: Step, admission: Exclude<Admission, { kind: 'run' }>): Refused {
  const reason = 'BUDGET_EXHAUSTED';
  switch (admission.kind) {
    case 'reuse': {
      const { id, result, exit, log, findings, partial, gap } = admission.earlier;
      const message = `An identical run has finished. ${resultLine(admission.earlier, step.now)}`;
      return { reason: 'REUSED', earlier: id, result, exit, log, findings, partial, gap, message };
    }
    case 'identical': {
      const { earlier, mayRepeat } = admission;
      const repeat = mayRepeat
        ? 'If something else has changed, add --repeat REASON.'
        : 'It has been repeated as often as the table allows.';
      const next =
        earlier.result === 'green' || earlier.result === 'ACCEPT'
          ? 'Add --reuse to take that result.'
          : `Edit first, or run \`${rungs} claim-fix\` if the fix lies outside these files.`;
      return {
        reason,
        earlier: earlier.id,
        message: `An identical run has finished. ${resultLine(earlier, step.now)}\n${next} ${repeat}`,
      };
    }
    case 'running':
      return {
        reason,
        earlier: admission.run.id,
        message: `An identical run is under way. Add --reuse to wait for it, or read ${admission.run.log}`,
      };
    case 'gate':
      return {
        reason: 'GATE_REQUIRED',
        message:
          'A full run needs a green focused run or an accepted review of this code. Run the tests nearest to your change first, or add --reason TEXT.',
      };
    case 'limit':
      return {
        reason,
        needs: admission.needs,
        message: `${grantFacts(step, admission.needs)} ${askThePerson(rungs, step.task.key)}`,
      };
  }
}
