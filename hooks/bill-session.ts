// The main agent's part of the bill. All of it goes to the ledger of the folder in which the session began.
import { statSync } from 'node:fs';
import { hash } from '../base/hash.ts';
import { placeOf } from '../base/repository.ts';
import type { Common } from '../clients/client.ts';
import { clients } from '../clients/index.ts';
import type { Whose } from '../ladder/seats.ts';
import { beyond } from '../ladder/spend.ts';
import type { Session } from '../ladder/state.ts';
import { type Context, mainWork, openContext } from '../ledger/context.ts';
import { charges } from '../ledger/prices.ts';
import type { ClientName } from '../table/names.ts';
import { isSameReading, isUnpriced, readOn } from './bill.ts';

export const whereBilled = async (context: Context, { origin }: Common): Promise<Context> =>
  origin && origin !== context.place.cwd && placeOf(origin).repo !== context.place.repo
    ? openContext(origin, context.env)
    : context;

export interface Billing {
  /** The conversation has no past. */
  fresh?: boolean;
  /** A turn is over, so there is time for sessions whose last one was never billed. */
  others?: boolean;
  ended?: boolean;
}

export async function billSession(here: Context, client: ClientName, event: Common, how: Billing = {}): Promise<void> {
  const { session: id, transcript } = event;
  // What Rungs launches is billed when it ends.
  if (here.env.RUNGS_LAUNCH || event.agent || !transcript) return;
  const context = await whereBilled(here, event);
  const view = await context.ledger.read();
  const whose = mainWork(context, view, id);
  const own = view.state.repo.sessions.find((it) => it.id === id);
  if (!own?.meter) {
    // What it spent before Rungs saw it is history.
    const meter = { client, transcript, bytes: how.fresh ? 0 : sizeOf(transcript), fresh: how.fresh };
    await context.ledger.update(({ add }) => add({ kind: 'session', ...whose, session: id, meter }));
    return;
  }
  await billMain(context, own, whose);
  if (how.ended && own.meter.fresh) await billSideRequests(context, own, whose);
  for (const other of how.others ? view.state.repo.sessions : [])
    if (other !== own && other.meter)
      await billMain(context, other, { task: other.meter.task, worktree: other.worktree });
}

const sizeOf = (path: string) => statSync(path, { throwIfNoEntry: false })?.size ?? 0;

async function billMain({ table, ledger }: Context, { id, meter, rung }: Session, whose: Whose): Promise<void> {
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

/** Compactions and the like are in no transcript, but a client may leave its own count at a session's end. */
async function billSideRequests({ table, ledger }: Context, { id, meter }: Session, whose: Whose): Promise<void> {
  const requests = meter && (await clients[meter.client].transcripts.sideRequests?.(meter.transcript, table));
  const all = await charges(table, requests ?? []);
  const models = beyond(all, meter?.side);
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
