// An old main agent's tokens at the prices of the models that `session: ladder` would have run it on. The hooks' own
// handler chooses those. Another model would have used other tokens, so this is a repricing and never a saving.
import { exactly } from '../base/money.ts';
import type { Client, Event, Reply } from '../clients/client.ts';
import type { PastEvent } from '../clients/history.ts';
import { HISTORIES } from '../clients/setup.ts';
import { totalUsd } from '../ladder/bill.ts';
import type { Charge } from '../ladder/receipt.ts';
import { NO_TOKENS, pricedName, type Usage } from '../ladder/spend.ts';
import { agentOf } from '../ladder/state.ts';
import { losesCache } from '../ladder/steer/moves.ts';
import type { Context } from '../ledger/context.ts';
import { pricerFor } from '../ledger/prices.ts';
import { type Choice, differs } from '../table/models.ts';
import type { ClientName } from '../table/names.ts';
import type { Table } from '../table/schema.ts';
import { type Conversation, passOn, type Relay, replayer, type Skip } from './history.ts';
import { pastCache } from './past-cache.ts';

export interface Terms {
  /** The person's own model throughout. Otherwise it is what each request really ran on. */
  own?: Partial<Record<ClientName, Choice>>;
  /** Rungs has no say in a conversation's first turn. */
  firstTurnOnOwn?: boolean;
  /** The opening that conversations share is in the cache of the person's model only. */
  coldStart?: boolean;
  /** The rule is never told that a cache has gone cold. */
  alwaysWarm?: boolean;
}

/** Dollars are undefined if a model's price is unknown. */
export interface Repriced {
  requests: number;
  /** On the person's own model. */
  baselineUsd?: number;
  ladderUsd?: number;
  /** The part of `ladderUsd` that a cache would have spared. */
  lostCacheUsd?: number;
  /** Changes of model or effort after the first request. */
  moves: number;
  /** A climb took the main agent up. */
  climbed: boolean;
  /** Plan mode took it back to the person's model, at the cost of a warm cache. */
  replanned: boolean;
  /** By request, what the ladder adds to its price or takes off. Those with an unknown price are left out. */
  changes: Map<string, number>;
}

type Past<K extends PastEvent['kind']> = Extract<PastEvent, { kind: K }>;

/** Give it the conversations oldest first, read with their requests. Undefined for one that has none of its own. */
export function repricer(real: Context, terms: Terms, skip: Skip) {
  const table: Table = { ...real.table, mode: 'enforce', session: 'ladder' };
  const replay = replayer({ ...real, table }, skip);
  const usd = (all: Charge[]) => (all.some((it) => it.usd === undefined) ? undefined : exactly(totalUsd(all)));

  return async (conversation: Conversation): Promise<Repriced | undefined> => {
    const { relay, tally } = onTheLadder(table, conversation.client, terms);
    const receipts = await replay(conversation, relay);
    if (tally.requests === 0) return undefined;
    const price = await pricerFor(
      table,
      [...tally.baseline, ...tally.ladder].map(({ model }) => model),
    );
    const [baseline, ladder] = [tally.baseline.map(price), tally.ladder.map(price)];
    const [missed, spared] = [usd(tally.missed.map(price)), usd(tally.spared.map(price))];
    const changes = new Map<string, number>();
    for (const [at, { id = '' }] of tally.ladder.entries()) {
      const [before, after] = [baseline[at]?.usd, ladder[at]?.usd];
      if (before !== undefined && after !== undefined) changes.set(id, (changes.get(id) ?? 0) + after - before);
    }
    return {
      requests: tally.requests,
      baselineUsd: usd(baseline),
      ladderUsd: usd(ladder),
      changes,
      lostCacheUsd: missed === undefined || spared === undefined ? undefined : exactly(missed - spared),
      moves: tally.moves,
      climbed: receipts.some((it) => it.kind === 'move' && it.cause === 'climb'),
      replanned: receipts.some((it) => it.kind === 'move' && it.cause === 'plan' && it.cache.tokens > 0),
    };
  };
}

/** Plays the client's part for one conversation. `missed` are the requests that lost a cache, and `spared` the same with it. */
function onTheLadder(table: Table, { name: client }: Client, terms: Terms) {
  const { movesInMidTurn, compactsOnOwnModel, warmMs } = HISTORIES[client].steering;
  const none = (): Usage[] => [];
  const tally = { requests: 0, moves: 0, baseline: none(), ladder: none(), missed: none(), spared: none() };
  const cache = pastCache();
  let last: { own: Choice; runs: Choice; planning: boolean; at: number } | undefined;
  let turns = 0;
  /** The latest request, which a compaction is counted with. */
  let id: string | undefined;

  const isOther = (a: Choice, b: Choice) => differs(table, client, a, b);
  function charge(own: Choice, runs: Choice, tokens: Usage['tokens'], uncached?: Usage['tokens']) {
    const [ownModel = '', model = ''] = [own, runs].map((it) => pricedName(table, client, it.model ?? ''));
    tally.baseline.push({ model: ownModel, tokens });
    tally.ladder.push({ id, model, tokens: uncached ?? tokens });
    if (!uncached) return;
    tally.missed.push({ model, tokens: uncached });
    tally.spared.push({ model, tokens });
  }

  async function request(event: Past<'usage'>, send: (event: Event) => Promise<Reply>) {
    const { session, cwd, tokens, prompted, planning } = event;
    const own = terms.own?.[client] ?? event.ran;
    const running = last?.runs;
    // Some people have one model for planning and another for the work. Any other change is their choice.
    if (last && isOther(last.own, own) && last.planning === planning) {
      const chose = isOther({ model: last.own.model }, own) ? 'model' : 'effort';
      await send({ kind: 'session-change', session, cwd, chose });
    }
    const found = cache.at(event.at, tokens.cache_read);
    const at = Date.parse(event.at);
    const seemsWarm = warmMs && last && found.tokens > 0 ? at - last.at < warmMs : found.warm;
    const told = { ...found, warm: seemsWarm || terms.alwaysWarm === true };
    const upcoming = { own, running, planning, prompted, effortFixed: !prompted, cache: told };
    turns += Number(prompted || !last);
    const isAsked = (movesInMidTurn || prompted || !last) && !(terms.firstTurnOnOwn && turns === 1);
    const runs = (isAsked ? (await send({ kind: 'request', session, cwd, ...upcoming })).runs : running) ?? own;

    // Whatever the request really read, it could not have read from another model's cache.
    const from = running ?? (terms.coldStart ? own : undefined);
    const isLost = losesCache(table, { ...upcoming, client, running: from, cache: { ...found, warm: true } }, runs);
    // Where the conversation really made this move, its tokens have paid for it already.
    const wasMade = last && isOther(last.own, own) && !isOther(last.runs, last.own) && !isOther(runs, own);
    cache.used(event);
    id = event.call;
    charge(own, runs, tokens, isLost && !wasMade ? cache.missed(tokens) : undefined);
    tally.requests++;
    tally.moves += Number(running !== undefined && isOther(running, runs) && !wasMade);
    last = { own, runs, planning, at };
  }

  function compaction({ at, summary = 0 }: Past<'compacted'>) {
    const { tokens, warm } = cache.at(at);
    cache.compacted();
    if (!last || !compactsOnOwnModel) return;
    const uncached = { ...NO_TOKENS, input: tokens, output: summary };
    const isAway = isOther({ model: last.own.model }, last.runs);
    charge(
      last.own,
      last.own,
      warm ? { ...uncached, input: 0, cache_read: tokens } : uncached,
      isAway ? uncached : undefined,
    );
  }

  /** Whoever works is taken to be on the model that Rungs would have set, which makes that rung the round's author. */
  const relay: Relay = async (event, send, state) => {
    if (event.kind === 'usage') return request(event, send);
    if (event.kind === 'compacted') return compaction(event);
    const runs = event.agent ? agentOf(state.repo, event.agent)?.decided : last?.runs;
    if (runs && event.kind === 'ran') return send({ ...event, acting: runs });
    if (runs && event.kind === 'stop') return send({ ...event, ran: runs });
    if (runs && (event.kind === 'spawn' || event.kind === 'resume')) return send({ ...event, parent: runs });
    return passOn(event, send, state);
  };
  return { relay, tally };
}
