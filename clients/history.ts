// Old transcripts, told as the hooks' events. Each client reads an agent's lines into a thread.

import type { Env } from '../base/home.ts';
import type { Fields } from '../base/json.ts';
import type { Tokens } from '../ladder/receipt.ts';
import { totalTokens, type Usage } from '../ladder/spend.ts';
import type { Choice } from '../table/models.ts';
import type { Common, Event, EventOf, Work } from './client.ts';
import type { Skip } from './transcript-lines.ts';

export type PastEvent = { at: string; branch?: string } & (
  | EventOf<'spawn' | 'resume' | 'spawned' | 'stop' | 'verdict'>
  /** `lost` if the agent's own lines are gone, so that what it did is not known. */
  | (EventOf<'start'> & { lost?: true })
  /** Always with an `end`. `cwd` is where the line started. */
  | (EventOf<'ran'> & { acting: Choice })
  /** Absolute paths, with forward slashes. */
  | (Common & { kind: 'edit'; files: string[] })
  /** What the person typed. */
  | (Common & { kind: 'prompt'; text: string })
  | (Common & PastRequest)
  /** The conversation was replaced by a summary. Its size in tokens is given where no request counts it. */
  | (Common & { kind: 'compacted'; call?: string; summary?: number })
);

/** One request of the main agent. It stands before the results of the calls that it made. */
export interface PastRequest {
  kind: 'usage';
  /** The same in every transcript that repeats the request. */
  call: string;
  ran: Choice & { model: string };
  tokens: Tokens;
  /** It begins a turn. */
  prompted: boolean;
  planning: boolean;
}

/** Is shown each of an agent's lines before the thread's reader is. `copied` marks what a fork has inherited. */
export type RequestReader = (line: Fields, thread: Thread, now: Moment, copied?: boolean) => void;

/** A request of any agent, with all that its price depends on. With no `agent` it is the main agent's. */
export type Spent = Usage & { id: string; at: string; agent?: string; type?: string; effort?: string };

/** A conversation's requests, by id. */
export type Spending = Map<string, Spent>;

/** A request is written again as it streams, with more output, and again by forks. It belongs to whoever had it first. */
export function spend(all: Spending, request: Spent): void {
  const first = all.get(request.id);
  if (!first) all.set(request.id, request);
  else if (request.tokens.output >= first.tokens.output && totalTokens(request.tokens) > 0)
    all.set(request.id, { ...request, at: first.at, agent: first.agent, type: first.type });
}

export interface History {
  /** The main transcripts. A sub-agent's file is read with its parent's; one whose parent is missing counts as main. */
  conversations(env: Env): string[];
  /** All the transcripts that `events` reads for one of them. */
  files(path: string): string[];
  /**
   * In the order things happened. Never throws: an unreadable file or line goes to `skip`, and the rest is read.
   * The main agent's requests and compactions are among them only with `spending`, which gets every agent's requests.
   */
  events(path: string, skip: Skip, spending?: Spending): Iterable<PastEvent>;
  /** How the client treats a main agent that Rungs moves. */
  steering: {
    movesInMidTurn: boolean;
    /** A compaction runs on the person's own model, whatever Rungs has set, and no transcript has its tokens. */
    compactsOnOwnModel: boolean;
    /** For how long Rungs takes a cache to be warm, where the client does not say. */
    warmMs?: number;
  };
  /** What one agent did, from its own transcript and without what a fork inherits. Undefined if it cannot be read. */
  work(transcript: string, agent: string): Work | undefined;
}

export interface Moment {
  at: string;
  cwd: string;
  branch?: string;
}

type Anonymous<T> = T extends unknown ? Omit<T, 'session'> : never;

/** The end of a turn: the agent's own, or that of a `child`, given by id or name. `again` if it may have woken unseen. */
export type Ended = Moment & {
  kind: 'ended';
  child?: string;
  said?: string;
  failed?: boolean;
  turn?: string;
  again?: true;
};

export type Step = Anonymous<PastEvent> | Ended | (Moment & { kind: 'said'; text: string });

export interface Answer {
  child?: string;
  failed?: boolean;
  /** What messages call the agent. */
  name?: string;
  ran?: Choice;
}

/** What one agent's lines say. */
export interface Thread {
  steps: Step[];
  /** How each spawn was answered, by call. */
  answers: Map<string, Answer>;
  /** The commands that it began, by call. */
  commands: Map<string, Work['commands'][number]>;
  /** What it last ran on. */
  ran: Choice;
  type?: string;
  /** The spawn that it came from, or the name that it was given there, where its lines say so. */
  call?: string;
  name?: string;
}

export const newThread = (): Thread => ({ steps: [], answers: new Map(), commands: new Map(), ran: {} });

const ISO = /^\d{4}-(0[1-9]|1[0-2])-(0[1-9]|[12]\d|3[01])T([01]\d|2[0-3]):[0-5]\d:[0-5]\d\.\d{3}Z$/;

/** A time that never goes back, so that sorting by it keeps a file's order. */
export function later(now: string, stamp: unknown): string {
  if (typeof stamp !== 'string') return now;
  if (ISO.test(stamp)) return stamp > now ? stamp : now;
  const time = Date.parse(stamp);
  return time > Date.parse(now) ? new Date(time).toISOString() : now;
}

export const BEGINNING: Moment = { at: new Date(0).toISOString(), cwd: '/' };

/** A hook's event as a step, if it is one of those that a call alone gives. */
export function stepOf(event: Event | undefined, now: Moment, parent: Choice): Step | undefined {
  if (event?.kind !== 'spawn' && event?.kind !== 'resume' && event?.kind !== 'verdict') return undefined;
  // What today's client lacks says nothing about an old call.
  const { session, agent, transcript, pid, lacks, effortless, ...own } = event;
  if (own.kind === 'spawn') return { ...own, ...now, parent, canRewrite: true, canAsk: true };
  return own.kind === 'resume' ? { ...own, ...now, parent, canAsk: true } : { ...own, ...now };
}

export const workOf = ({ steps, commands }: Thread): Work => ({
  edited: [...new Set(steps.flatMap((step) => (step.kind === 'edit' ? step.files : [])))],
  commands: [...commands.values()],
  said: steps.findLast((step) => step.kind === 'said')?.text,
});
