// Clients do not report every end. This finds what became of the agents and spawns that still look open.
import { statSync } from 'node:fs';
import { hash } from '../base/hash.ts';
import { clients } from '../clients/index.ts';
import { neverStarted, refusalOf } from '../clients/refusals.ts';
import type { Agent, Slot } from '../ladder/state.ts';
import type { Change } from '../ledger/ledger.ts';
import { isGone, reconcile } from '../ledger/liveness.ts';
import type { Table } from '../table/schema.ts';

/** `idleSession` has just said that nothing in it is running. The `stopping` agent's end is being reported. */
export function sweep(
  table: Table,
  change: Change,
  { idleSession, stopping }: { idleSession?: string; stopping?: string } = {},
): void {
  const { repo } = change.state;
  linkAgents(change);
  reconcile(change);
  for (const agent of repo.agents.filter((it) => it.state === 'live' && it.agent !== stopping)) {
    const fate = agent.transcript && clients[agent.client].transcripts.fate(agent.transcript, agent.at);
    if (fate || agent.session === idleSession || isAbandoned(table, change, agent))
      endAgent(change, agent, fate || 'lost');
  }
  for (const slot of repo.slots.filter(
    ({ agent }) => !repo.agents.some((it) => it.agent === agent && it.state === 'live'),
  )) {
    const refused = refusalOf(slot);
    if (refused || slot.session === idleSession || isAbandoned(table, change, { at: slot.at, pid: slot.pid }))
      change.add(neverStarted(slot, refused));
  }
}

/** Its client is dead, or it has shown no sign of life for the table's `lost_minutes`. */
export function isAbandoned(
  table: Table,
  { now }: Change,
  it: { at: string; pid?: number; transcript?: string },
): boolean {
  const written = (it.transcript && statSync(it.transcript, { throwIfNoEntry: false })?.mtimeMs) || 0;
  return (
    (it.pid !== undefined && isGone(it.pid)) || now - Math.max(Date.parse(it.at), written) > table.lost_minutes * 60_000
  );
}

export function endAgent(change: Change, { task, agent, session, starts }: Agent, outcome: 'error' | 'lost'): void {
  change.add({ id: hash('lost', session, agent, starts), kind: 'stop', task, agent, outcome });
}

export const freeSlot = ({ add }: Change, slot: Slot): void => void add(neverStarted(slot));

/** An agent's start does not say which spawn it came from. Its transcript does, sooner or later. */
export function linkAgents(change: Change): void {
  for (const agent of change.state.repo.agents.filter(({ state, spawn }) => state === 'live' && !spawn)) {
    const slot = slotOf(change, agent);
    if (slot) link(change, slot, agent.agent);
  }
}

export function slotOf(
  change: Change,
  { client, session, transcript, agent }: Pick<Agent, 'client' | 'session' | 'transcript' | 'agent'>,
): Slot | undefined {
  const slots = change.state.repo.slots.filter((slot) => slot.session === session);
  const linked = slots.find((slot) => slot.agent === agent);
  const origin = !linked && slots.length > 0 && clients[client].transcripts.origin(transcript);
  if (!origin) return linked;
  return slots.find(
    (slot) => !slot.agent && slot.call === (origin.call ?? slot.call) && slot.name === (origin.name ?? slot.name),
  );
}

/** The client starts a spawn that raised its dialog only on a yes, so the link is the proof of the grant. */
export function link(change: Change, slot: Slot, agent: string): void {
  const { id, task, asks: needs } = slot;
  if (needs) change.add({ id: hash('grant', id), kind: 'grant', task, ...needs, via: 'dialog' });
  change.add({ id: hash('link', id), kind: 'link', task, spawn: id, agent });
}
