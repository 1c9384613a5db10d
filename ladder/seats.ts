// Which job an event belongs to. Finding it changes nothing; `takeSeat` records it.
import { keepLatest } from '../base/lists.ts';
import { HOUR } from '../base/time.ts';
import { reviewerRung } from '../table/models.ts';
import type { Table } from '../table/schema.ts';
import { has } from './findings.ts';
import { type Advice, awaitsCheck, isOpen, type Job, newJob, type Seat } from './job.ts';
import { ANY_TEST, isMentioned } from './mentions.ts';
import { isFromReview, openFindings } from './position.ts';
import type { Finding } from './receipt.ts';
import { type Repo, type Session, type State, type Step, type Task, taskAt } from './state.ts';

/** Whose work something is. With no session, it comes from a person's terminal. */
export interface Whose {
  task: string;
  named?: boolean;
  session?: string;
  worktree?: string;
}

/** What a prompt or a command line names, and what the command found. */
type Seeking = { mentions?: string[]; findings?: Finding[] };

const MAX_JOBS = 48;
export const MAX_SEATS = 8;
const MAX_SESSIONS = 32;

export function stepAt(state: State, table: Table, now: number, whose: Whose & Seeking): Step {
  const task = taskAt(state, table, whose.task, now);
  const named = task.named || whose.named === true;
  const { session } = whose;
  const worktree = named ? undefined : homeOf(state.repo, whose.worktree);
  const found =
    named || !session
      ? jobsOf({ state, table, task, now }).at(-1)
      : sessionsJob(activeJobs(state.repo, table, now), whose, worktree);
  const job = found ?? newJob(task.key, task.start, now);

  // A session that joins another's job has been told nothing of it.
  const advised = () => adviceOf(table, named || job.terminal ? job : newJob(task.key, task.start, now));
  const seat = session
    ? (job.seats.find(isSeatOf(session, worktree)) ?? { session, worktree, advised: advised() })
    : undefined;
  return { state, table, now, task, job, seat };
}

function sessionsJob(jobs: Job[], { task, session = '', mentions = [], findings }: Whose & Seeking, worktree?: string) {
  const own = jobs.findLast(({ seats }) => seats.some(isSeatOf(session, worktree)));
  if (own && isOpen(own)) return own;
  const isSought = (job: Job) =>
    (job.task === task || job.seats.some((seat) => seat.worktree === worktree)) &&
    openFindings(job.position).some(
      (it) =>
        (!findings || has(findings, it)) &&
        isMentioned(isFromReview(it) ? mentions.filter((name) => name !== ANY_TEST) : mentions, it),
    );
  const isTerminals = (job: Job) => job.terminal && job.task === task && (isOpen(job) || awaitsCheck(job));
  return jobs.findLast(isSought) ?? jobs.findLast(isTerminals) ?? own;
}

const isSeatOf = (session: string, worktree?: string) => (seat: Seat) =>
  seat.session === session && seat.worktree === (worktree ?? seat.worktree);

/** A client's throwaway worktree belongs to the job that spawned it. */
const homeOf = ({ agents }: Repo, worktree?: string) =>
  agents.find((agent) => agent.worktree === worktree)?.home ?? worktree;

const isIdle = (job: Job, table: Table, now: number) => now - job.lastAt >= table.idle_hours * HOUR;

/** The jobs of unnamed tasks, the latest last. */
export const activeJobs = ({ jobs }: Repo, table: Table, now: number): Job[] =>
  jobs.filter((job) => !isIdle(job, table, now));

/** A task's jobs, the latest last. A named task that waits for a person is not idle. */
export function jobsOf({ state, table, task, now }: Omit<Step, 'job'>): Job[] {
  if (task.job) return task.waiting || !isIdle(task.job, table, now) ? [task.job] : [];
  return activeJobs(state.repo, table, now).filter((job) => job.task === task.key);
}

export const adviceOf = (table: Table, { position, author }: Job): Advice => ({
  write: position.rung,
  review: reviewerRung(table, author?.rung),
  offered: position.offered,
});

/** Makes the step's job the latest of its task, which is how a job follows a session to another branch. */
export function takeSeat({ state, table, task, job, seat, now }: Step, { follows = true } = {}): void {
  const { repo } = state;
  job.lastAt = Math.max(job.lastAt, now);
  if (follows) job.task = task.key;
  if (seat && !job.seats.includes(seat) && (task.named || seat.worktree)) {
    if (!task.named) for (const it of repo.jobs) it.seats = without(it.seats, seat);
    job.seats = keepLatest(job.seats, seat, MAX_SEATS);
  }
  const others = activeJobs(repo, table, now).filter((it) => it !== job);
  if (task.named) task.job = job;
  else if (others.length >= MAX_JOBS)
    others.splice(
      Math.max(
        0,
        others.findIndex((it) => !isOpen(it)),
      ),
      1,
    );
  repo.jobs = task.named ? others : [...others, job];
}

const without = (seats: Seat[], { session, worktree }: Seat) => seats.filter((it) => !isSeatOf(session, worktree)(it));

/** A job that has ended begins again as the work of whoever goes on with it. */
export function reopen({ job, seat, task }: Step): void {
  if (isOpen(job) || awaitsCheck(job) || task.named) return;
  job.terminal = !seat;
  if (seat) job.seats = job.seats.filter(({ session }) => session === seat.session);
}

export function sessionOf(repo: Repo, id: string): Session {
  const session = repo.sessions.find((it) => it.id === id) ?? { id, mentions: [] };
  repo.sessions = keepLatest(repo.sessions, session, MAX_SESSIONS, (it) => it === session);
  return session;
}

/** Adds the task to the state, as it stands at the step. */
export function keepTask(state: State, task: Task, now: number, named?: boolean): void {
  state.tasks.set(task.key, task);
  task.lastAt = Math.max(task.lastAt, now);
  task.named ||= named === true;
}
