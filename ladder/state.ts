// What replaying a repository's receipts builds. All of it is plain JSON and bounded, so that it can be cached.

import { HOUR } from '../base/time.ts';
import { type Choice, lowestRung } from '../table/models.ts';
import type { ClientName, Limit } from '../table/names.ts';
import type { Table } from '../table/schema.ts';
import { type Bill, emptyBill } from './bill.ts';
import type { Class } from './classify.ts';
import type { TestCheck } from './covers.ts';
import type { Job, Seat } from './job.ts';
import type { KnownCheck } from './known.ts';
import type { Move } from './position.ts';
import type { Charge, Finding, Hold, Needs, ReceiptOf, Tail, TreeIds } from './receipt.ts';
import type { Author } from './round.ts';

export interface State {
  repo: Repo;
  tasks: { get(key: string): Task | undefined; set(key: string, task: Task): void; values(): Iterable<Task> };
}

export interface Repo {
  /** How many receipts have been applied. Order is taken from this, never from a clock. */
  seq: number;
  /** The latest receipts' ids, to know an event that is delivered again. */
  seen: string[];
  /** Spawns that were let through and have not ended. */
  slots: Slot[];
  agents: Agent[];
  worktrees: Worktree[];
  /** Commands that have started and not ended. */
  runs: Run[];
  /** The latest results, to know a rerun. */
  results: Result[];
  /** The jobs of unnamed tasks, the latest last. */
  jobs: Job[];
  sessions: Session[];
  known: KnownCheck[];
  /** A waiver ends with the round in which its test has `passed`. */
  waived: { finding: Finding; test: TestCheck; passed?: number }[];
  /** What is said only once, such as that a provider is unknown or an agent type is lowered. */
  said: string[];
  /** The latest of each model, until it has answered again. */
  outages: Outage[];
  /** Each client's latest reading. */
  quota: ReceiptOf<'quota'>[];
  /** How often a writer has ended with the code changed since the last check, and the latest of those writers. */
  unchecked?: { ends: number; writers: Pick<Agent, 'agent' | 'client' | 'transcript'>[] };
}

export type Outage = ReceiptOf<'outage'>;

/** What a limit counts for a session or an agent. */
export interface Spender {
  spent?: number;
  /** What it had spent when it was last given a fresh allowance. */
  renewed?: number;
  /** The task on which it has been last stopped at a limit. */
  haltedOn?: string;
}

export interface Session extends Spender {
  id: string;
  /** How far its main agent has been billed, the task that it was last billed to, and the client's own requests so far. */
  meter?: NonNullable<ReceiptOf<'session'>['meter']> & { task: string; tail?: Tail; side?: Charge[] };
  /** Its main agent's. */
  client?: ClientName;
  rung?: string;
  /** Why its latest sub-agent was stopped, if the client has not passed that on. */
  untold?: { id: string; text: string };
  /** Its main agent's last move. */
  course?: Pick<ReceiptOf<'move'>, 'at' | 'task' | 'mode' | 'own' | 'runs' | 'cause' | 'why'>;
  /** What the person has chosen in the client, while at work on `task`. */
  chose?: { what: 'model' | 'effort'; task: string };
  /** Where its latest round was. */
  worktree?: string;
  /** What its spawns' prompts have named since its work last passed. */
  mentions: string[];
  /** A writer that has just ended with its own worktree unchanged. */
  away?: Writer & { worktree: string };
}

export interface Slot extends Omit<ReceiptOf<'spawn'>, 'trace' | 'asked' | 'mentions' | 'runs' | 'needs'> {
  agent?: string;
  /** The model that it was held to. */
  decided?: Choice;
  /** What the client's dialog has put to the person. */
  asks?: Needs;
}

export type Run = ReceiptOf<'run'> & { seq: number };

export interface Result
  extends Pick<
    ReceiptOf<'check'>,
    'id' | 'at' | 'worktree' | 'tree' | 'identity' | 'built' | 'full' | 'result' | 'exit' | 'log'
  > {
  /** When the run began. */
  seq: number;
  check: string;
  /** The hash of its words. */
  command?: string;
  /** The first few, and whether there were more. */
  findings: Finding[];
  partial?: boolean;
  gap?: string;
  repeats: number;
  /** The agent or session that ran it. */
  by?: string;
}

export interface Agent extends ReceiptOf<'start'>, Spender {
  state: 'live' | ReceiptOf<'stop'>['outcome'];
  starts: number;
  /** When it last started. */
  seq: number;
  /** When it last went up in mid-turn. Its work on the new rung begins there. */
  movedAt?: number;
  /** Its spawn's receipt and tool call. */
  spawn?: string;
  call?: string;
  depth?: number;
  /** What it would have run on without Rungs. */
  implied?: Choice;
  decided?: Choice;
  ran?: Choice;
  /** The turn that it last ended, where the client names one. */
  turn?: string;
  gaveVerdict?: boolean;
  rung?: string;
  /** It has ended, and its cost is yet to be read. Until then `reserve_usd` stays reserved. */
  owed?: boolean;
  reserve_usd?: number;
  billedBytes?: number;
  tail?: Tail;
  endedAt?: number;
}

/** One that has ended with the code changed. */
interface Writer {
  task: string;
  session?: string;
  branch: string;
  begun: number;
  /** The code that it started on. */
  from?: TreeIds;
  author: Author;
}

export interface Worktree {
  path: string;
  /** Those whose claim waits for another writer to end, and the tree that the last one left. */
  writers: Writer[];
  tree?: TreeIds;
  /** The latest change was left by a writer that made no claim. */
  unclaimed?: boolean;
  claim?: { task: string; session?: string; branch: string; tree?: string; at: number; seq: number };
}

export interface Task {
  key: string;
  named: boolean;
  lastAt: number;
  /** The rung that its jobs start on, and the class that someone chose for it. */
  start: number;
  class?: Class;
  /** A named task's one job. */
  job?: Job;
  spend: Bill;
  grants: { until: number; rung?: string; from: Partial<Record<Limit, number>> }[];
  /** One that was given in a `session` follows it to its next task. */
  hold?: Hold & { until: number; session?: string };
  /** What the last refused spawn or review needed from a person. A pass makes a `writer` needless. */
  waiting?: Needs & { writer?: boolean };
  mismatches: number;
}

export const emptyRepo = (): Repo => ({
  seq: 0,
  seen: [],
  slots: [],
  agents: [],
  worktrees: [],
  runs: [],
  results: [],
  waived: [],
  jobs: [],
  sessions: [],
  known: [],
  said: [],
  outages: [],
  quota: [],
});

export const emptyState = (): State => ({ repo: emptyRepo(), tasks: new Map() });

/** The task as it stands at `now`: a branch's task starts afresh once it has been idle. */
export function taskAt(state: State, table: Table, key: string, now: number): Task {
  const known = state.tasks.get(key);
  if (known && (known.named || now - known.lastAt < table.idle_hours * HOUR)) return known;
  const start = lowestRung(table);
  return {
    key,
    named: false,
    lastAt: now,
    start,
    spend: emptyBill(),
    grants: [],
    mismatches: 0,
  };
}

/** What one receipt counted for. */
export interface Effect {
  class?: 'FAIL' | 'PASS' | 'PROGRESS' | 'STALL' | 'NOT_COUNTED';
  /** Why a result did not count. */
  note?: string;
  claim?: boolean;
  /** A review ran, and named no cost. */
  unknown_cost?: boolean;
  /** The rung whose work was judged. */
  judged?: string;
  move?: Move;
}

/** What every rule works on. */
export interface Step {
  state: State;
  table: Table;
  task: Task;
  job: Job;
  /** Absent for a person's terminal. */
  seat?: Seat;
  now: number;
  /** The sub-agent whose step it is, where that matters. */
  agent?: string;
  /** Other ledgers have a part in these, so a replay has none. */
  periods?(): Periods;
}

/** What all repositories have cost `from` a day on, and had cost when a person last gave a fresh allowance. */
export type Periods = Record<'day' | 'week', { from: string; usd: number; renewed: number }>;

export const agentOf = (repo: Repo, id: string | undefined): Agent | undefined =>
  repo.agents.find(({ agent }) => agent === id);
