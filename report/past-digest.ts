// All that `report --history` needs of one conversation. It depends on no other and on no period, so it can be kept.
import { basename } from 'pathe';
import { messageOf } from '../base/errors.ts';
import { exactly } from '../base/money.ts';
import type { Spending, Spent } from '../clients/history.ts';
import { clients } from '../clients/index.ts';
import { HISTORIES } from '../clients/setup.ts';
import { wouldChange } from '../ladder/gate/messages.ts';
import { roleOf } from '../ladder/gate/roles.ts';
import { isClimb } from '../ladder/position.ts';
import { pricedName, totalTokens, withAdvisors } from '../ladder/spend.ts';
import type { Context } from '../ledger/context.ts';
import { pricerFor } from '../ledger/prices.ts';
import { outgoing } from '../ledger/secrets/mask.ts';
import { compare, differs, locate, lowestRung, modelFor, rungName, showChoice } from '../table/models.ts';
import type { ClientName, Role } from '../table/names.ts';
import type { Table } from '../table/schema.ts';
import { type Entry, entryMasker } from './entries.ts';
import { replayer, type Skip } from './history.ts';
import type { Transcripts } from './past-files.ts';
import { projectOf } from './past-machine.ts';
import { repricer } from './repricing.ts';

/** One agent on one model. `lower` is the rung that the table starts its role on, if it ran above that. */
export interface Payer {
  agent?: string;
  role: Role | 'main';
  type?: string;
  model: string;
  lower?: string;
}

/** A list, since there are very many. The last three are what other prices would add to `usd`, or take off. */
type Request = [
  id: string,
  time: number,
  payer: number,
  tokens: [input: number, output: number, cache_read: number, cache_write: number, cache_write_1h: number],
  usd: number | null,
  estimate: number,
  lower: number | null,
  enforce: number,
  ladder: number,
];

/** An `id` is the same in every conversation that repeats the thing. */
export interface Digest {
  client: ClientName;
  project: string;
  payers: Payer[];
  requests: Request[];
  /** `tests` were red, and the one that `why` names is first. */
  stuck: { id: string; at: string; task: string; by: 'main' | 'sub-agent'; why: string; tests: string[] }[];
  /** `lost` if its agent started, and no request of that is left. */
  spawns: { id: string; at: string; role: Role; lost: boolean; change?: string }[];
  unread: { path: string; line?: number; cause: string }[];
}

type Source = Pick<Transcripts, 'client' | 'path'>;
type Spawn = Extract<Entry, { kind: 'spawn' }>;

export function digester(real: Context) {
  // What happened cannot be denied.
  const context = { ...real, table: { ...real.table, mode: 'warn' as const } };
  const [shown, mask] = [entryMasker(real), outgoing(real)];

  async function digestOf({ client, path }: Source): Promise<Digest> {
    const unread: Digest['unread'] = [];
    const skip: Skip = (path, line, cause) => void unread.push({ path: mask(path), line, cause: mask(cause) });
    const spending: Spending = new Map();
    const conversation = { client: clients[client], path, events: [...HISTORIES[client].events(path, skip, spending)] };
    const entries = await replayer(context, skip)(conversation);
    // Where nothing failed, no command can move the main agent, and reading them again is most of a replay's time.
    const isCalm = !entries.some((it) => it.class === 'FAIL' || it.class === 'STALL' || it.move);
    const events = conversation.events.filter(({ kind }) => !isCalm || kind !== 'ran');
    const ladder = await repricer(context, {}, () => {})({ ...conversation, events });

    const spent = [...spending.values()].filter(({ tokens }) => totalTokens(tokens) > 0);
    const agents = agentsIn(real.table, client, entries, spent);
    const { payers, requests } = await priced(real.table, client, spent, agents, ladder?.changes);
    return {
      client,
      project: mask(basename(projectOf(conversation.events[0]?.cwd ?? '')) || 'unknown'),
      payers: payers.map((it) => ({ ...it, type: it.type && mask(it.type), model: mask(it.model) })),
      requests,
      stuck: entries.flatMap((entry) => {
        if (!entry.move || !isClimb(entry.move.rule)) return [];
        const { at, task, move, ...rest } = shown(entry);
        const { call = entry.id, findings = [] } = rest.kind === 'check' ? rest : {};
        const [by, why] = [move?.main ? ('main' as const) : ('sub-agent' as const), move?.why ?? ''];
        const tests = findings.map(({ id }) => id).sort((a, b) => Number(why.includes(b)) - Number(why.includes(a)));
        return { id: call, at, task: mask(task), by, why, tests: tests.slice(0, MAX_TESTS) };
      }),
      spawns: agents.spawns.map(({ spawn: { call, at, role }, lost, change }) => ({
        ...{ id: call, at, role, lost },
        change: change && mask(change),
      })),
      unread,
    };
  }

  // One conversation that cannot be worked out hides no other.
  return (source: Source): Promise<Digest> =>
    digestOf(source).catch((error) => ({
      ...{ client: source.client, project: '', payers: [], requests: [], stuck: [], spawns: [] },
      unread: [{ path: mask(source.path), cause: mask(messageOf(error)) }],
    }));
}

const MAX_TESTS = 10;

/** Each spawn with what `enforce` would have done to it, and each agent's role. */
function agentsIn(table: Table, client: ClientName, entries: Entry[], spent: Spent[]) {
  const linked = new Map(entries.flatMap((it) => (it.kind === 'link' ? [[it.spawn, it.agent]] : [])));
  const starts = new Map(entries.flatMap((it) => (it.kind === 'start' ? [[it.agent, it]] : [])));
  const firsts = new Map(spent.toReversed().map((it) => [it.agent, it]));

  function changeTo(spawn: Spawn, ran?: Spent) {
    // Today's definitions and settings only suggest what it ran on. Its requests know.
    const implied = ran ? { model: ran.model, effort: ran.effort ?? spawn.implied?.effort } : spawn.implied;
    const { role, runs, rung, needs, action } = spawn;
    const change = wouldChange(table, { ...spawn, implied }, spawn);
    if (!change) return {};
    if (needs || !runs || (action === 'deny' && spawn.rule !== 'retry-on-rung'))
      return { change: needs ? 'held for your approval' : 'denied' };
    // A reader's rung is only a cap.
    if (role === 'read' && ran && !isAbove(table, client, role, ran, lowestRung(table))) return {};
    const isOtherModel = !implied?.model || differs(table, client, { model: implied.model }, { model: runs.model });
    return { change: `run on ${rung} (${showChoice(runs)})`, model: isOtherModel ? runs.model : undefined };
  }
  const spawns = entries
    .filter((it): it is Spawn => it.kind === 'spawn' && !it.resumes)
    .map((spawn) => {
      const agent = linked.get(spawn.id);
      const ran = agent ? firsts.get(agent) : undefined;
      const { change, model } = changeTo(spawn, ran) as { change?: string; model?: string };
      return { spawn, agent, lost: Boolean(agent && !ran), change, model };
    });
  const byAgent = new Map(spawns.map((it) => [it.agent, it]));

  function about({ agent, type }: Spent): Omit<Payer, 'model'> & { moved?: string } {
    if (!agent) return { role: 'main' };
    const { spawn = starts.get(agent), model: moved } = byAgent.get(agent) ?? {};
    const role = spawn?.role ?? roleOf(table, { type });
    return { agent, role, type: type ?? role, moved };
  }
  return { spawns, about };
}

function isAbove(table: Table, client: ClientName, role: Role, { model, effort }: Spent, rung: number): boolean {
  const spot = locate(table, client, role, { model, effort }, rung);
  return spot !== undefined && compare(spot, rung) > 0;
}

async function priced(
  table: Table,
  client: ClientName,
  spent: Spent[],
  agents: ReturnType<typeof agentsIn>,
  ladder?: Map<string, number>,
) {
  const payers = new Map<string, { index: number; payer: Payer; others: (string | undefined)[] }>();
  function payerOf(request: Spent, model: string) {
    const key = `${request.agent} ${model}`;
    const known = payers.get(key);
    if (known) return known;
    const { moved, ...payer } = agents.about(request);
    const { role } = payer;
    const start = Math.min(lowestRung(table) + Number(role === 'review'), table.rungs.length - 1);
    const isOwn = role !== 'main' && model === request.model;
    const lower = isOwn && isAbove(table, client, role, request, start) && modelFor(table, client, role, start).model;
    const made = {
      index: payers.size,
      payer: { ...payer, model, lower: lower ? rungName(table, start) : undefined },
      others: [lower, isOwn && moved].map((it) => (it ? pricedName(table, client, it) : undefined)),
    };
    payers.set(key, made);
    return made;
  }
  const parts = spent.flatMap((request) =>
    withAdvisors([request]).map((usage, at) => ({
      id: at > 0 ? `${request.id}/${at}` : request.id,
      time: Date.parse(request.at),
      usage,
      by: payerOf(request, usage.model),
    })),
  );
  const price = await pricerFor(
    table,
    [...payers.values()].flatMap(({ payer, others }) => [payer.model, ...others.flatMap((it) => it ?? [])]),
  );
  const requests = parts.map(({ id, time, usage, by }): Request => {
    const { usd, estimate = 0, tokens } = price(usage);
    const [lower = null, enforce] = by.others.map((model) => {
      const other = model && price({ ...usage, model, fast: false }).usd;
      return typeof other === 'number' && usd !== undefined ? exactly(other - usd) : null;
    });
    const counts: Request[3] = [
      tokens.input,
      tokens.output,
      tokens.cache_read,
      tokens.cache_write,
      tokens.cache_write_1h,
    ];
    const [paid, moved] = [usd === undefined ? null : exactly(usd), exactly(ladder?.get(id) ?? 0)];
    return [id, time, by.index, counts, paid, exactly(estimate), lower, enforce ?? 0, moved];
  });
  return { payers: [...payers.values()].map(({ payer }) => payer), requests };
}
