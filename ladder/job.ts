// One stretch of work on a task: its last rounds, where they leave it, and the sessions that work in it.
import type { Class } from './classify.ts';
import { hasOpen, type Position, startAt } from './position.ts';
import type { Author, Round } from './round.ts';

/** The rungs that a session was last told to spawn on, and the one that its person was offered. */
export interface Advice {
  write: number;
  review: number;
  offered?: number;
}

/** A session's work in one worktree. On a named task the worktree makes no difference. */
export interface Seat {
  session: string;
  worktree?: string;
  advised: Advice;
}

export interface Job {
  task: string;
  lastAt: number;
  seats: Seat[];
  /** A person's terminal opened it, so any session on its task may work in it. */
  terminal?: boolean;
  /** The last few rounds can still take a late result. `position` is what they make of `before`. */
  before: Position;
  rounds: Round[];
  position: Position;
  /** The latest trees that have had a round. */
  trees: string[];
  /** Whoever last changed the code. */
  author?: Author;
  launches: number;
  /** Its counts when a person last renewed each of them. */
  renewed: { launches?: number; climbs?: { count: number; seq: number } };
  /** What `rungs solve` is working under. */
  class?: Class & { attempts?: number };
}

export const newJob = (task: string, start: number, now: number): Job => ({
  task,
  lastAt: now,
  seats: [],
  before: startAt(start),
  rounds: [],
  position: startAt(start),
  trees: [],
  launches: 0,
  renewed: {},
});

/** A rung that a person chose keeps a job open too. */
export const isOpen = ({ position }: Job): boolean => hasOpen(position) || position.liftedAt > 0;

export function awaitsCheck({ rounds }: Job): boolean {
  const last = rounds.at(-1);
  return last?.made === 'claim' && last.results.length === 0;
}

/** Puts the job where a person or a class says. Its rounds so far take no more results. */
export function setPosition(job: Job, position: Position): void {
  Object.assign(job, { before: position, rounds: [], position });
}
