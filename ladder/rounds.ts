// Keeps a job's last rounds, and judges them again whenever one of them changes.
import { keepLatest } from '../base/lists.ts';
import { rungName } from '../table/models.ts';
import type { Table } from '../table/schema.ts';
import { type Judgement, judge } from './judge.ts';
import { isClimb, type Move, type Position, UNDONE } from './position.ts';
import type { Round } from './round.ts';
import { reopen } from './seats.ts';
import type { Step } from './state.ts';

const MAX_ROUNDS = 3;
const MAX_TREES = 12;

export const attemptsOf = ({ table, job }: Step): number =>
  Math.min(table.failures_per_rung, job.class?.attempts ?? Infinity);

export function beginRound(step: Step, facts: Pick<Round, 'worktree' | 'tree' | 'made' | 'author' | 'begun'>): Round {
  const { state, table, task, job } = step;
  reopen(step);
  const sessions = state.repo.sessions.filter(({ id }) => job.seats.some(({ session }) => session === id));
  const round: Round = {
    ...facts,
    seq: state.repo.seq,
    mentions: sessions.flatMap(({ mentions }) => mentions),
    named: task.named,
    start: task.start,
    attempts: attemptsOf(step),
    launches: job.launches,
    results: [],
  };
  job.rounds.push(round);
  job.before = after(job.before, job.rounds.splice(0, job.rounds.length - MAX_ROUNDS), table);
  if (facts.tree) job.trees = keepLatest(job.trees, facts.tree, MAX_TREES, (tree) => tree === facts.tree);
  if (facts.made === 'turn') job.author = facts.author;
  return round;
}

/** A round's judgement holds until it, or the position before it, changes. A long replay would spend most of its time here. */
const judged = new WeakMap<Round, { before: Position; judgement: Judgement }>();

function judgeOnce(before: Position, round: Round, table: Table): Judgement {
  const known = judged.get(round);
  if (known?.before === before) return known.judgement;
  const judgement = judge(before, round, table);
  judged.set(round, { before, judgement });
  return judgement;
}

const after = (start: Position, rounds: Round[], table: Table) =>
  rounds.reduce((before, round) => judgeOnce(before, round, table).position, start);

/** How a round stands, after those before it. */
export const judgementOf = ({ job, table }: Step, round: Round): Judgement =>
  judgeOnce(after(job.before, job.rounds.slice(0, job.rounds.indexOf(round)), table), round, table);

/** Brings the job's position up to date after a change to `round`. */
export function rejudge(step: Step, round: Round): Judgement & { move?: Move } {
  judged.delete(round);
  const judgement = judgementOf(step, round);
  return { ...judgement, move: moveTo(step, after(step.job.before, step.job.rounds, step.table), round.seq) };
}

/** Only a climb made by the round at `since`, or by a later one, is news. An older one is being restored. */
export function moveTo({ job, table, task }: Step, position: Position, since: number): Move | undefined {
  const was = job.position;
  job.position = position;
  if (position.since > was.since && task.waiting?.writer) task.waiting = undefined;
  if (position.rung === was.rung) return undefined;

  const { reason } = position;
  const up = position.rung > was.rung;
  if (!up) task.waiting = undefined;
  const explains = reason && (up ? position.liftedAt >= since : !isClimb(reason.rule));
  return {
    from: rungName(table, was.rung),
    to: rungName(table, position.rung),
    ...(explains ? reason : UNDONE),
  };
}
