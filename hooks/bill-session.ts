// The main agent's part of the bill. All of it goes to the ledger of the folder in which the session began.
import { statSync } from 'node:fs';
import { hash } from '../base/hash.ts';
import { placeOf } from '../base/repository.ts';
import type { Common } from '../clients/client.ts';
import { clients } from '../clients/index.ts';
import type { Draft } from '../ladder/receipt.ts';
import type { Whose } from '../ladder/seats.ts';
import { beyond } from '../ladder/spend.ts';
import type { Session } from '../ladder/state.ts';
import { type Context, mainWork, openContext } from '../ledger/context.ts';
import { charges } from '../ledger/prices.ts';
import type { ClientName } from '../table/names.ts';
import { isSameReading, isUnpriced, readOn } from './bill.ts';

/** A transcript that is larger holds requests, and need not be read to know that. */
const OPENING_BYTES = 1 << 17;

/** It is among the latest sessions, with any others that are at work. */
const CLEARED_AMONG = 4;

export const whereBilled = async (context: Context, { origin }: Common): Promise<Context> =>
  origin && origin !== context.place.cwd && placeOf(origin).repo !== context.place.repo
    ? openContext(origin, context.env)
    : context;

export interface Billing {
  /** The conversation has no past. */
  fresh?: boolean;
  /** It takes the place of another. */
  cleared?: boolean;
  /** A turn is over, so there is time for sessions whose last one was never billed. */
  others?: boolean;
  ended?: boolean;
}

export async function billSession(here: Context, client: ClientName, event: Common, how: Billing = {}): Promise<void> {
  const { session: id, transcript, mainTranscript } = event;
  // What Rungs launches is billed when it ends.
  if (here.env.RUNGS_LAUNCH || event.agent || !transcript) return;
  const context = await whereBilled(here, event);
  const view = await context.ledger.read();
  const whose = mainWork(context, view, id);
  const known = view.state.repo.sessions.find((it) => it.id === id);
  const own = known?.meter ? known : await startMeter(context, client, event, whose, how);
  if (!own?.meter) return;
  await billMain(context, own, { ...whose, ends: how.ended ? 'session' : how.others ? 'turn' : undefined });
  if (own.meter.fresh && (how.ended || how.others || mainTranscript))
    await billSideRequests(context, own, whose, how.ended);
  if (own.meter.cleared && (how.ended || how.others)) await billCleared(context, view.state.repo.sessions, id, whose);
  for (const other of how.others ? view.state.repo.sessions : [])
    if (other.id !== id && other.meter)
      await billMain(context, other, { task: other.meter.task, worktree: other.worktree });
}

/** Claude Code leaves its count for a cleared conversation only once the next, `id`, has begun. */
async function billCleared(context: Context, sessions: Session[], id: string, whose: Whose): Promise<void> {
  for (const other of sessions.slice(-CLEARED_AMONG)) {
    const { meter, worktree = whose.worktree } = other;
    if (other.id !== id && meter?.fresh && !meter.side)
      await billSideRequests(context, other, { task: meter.task, worktree }, true);
  }
}

async function startMeter(
  { ledger }: Context,
  client: ClientName,
  event: Common,
  whose: Whose,
  { fresh: isFresh, cleared }: Billing,
) {
  const { session } = event;
  const transcript = event.mainTranscript ? event.mainTranscript() : event.transcript;
  if (!transcript) return undefined;
  // A session that only runs a review announces no start.
  const fresh =
    isFresh ?? (sizeOf(transcript) < OPENING_BYTES && clients[client].transcripts.usage(transcript, {})?.length === 0);
  // What it spent before Rungs saw it is history.
  const meter = { client, transcript, bytes: fresh ? 0 : sizeOf(transcript), fresh, cleared: cleared || undefined };
  return ledger.update(({ state, add }) => {
    const find = () => state.repo.sessions.find(({ id }) => id === session);
    if (!find()?.meter) add({ kind: 'session', ...whose, session, meter });
    return find();
  });
}

const sizeOf = (path: string) => statSync(path, { throwIfNoEntry: false })?.size ?? 0;

async function billMain(
  { table, ledger }: Context,
  { id, meter, rung }: Session,
  whose: Whose & Pick<Draft<'cost'>, 'ends'>,
): Promise<void> {
  if (!meter || sizeOf(meter.transcript) === meter.bytes) return;
  const read = await readOn(table, meter);
  if (!read?.models.length) return;
  await ledger.update(({ state, add }) => {
    if (isSameReading(state.repo.sessions.find((it) => it.id === id)?.meter?.tail, meter.tail))
      add({
        id: hash('cost', id, read.tail),
        kind: 'cost',
        ...whose,
        session: id,
        role: 'main',
        rung,
        ...read,
        unknown: isUnpriced(read.models),
      });
  });
}

/** What is not in the session's own transcript: its helpers' requests, and a count that a client leaves at its end. */
async function billSideRequests({ table, ledger }: Context, { id, meter }: Session, whose: Whose, ended?: boolean) {
  if (!meter) return;
  const { sideRequests, helperRequests } = clients[meter.client].transcripts;
  const counted = ended ? await sideRequests?.(meter.transcript, table) : [];
  const all = await charges(table, [...(counted ?? []), ...(helperRequests?.(meter.transcript) ?? [])]);
  const models = beyond(all, meter.side);
  if (models.length > 0)
    await ledger.update(({ add }) =>
      add({
        id: hash('side', id, all),
        kind: 'cost',
        ...whose,
        session: id,
        role: 'main',
        side: true,
        models,
        unknown: isUnpriced(models),
      }),
    );
}
