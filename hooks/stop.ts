// A sub-agent's end: what it did, which makes a claim, and what it said, which may be a verdict.
import { hash } from '../base/hash.ts';
import type { Outcome } from '../checks/verdict.ts';
import type { Common, EventOf, Reply } from '../clients/client.ts';
import { codeChanged } from '../ladder/claims.ts';
import { rungFor } from '../ladder/limits.ts';
import { type Agent, agentOf } from '../ladder/state.ts';
import { stepOf } from '../ledger/context.ts';
import type { Change } from '../ledger/ledger.ts';
import { differs, locate, rungName, showChoice } from '../table/models.ts';
import { type Hook, joined } from './hook.ts';
import { idleWriters, wroteBy } from './idle.ts';
import { treeIds } from './machine.ts';
import { news } from './news.ts';
import { addOutage } from './outages.ts';
import { beginTurn } from './start.ts';
import { endAgent, freeSlot, link, linkAgents, sweep } from './sweep.ts';

export async function onSpawned(hook: Hook, event: EventOf<'spawned'>): Promise<Reply> {
  const { session, call, child, failed, ended } = event;
  const find = ({ state }: Change) => state.repo.slots.find((it) => it.session === session && it.call === call);
  const linkChild = (change: Change) => {
    const slot = find(change);
    if (slot && child) link(change, slot, child);
    return slot;
  };
  if (ended && child) await hook.ledger.update(linkChild).then(() => endUnreported(hook, event, [child]));

  const reply = await hook.ledger.update((change) => {
    const slot = linkChild(change);
    if (slot && failed) {
      sweep(hook.table, change);
      const agent = agentOf(change.state.repo, find(change)?.agent);
      if (agent) endAgent(change, agent, 'error');
      else if (find(change)) freeSlot(change, slot);
    }
    return news(hook, change, event, slot?.task);
  });
  return { ...reply, later: failed ? () => hook.machine.bill() : undefined };
}

/** An agent that runs out of turns has ended, although the client announces no stop. */
export async function endUnreported(hook: Hook, { session, cwd }: Common, ids: string[]): Promise<void> {
  for (const { agent, state, decided = {}, transcript } of (await hook.ledger.read()).state.repo.agents) {
    if (state === 'live' && ids.includes(agent))
      await onStop(hook, { kind: 'stop', session, cwd, agent, transcript, said: '', ran: decided });
  }
}

export async function onStop(hook: Hook, event: EventOf<'stop'>): Promise<Reply> {
  const { table, ledger, client, machine } = hook;
  const { ran, said, turn, outage } = event;
  const { repo } = (await ledger.read()).state;
  // Clients also stop helpers of their own, which were never started.
  const known = agentOf(repo, event.agent);
  if (!known) return {};
  // One that was stopped at a limit has not said that its work is done.
  const failed = event.failed || known.haltedOn !== undefined;
  // First of all, since the parent may spawn again at once.
  if (outage)
    await ledger.update((change) => {
      linkAgents(change);
      const { id, task, agent, decided } = agentOf(change.state.repo, event.agent) ?? known;
      addOutage(hook, change, {
        id: hash('outage', id),
        task,
        agent,
        model: ran.model ?? decided?.model,
        cause: outage,
      });
    });
  const writes = known.role === 'write';
  const wrote = await wroteBy(hook, { ...known, transcript: event.transcript ?? known.transcript }, said);
  const isNewTurn = known.state === 'done' && turn !== known.turn;
  let tree = writes || wrote || isNewTurn ? await treeIds(machine, known.worktree) : undefined;
  const changed =
    wrote === true
      ? writes || codeChanged(known.tree, tree)
      : wrote === undefined && writes && codeChanged(known.tree, tree);

  const verdict = failed || changed ? undefined : await verdictOf(hook, known, said);
  if (verdict && !known.tree) tree ??= await treeIds(machine, known.worktree);
  const idle = verdict || tree ? await idleWriters(hook, repo, known.worktree, known.agent) : undefined;
  const id = hash('stop', event.session, event.agent, turn ?? known.starts);
  const log = said && !failed && (verdict || tree) ? machine.keep(hash(id, said), said) : undefined;

  const reply = await ledger.update((change) => {
    sweep(table, change, { stopping: event.agent });
    const current = () => agentOf(change.state.repo, event.agent) ?? known;
    if (current().state === 'done' && turn !== current().turn)
      beginTurn(change, current(), writes ? current().tree : tree);
    const agent = current();
    if (verdict && (verdict.result || !agent.gaveVerdict))
      addVerdict(change, agent, { ...verdict, tree: (agent.tree ?? tree)?.id, log, idle });

    const { task, role, decided, worktree, session } = agent;
    const spot = locate(
      table,
      client.name,
      role,
      ran,
      rungFor(stepOf(hook, change, { task, session, worktree }), role),
    );
    const mismatch = decided && differs(table, client.name, decided, ran);
    change.add({
      id,
      kind: 'stop',
      ...{ task, agent: agent.agent, outcome: failed ? 'error' : 'done', turn, decided, ran, log, tree, idle },
      wrote: wrote === !writes ? wrote : undefined,
      rung: spot && rungName(table, spot.rung),
      mismatch: mismatch || undefined,
    });
    return {
      message: joined(
        mismatch &&
          `Rungs: a sub-agent ran on ${showChoice(ran)}, not on the ${showChoice(decided)} that was decided. A setting or variable of the client overrides it, or the client fell back.`,
      ),
    };
  });
  // Not left for later: a client may exit as soon as it has its answer.
  await machine.bill({ agent: event.agent, transcript: event.transcript });
  return reply;
}

/** A BLOCK from any agent that changed no code is a review. Only a reviewer can accept. */
const heeded = ({ role }: Agent, verdict?: Outcome) =>
  role === 'review' || verdict?.result === 'BLOCK' ? verdict : undefined;

const verdictOf = async ({ table }: Hook, agent: Agent, said: string) =>
  heeded(agent, (await import('../checks/verdict.ts')).readVerdict(said, table));

export async function onVerdict(hook: Hook, event: EventOf<'verdict'>): Promise<Reply> {
  const agent = agentOf((await hook.ledger.read()).state.repo, event.agent);
  const verdict = agent && heeded(agent, (await import('../checks/verdict.ts')).outcomeOf(event.verdict));
  if (!agent || !verdict || (await wroteBy(hook, agent))) return {};
  const tree = agent.tree ?? (await hook.machine.tree(agent.worktree));
  await hook.ledger.update((change) => {
    sweep(hook.table, change);
    addVerdict(change, agentOf(change.state.repo, event.agent) ?? agent, { ...verdict, tree: tree?.id });
  });
  return {};
}

/** What a sub-agent says of its own cost is not taken: its transcript knows better. */
function addVerdict(
  change: Change,
  { task, worktree, session, agent, starts, call }: Agent,
  { cost_usd, launches, tree, log, idle, ...verdict }: Outcome & { tree?: string; log?: string; idle?: string[] },
): void {
  const id = hash('verdict', session, agent, starts, verdict);
  const facts = { task, session, worktree, agent, call, tree, log, idle };
  change.add({ id, kind: 'check', ...facts, source: 'agent', execution: 'COMPLETED', ...verdict });
}
