// A sub-agent's start: which spawn it came from, its briefing, and the tree that it starts on.
import { statSync } from 'node:fs';
import { hash } from '../base/hash.ts';
import type { EventOf, Reply } from '../clients/client.ts';
import { roleOf } from '../ladder/gate/roles.ts';
import type { Whose } from '../ladder/seats.ts';
import { type Agent, agentOf, type Slot } from '../ladder/state.ts';
import { briefReviewer, briefWriter } from '../ledger/briefings.ts';
import { stepOf, whichTask } from '../ledger/context.ts';
import type { Change } from '../ledger/ledger.ts';
import { type Hook, joined, sessionOf } from './hook.ts';
import { treeIds } from './machine.ts';
import { link, slotOf, sweep } from './sweep.ts';

type Origin = Whose & Pick<Slot, 'role' | 'name' | 'formatted'>;

export async function onStart(hook: Hook, event: EventOf<'start'>): Promise<Reply> {
  const { table, ledger, place } = hook;
  const { agent, type, transcript } = event;
  const session = sessionOf(hook, event);

  const { context, runs, ...start } = await ledger.update((change) => {
    sweep(table, change);
    const { repo } = change.state;
    const known = agentOf(repo, agent);
    const slot = slotOf(change, { ...session, agent });
    if (slot) link(change, slot, agent);
    // Until the link is known, it may be any waiting spawn of its type. A teammate's type is its name.
    const waiting = repo.slots.filter(
      (it) => it.session === event.session && !it.agent && [it.type, it.name].includes(type),
    );
    const origins: Origin[] = known ? [{ ...known, formatted: true }] : slot ? [slot] : waiting;
    const origin: Origin = origins[0] ?? {
      role: roleOf(table, { type }),
      ...whichTask(hook, change, { session: event.session }),
    };
    const { role, name, task, worktree = place.worktree } = origin;
    const from =
      origins.length === 0 && transcript ? statSync(transcript, { throwIfNoEntry: false })?.size : known?.from;
    // A client names its throwaway worktree after the agent.
    const where =
      place.worktree.endsWith(`agent-${agent}`) && !known ? { worktree: place.worktree, home: worktree } : { worktree };
    const context = brief(hook, change, [origin, ...origins]);
    const runs = table.mode === 'enforce' ? known?.decided : undefined;
    return { ...session, agent, task, role, type, name, from, ...where, branch: place.branch, context, runs };
  });

  // The tree must be read before the agent's first tool call, but its first request need not wait for that.
  async function later(): Promise<void> {
    const tree = await startingTree(hook, start);
    await ledger.update((change) => {
      const known = agentOf(change.state.repo, agent);
      if (known?.state !== 'live') beginTurn(change, { ...start, starts: known?.starts ?? 0 }, tree);
    });
  }
  return { context, runs, later };
}

/** A writer's claim is measured from it, and a reviewer's verdict is about it. */
export const startingTree = async ({ machine }: Hook, { role, worktree }: Pick<Agent, 'role' | 'worktree'>) =>
  role === 'write' || role === 'review' ? treeIds(machine, worktree) : undefined;

type Start = Omit<Agent, 'v' | 'id' | 'at' | 'kind' | 'state' | 'seq'>;

export function beginTurn(change: Change, start: Start, tree: Agent['tree']): void {
  const { task, client, session, pid, transcript, role, type, name, agent, worktree, home, branch, from } = start;
  const facts = { task, client, session, pid, transcript, role, type, name, agent, worktree, home, branch, from, tree };
  change.add({ id: hash('start', session, agent, start.starts), kind: 'start', ...facts });
}

function brief(hook: Hook, change: Change, origins: Origin[]): string | undefined {
  const { table } = hook;
  const briefed = origins.filter(({ role }) => role === 'review' || (role === 'write' && table.mode !== 'warn'));
  const kinds = [...new Map(briefed.map((it) => [`${it.role} ${it.task}`, it])).values()];
  const max_chars = Math.floor(table.briefing.max_chars / kinds.length) - (kinds.length > 1 ? 100 : 0);
  const shared = { ...hook, table: { ...table, briefing: { ...table.briefing, max_chars } } };
  const owesJson = origins.map(({ role, formatted }) => role === 'review' && !formatted);
  const asks = owesJson.every(Boolean) ? 'yes' : owesJson.some(Boolean) ? 'maybe' : 'no';
  const text = joined(
    ...kinds.map((it) => {
      const { job } = stepOf(hook, change, it);
      return it.role === 'review' ? briefReviewer(shared, job, asks) : briefWriter(shared, job);
    }),
  );
  const several = new Set(kinds.map(({ task }) => task)).size > 1;
  return text && joined(several && `Spawns for several tasks started together. Use only what concerns yours.`, text);
}
