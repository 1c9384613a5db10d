// Before a spawn: decide, and take the slot in the same locked step.
import type { Common, EventOf, Reply } from '../clients/client.ts';
import { decide, type Spawn } from '../ladder/decide.ts';
import { mentionsIn } from '../ladder/findings.ts';
import { roleOf } from '../ladder/models.ts';
import { hasSeen } from '../ladder/replay.ts';
import type { Agent, Repo } from '../ladder/state.ts';
import { splitName } from '../ladder/tags.ts';
import type { TaskRef } from '../ladder/task.ts';
import { hash } from '../ladder/text.ts';
import { toAgent, toPerson } from '../ladder/words.ts';
import { stepOf, tableNotices, whichTask } from '../ledger/context.ts';
import type { Change } from '../ledger/ledger.ts';
import { beginTurn } from './agent.ts';
import { type Hook, joined, sessionOf, treeOf } from './hook.ts';
import { news } from './news.ts';
import { linkAgents } from './sweep.ts';

export async function onSpawn(hook: Hook, event: EventOf<'spawn'>): Promise<Reply> {
  const { client, table, env, ledger } = hook;
  const { asked, tags, canRewrite, canAsk, type, name, prompt } = event;
  const role = roleOf(table, [type, name && splitName(name).name]);
  const spawn: Spawn = {
    ...(await client.resolve(event, table, env)),
    ...{ client: client.name, role, asked, tags, canRewrite, canAsk },
    parentModel: event.parent.model,
    fixed: event.fork ? 'fork' : undefined,
  };
  return ledger.update((change) => {
    if (event.agent) linkAgents(change);
    const ref = whichTask(hook, change, { tag: tags.task, agent: event.agent, isCheck: role === 'review' });
    const mentions = mentionsIn(prompt, stepOf(hook, change, ref.task).task, table);
    return gate(hook, change, event, spawn, {
      ...ref,
      type,
      name,
      mentions: mentions.length > 0 ? mentions : undefined,
    });
  });
}

/** A finished agent that is given more work keeps its model, and starts a new attempt. */
export async function onResume(hook: Hook, event: EventOf<'resume'>): Promise<Reply> {
  const find = (repo: Repo) => findAgent(repo, event.session, event.target);
  const known = find((await hook.ledger.read()).state.repo);
  if (!known || known.state === 'live') return {};
  const tree =
    known.role === 'write' ? await treeOf({ ...hook, place: { ...hook.place, worktree: known.worktree } }) : undefined;

  return hook.ledger.update((change) => {
    const agent = find(change.state.repo) ?? known;
    const { task, role, type, name, ran = agent.decided ?? {} } = agent;
    const spawn: Spawn = {
      client: agent.client,
      role,
      asked: {},
      implied: ran,
      tags: {},
      fixed: 'resume',
      canRewrite: false,
      canAsk: event.canAsk,
    };
    const reply = gate(hook, change, event, spawn, { task, type, name, resumes: agent.agent });
    if (!reply.deny && !reply.ask) beginTurn(change, agent, tree && { id: tree.id, code: tree.code() });
    return reply;
  });
}

export const findAgent = (repo: Repo, session: string, target: string): Agent | undefined =>
  repo.agents.findLast((it) => it.session === session && (it.agent === target || it.name === target.split('/').at(-1)));

interface About extends TaskRef {
  type?: string;
  name?: string;
  resumes?: string;
  mentions?: string[];
}

function gate(hook: Hook, change: Change, event: Common & { call: string }, spawn: Spawn, about: About): Reply {
  const { table, voice } = hook;
  const { repo } = change.state;
  const id = hash('spawn', event.session, event.call);
  // A call that is delivered again must not compete with its own slot.
  const slots = hasSeen(change.state, id) ? repo.slots.filter((slot) => slot.id !== id) : repo.slots;
  const step = stepOf(hook, { ...change, state: { ...change.state, repo: { ...repo, slots } } }, about.task);
  const depth = (repo.agents.find(({ agent }) => agent === event.agent)?.depth ?? Number(Boolean(event.agent))) + 1;

  const decision = decide(step, spawn);
  const said = toAgent(step, decision, voice);
  const message = joined(
    toPerson(step, spawn, decision, voice),
    ...tableNotices(hook).map((notice) => `Rungs: ${notice}`),
  );
  const { role, asked, implied, tags } = spawn;
  change.add({
    id,
    kind: 'spawn',
    ...about,
    ...sessionOf(hook, event),
    ...{ call: event.call, depth, role, mode: table.mode, asked, implied, reason: tags.above ?? tags.below },
    ...decision,
  });

  const { action, runs } = decision;
  if (table.mode === 'enforce' && action === 'deny') return { deny: said, message };
  if (table.mode === 'enforce' && action === 'ask')
    return { ask: said, rewrite: spawn.canRewrite ? runs : undefined, message };
  const told = news(hook, change, event, about.task);
  if (table.mode === 'warn') return { message: joined(told.message, message) };
  return {
    rewrite: action === 'rewrite' ? runs : undefined,
    context: joined(told.context, said),
    message: joined(told.message, message),
  };
}
