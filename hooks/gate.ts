// Every door ends here: decide, and take the slot in the same locked step.

import { hash } from '../base/hash.ts';
import type { Common, Reply } from '../clients/client.ts';
import { decide } from '../ladder/gate/decide.ts';
import { toAgent, toPerson } from '../ladder/gate/messages.ts';
import { clientNotice } from '../ladder/gate/notices.ts';
import type { Spawn } from '../ladder/gate/spawn.ts';
import type { Whose } from '../ladder/seats.ts';
import { agentOf } from '../ladder/state.ts';
import { stepOf, tableNotices } from '../ledger/context.ts';
import type { Change } from '../ledger/ledger.ts';
import { type Hook, joined, sessionOf } from './hook.ts';
import { news } from './news.ts';
import { findOutages, once } from './outages.ts';
import { sweep } from './sweep.ts';

export type Proposal = Omit<Spawn, 'depth'>;

interface About extends Whose {
  name?: string;
  resumes?: string;
  mentions?: string[];
  main?: string;
  formatted?: boolean;
}

export function gate(
  hook: Hook,
  change: Change,
  event: Common & { call: string },
  proposal: Proposal,
  about: About,
): Reply {
  const { table, voice } = hook;
  const { state } = change;
  const id = hash('spawn', event.session, event.call);
  const spawn = {
    ...proposal,
    depth: event.agent || hook.env.RUNGS_LAUNCH ? (agentOf(state.repo, event.agent)?.depth ?? 1) + 1 : 1,
  };
  function weigh() {
    // Neither a call that is delivered again nor an agent that is resumed competes with its own slot.
    const others = state.repo.slots.filter((slot) => slot.id !== id && !(slot.agent && slot.agent === about.resumes));
    const repo = { ...state.repo, slots: others };
    const step = stepOf(hook, { ...change, state: { ...state, repo } }, about);
    return { step, decision: decide(step, spawn) };
  }

  findOutages(hook, change, event.session);
  let { step, decision } = weigh();
  // Looking for agents that are gone costs time, so it waits until they would be in the way.
  if (decision.rule === 'live-cap' || decision.needs?.limits.length) {
    sweep(table, change);
    ({ step, decision } = weigh());
  }
  const said = toAgent(step, decision, voice);
  const notice = table.mode === 'enforce' && clientNotice(spawn, decision, hook.rungs);
  const message = joined(
    toPerson(step, spawn, decision, voice),
    notice && once(change, about.task, hash(notice)) && notice,
    ...tableNotices(hook).map((notice) => `Rungs: ${notice}`),
  );
  const { client, door, depth, role, type, asked, implied, tags } = spawn;
  const { why, lowered, lacking, ...decided } = decision;
  const unbriefed = role !== 'review' && step.job.position.failures.length === 0 && !step.job.position.stall;
  change.add({
    id,
    kind: 'spawn',
    ...about,
    ...sessionOf(hook, event),
    ...{
      client,
      call: event.call,
      door,
      depth,
      role,
      type,
      mode: table.mode,
      asked,
      implied,
      reason: tags.above ?? tags.below,
    },
    ...decided,
  });

  const { action, runs } = decision;
  if (table.mode === 'enforce' && action === 'deny') return { deny: said, message };
  if (table.mode === 'enforce' && action === 'ask')
    return { ask: said, rewrite: spawn.canRewrite ? runs : undefined, runs, message };
  const told = news(hook, change, event, about.task);
  if (table.mode === 'warn') return { message: joined(told.message, message) };
  return {
    unbriefed,
    rewrite: action === 'rewrite' ? runs : undefined,
    runs,
    context: joined(told.context, said),
    message: joined(told.message, message),
  };
}
