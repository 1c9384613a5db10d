// More work for an agent that is not at work: it keeps its model, and starts a new attempt.
import type { EventOf, Reply } from '../clients/client.ts';
import type { Agent, Repo } from '../ladder/state.ts';
import { whichTask } from '../ledger/context.ts';
import { gate, type Proposal } from './gate.ts';
import type { Hook } from './hook.ts';
import { lacksOf } from './outages.ts';
import { beginTurn, startingTree } from './start.ts';
import { sweep } from './sweep.ts';

type Target = Partial<Pick<Agent, 'agent' | 'task' | 'worktree' | 'type' | 'name' | 'implied' | 'decided' | 'ran'>> &
  Pick<Agent, 'role'>;

export async function onResume(hook: Hook, event: EventOf<'resume'>): Promise<Reply> {
  const { session, pid, target, parent = {}, canAsk } = event;
  const { repo } = (await hook.ledger.read()).state;
  const known = findAgent(repo, session, target);
  // One that was at work in an earlier run of the client has ended with it.
  if (known?.state === 'live' && known.pid === pid) return {};
  const found = known ?? unseen(repo, event);
  if (!found) return {};
  const tree = known && (await startingTree(hook, known));

  return hook.ledger.update((change) => {
    if (known?.state === 'live') sweep(hook.table, change);
    const agent = findAgent(change.state.repo, session, target) ?? known;
    const it: Target = agent ?? found;
    const { role, type, name, decided, ran = decided ?? it.implied ?? {} } = it;
    const spawn: Proposal = {
      ...{ client: hook.client.name, door: 'resume', role, type, asked: {}, tags: {}, canAsk, canRewrite: false },
      implied: type === 'fork' ? (event.held && decided) || parent : ran,
      lacks: lacksOf(hook, event),
    };
    const whose = it.task
      ? { task: it.task, session, worktree: it.worktree }
      : whichTask(hook, change, { session, agent: event.agent, isSpawn: true });
    const reply = gate(hook, change, event, spawn, { ...whose, name, resumes: it.agent });
    if (agent && !reply.deny && !reply.ask) beginTurn(change, { ...agent, pid }, tree);
    return reply;
  });
}

/** By its id, or by the name that it was given. A teammate's type is its address, which differs if that name was taken. */
export function findAgent(repo: Repo, session: string, target: string): Agent | undefined {
  const address = addressOf(target);
  const own = repo.agents.filter((it) => it.session === session);
  const isRenamed = ({ name, type = '' }: Agent) => type.startsWith(`${name}`) && addressOf(type) === address;
  return (
    own.findLast((it) => it.agent === target) ??
    own.findLast((it) => it.name && isRenamed(it)) ??
    own.findLast((it) => it.name && addressOf(it.name) === address)
  );
}

/** A teammate in a terminal pane is another process, known only by its slot. A fork may be older than the ledger's memory. */
function unseen(repo: Repo, { session, target, fork }: EventOf<'resume'>): Target | undefined {
  const inPane = repo.slots.findLast(
    (it) => it.session === session && it.agent?.includes('@') && addressOf(it.agent) === addressOf(target),
  );
  return inPane ?? (fork ? { agent: target, role: 'write', type: 'fork' } : undefined);
}

/** Of `/root/name` in Codex, or of `name@team` in Claude Code. */
const addressOf = (target: string) => target.replace(/^.*\/|^@|@.*/g, '').toLowerCase();
