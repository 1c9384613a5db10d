// The life of a spawn: a slot is taken with the decision, an agent starts in it, and its end frees it.

import { keepLatest } from '../base/lists.ts';
import type { ClientName } from '../table/names.ts';
import { agentEnded } from './claims.ts';
import { answered, wasSaid } from './outages.ts';
import type { ReceiptOf } from './receipt.ts';
import { sessionOf } from './seats.ts';
import type { Agent, Effect, Repo, Slot, Step } from './state.ts';
import { agentOf } from './state.ts';

const MAX_ENDED_AGENTS = 48;

const MAX_MENTIONS = 200;

export function spawned(step: Step, receipt: ReceiptOf<'spawn'>): void {
  const {
    state: { repo },
    task,
    job,
  } = step;
  const { trace, asked, mentions = [], runs, needs, ...slot } = receipt;
  const enforced = slot.mode === 'enforce';
  const once = saidOnce(receipt);
  if (once) wasSaid(repo, once);
  if (slot.door !== 'launch') {
    const session = heardFrom(repo, receipt);
    if (slot.role === 'write') session.mentions = [...new Set([...session.mentions, ...mentions])].slice(-MAX_MENTIONS);
    job.class = undefined;
  }
  if (enforced && needs) task.waiting = { ...needs, writer: slot.role === 'write' };
  if (enforced && slot.action === 'deny') return;
  const revived = slot.door === 'revive' && agentOf(repo, slot.resumes);
  if (revived) revived.ran = slot.implied;
  // Through these doors Rungs sees no agent start or end. A launched review is counted by its guarded run.
  if (['shell', 'workflow', 'revive'].includes(slot.door) || (slot.door === 'launch' && slot.role === 'review')) return;
  if (isReview(slot)) job.launches++;
  const held = enforced && { decided: runs, asks: slot.action === 'ask' ? needs : undefined };
  if (slot.resumes) repo.slots = repo.slots.filter(({ agent }) => agent !== slot.resumes);
  repo.slots.push({ ...slot, agent: slot.resumes, ...held });
}

const isReview = ({ role, light }: Pick<Slot, 'role' | 'light'>) => role === 'review' && !light;

/** The name under which the person is told of a spawn only once, if it has one. */
export function saidOnce({
  rule,
  client,
  type,
  unpinned,
  mode,
}: Pick<Slot, 'rule' | 'client' | 'type' | 'unpinned' | 'mode'>) {
  if (rule === 'foreign-provider') return client;
  return unpinned && mode === 'enforce' ? `${client} ${type}` : undefined;
}

/** Takes in what a call shows of its session's main agent. */
export function heardFrom(
  repo: Repo,
  { session: id, main, client }: { session: string; main?: string; client?: ClientName },
) {
  const session = sessionOf(repo, id);
  return Object.assign(session, { rung: main ?? session.rung, client: client ?? session.client });
}

export function linked(repo: Repo, { spawn, agent }: ReceiptOf<'link'>): void {
  const slot = repo.slots.find(({ id }) => id === spawn);
  if (!slot) return;
  slot.agent = agent;
  const known = agentOf(repo, agent);
  if (!known) return;
  adopt(known, slot);
  // The client's word that an agent was launched can arrive after a quick agent's end.
  if (known.state !== 'live') repo.slots = repo.slots.filter((it) => it !== slot);
}

export function started(repo: Repo, receipt: ReceiptOf<'start'>): void {
  const known = agentOf(repo, receipt.agent);
  if (known?.state === 'live') return;
  const agent: Agent = {
    ...known,
    ...receipt,
    state: 'live',
    starts: (known?.starts ?? 0) + 1,
    seq: repo.seq,
    gaveVerdict: false,
    movedAt: undefined,
    haltedOn: undefined,
  };
  const slot = repo.slots.find((it) => it.agent === agent.agent && !it.resumes);
  if (slot) adopt(agent, slot);
  repo.agents = [...repo.agents.filter((it) => it !== known), agent];
}

function adopt(agent: Agent, slot: Slot): void {
  agent.spawn = slot.id;
  agent.call = slot.call;
  agent.task = slot.task;
  agent.depth = slot.depth;
  agent.name ??= slot.name;
  if (!slot.resumes) agent.implied = slot.implied;
  // In warn mode the decided rung is not the one that it runs on.
  if (slot.mode === 'enforce') Object.assign(agent, { decided: slot.decided ?? agent.decided, rung: slot.rung });
}

export function stopped(step: Step, stop: ReceiptOf<'stop'>): Effect {
  const { state, task, job } = step;
  const { repo } = state;
  const agent = agentOf(repo, stop.agent);
  const freed = repo.slots.filter((slot) => slot.id === stop.spawn || (stop.agent && slot.agent === stop.agent));
  repo.slots = repo.slots.filter((slot) => !freed.includes(slot));
  if (!agent) {
    if (stop.declined) task.waiting = undefined;
    job.launches = Math.max(0, job.launches - freed.filter(isReview).length);
    return {};
  }
  // A client can report one end several times. An agent that was given up for lost may still end well.
  if (agent.state !== 'live' && !(agent.state === 'lost' && stop.outcome === 'done')) return {};

  Object.assign(agent, {
    state: stop.outcome,
    ran: stop.ran ?? agent.ran,
    turn: stop.turn,
    rung: stop.rung ?? agent.rung,
    owed: true,
    endedAt: step.now,
    reserve_usd: freed.reduce((sum, slot) => sum + (slot.reserve_usd ?? 0), agent.reserve_usd ?? 0),
  });
  if (stop.mismatch) task.mismatches++;
  else if (stop.outcome === 'done') answered(repo, agent);
  const ended = keepLatest(
    repo.agents.filter((it) => it.state !== 'live'),
    agent,
    MAX_ENDED_AGENTS,
    (it) => it === agent,
  );
  repo.agents = [...ended, ...repo.agents.filter((it) => it.state === 'live')];
  const effect = agentEnded(step, agent, stop);
  agent.tree = stop.tree ?? agent.tree;
  return effect;
}
