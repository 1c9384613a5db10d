// Where a job stands after some rounds. Only `judge` makes one position from another.
import type { TestCheck } from './covers.ts';
import type { Counts, Finding } from './receipt.ts';

/** A finding that was red when it was last checked. */
export interface Tracked extends Finding {
  /** The latest few checks in which it was red. None for a review's. */
  checks: TestCheck[];
  /** Those of the run in which it was last red. */
  counts?: Counts;
  /** Someone is at work on it; or it is not known to have been green; or it was red before the job's first change. */
  standing: 'worked' | 'unproven' | 'old';
  /** What counts for nothing is tracked, but not open. */
  open: boolean;
  /** Failures in a row on this rung, all in the same way. */
  streak: number;
  /** Claims since it was last checked. */
  unchecked: number;
}

/** What a briefing tells of one failed check. */
export interface Failure {
  rung: string;
  test?: TestCheck;
  findings: Finding[];
  log?: string;
  said?: string;
}

export interface Reason {
  /** `undone` is a move that a late result has taken back. */
  rule: 'repeat' | 'rounds' | 'stall' | 'pass' | 'stale' | 'waive' | 'reset' | 'undone';
  why: string;
  /** It was the main agent that was stuck. */
  main?: boolean;
  /** Why the climb waits for a grant. */
  scarce?: string;
}

export const UNDONE: Reason = { rule: 'undone', why: 'another result on the same code changed the outcome' };

export interface Move extends Reason {
  from: string;
  to: string;
}

export interface Position {
  rung: number;
  climbs: number;
  /** The round that ended the stretch of work before this one, or 0. */
  since: number;
  /** The round that last lifted it, or 0. */
  liftedAt: number;
  /** Why it last moved. */
  reason?: Reason;
  /** The rung that has been earned and takes a grant: the top for a stuck main agent, or any while quota is short. */
  offered?: number;
  /** Failed rounds on this rung, the findings that they failed on, and whether one of those has come back. */
  failedRounds: number;
  failedOn: Finding[];
  cameBack: boolean;
  baselineClimbs: number;
  findings: Tracked[];
  /** What the last INCOMPLETE verdicts named, and in how many rounds in a row. */
  stall?: { gaps: string[]; rounds: number; unchecked: number };
  /** The job's count of review launches at which `max_review_launches` began to count. */
  reviewsFrom?: number;
  /** The agent types that have made a failed round. */
  failedTypes: string[];
  failures: Failure[];
}

export const startAt = (rung: number): Position => ({
  rung,
  climbs: 0,
  since: 0,
  liftedAt: 0,
  failedRounds: 0,
  failedOn: [],
  cameBack: false,
  baselineClimbs: 0,
  findings: [],
  failedTypes: [],
  failures: [],
  // With every key there from the start, copies keep one shape and a long replay stays fast.
  stall: undefined,
  reviewsFrom: undefined,
  reason: undefined,
  offered: undefined,
});

export const openFindings = ({ findings }: Position): Tracked[] => findings.filter(({ open }) => open);

export const hasOpen = ({ findings, stall }: Position): boolean =>
  stall !== undefined || findings.some(({ open }) => open);

export const isFromReview = ({ checks }: Tracked): boolean => checks.length === 0;

/** Whether only a review can clear what is open. */
export const awaitsReview = ({ findings, stall }: Position): boolean =>
  stall !== undefined || findings.some(isFromReview);

/** The longest run of failures that share a finding. */
export const failuresAtRung = ({ findings }: Position): number => Math.max(0, ...findings.map(({ streak }) => streak));

export const isClimb = (rule: Reason['rule']): boolean => rule === 'repeat' || rule === 'rounds' || rule === 'stall';
