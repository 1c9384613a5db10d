// What the rest of Rungs knows about a client. A third client is one more folder that provides this.

import type { Env } from '../base/home.ts';
import type { Command } from '../checks/shell/commands.ts';
import type { Voice } from '../ladder/gate/messages.ts';
import type { Spawn } from '../ladder/gate/spawn.ts';
import type { Tags } from '../ladder/gate/tags.ts';
import type { QuotaWindow } from '../ladder/receipt.ts';
import type { Usage } from '../ladder/spend.ts';
import type { Outage } from '../ladder/state.ts';
import type { Upcoming } from '../ladder/steer/course.ts';
import type { Choice } from '../table/models.ts';
import type { ClientName } from '../table/names.ts';
import type { Table } from '../table/schema.ts';

export interface Common {
  session: string;
  cwd: string;
  /** The sub-agent that is acting, if one is. */
  agent?: string;
  /** The transcript of whoever is acting. */
  transcript?: string;
  /** The folder in which the session began, if `cwd` may be another. */
  origin?: string;
  /** Finds the main agent's transcript, if one of the client's own helpers is acting in its name. */
  mainTranscript?(): string | undefined;
  /** The acting agent's turn, where no reply can end it. */
  ongoing?: { id: string; interrupt(): Promise<void> };
  /** The acting agent's latest responses, which its transcript may not have yet. */
  recent?: Usage[];
  /** The plan's windows, where only the transcript tells of them. */
  quota?(): QuotaWindow[] | undefined;
  /** The client's process. */
  pid?: number;
  /** Why the client, in this version and with these settings, cannot run a spawn on a model. */
  lacks?(model: string, table: Table): string | undefined;
  /** The client takes no effort for a spawn. */
  effortless?: boolean;
  /** What the acting agent's last request ran on, where Rungs can set the model of its next. */
  running?: Choice;
  /** Lends the main agent's thread to `use`. Undefined if it cannot be reached. */
  live?<T>(use: (thread: LiveThread) => Promise<T>): Promise<T | undefined>;
}

/** A thread whose model can be set from outside. */
export interface LiveThread extends Pick<Upcoming, 'cache'> {
  /** What its next turn would run on, and what its last request did. */
  set: Choice;
  answered: Choice;
  isBusy: boolean;
  planning: boolean;
  forkOf?: string;
  /** What the person has changed since then. A change to `ours` was Rungs' own. */
  chosen(since: string, ours?: Choice): 'model' | 'effort' | undefined;
  lacks(model: string, table: Table): string | undefined;
  /** Of the turns to come, and of the running one. False if the client refuses. */
  move(runs: Choice): Promise<boolean>;
  moveTurn(runs: Choice): Promise<boolean>;
}

/** The server that holds a client's threads. */
export interface ThreadServer {
  loaded(): Promise<string[]>;
  /** Tells of each thread that opens, closes, or begins or ends a turn. */
  onChange(tell: (id: string) => void): void;
  /** Undefined unless it is loaded, and is a person's own conversation. */
  mainThread(id: string): Promise<OpenThread | undefined>;
  /** The files that hold Rungs' hooks for a folder, and whether the client runs them all. */
  hooksIn(cwd: string, thread?: string): Promise<{ files: string[]; run: boolean }>;
  close(): void;
  closed: Promise<unknown>;
}

export interface OpenThread extends Common {
  transcript: string;
  isBusy: boolean;
  /** Has the client begin the transcript of a thread that has had no prompt. False if there is one already. */
  startLog(): Promise<boolean>;
}

export interface CommandEnd {
  exit?: number;
  output: string;
  interrupted?: boolean;
  /** The client kept nothing of the output's end, where a runner sums up. */
  endLost?: boolean;
}

interface SpawnCall extends Pick<Spawn, 'asked' | 'canRewrite' | 'canAsk'> {
  kind: 'spawn';
  call: string;
  type?: string;
  name?: string;
  /** Whatever can be read of the request. */
  prompt: string;
  /** Its few words about itself. */
  description: string;
  tags: Tags;
  parent: Choice;
  fork?: boolean;
}

/** One way in which a command, a script or a skill would start a model. */
export interface Passage extends Pick<Spawn, 'asked' | 'implied' | 'unknown' | 'parentModel'> {
  /** Gives the role, as an agent's type does. */
  type?: string;
  tags?: Tags;
  retry: NonNullable<Voice['retry']>;
}

export type Event = Common &
  (
    | SpawnCall
    /** A fork comes back on the model of its `parent` as that is now, unless it is `held` to another. */
    | { kind: 'resume'; call: string; target: string; canAsk: boolean; fork?: boolean; parent?: Choice; held?: boolean }
    /** A call that may start models, on terms that a hook cannot rewrite. */
    | {
        kind: 'door';
        call: string;
        door: 'skill' | 'workflow' | 'revive';
        target?: string;
        passages(table: Table): Promise<Passage[]>;
      }
    /** The client has answered a spawn: with the agent, which may have `ended` by now, or with an error. */
    | { kind: 'spawned'; call: string; child?: string; failed?: boolean; ended?: boolean }
    | { kind: 'start'; agent: string; type?: string }
    | {
        kind: 'stop';
        agent: string;
        failed?: boolean;
        outage?: Outage['cause'];
        said: string;
        ran: Choice;
        turn?: string;
      }
    /** A request on the model that an agent is held to has `failed`. `next` is the client's own choice, or what has `answered`. */
    | {
        kind: 'unanswered';
        call?: string;
        failed: Choice;
        next?: Choice;
        answered: boolean;
        fallbacks: string[];
      }
    /** What the client calls its `own` may be `inherited` from an earlier move: the model, or the effort too. */
    | ({ kind: 'request'; inherited?: 'model' | 'both' } & Omit<Upcoming, 'client' | 'lacks'>)
    /** `/rungs`, with the words that follow it. */
    | { kind: 'order'; words: string; byPerson: boolean }
    | { kind: 'session-change'; chose?: 'model' | 'effort' | 'nothing'; follows?: string }
    /** A reviewer has given its verdict through a tool. */
    | { kind: 'verdict'; verdict: unknown }
    | { kind: 'shell'; call: string; command: string }
    /** With no `end`, the command is still running. */
    | { kind: 'ran'; call: string; command: string; end?: CommandEnd; acting: Choice }
    /** The parent hears of work that it left running: commands that have ended, agents that were stopped or have ended. */
    | { kind: 'heard'; commands: { call: string; end: CommandEnd }[]; stopped: string[]; ended?: string[] }
    | { kind: 'quota'; windows: QuotaWindow[] }
    /** `fresh` if the conversation has no past. */
    | { kind: 'session-start'; fresh?: boolean; cleared?: boolean }
    /** Rungs' own: stay with the session between its turns. */
    | { kind: 'idle' }
    /** A turn or the session is over. If `idle`, none of its agents is still at work. */
    | { kind: 'rest'; idle: boolean; ended?: boolean }
  );

export type EventOf<K extends Event['kind']> = Extract<Event, { kind: K }>;

export interface Reply {
  deny?: string;
  ask?: string;
  rewrite?: Choice;
  /** What it is to run on, rewritten or not. */
  runs?: Choice;
  /** For the main agent's request: the person's own model, and the line that says what is running. */
  own?: Choice;
  line?: string;
  /** What the person has chosen for the session. */
  chose?: 'model' | 'effort';
  /** The agent is stopped at a limit, with these words. */
  halt?: string;
  /** The time of its last request that has been billed. */
  billedTo?: string;
  /** The answer to an order. */
  text?: string;
  /** There will be nothing to tell the agent when it starts. */
  unbriefed?: boolean;
  /** For the agent. */
  context?: string;
  /** For the person. */
  message?: string;
  /** Commands that have proved to be checks, as patterns like the table's. A green run of one may print nothing. */
  watch?: string[];
  /** Work that a resident process may do after it has answered. */
  later?: () => Promise<unknown>;
}

/** What an agent's own definition says. It has no `model` if it inherits one, and no `tools` if it has them all. */
export interface Definition extends Choice {
  description?: string;
  tools?: string[];
}

/** `implied` leaves out what cannot be known. The client's built-in types have no `definition`. */
export interface Resolved extends Pick<Spawn, 'implied' | 'pinned'> {
  definition?: Definition;
}

export interface Client {
  name: ClientName;
  /** Variables that show that a command was started by this client. */
  markers: string[];
  /** The variables that name the session, and the sub-agent, whose shell this is. */
  sessionVariable: string;
  agentVariable?: string;
  /** The variable that shows a sandbox in which socket calls are forbidden. */
  socketlessVariable?: string;
  /** What a command that starts it would run on. Empty if it starts no model. */
  launches(command: Command, where: { cwd: string; env: Env; table: Table }): Promise<Passage[]>;
  /** Undefined for an event that does not concern Rungs. Throws if the payload is not this client's. */
  read(payload: unknown, env: Env): Event | undefined;
  write(payload: unknown, reply: Reply): object;
  voice(event: Event): Omit<Voice, 'rungs'>;
  /** What a spawn would run on if it were left alone. */
  resolve(spawn: EventOf<'spawn'>, table: Table, env: Env): Promise<Resolved>;
  transcripts: Transcripts;
  headless(): Promise<Headless>;
  work(transcript: string, agent: string): Promise<Work | undefined>;
  /** For a client whose threads can be moved from outside. Both give undefined if no server is there. */
  server?: {
    address(env: Env): string | undefined;
    connect(where: { home: string; env: Env }): Promise<ThreadServer | undefined>;
  };
}

/** Running the client with nobody at the keyboard. The prompt goes to its standard input. */
export interface Headless {
  argv(terms: {
    model: string;
    effort: string;
    writes: boolean;
    /** The shell lines that a writer may run, exactly. */
    commands?: string[];
    schema?: { value: object; file: string };
    budget?: number;
  }): string[];
  /** Variables to take out of its environment. */
  unset: string[];
  read(stdout: string, env: Env): Ran;
}

export interface Ran {
  /** Its last words, or the error. */
  said: string;
  usage?: Usage[];
  /** Set if this one file shows all that it did. */
  transcript?: string;
  /** Only FAILED says anything about the work. */
  error?: 'QUOTA' | 'AUTH' | 'API_ERROR' | 'CLIENT_ERROR' | 'FAILED';
}

/** What a client's transcripts add to its hooks. Their format is internal, so every answer may be "unknown". */
export interface Transcripts {
  /** Which spawn an agent came from. Empty if that can never be known. */
  origin(transcript: string | undefined): { call?: string; name?: string } | undefined;
  /** Whether an agent has ended, since `since`, in a way that no hook reports. */
  fate(transcript: string, since: string): 'error' | 'lost' | undefined;
  /** Whether a spawn has been answered with an error, as after another hook's denial, or `declined` in a dialog. */
  refused(transcript: string, call: string): boolean | 'declined';
  /** Whether the client itself has refused the model or effort that a spawn was set to. */
  rejected?(transcript: string, call: string): boolean;
  /** The model for want of which an agent has ended, since `since`, where no hook reports that. */
  outage?(transcript: string, since: string): Pick<Outage, 'model' | 'cause'> | undefined;
  commandEnd(transcript: string, call: string): CommandEnd | undefined;
  /** The person's last few typed prompts or, in a sub-agent's transcript, the one it was given. Empty if unknown. */
  prompts(transcript: string): string;
  /** What the client has counted for a whole session beyond its transcripts, if it has left that count. */
  sideRequests?(transcript: string, table: Table): Promise<Usage[]>;
  /** The requests of the client's own helpers in a session, where each has a transcript that no hook announces. */
  helperRequests?(transcript: string): Usage[];
  /** The agent's own requests, or with none named the main agent's, each once. Undefined if the transcript is not there. */
  usage(transcript: string, agent: { agent?: string; type?: string; from?: number }): Usage[] | undefined;
}

export interface Answer extends Omit<Reply, 'later' | 'watch'> {
  /** In answer to a greeting: what makes the command hooks stand back, and the programs whose lines concern Rungs. */
  mark?: string;
  programs?: string[];
  /** Whose requests Rungs wants to be asked about. */
  steers?: { main: boolean; agents: boolean; budgets: boolean };
  /** Another line concerns Rungs if its payload, as JSON, matches `signs` and not `viewers`. */
  output?: { signs: string; viewers: string };
}

export interface Work {
  edited: string[];
  /** Also those that have begun and not ended. */
  commands: { line: string; cwd: string }[];
  /** Its last words on disk. */
  said?: string;
}
