// The clients' old transcripts, run through the hooks' own handlers. Nothing is written.
import { messageOf } from '../base/errors.ts';
import type { Env } from '../base/home.ts';
import { runsIn } from '../checks/shell/checks.ts';
import { commandsIn } from '../checks/shell/commands.ts';
import { mayBeCheck } from '../checks/shell/displays.ts';
import type { Client, Event, Reply } from '../clients/client.ts';
import type { History, PastEvent } from '../clients/history.ts';
import { clients } from '../clients/index.ts';
import { HISTORIES } from '../clients/setup.ts';
import { dispatch } from '../hooks/handle.ts';
import { agentOf, emptyState, type State } from '../ladder/state.ts';
import type { Context } from '../ledger/context.ts';
import { rehearsal } from '../ledger/rehearsal.ts';
import { BUDGETS } from '../table/names.ts';
import { signsInText } from '../table/signs.ts';
import { type Entry, entryMasker } from './entries.ts';
import { jobFinder } from './job-finder.ts';
import { transcriptsIn } from './past-files.ts';
import { pastMachine } from './past-machine.ts';

export type Skip = Parameters<History['events']>[1];

export interface Conversation {
  client: Client;
  path: string;
  events: PastEvent[];
}

/** Stands between an old event and the handlers. What it does not `send`, they never see. */
export type Relay = (event: PastEvent, send: (event: Event) => Promise<Reply>, state: State) => Promise<unknown>;

/** Most shell lines run no check, and reading them is most of a replay's time. A second replay leaves them out. */
const idle = new WeakSet<PastEvent>();

/** One conversation's receipts at a time, the oldest first. */
export async function* historyEntries(real: Context, since: number, skip: Skip): AsyncGenerator<Entry[]> {
  // What happened cannot be denied.
  const replay = replayer({ ...real, table: { ...real.table, mode: 'warn' } }, skip, jobFinder());
  const shown = entryMasker(real);
  for (const conversation of conversationsIn(real.env, since, skip)) yield (await replay(conversation)).map(shown);
}

/** The oldest first, each read once for any number of replays. `since` leaves out those last written before it. */
export function* conversationsIn(env: Env, since: number, skip: Skip, withRequests = false): Generator<Conversation> {
  const calls = new Set<string>();
  for (const { client, path, written } of transcriptsIn(env)) {
    if (written < since) continue;
    const events = HISTORIES[client].events(path, skip, withRequests ? new Map() : undefined);
    yield { client: clients[client], path, events: [...unrepeated(events, calls)] };
  }
}

/** A fork or a resumed session repeats the calls and requests of the one that it came from. */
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

/** Gives each conversation's receipts, unmasked. What one has shown of a project is known in the next. */
export function replayer(real: Context, skip: Skip, jobs?: ReturnType<typeof jobFinder>) {
  // Nobody's command is asked about the past, and today's dollars and quota say nothing of it.
  const limits = { ...real.table.limits };
  for (const limit of [...BUDGETS, 'max_total_review_usd', 'max_quota_percent'] as const) limits[limit] = undefined;
  const table = { ...real.table, limits, escalate_cmd: [] };
  const context = { ...real, table, env: { ...real.env, RUNGS_TASK: undefined, RUNGS_LAUNCH: undefined } };
  const projects = new Map<string, State>();
  const signs = signsInText(table.output_signs);
  /** The programs that have proved to be checks by their output. */
  const learned = new Set<string | undefined>();

  /** As in the hook script, a line is worth reading if it runs a check, or its output has a sign of one. */
  function isHeard({ command, cwd, end }: PastEvent & { kind: 'ran' }): boolean {
    const commands = commandsIn(command, table);
    return (
      commands.some(({ program }) => learned.has(program)) ||
      runsIn(commands, { table, cwd, scripts: () => undefined }).length > 0 ||
      (commands.some((it) => mayBeCheck(it, table)) && signs.test(end?.output ?? ''))
    );
  }

  return async ({ client, path, events }: Conversation, relay: Relay = passOn): Promise<Entry[]> => {
    const made: Entry[] = [];
    if (!events[0]) return made;
    const past = pastMachine(events[0], table);
    const state = projects.get(past.top) ?? emptyState();
    projects.set(past.top, state);
    for (const event of events) {
      async function send(sent: Event) {
        const ledger = rehearsal(context, { state, now: Date.parse(event.at) || 0 }, made, jobs);
        const reply = await dispatch({ ...context, ledger, place: past.placeOf(sent.cwd) }, past.machine, client, sent);
        await reply.later?.();
        return reply;
      }
      try {
        past.see(event, agentOf(state.repo, event.agent)?.role === 'write');
        const { length } = made;
        if (event.kind !== 'ran' || (!idle.has(event) && isHeard(event))) await relay(event, send, state);
        if (event.kind === 'ran' && made.length === length) idle.add(event);
        for (const it of made.slice(length)) if (it.kind === 'check') learned.add(it.program);
        past.seen(event);
      } catch (error) {
        skip(path, undefined, `one ${event.kind} event at ${event.at}: ${messageOf(error)}`);
      }
    }
    return made;
  };
}

/** Sends on the events for which there is a hook. */
export const passOn: Relay = async (event, send) =>
  event.kind === 'edit' ||
  event.kind === 'prompt' ||
  event.kind === 'usage' ||
  event.kind === 'compacted' ||
  send(event);
