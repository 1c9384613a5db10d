// Receipts told as rounds and decisions. The terminal and the page both show these.
import { dollars } from '../base/money.ts';
import { plural } from '../base/text.ts';
import { itemOf } from '../ladder/bill.ts';
import type { Finding } from '../ladder/receipt.ts';
import { isPass } from '../ladder/round.ts';
import { type Choice, showChoice } from '../table/models.ts';
import type { Table } from '../table/schema.ts';
import { agentName, facts, ladderMove, onModel, resultOf, sentence, type Tone, toneOf, weightOf } from './describe.ts';
import type { Entry } from './entries.ts';
import { isSince } from './summary.ts';

interface Told {
  /** Of its first receipt. */
  id: string;
  at: string;
  task: string;
  job?: string;
  tone: Tone;
}

interface Decision extends Told {
  kind: 'decision';
  text: string;
  /** How a spawn was decided, step by step. */
  trace?: string[];
}

interface Result {
  text: string;
  passed: boolean;
  findings: Finding[];
  log?: string;
}

export interface Round extends Told {
  kind: 'round';
  number: number;
  /** Absent if nobody had tried to fix anything. */
  author?: string;
  model?: Choice;
  rung?: string;
  usd: number;
  /** Part of its cost has no price. */
  unpriced?: boolean;
  results: Result[];
  weight?: string;
  /** The log of its author's last words. */
  said?: string;
}

export type Moment = Decision | Round;

/** An agent, or a session's main one. `unspent` is what it has cost since its last round. */
interface Actor {
  name?: string;
  model?: Choice;
  round?: Round;
  unspent?: Pick<Round, 'job' | 'usd' | 'unpriced'>;
}

/** A round takes no more results, and an agent does no more, once this many others have come after it. */
const REMEMBERED = 2000;

function recent<T>() {
  const all = new Map<string, T>();
  return {
    get: (key = '') => all.get(key),
    set(key: string, value: T): T {
      all.delete(key);
      if (all.set(key, value).size > REMEMBERED) all.delete(all.keys().next().value as string);
      return value;
    },
  };
}

/** `tell` gives the moments that an entry begins or changes. No cost from before `since` is counted. */
export function storyteller(table: Table, since = '') {
  const [actors, rounds] = [recent<Actor>(), recent<Round>()];
  /** By job, those that have started since its last claim. */
  const writers = recent<Actor[]>();
  const writersOf = ({ job }: Entry) => writers.get(job) ?? [];
  const actor = (key = '') => actors.set(key, actors.get(key) ?? {});

  function tell(entry: Entry): Moment[] {
    follow(entry);
    const { id, at, task, job, move } = entry;
    const told: Moment[] = entry.round ? [roundOf(entry)] : [];
    const decision = { kind: 'decision', id, at, task, job } as const;
    if (isDecision(entry)) {
      const trace = entry.kind === 'spawn' ? entry.trace : undefined;
      told.push({
        ...decision,
        tone: toneOf(entry),
        text: [facts(entry, table), weightOf(entry)].filter(Boolean).join(' '),
        trace,
      });
    }
    if (move) told.push({ ...decision, id: `${id}-move`, tone: '', text: ladderMove(move) });
    return told;
  }

  /** Keeps up with who runs on what, and what that has cost. */
  function follow(entry: Entry): void {
    if (entry.kind === 'spawn')
      actor(entry.id).model = (entry.mode === 'enforce' ? entry.runs : undefined) ?? entry.implied;
    else if (entry.kind === 'link') actor(entry.agent).model ??= actors.get(entry.spawn)?.model;
    else if (entry.kind === 'start') {
      const it = Object.assign(actor(entry.agent), { name: agentName(entry), round: undefined });
      if (entry.role === 'write')
        writers.set(entry.job ?? '', [...writersOf(entry).filter((other) => other !== it), it]);
    } else if (entry.kind === 'stop') {
      const it = actor(entry.agent);
      if (entry.ran?.model) it.model = entry.ran;
      if (!entry.round && entry.job && !entry.shares)
        writers.set(
          entry.job,
          writersOf(entry).filter((other) => other !== it),
        );
    } else if (entry.kind === 'move' && entry.mode === 'enforce')
      actor(entry.agent ?? entry.session).model = entry.runs;
    else if (entry.kind === 'cost') bill(entry);
  }

  function bill(entry: Entry & { kind: 'cost' }): void {
    const { job, agent, session, running, side, models } = entry;
    const it = actor(agent ?? session);
    const model = side ? undefined : models[0]?.model;
    if (model && !model.includes(it.model?.model ?? ' ')) it.model = { model };
    if (it.unspent?.job !== job) it.unspent = undefined;
    const isOver = agent && !running && it.round?.job === job;
    if (!isOver) it.unspent ??= { job, usd: 0 };
    charge(isOver ? it.round : it.unspent, entry);
  }

  function charge(to: Actor['unspent'], entry: Entry): void {
    if (!to || !isSince(entry, since)) return;
    to.usd += itemOf(entry)?.usd ?? 0;
    to.unpriced ||= entry.unknown_cost || (entry.kind === 'cost' && entry.unknown);
  }

  function roundOf(entry: Entry): Round {
    const { id, at, task, job, round: number = 0 } = entry;
    const key = `${job} ${number}`;
    const known = rounds.get(key);
    const round = known ?? rounds.set(key, { kind: 'round', id, at, task, job, number, tone: '', usd: 0, results: [] });
    const acting = 'agent' in entry && entry.agent ? actor(entry.agent) : undefined;
    const isReview = entry.kind === 'check' && !entry.test;
    if (!known || entry.kind !== 'check') sign(round, entry, isReview ? undefined : acting);
    if (isReview && acting) join(acting, round);
    if (entry.kind === 'stop' || entry.kind === 'claim') round.said = entry.log;
    if (entry.kind === 'check') {
      const { findings = [], log } = entry;
      const text = resultOf(entry, 1);
      round.results = [
        ...round.results.filter((it) => it.text !== text),
        { text, passed: isPass(entry), findings, log },
      ];
      charge(round, entry);
    }
    // A second failure of the same code counts for nothing, and the first one stands.
    if (entry.class && (entry.class === 'FAIL' || round.tone !== 'bad')) {
      const isMixed = entry.class === 'PASS' && round.results.some(({ passed }) => !passed);
      if (!isMixed) Object.assign(round, { tone: toneOf(entry), weight: weightOf(entry) });
    }
    return round;
  }

  /** Names the round's author, and gives it what they have spent. */
  function sign(round: Round, entry: Entry, acting?: Actor): void {
    const { made_by, job = '', session } = entry;
    const all = writersOf(entry);
    const several = entry.kind === 'stop' && all.length > 1;
    const agents = several ? all : [acting ?? all.at(-1) ?? {}];
    const authors = made_by === 'main' ? [actor(session)] : made_by === 'agent' ? agents : [];
    const name = authors.length > 1 ? plural(authors.length, 'writer') : made_by === 'agent' && authors[0]?.name;
    Object.assign(round, {
      author: name || (made_by && AUTHORS[made_by]),
      model: authors.at(-1)?.model,
      rung: entry.author_rung,
    });
    for (const author of authors) join(author, round);
    if (entry.kind === 'stop') writers.set(job, []);
    // What a main agent spends around another's round is no part of its own next one.
    if (made_by !== 'main') actor(session).unspent = undefined;
  }

  function join(it: Actor, round: Round): void {
    if (it.unspent && it.unspent.job === round.job) {
      round.usd += it.unspent.usd;
      round.unpriced ||= it.unspent.unpriced;
    }
    Object.assign(it, { round, unspent: undefined });
  }
  return tell;
}

const AUTHORS = { main: 'the main agent', agent: 'a sub-agent', several: 'several writers', claim: 'a claim' };

function isDecision(entry: Entry): boolean {
  switch (entry.kind) {
    case 'stop':
      return Boolean(entry.mismatch || entry.declined) || (entry.agent !== undefined && entry.outcome !== 'done');
    case 'check':
      return !entry.round;
    case 'move':
      return !entry.from || showChoice(entry.from) !== showChoice(entry.runs);
    case 'session':
      return entry.chose !== undefined;
    default:
      return !['link', 'start', 'cost', 'claim', 'run', 'quota', 'told'].includes(entry.kind);
  }
}

export const byline = ({ author, model, rung }: Round): string =>
  author ? `by ${author}${onModel(model, rung)}` : 'on the code as it stood';

export const priceOf = ({ usd, unpriced }: Pick<Round, 'usd' | 'unpriced'>): string =>
  [usd > 0 && dollars(usd), unpriced && 'an unknown sum'].filter(Boolean).join(' and ');

export const outcomeOf = ({ results, weight }: Round): string =>
  [sentence(results.map(({ text }) => text).join(', and ') || 'no check has run on it'), weight]
    .filter(Boolean)
    .join(' ');

export function lineOf(moment: Moment): string {
  if (moment.kind === 'decision') return moment.text;
  const price = priceOf(moment);
  return `Round ${moment.number}, ${byline(moment)}${price && `, for ${price}`}. ${outcomeOf(moment)}`;
}
