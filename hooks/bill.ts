// Reads what agents have used from their transcripts. Each request is billed once, however often this runs.
import { statSync } from 'node:fs';
import { readBytes } from '../base/files.ts';
import { hash } from '../base/hash.ts';
import { clients } from '../clients/index.ts';
import type { Charge, Tail } from '../ladder/receipt.ts';
import { beyond } from '../ladder/spend.ts';
import { type Agent, agentOf } from '../ladder/state.ts';
import type { Context } from '../ledger/context.ts';
import { charges } from '../ledger/prices.ts';
import type { ClientName } from '../table/names.ts';
import type { Table } from '../table/schema.ts';

/** How long after an agent's end its last lines may still be on their way to the disk. */
const FLUSH_MS = 250;

interface Unread {
  client: ClientName;
  transcript?: string;
  agent?: string;
  type?: string;
  /** Where the last reading ended. */
  bytes?: number;
  tail?: Tail;
}

/** What a transcript holds beyond its last reading. Undefined if it is not there. */
export async function readOn(table: Table, { client, transcript, agent, type, bytes = 0, tail }: Unread) {
  if (!transcript) return undefined;
  const size = statSync(transcript, { throwIfNoEntry: false })?.size ?? Infinity;
  // A client may cut its transcript short, and may write old lines again.
  const from = size < bytes && tail?.at ? 0 : bytes;
  const requests = clients[client].transcripts
    .usage(transcript, { agent, type, from })
    ?.filter(({ id, at }) => id === tail?.id || !at || at >= (tail?.at ?? ''));
  if (!requests) return undefined;
  const last = requests.at(-1);
  // A message is written in parts, each with more of its tokens.
  const again = requests.some(({ id }) => id === tail?.id) ? tail?.models : [];
  return {
    models: beyond(await charges(table, requests), again),
    bytes: size < Infinity && readBytes(transcript, size - 1, 1)[0] === 10 ? size : from,
    tail: last ? { id: last.id, at: last.at, models: await charges(table, [last]) } : tail,
  };
}

export const isUnpriced = (models: Charge[]): true | undefined =>
  models.some(({ usd }) => usd === undefined) || undefined;

/** Bills each agent that is owed, and `also` one that is at work or whose end has been reported again. */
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
    await billAgent(context, agent);
  }
}

const untilFlushed = ({ endedAt = 0, transcript }: Agent) =>
  transcript ? Math.min(FLUSH_MS, endedAt + FLUSH_MS - Date.now()) : 0;

async function billAgent({ ledger, table }: Context, known: Agent): Promise<void> {
  const read = await readOn(table, { ...known, bytes: known.billedBytes ?? known.from });
  const { models = [], bytes, tail } = read ?? {};
  // If it is owed it stays so, and a later hook bills it.
  if (models.length === 0 && (!known.owed || (!tail && untilFlushed(known) > 0))) return;
  await ledger.update(({ state, add }) => {
    const now = agentOf(state.repo, known.agent) ?? known;
    const { task, agent, session, role, rung, starts, owed, state: end } = now;
    // Another hook has read the same lines meanwhile.
    if (!isSameReading(now.tail, known.tail) || (!owed && models.length === 0)) return;
    // An agent that ended well has made a request, so finding none means that the transcript could not be read.
    const unread = !tail && !known.billedBytes && (end === 'done' || !read);
    add({
      id: hash('cost', session, agent, starts, end, tail),
      ...{ kind: 'cost', task, agent, role, rung, models, bytes, tail },
      unknown: isUnpriced(models) || unread || undefined,
      running: end === 'live' || undefined,
    });
  });
}

export const isSameReading = (a?: Tail, b?: Tail): boolean => JSON.stringify(a) === JSON.stringify(b);
