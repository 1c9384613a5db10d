// Which job and round each receipt belongs to. The rules keep one object for a session's work, and begin it again
// after each pass. For a reader, each of those stretches is a job.
import type { Job } from '../ladder/job.ts';
import type { Receipt } from '../ladder/receipt.ts';
import type { Round } from '../ladder/round.ts';
import type { Step } from '../ladder/state.ts';

/** `job` is the start of the id of the job's first receipt. Rounds count from 1. */
export interface Placing {
  job?: string;
  round?: number;
  /** The rung of the round's author, if that is known. */
  author_rung?: string;
  /** Absent if nobody had tried to fix anything. A `claim` is one by hand. */
  made_by?: 'main' | 'agent' | 'several' | 'claim';
  /** A writer has ended, and will share the claim of another that is still at work. */
  shares?: true;
  /** Its round has passed, and left nothing open. */
  ends_job?: true;
}

interface Stretch {
  id: string;
  job: Job;
  /** The position's own mark of its beginning. */
  since: number;
  rounds: number;
  /** The turn in which it passed has been billed. */
  closed?: boolean;
}

const APART: Receipt['kind'][] = ['link', 'told', 'quota', 'session', 'outage', 'revoke', 'use', 'run'];

function makerOf({ made, author }: Round): Placing['made_by'] {
  if (made === 'overlap') return 'several';
  if (made === 'nobody') return undefined;
  return author.main ? 'main' : author.client ? 'agent' : 'claim';
}

/** Call `before` with a receipt's step, and `after` once the receipt has been applied. */
export function jobFinder() {
  const current = new WeakMap<Job, Stretch>();
  const rounds = new WeakMap<Round, { stretch: Stretch; number: number }>();
  /** A main agent spends before the rules keep a job for it. */
  const unkept = new Map<string, Stretch>();
  /** By an agent's id, and by its spawn's. */
  const agents = new Map<string, Stretch>();
  let seen: { step: Step; since: number } | undefined;

  function stretchOf(
    { id, session, task }: Receipt,
    { job, state, task: { job: named } }: Step,
    since: number,
  ): Stretch {
    const key = session ?? task;
    const known = current.get(job) ?? unkept.get(key);
    const stretch =
      known?.since === since ? Object.assign(known, { job }) : { id: id.slice(0, 8), job, since, rounds: 0 };
    current.set(job, stretch);
    if (job === named || state.repo.jobs.includes(job)) unkept.delete(key);
    else unkept.set(key, stretch);
    return stretch;
  }

  /** A main agent's last words after a pass are no new job. */
  function closing(receipt: Receipt, job: Job): Stretch | undefined {
    const ended = current.get(job);
    if (receipt.kind !== 'cost' || !(receipt.ends || receipt.side) || !ended || ended.since === job.position.since)
      return undefined;
    return ended.closed && receipt.ends === 'turn' ? undefined : Object.assign(ended, { closed: true });
  }

  /** An agent stays in the job that it was spawned in. A reviewer's is that of the last round, even if that has passed. */
  function agentsStretch(receipt: Receipt, { job, state: { repo } }: Step): Stretch | undefined {
    const last = job.rounds.at(-1);
    const reviewed = 'role' in receipt && receipt.role === 'review' && last ? rounds.get(last)?.stretch : undefined;
    if (receipt.kind === 'spawn') return reviewed;
    if (receipt.kind === 'check' || !('agent' in receipt) || !receipt.agent) return undefined;
    if (receipt.kind !== 'start') return agents.get(receipt.agent);
    const slot = repo.slots.find(({ agent }) => agent === receipt.agent);
    return (slot && agents.get(slot.id)) ?? reviewed;
  }

  function after(receipt: Receipt): Placing {
    if (!seen || APART.includes(receipt.kind)) return {};
    const { step, since } = seen;
    const agent = agentsStretch(receipt, step);
    const { job } = agent ?? step;
    const { seq, worktrees } = step.state.repo;
    const claims = worktrees.some(({ claim }) => claim?.seq === seq);
    const isResult = receipt.kind === 'check' && receipt.result !== undefined;
    const round = isResult
      ? job.rounds.findLast(({ tree, results }) => results.length > 0 && tree === receipt.tree)
      : claims
        ? job.rounds.at(-1)
        : undefined;

    let placed = round && rounds.get(round);
    const stretch = placed?.stretch ?? agent ?? closing(receipt, job) ?? stretchOf(receipt, step, since);
    if (receipt.kind === 'spawn') agents.set(receipt.id, stretch);
    else if (receipt.kind === 'start' || (receipt.kind === 'check' && !receipt.test))
      agents.set(receipt.agent ?? '', stretch);
    const shares = receipt.kind === 'stop' && worktrees.some(({ writers }) => writers.length > 0);
    if (!round) return { job: stretch.id, shares: shares || undefined };
    placed ??= { stretch, number: ++stretch.rounds };
    rounds.set(round, placed);
    // A late result may have taken back the pass that ended it.
    if (job.position.since === stretch.since) current.set(job, stretch);
    return {
      job: stretch.id,
      round: placed.number,
      author_rung: round.author.rung,
      made_by: makerOf(round),
      ends_job: job.position.since === round.seq || undefined,
    };
  }

  function before(step: Step): void {
    seen = { step, since: step.job.position.since };
  }
  return { before, after, idOf: (job: Job) => current.get(job)?.id };
}
