// What replaying a repository's receipts builds. All of it is plain JSON and bounded, so that it can be cached.

import { HOUR } from '../base/time.ts';
import { type Choice, lowestRung } from '../table/models.ts';
import type { ClientName, Limit } from '../table/names.ts';
import type { Table } from '../table/schema.ts';
import type { Class } from './classify.ts';
import type { TestCheck } from './covers.ts';
import type { Charge, Finding, Needs, ReceiptOf } from './receipt.ts';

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
  waived: { finding: Finding; test: TestCheck }[];
  /** Clients of which it has been said that the table does not know their provider. */
  foreign: string[];
}

type Kept =
  'id' | 'at' | 'task' | 'named' | 'client' | 'session' | 'pid' | 'transcript' | 'call' | 'role' | 'type' | 'name';

export interface Slot extends Pick<ReceiptOf<'spawn'>, Kept | 'depth' | 'resumes' | 'rung' | 'reserve_usd'> {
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
    'id' | 'at' | 'worktree' | 'tree' | 'identity' | 'full' | 'result' | 'exit' | 'log'
  > {
  /** When the run began. */
  seq: number;
  check: string;
  /** The first few, and whether there were more. */
  findings: Finding[];
  partial?: boolean;
  gap?: string;
  repeats: number;
}

export interface Agent extends ReceiptOf<'start'> {
  state: 'live' | ReceiptOf<'stop'>['outcome'];
  starts: number;
  spawn?: string;
  depth?: number;
  decided?: Choice;
  ran?: Choice;
  /** The turn that it last ended, where the client names one. */
  turn?: string;
  gaveVerdict?: boolean;
  rung?: string;
  /** It has ended, and its cost is yet to be read. Until then `reserve_usd` stays reserved. */
  owed?: boolean;
  reserve_usd?: number;
  billed?: Charge[];
  billedBytes?: number;
  endedAt?: number;
}

export interface Worktree {
  path: string;
  /** When a writer last started here. A claim made before that is no longer waiting for its tests. */
  writerSeq: number;
  attempt?: Attempt;
  claim?: { task: string; branch: string; at: number; seq: number };
}

/** Writers that overlap in one worktree. */
interface Attempt {
  begun: number;
  from?: string;
  to?: ReceiptOf<'stop'>['tree'];
  authors: { task: string; client: ClientName; rung?: string; log?: string; launched?: boolean }[];
  lastRun?: ReceiptOf<'check'>;
}

export interface Claim {
  worktree: string;
  tree?: string;
  /** When the work began, and when it was claimed. */
  begun: number;
  seq: number;
  rung?: string;
  client?: ClientName;
  /** The writer's own account. */
  log?: string;
  /** The task's rung at the time, which stands in where the author's is unknown. */
  on: string;
  /** The test checks that have had their first run since. */
  ran: string[];
  failed?: boolean;
}

export interface OpenFinding extends Finding {
  /** Failures in a row on this rung that named it. */
  streak: number;
  /** The task's count of claims when it was last checked. */
  checked: number;
}

export interface Ladder {
  rung: number;
  climbs: number;
  climbedSeq: number;
  /** Failures on this rung. */
  rounds: number;
  baselineClimbs: number;
  /** One entry for each failing check. The reviews' entry has no `test`. */
  open: { test?: TestCheck; findings: OpenFinding[] }[];
  stall?: { gap: string; rounds: number; checked: number };
  failures: Failure[];
}

export interface Failure {
  rung: string;
  test?: TestCheck;
  findings: Finding[];
  log?: string;
  said?: string;
}

export interface Move {
  from: string;
  to: string;
  rule: 'repeat' | 'rounds' | 'stall' | 'pass' | 'stale' | 'waive';
  why: string;
}

export interface Task {
  key: string;
  named: boolean;
  lastAt: number;
  start: number;
  class?: Class & { attempts?: number };
  ladder: Ladder;
  claimCount: number;
  /** The latest claim in each worktree, oldest first. */
  claims: Claim[];
  /** Tests that were red before the first claim. `tree` is set if a writer was at work. */
  baseline: { test: TestCheck; findings: Finding[]; tree?: string }[];
  mentions: string[];
  /** Trees that a review has blocked since the last claim. */
  blocked: string[];
  /** What an ACCEPT undid, in case a BLOCK of the same tree follows. */
  accepted?: { tree: string; ladder: Ladder; launches: number };
  launches: number;
  /** `held` is what stays reserved for reviews whose cost is unknown. */
  spend: {
    usd: number;
    review: number;
    held: number;
    unknown: number;
    byRung: Record<string, number>;
    byRole: Record<string, number>;
  };
  grants: { until: number; rung?: string; from: Partial<Record<Limit, number>> }[];
  /** What the last refused spawn or review needed from a person. */
  waiting?: Needs;
  /** The last move, until the parent has been told. */
  news?: Move;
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
  foreign: [],
});

export const emptyState = (): State => ({ repo: emptyRepo(), tasks: new Map() });

export const freshLadder = (rung: number): Ladder => ({
  rung,
  climbs: 0,
  climbedSeq: 0,
  rounds: 0,
  baselineClimbs: 0,
  open: [],
  failures: [],
});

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
    ladder: freshLadder(start),
    claimCount: 0,
    claims: [],
    baseline: [],
    mentions: [],
    blocked: [],
    launches: 0,
    spend: { usd: 0, review: 0, held: 0, unknown: 0, byRung: {}, byRole: {} },
    grants: [],
    mismatches: 0,
  };
}

export const rungOf = (claim: Claim | undefined): string | undefined => claim?.rung ?? claim?.on;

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
  now: number;
}
