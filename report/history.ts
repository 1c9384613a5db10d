// The clients' old transcripts, run through the hooks' own handlers. Nothing is written.
import { statSync } from 'node:fs';
import { messageOf } from '../base/errors.ts';
import type { Client } from '../clients/client.ts';
import type { History, PastEvent } from '../clients/history.ts';
import { clients } from '../clients/index.ts';
import { HISTORIES } from '../clients/setup.ts';
import { dispatch } from '../hooks/handle.ts';
import { agentOf, emptyState, type State } from '../ladder/state.ts';
import type { Context } from '../ledger/context.ts';
import { rehearsal } from '../ledger/rehearsal.ts';
import { type Entry, entryMasker } from './entries.ts';
import { pastMachine } from './past-machine.ts';

export type Skip = Parameters<History['events']>[1];

/** One conversation's receipts at a time, the oldest first. `since` leaves out those last written before it. */
export async function* historyEntries(real: Context, since: number, skip: Skip): AsyncGenerator<Entry[]> {
  // What happened cannot be denied, and nobody's command is asked about it.
  const table = { ...real.table, mode: 'warn' as const, escalate_cmd: [] };
  const context = { ...real, table, env: { ...real.env, RUNGS_TASK: undefined, RUNGS_LAUNCH: undefined } };
  const conversations = Object.values(clients)
    .flatMap((client) => HISTORIES[client.name].conversations(real.env).map((path) => ({ client, path })))
    .map((it) => ({ ...it, written: statSync(it.path, { throwIfNoEntry: false })?.mtimeMs ?? since }))
    .filter(({ written }) => written >= since)
    .sort((a, b) => a.written - b.written);

  const projects = new Map<string, State>();
  const calls = new Set<string>();
  const shown = entryMasker(real);
  for (const { client, path } of conversations) {
    const events = unrepeated(HISTORIES[client.name].events(path, skip), calls);
    yield (await replay(context, client, events, projects, (cause) => skip(path, undefined, cause))).map(shown);
  }
}

/** A fork or a resumed session repeats the calls of the one that it came from. */
function* unrepeated(events: Iterable<PastEvent>, calls: Set<string>): Generator<PastEvent> {
  const own: string[] = [];
  for (const event of events) {
    const call = 'call' in event ? event.call : undefined;
    if (call && calls.has(call)) continue;
    if (call) own.push(call);
    yield event;
  }
  for (const call of own) calls.add(call);
}

async function replay(
  context: Context,
  client: Client,
  events: Iterable<PastEvent>,
  projects: Map<string, State>,
  skip: (cause: string) => void,
): Promise<Entry[]> {
  const made: Entry[] = [];
  let past: ReturnType<typeof pastMachine> | undefined;
  for (const event of events) {
    past ??= pastMachine(event, context.table);
    const state = projects.get(past.top) ?? emptyState();
    projects.set(past.top, state);
    const ledger = rehearsal(context, { state, now: Date.parse(event.at) || 0 }, made);
    try {
      past.see(event, agentOf(state.repo, event.agent)?.role === 'write');
      if (event.kind === 'edit' || event.kind === 'prompt') continue;
      const reply = await dispatch({ ...context, ledger, place: past.placeOf(event.cwd) }, past.machine, client, event);
      await reply.later?.();
      past.seen(event);
    } catch (error) {
      skip(`one ${event.kind} event at ${event.at}: ${messageOf(error)}`);
    }
  }
  return made;
}
