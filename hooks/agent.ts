// A sub-agent's start and stop: the briefing, the claim and the verdict.
import { statSync } from 'node:fs';
import { hash } from '../base/hash.ts';
import type { Outcome } from '../checks/verdict.ts';
import type { EventOf, Reply } from '../clients/client.ts';
import { agentOf } from '../ladder/agents.ts';
import { briefing, reviewerBriefing } from '../ladder/brief.ts';
import { roleOf } from '../ladder/gate/roles.ts';
import { rungFor } from '../ladder/limits.ts';
import type { Agent } from '../ladder/state.ts';
import { stepOf, whichTask } from '../ledger/context.ts';
import type { Change } from '../ledger/ledger.ts';
import { saveLog } from '../ledger/logs.ts';
import { accountsOf } from '../ledger/notes.ts';
import { differs, locate, rungName, showChoice } from '../table/models.ts';
import type { Role } from '../table/names.ts';
import { bill } from './bill.ts';
import { type Hook, joined, sessionOf, treeOf } from './hook.ts';
import { news } from './news.ts';
import { endAgent, freeSlot, link, slotOf, sweep } from './sweep.ts';

export async function onSpawned(hook: Hook, event: EventOf<'spawned'>): Promise<Reply> {
  const reply = await hook.ledger.update((change) => {
    const find = () =>
      change.state.repo.slots.find(({ session, call }) => session === event.session && call === event.call);
    const slot = find();
    if (slot && event.child) link(change, slot, event.child);
    if (slot && event.failed) {
      sweep(hook.table, change);
      const agent = agentOf(change.state.repo, find()?.agent);
      if (agent) endAgent(change, agent, 'error');
      else if (find()) freeSlot(change, slot);
    }
    return news(hook, change, event, slot?.task);
  });
  return { ...reply, rest: event.failed ? () => bill(hook) : undefined };
}

export async function onStart(hook: Hook, event: EventOf<'start'>): Promise<Reply> {
  const { table, ledger, place } = hook;
  const { agent, type, transcript } = event;
  const session = sessionOf(hook, event);

  const { context, ...start } = await ledger.update((change) => {
    sweep(table, change);
    const { repo } = change.state;
    const known = agentOf(repo, agent);
    const slot = slotOf(change, { ...session, agent });
    if (slot) link(change, slot, agent);
    // Until the link is known, it may be any waiting spawn of its type.
    const origins = known
      ? [known]
      : slot
        ? [slot]
        : repo.slots.filter((it) => it.session === event.session && !it.agent && it.type === type);
    const { role, name, task } = origins[0] ?? {
      role: roleOf(table, { type }),
      name: undefined,
      ...whichTask(hook, change),
    };
    const from =
      origins.length === 0 && transcript ? statSync(transcript, { throwIfNoEntry: false })?.size : known?.from;
    const context = brief(hook, change, role, [...new Set([task, ...origins.map((it) => it.task)])]);
    return { ...session, agent, task, role, type, name, from, worktree: place.worktree, branch: place.branch, context };
  });

  // The tree must be read before the agent's first tool call, but its first request need not wait for that.
  async function rest(): Promise<void> {
    const tree = start.role === 'write' ? await treeOf(hook) : undefined;
    await ledger.update((change) => {
      const known = agentOf(change.state.repo, agent);
      if (known?.state !== 'live')
        beginTurn(change, { ...start, starts: known?.starts ?? 0 }, tree && { id: tree.id, code: tree.code() });
    });
  }
  return { context, rest };
}

type Start = Omit<Agent, 'v' | 'id' | 'at' | 'kind' | 'state'>;

export function beginTurn(change: Change, start: Start, tree: Agent['tree']): void {
  const { task, client, session, pid, transcript, role, type, name, agent, worktree, branch, from } = start;
  const facts = { task, client, session, pid, transcript, role, type, name, agent, worktree, branch, from, tree };
  change.add({ id: hash('start', session, agent, start.starts), kind: 'start', ...facts });
}

function brief(hook: Hook, change: Change, role: Role, keys: string[]): string | undefined {
  const { table } = hook;
  if (role === 'read' || (role === 'write' && table.mode === 'warn')) return undefined;
  const max_chars = Math.floor(table.briefing.max_chars / keys.length) - (keys.length > 1 ? 100 : 0);
  const shared = { ...table, briefing: { ...table.briefing, max_chars } };
  const text = joined(
    ...keys.map((key) => {
      const { task } = stepOf(hook, change, key);
      if (role === 'review') return reviewerBriefing(shared, task);
      return briefing(shared, task, accountsOf);
    }),
  );
  return (
    text && joined(keys.length > 1 && `Spawns for several tasks started together. Use only what concerns yours.`, text)
  );
}

export async function onStop(hook: Hook, event: EventOf<'stop'>): Promise<Reply> {
  const { table, ledger, client } = hook;
  const { ran, said, turn, failed } = event;
  // Clients also stop helpers of their own, which were never started.
  const known = agentOf((await ledger.read()).state.repo, event.agent);
  if (!known) return {};
  const tree = known.role === 'read' ? undefined : await treeOf(hook, known.worktree);
  const id = hash('stop', event.session, event.agent, turn ?? known.starts);
  const log =
    said && !failed && known.role !== 'read' ? saveLog(ledger.logFolder(), hash(id, said), said, table) : undefined;
  const verdict =
    known.role === 'review' && !failed ? (await import('../checks/verdict.ts')).readVerdict(said, table) : undefined;

  const reply = await ledger.update((change) => {
    sweep(table, change, { stopping: event.agent });
    const agent = agentOf(change.state.repo, event.agent) ?? known;
    if (agent.state === 'done' && turn !== agent.turn) beginTurn(change, agent, agent.tree);
    if (verdict && (verdict.result || !agent.gaveVerdict)) addVerdict(change, agent, verdict, tree?.id, log);

    const { task, role, decided } = agent;
    const near = rungFor(table, stepOf(hook, change, task).task, role);
    const spot = locate(table, client.name, role, ran, near);
    const mismatch = decided && differs(table, client.name, decided, ran);
    change.add({
      id,
      kind: 'stop',
      ...{ task, agent: agent.agent, outcome: failed ? 'error' : 'done', turn, decided, ran, log },
      tree: tree && { id: tree.id, code: tree.code() },
      rung: spot && rungName(table, spot.rung),
      mismatch: mismatch || undefined,
    });
    return mismatch
      ? {
          message: `Rungs: a sub-agent ran on ${showChoice(ran)}, not on the ${showChoice(decided)} that was decided. A setting or variable of the client overrides it.`,
        }
      : {};
  });
  // Not left for later: a client may exit as soon as it has its answer.
  await bill(hook, { agent: event.agent, transcript: event.transcript });
  return reply;
}

/** A verdict from anyone but a reviewer is prose. */
export async function onVerdict(hook: Hook, event: EventOf<'verdict'>): Promise<Reply> {
  const agent = agentOf((await hook.ledger.read()).state.repo, event.agent);
  const verdict = agent?.role === 'review' && (await import('../checks/verdict.ts')).outcomeOf(event.verdict);
  if (!agent || !verdict) return {};
  const tree = await treeOf(hook);
  await hook.ledger.update((change) => {
    sweep(hook.table, change);
    addVerdict(change, agentOf(change.state.repo, event.agent) ?? agent, verdict, tree?.id);
  });
  return {};
}

/** What a sub-agent says of its own cost is not taken: its transcript knows better. */
function addVerdict(
  change: Change,
  agent: Agent,
  { cost_usd, launches, ...verdict }: Outcome,
  tree?: string,
  log?: string,
): void {
  const { task, worktree, session, starts } = agent;
  const id = hash('verdict', session, agent.agent, starts, verdict);
  change.add({
    id,
    kind: 'check',
    task,
    worktree,
    source: 'agent',
    agent: agent.agent,
    tree,
    log,
    execution: 'COMPLETED',
    ...verdict,
  });
}
