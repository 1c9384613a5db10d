// Which task an event belongs to, and whose work it is.
import { HOUR } from '../base/time.ts';
import type { Table } from '../table/schema.ts';
import { liveWriters } from './claims.ts';
import { isOpen } from './job.ts';
import { activeJobs, stepAt, type Whose } from './seats.ts';
import { agentOf, type State } from './state.ts';

export interface Clues {
  /** From `--task`, `RUNGS_TASK` or a tag. */
  given?: string;
  session?: string;
  agent?: string;
  /** A check belongs with the work that it follows. */
  isCheck?: boolean;
  /** A spawn goes where its session is at work. */
  isSpawn?: boolean;
  worktree: string;
  branch: string;
}

export function taskFor(state: State, table: Table, now: number, clues: Clues): Whose {
  const { session, worktree, branch } = clues;
  const given = clues.given?.trim();
  if (given) return { task: given, named: true, session, worktree };
  const own = { task: inheritedTask(state, table, now, clues) ?? branch, session, worktree };
  if (!clues.isSpawn) return own;

  const step = stepAt(state, table, now, own);
  const latest = state.repo.sessions.find(({ id }) => id === session)?.worktree;
  const elsewhere = activeJobs(state.repo, table, now).findLast(({ seats }) =>
    seats.some((seat) => seat.session === session && seat.worktree === latest),
  );
  const stays = step.task.named || isOpen(step.job) || !elsewhere || !isOpen(elsewhere);
  return stays ? own : { task: elsewhere.task, session, worktree: latest };
}

/** A named task passes on to what its agents do, and to the checks that follow them. So does a throwaway worktree's. */
function inheritedTask({ repo, tasks }: State, table: Table, now: number, clues: Clues): string | undefined {
  const { session, worktree, branch } = clues;
  const isOurs = (it: { session?: string }) => !session || !it.session || it.session === session;
  const named = (key?: string) => (key !== undefined && tasks.get(key)?.named ? key : undefined);
  const guest = repo.agents.find((it) => it.home && it.worktree === worktree);
  const acting = agentOf(repo, clues.agent);
  if (guest || acting || !clues.isCheck) return named(acting?.task) ?? guest?.task;

  // A shell does not always say which agent runs it.
  const [first, ...others] = liveWriters(repo, worktree).filter(isOurs);
  if (first && others.every(({ task }) => task === first.task)) return named(first.task);
  const claim = repo.worktrees.find(({ path }) => path === worktree)?.claim;
  const follows = claim?.branch === branch && isOurs(claim) && now - claim.at < table.idle_hours * HOUR;
  return follows ? named(claim.task) : undefined;
}
