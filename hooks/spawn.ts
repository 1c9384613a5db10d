// Before a spawn: decide, and take the slot in the same locked step.
import type { EventOf, Passage, Reply } from '../clients/client.ts';
import { classReceipt } from '../ladder/classes.ts';
import { mentionsIn } from '../ladder/findings.ts';
import { roleOf } from '../ladder/gate/roles.ts';
import type { Agent, Repo } from '../ladder/state.ts';
import { stepOf, whichTask } from '../ledger/context.ts';
import type { ClientName, Door } from '../table/names.ts';
import { beginTurn } from './agent.ts';
import { classOfSpawn } from './classes.ts';
import { gate, type Proposal } from './gate.ts';
import { type Hook, joined, treeOf } from './hook.ts';
import { linkAgents } from './sweep.ts';

export async function onSpawn(hook: Hook, event: EventOf<'spawn'>): Promise<Reply> {
  const { client, table, env, ledger } = hook;
  const { asked, tags, canRewrite, canAsk, type, name, prompt } = event;
  const { definition, ...resolved } = await client.resolve(event, table, env);
  const role = roleOf(table, { ...event, definition });
  const spawn: Proposal = {
    ...resolved,
    ...{ client: client.name, role, asked, tags, canRewrite, canAsk },
    parentModel: event.parent.model,
    door: 'agent',
    fork: event.fork,
  };
  const { found, problem } = role === 'write' && !env.RUNGS_LAUNCH ? await classOfSpawn(hook, event) : {};
  const reply = await ledger.update((change) => {
    if (event.agent) linkAgents(change);
    const ref = whichTask(hook, change, { tag: tags.task, agent: event.agent, isCheck: role === 'review' });
    const receipt = found && classReceipt(stepOf(hook, change, ref.task), found);
    if (receipt) change.add({ ...receipt, ...ref });
    const mentions = mentionsIn(prompt, stepOf(hook, change, ref.task).task, table);
    return gate(hook, change, event, spawn, {
      ...ref,
      type,
      name,
      mentions: mentions.length > 0 ? mentions : undefined,
    });
  });
  return { ...reply, message: joined(problem, reply.message) };
}

/** A finished agent that is given more work keeps its model, and starts a new attempt. */
export async function onResume(hook: Hook, event: EventOf<'resume'>): Promise<Reply> {
  const find = (repo: Repo) => findAgent(repo, event.session, event.target);
  const known = find((await hook.ledger.read()).state.repo);
  if (!known || known.state === 'live') return {};
  const tree = known.role === 'write' ? await treeOf(hook, known.worktree) : undefined;

  return hook.ledger.update((change) => {
    const agent = find(change.state.repo) ?? known;
    const { task, role, type, name, ran = agent.decided ?? {} } = agent;
    const spawn: Proposal = {
      client: agent.client,
      role,
      asked: {},
      implied: ran,
      tags: {},
      door: 'resume',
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

export async function onDoor(hook: Hook, event: EventOf<'door'>): Promise<Reply> {
  const passages = await event.passages(hook.table);
  return gateAll(
    hook,
    event,
    event.door,
    passages.map((passage) => ({ ...passage, client: hook.client.name })),
  );
}

/** Decides each model that a call would start. One denial denies the call. */
export async function gateAll(
  hook: Hook,
  event: EventOf<'door' | 'shell'>,
  door: Door,
  passages: (Passage & { client: ClientName })[],
): Promise<Reply> {
  if (passages.length === 0) return {};
  return hook.ledger.update((change) => {
    if (event.agent) linkAgents(change);
    const resumed =
      event.kind === 'door' && event.target ? findAgent(change.state.repo, event.session, event.target) : undefined;
    const replies = passages.map(({ retry, type, tags = {}, ...passage }, at) => {
      const role = resumed?.role ?? roleOf(hook.table, { type });
      const ref = whichTask(hook, change, {
        tag: tags.task,
        agent: resumed?.agent ?? event.agent,
        isCheck: role === 'review',
      });
      // Only a skill's agent can be followed from a dialog to its start.
      const spawn = { ...passage, door, role, tags, canRewrite: false, canAsk: door === 'skill' };
      const voiced = { ...hook, voice: { ...hook.voice, retry } };
      return gate(voiced, change, { ...event, call: at > 0 ? `${event.call}/${at}` : event.call }, spawn, {
        ...ref,
        type,
        resumes: resumed?.agent,
      });
    });
    const all = (key: 'context' | 'message') => joined(...new Set(replies.map((reply) => reply[key])));
    return replies.find(({ deny, ask }) => deny || ask) ?? { context: all('context'), message: all('message') };
  });
}
