// Reads what ended agents have used from their transcripts. Each request is billed once, however often this runs.
import { statSync } from 'node:fs';
import { hash } from '../base/hash.ts';
import { clients } from '../clients/index.ts';
import { beyond } from '../ladder/spend.ts';
import type { Agent } from '../ladder/state.ts';
import { agentOf } from '../ladder/state.ts';
import type { Context } from '../ledger/context.ts';
import { charges } from '../ledger/prices.ts';

/** How long after an agent's end its last lines may still be on their way to the disk. */
const FLUSH_MS = 250;

/** Bills each agent that is owed, and `also` one whose end has been reported again. */
export async function bill(context: Context, also?: { agent: string; transcript?: string }): Promise<void> {
  for (const agent of (await context.ledger.read()).state.repo.agents) {
    if (agent.agent === also?.agent)
      await billAgent(context, { ...agent, transcript: also.transcript ?? agent.transcript });
    else if (agent.owed) await billAgent(context, agent);
  }
}

/** Also takes in what reached a transcript after its agent was billed. */
export async function billInFull(context: Context): Promise<void> {
  for (const agent of (await context.ledger.read()).state.repo.agents.filter(({ state }) => state !== 'live')) {
    if (untilFlushed(agent) > 0) await new Promise((wake) => setTimeout(wake, untilFlushed(agent) + 2));
    if (agent.owed || requestsOf({ ...agent, from: agent.billedBytes ?? agent.from })?.length)
      await billAgent(context, agent);
  }
}

const requestsOf = (agent: Agent) =>
  agent.transcript ? clients[agent.client].transcripts.usage(agent.transcript, agent) : undefined;

const untilFlushed = ({ endedAt = 0, transcript }: Agent) =>
  transcript ? Math.min(FLUSH_MS, endedAt + FLUSH_MS - Date.now()) : 0;

async function billAgent({ ledger, table }: Context, known: Agent): Promise<void> {
  const bytes = statSync(known.transcript ?? '', { throwIfNoEntry: false })?.size;
  const requests = requestsOf(known);
  // It stays owed, and a later hook bills it.
  if (!requests?.length && untilFlushed(known) > 0) return;
  const total = await charges(table, requests ?? []);
  await ledger.update(({ state, add }) => {
    const {
      task,
      agent,
      session,
      role,
      rung,
      starts,
      owed,
      billed,
      state: end,
    } = agentOf(state.repo, known.agent) ?? known;
    const models = beyond(total, billed);
    if (!owed && models.length === 0) return;
    // An agent that ended well has made a request, so finding none means that the transcript could not be read.
    const unknown =
      models.some(({ usd }) => usd === undefined) || (total.length === 0 && (end === 'done' || !requests));
    add({
      id: hash('cost', session, agent, starts, end, total),
      kind: 'cost',
      task,
      agent,
      role,
      rung,
      models,
      bytes,
      unknown: unknown || undefined,
    });
  });
}
