// The life of a spawn: a slot is taken with the decision, an agent starts in it, and its end frees it.

import { keepLatest } from '../base/lists.ts';
import { writerEnded, writerStarted } from './claims.ts';
import { mention } from './findings.ts';
import type { ReceiptOf } from './receipt.ts';
import { addUp, spend, totalUsd } from './spend.ts';
import type { Agent, Effect, Repo, Slot, Step } from './state.ts';

const MAX_ENDED_AGENTS = 48;

export const agentOf = (repo: Repo, id: string | undefined): Agent | undefined =>
  repo.agents.find(({ agent }) => agent === id);

export function spawned({ state: { repo }, task }: Step, slot: ReceiptOf<'spawn'>): void {
  const enforced = slot.mode === 'enforce';
  if (slot.rule === 'foreign-provider' && !repo.foreign.includes(slot.client)) repo.foreign.push(slot.client);
  if (slot.mentions) mention(task, slot.mentions);
  if (enforced && slot.needs) task.waiting = slot.needs;
  if (enforced && slot.action === 'deny') return;
  const revived = slot.door === 'revive' && agentOf(repo, slot.resumes);
  if (revived) revived.ran = slot.implied;
  // Through these doors Rungs sees no agent start or end. A launched review is counted by its guarded run.
  if (['shell', 'workflow', 'revive'].includes(slot.door) || (slot.door === 'launch' && slot.role === 'review')) return;
  if (slot.role === 'review') task.launches++;
  const {
    id,
    at,
    named,
    client,
    session,
    pid,
    transcript,
    call,
    role,
    type,
    name,
    depth,
    resumes,
    needs,
    reserve_usd,
  } = slot;
  const held = enforced ? slot : undefined;
  repo.slots.push({
    id,
    at,
    task: task.key,
    named,
    client,
    session,
    pid,
    transcript,
    call,
    role,
    type,
    name,
    depth,
    resumes,
    reserve_usd,
    agent: resumes,
    rung: slot.rung,
    decided: held?.runs,
    asks: held?.action === 'ask' ? needs : undefined,
  });
}

export function linked({ state: { repo } }: Step, { spawn, agent }: ReceiptOf<'link'>): void {
  const slot = repo.slots.find(({ id }) => id === spawn);
  if (!slot) return;
  slot.agent = agent;
  const known = agentOf(repo, agent);
  if (!known) return;
  adopt(known, slot);
  // The client's word that an agent was launched can arrive after a quick agent's end.
  if (known.state !== 'live') repo.slots = repo.slots.filter((it) => it !== slot);
}

export function started({ state }: Step, receipt: ReceiptOf<'start'>): void {
  const { repo } = state;
  const known = agentOf(repo, receipt.agent);
  if (known?.state === 'live') return;
  const agent: Agent = { ...known, ...receipt, state: 'live', starts: (known?.starts ?? 0) + 1, gaveVerdict: false };
  const slot = repo.slots.find((it) => it.agent === agent.agent && !it.resumes);
  if (slot) adopt(agent, slot);
  repo.agents = [...repo.agents.filter((it) => it !== known), agent];
  if (agent.role === 'write') writerStarted(state, agent);
}

function adopt(agent: Agent, slot: Slot): void {
  agent.spawn = slot.id;
  agent.task = slot.task;
  agent.depth = slot.depth;
  if (!slot.decided) return;
  agent.decided = slot.decided;
  agent.rung = slot.rung;
}

export function stopped(step: Step, stop: ReceiptOf<'stop'>): Effect {
  const { state, task } = step;
  const { repo } = state;
  const agent = agentOf(repo, stop.agent);
  const freed = repo.slots.filter((slot) => slot.id === stop.spawn || (stop.agent && slot.agent === stop.agent));
  repo.slots = repo.slots.filter((slot) => !freed.includes(slot));
  if (!agent) {
    task.launches = Math.max(0, task.launches - freed.filter(({ role }) => role === 'review').length);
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
  const ended = keepLatest(
    repo.agents.filter((it) => it.state !== 'live'),
    agent,
    MAX_ENDED_AGENTS,
    (it) => it === agent,
  );
  repo.agents = [...ended, ...repo.agents.filter((it) => it.state === 'live')];
  const effect = agent.role === 'write' ? writerEnded(step, agent, stop) : {};
  agent.tree = stop.tree ?? agent.tree;
  return effect;
}

export function billed(
  { state, task }: Step,
  { agent: id, role, rung, models, unknown, bytes }: ReceiptOf<'cost'>,
): void {
  const agent = agentOf(state.repo, id);
  spend(task, role, rung, totalUsd(models));
  if (unknown) task.spend.unknown++;
  // An agent that was cut short frees what it reserved.
  if (unknown && (agent?.state === 'done' || models.length > 0)) task.spend.held += agent?.reserve_usd ?? 0;
  if (agent)
    Object.assign(agent, {
      owed: false,
      billedBytes: bytes,
      reserve_usd: undefined,
      billed: addUp([...(agent.billed ?? []), ...models]),
    });
}
