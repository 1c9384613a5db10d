// A rung's model has failed: recording that, finding a running agent another, and saying so once.
import { hash } from '../base/hash.ts';
import type { Common, EventOf, Reply } from '../clients/client.ts';
import type { Voice } from '../ladder/gate/messages.ts';
import { standIn, whyMissing } from '../ladder/gate/missing.ts';
import { outageNotice, RETRY_ADVICE } from '../ladder/gate/notices.ts';
import { OUTAGE_MS, outageName, outagesOf } from '../ladder/outages.ts';
import type { Draft } from '../ladder/receipt.ts';
import { agentOf } from '../ladder/state.ts';
import { stepOf, whichTask } from '../ledger/context.ts';
import type { Change, View } from '../ledger/ledger.ts';
import { choicesIn, modelName } from '../table/models.ts';
import { type Hook, joined } from './hook.ts';
import { link } from './sweep.ts';

type Facts = Omit<Draft<'outage'>, 'kind' | 'client' | 'model'> & { model?: string };

/** Only a rung's model concerns Rungs. */
export function addOutage({ table, client }: Hook, change: Change, facts: Facts): void {
  const name = (model = '') => modelName(table, client.name, model);
  const model = name(facts.model);
  if (table.mode === 'enforce' && choicesIn(table, client.name).some((it) => name(it.model) === model))
    change.add({ ...facts, kind: 'outage', client: client.name, model });
}

/** For a client whose hooks report neither a spawn that it rejects nor an agent's API error. */
export function findOutages(hook: Hook, change: Change, session: string): void {
  const { outage, rejected } = hook.client.transcripts;
  const { slots, agents } = change.state.repo;
  const recent = change.now - OUTAGE_MS;
  for (const { id, at, task, call, transcript, decided, ...slot } of slots) {
    const waits = slot.session === session && !slot.agent && Date.parse(at) > recent;
    if (waits && decided && transcript && rejected?.(transcript, call))
      addOutage(hook, change, { id: hash('outage', id), task, model: decided.model, cause: 'unknown' });
  }
  for (const { id, at, task, agent, transcript, state, endedAt = 0, ...it } of agents) {
    const mayHaveFailed = state === 'live' || (state === 'error' && endedAt > recent);
    if (!outage || !transcript || !mayHaveFailed || it.session !== session) continue;
    const found = outage(transcript, new Date(Math.max(Date.parse(at), recent)).toISOString());
    if (found) addOutage(hook, change, { id: hash('outage', id), task, agent, ...found });
  }
}

/** The model is taken to be out only once another has answered the same request. */
export function onUnanswered(hook: Hook, event: EventOf<'unanswered'>): Promise<Reply> {
  const { table, client } = hook;
  const { failed, next, answered, fallbacks } = event;
  return hook.ledger.update((change) => {
    const slot = change.state.repo.slots.find(({ session, call }) => session === event.session && call === event.call);
    if (slot && !slot.agent && event.agent) link(change, slot, event.agent);
    const agent = agentOf(change.state.repo, event.agent);
    if (answered && (agent || !event.agent)) {
      const { task } = agent ?? whichTask(hook, change, { session: event.session });
      addOutage(hook, change, { task, agent: event.agent, model: failed.model, cause: 'silent', runs: next });
      return { message: outageNews(hook, change).message };
    }
    if (!agent) return {};
    const { role, implied = {} } = agent;
    const wanted = { client: client.name, role, implied: next ?? implied, lacks: lacksOf(hook, event) };
    const runs = standIn(stepOf(hook, change, agent), wanted, failed);
    const same = (model: string) =>
      runs?.model && [runs.model, modelName(table, client.name, runs.model)].includes(model);
    // Where the person has a chain of their own, the client has the next word.
    return next || fallbacks.every(same) ? { runs } : {};
  });
}

/** The person hears once. The agent hears whenever a sub-agent was lost to it. */
export function outageNews({ client }: Hook, change: Change): Reply {
  const told = outagesOf(change.state.repo, client.name, change.now).map((outage) => ({
    message: once(change, outage.task, outageName(outage)) && `Rungs: ${outageNotice(outage)}`,
    context: !outage.runs && once(change, outage.task, outage.id) && `Rungs: ${outageNotice(outage)} ${RETRY_ADVICE}`,
  }));
  return { message: joined(...told.map((it) => it.message)), context: joined(...told.map((it) => it.context)) };
}

/** True the first time that it is asked `about` something. */
export function once(change: Change, task: string, about: string): boolean {
  const first = !change.state.repo.said.includes(about);
  if (first) change.add({ kind: 'told', task, about });
  return first;
}

export const lacksOf = ({ table }: Hook, { lacks }: Common) => lacks && ((model: string) => lacks(model, table));

/** Advice must not name a model that cannot be had. */
export function adviser(hook: Hook, { state, now }: View, event: Common): Voice {
  const { table, client, voice } = hook;
  const spawn = { client: client.name, lacks: lacksOf(hook, event) };
  return {
    ...voice,
    choice: (it) => (whyMissing({ table, state, now }, spawn, it.model) ? 'the default model' : voice.choice(it)),
  };
}
