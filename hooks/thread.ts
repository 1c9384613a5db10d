// For a client that asks nobody before a request, but lets its threads be moved from outside.
import { join } from 'node:path';
import { makePrivateFolder } from '../base/files.ts';
import { hash } from '../base/hash.ts';
import type { Common, LiveThread } from '../clients/client.ts';
import { OUTAGE_MS } from '../ladder/outages.ts';
import type { Draft } from '../ladder/receipt.ts';
import type { Session } from '../ladder/state.ts';
import { moveNotice, showOnRung } from '../ladder/steer/wording.ts';
import { mainWork } from '../ledger/context.ts';
import { lock } from '../ledger/lines.ts';
import { type Choice, rungReached } from '../table/models.ts';
import type { Hook } from './hook.ts';
import { addOutage } from './outages.ts';
import { knownSession, planRequest } from './steer.ts';

/** Where the thread is: at the `start` of its turn, in `mid` turn, at its `end`, or `idle` as far as is known. */
type Moment = 'start' | 'mid' | 'end' | 'idle';

export interface Steered {
  message?: string;
  /** The running turn has gone up. */
  carried?: boolean;
  /** What to add to the news of a climb that the running turn cannot follow. */
  outlook?: string;
  /** A turn is under way, so nothing was done. */
  isBusy?: boolean;
}

export const isOnLadder = ({ table }: Pick<Hook, 'table'>): boolean =>
  table.session === 'ladder' && table.mode === 'enforce';

export function lockFile({ home }: Pick<Hook, 'home'>, kind: string, key: string): string {
  makePrivateFolder(join(home, 'cache'));
  return join(home, 'cache', `${kind}-${hash(key)}`);
}

const isInTurn = (moment: Moment) => moment === 'start' || moment === 'mid';
const isSame = (a: Choice, b: Choice) => a.model === b.model && a.effort === b.effort;
const isMoved = (last: Session['course']) => last?.mode === 'enforce' && !isSame(last.runs, last.own);

/** Undefined if the thread cannot be reached, or does not concern Rungs. Throws if its server does not answer. */
export async function steerThread(hook: Hook, event: Common, moment: Moment): Promise<Steered | undefined> {
  const { live, session } = event;
  if (!live || !(await concernsRungs(hook, session, moment))) return undefined;
  // A move that is made and not yet recorded would look like the person's.
  const release = await lock(lockFile(hook, 'moving', session));
  try {
    return await live(async (thread) => {
      // A hook runs inside a turn, so if the server sees none, another process has the thread.
      if (thread.isBusy === (moment === 'idle')) return thread.isBusy ? { isBusy: true } : undefined;
      await catchUp(hook, event, thread);
      return (!isOnLadder(hook) && (await giveBack(hook, event, thread))) || follow(hook, event, thread, moment);
    });
  } finally {
    release();
  }
}

/** Off the ladder, all that is left to do is done between turns: warn mode's word, and giving a model back. */
async function concernsRungs(hook: Hook, session: string, moment: Moment): Promise<boolean> {
  if (hook.env.RUNGS_LAUNCH) return false;
  if (isOnLadder(hook)) return true;
  if (isInTurn(moment)) return false;
  return hook.table.session === 'ladder' || isMoved(knownSession(await hook.ledger.read(), session)?.course);
}

/** Whatever goes wrong, the thread stays where it is, and the next occasion tries again. */
export const tryToSteer = (...args: Parameters<typeof steerThread>) => steerThread(...args).catch(() => undefined);

/** Records what no hook reports: a fork, the person's own choice, and a turn that failed for want of its model. */
async function catchUp(hook: Hook, { session, transcript = '' }: Common, thread: LiveThread): Promise<void> {
  await hook.ledger.update((change) => {
    const whose = () => ({ ...mainWork(hook, change, session), session });
    const isNew = !knownSession(change, session)?.course;
    if (isNew && thread.forkOf && knownSession(change, thread.forkOf)?.course)
      change.add({ kind: 'session', ...whose(), follows: thread.forkOf });
    const { course: last, chose: known } = knownSession(change, session) ?? {};
    const chose = thread.chosen(last?.at ?? '', last?.mode === 'enforce' ? last.runs : undefined);
    const id = hash('chose', session, last?.at, chose);
    if (chose && chose !== known?.what) change.add({ id, kind: 'session', ...whose(), chose });
    if (!last) return;
    const since = new Date(Math.max(Date.parse(last.at), change.now - OUTAGE_MS)).toISOString();
    const outage = hook.client.transcripts.outage?.(transcript, since);
    if (outage && outage.model !== last.own.model)
      addOutage(hook, change, { id: hash('outage', session, last.at), task: whose().task, ...outage });
  });
}

/** What the thread would be set to without Rungs. */
function ownChoice({ set, planning }: LiveThread, { course: last, chose }: Partial<Session> = {}): Choice {
  const kept = last?.mode === 'enforce' && chose?.what !== 'model' ? last.own : {};
  // Plan mode's effort says nothing of the person's usual one.
  const usual = kept.effort ?? (planning ? undefined : set.effort);
  return { model: kept.model ?? set.model, effort: chose ? set.effort : usual };
}

async function follow(hook: Hook, event: Common, thread: LiveThread, moment: Moment): Promise<Steered> {
  const { table, client } = hook;
  const { set, answered, planning } = thread;
  const view = await hook.ledger.read();
  const session = knownSession(view, event.session);
  const last = session?.course;
  // A move stands before any request has followed it, except that to plan mode, which may be left again unused.
  const running = last?.cause === 'plan' && !planning && !session?.chose ? answered : set;
  const cache = { ...thread.cache, warm: thread.cache.warm && running.model === answered.model };
  const { move, reply } = planRequest(hook, view, {
    ...event,
    kind: 'request',
    own: ownChoice(thread, session),
    planning,
    cache,
    running,
    prompted: moment !== 'mid',
    effortFixed: planning,
    lacks: (model) => event.lacks?.(model, table) ?? thread.lacks(model, table),
  });
  if (!move) return {};
  const changes = table.mode === 'enforce' && !isSame(set, move.runs);
  const inTurn = isInTurn(moment);
  if (!changes) {
    const isKnown =
      last?.mode === move.mode &&
      last.cause === move.cause &&
      isSame(last.runs, move.runs) &&
      isSame(last.own, move.own);
    if (isKnown || inTurn) return {};
    await hook.ledger.update(({ add }) => add(move));
    return { message: table.mode === 'warn' ? reply.message : undefined };
  }
  // Until the turn ends the footer should show what is running, and the job may yet come down.
  if (inTurn && !(await thread.moveTurn(move.runs))) {
    const next = `This turn stays on ${showOnRung(table, client.name, set)}. Unless the job passes first, the next runs on ${showOnRung(table, client.name, move.runs)}.`;
    return { outlook: move.cause === 'climb' ? next : undefined };
  }
  return (await carryOut(hook, thread, move)) ? { message: reply.message, carried: move.cause === 'climb' } : {};
}

/** The ladder has been switched off under a thread that it had moved. */
async function giveBack(hook: Hook, { session }: Common, thread: LiveThread): Promise<Steered | undefined> {
  const view = await hook.ledger.read();
  const known = knownSession(view, session);
  if (!isMoved(known?.course)) return undefined;
  const own = ownChoice(thread, known);
  const rung = rungReached(hook.table, hook.client.name, own);
  const why = 'the main agent is no longer on the ladder';
  const facts = { client: hook.client.name, mode: 'enforce', own, from: thread.set, runs: own, why } as const;
  const cache =
    thread.cache.warm && !isSame(own, thread.answered) ? { tokens: thread.cache.tokens } : { tokens: 0, usd: 0 };
  const move = {
    kind: 'move',
    cause: 'own',
    ...facts,
    rung,
    cache,
    ...mainWork(hook, view, session),
    session,
  } as const;
  return (await carryOut(hook, thread, move)) ? { message: moveNotice(hook.table, move) } : {};
}

async function carryOut({ ledger }: Hook, thread: LiveThread, move: Draft<'move'>): Promise<boolean> {
  if (!(await thread.move(move.runs))) return false;
  try {
    await ledger.update(({ add }) => add(move));
    return true;
  } catch (error) {
    // Only the receipt would remember the person's own model.
    await thread.move(move.own);
    throw error;
  }
}
