// Before a spawn: decide, and take the slot in the same locked step.

import { fixesFormat } from '../checks/prose/format.ts';
import type { EventOf, Passage, Reply } from '../clients/client.ts';
import { classReceipt } from '../ladder/classes.ts';
import { isChosen, namedClass } from '../ladder/classify.ts';
import { roleOf } from '../ladder/gate/roles.ts';
import { knownRed } from '../ladder/known.ts';
import { mentionsIn } from '../ladder/mentions.ts';
import { isFromReview } from '../ladder/position.ts';
import type { Repo } from '../ladder/state.ts';
import { stepOf, whichTask } from '../ledger/context.ts';
import { rungReached } from '../table/models.ts';
import type { ClientName, Door } from '../table/names.ts';
import { classOfSpawn } from './classes.ts';
import { gate, type Proposal } from './gate.ts';
import { type Hook, joined } from './hook.ts';
import { lacksOf } from './outages.ts';
import { findAgent } from './resume.ts';
import { linkAgents } from './sweep.ts';

export async function onSpawn(hook: Hook, event: EventOf<'spawn'>): Promise<Reply> {
  const { client, table, env, ledger } = hook;
  const { asked, tags, canRewrite, canAsk, type, name, prompt, parent, session, agent } = event;
  const { definition, ...resolved } = await client.resolve(event, table, env);
  const role = roleOf(table, { ...event, definition });
  const { found, problem } = role === 'write' && !env.RUNGS_LAUNCH ? await classOfSpawn(hook, event) : {};
  const spawn: Proposal = {
    ...{ ...resolved, client: client.name, role, type, asked, tags, canRewrite, canAsk },
    parentModel: parent.model,
    door: 'agent',
    fork: event.fork,
    lacks: lacksOf(hook, event),
    effortless: event.effortless,
    defined: definition?.model !== undefined && !asked.model,
    class: found,
  };
  const formatted = (role === 'review' && fixesFormat(prompt, table)) || undefined;

  // An agent hands work on in its own words, and Codex hides even those.
  const wanted = role === 'write' && !agent ? hook.machine.prompts(event) : '';

  const reply = await ledger.update((change) => {
    if (agent) linkAgents(change);
    const whose = whichTask(hook, change, {
      tag: tags.task,
      session,
      agent,
      isSpawn: true,
      isCheck: role === 'review',
    });
    const receipt = found && whose.named && isChosen(found) && classReceipt(stepOf(hook, change, whose), found);
    if (receipt) change.add({ ...receipt, ...whose });
    const mentions = role === 'read' ? [] : mentionsIn(`${prompt}\n${wanted}`, redFindings(change.state.repo), table);
    const main = agent ? undefined : rungReached(table, client.name, event.running ?? parent);
    return gate(hook, change, event, spawn, {
      ...whose,
      name,
      main,
      formatted,
      mentions: mentions.length > 0 ? mentions : undefined,
    });
  });
  return { ...reply, message: joined(problem, reply.message) };
}

const redFindings = ({ known, jobs }: Repo) => [
  ...knownRed(known),
  ...jobs.flatMap(({ position }) => position.findings.filter(isFromReview).map(({ id }) => ({ id }))),
];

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
        session: event.session,
        agent: resumed?.agent ?? event.agent,
        isSpawn: true,
        isCheck: role === 'review',
      });
      // Only a skill's agent can be followed from a dialog to its start.
      const spawn = {
        ...passage,
        door,
        role,
        type,
        tags,
        class: namedClass(tags.class ?? '', 'tag'),
        // A client that a line launches has a version and settings of its own.
        lacks: door === 'shell' ? undefined : lacksOf(hook, event),
        canRewrite: false,
        canAsk: door === 'skill',
      };
      const voiced = { ...hook, voice: { ...hook.voice, retry } };
      return gate(voiced, change, { ...event, call: at > 0 ? `${event.call}/${at}` : event.call }, spawn, {
        ...ref,
        resumes: resumed?.agent,
      });
    });
    const all = (key: 'context' | 'message') => joined(...new Set(replies.map((reply) => reply[key])));
    return replies.find(({ deny, ask }) => deny || ask) ?? { context: all('context'), message: all('message') };
  });
}
