// Which task an event belongs to.

import { HOUR } from '../base/time.ts';
import type { Table } from '../table/schema.ts';
import { agentOf } from './agents.ts';
import type { Repo } from './state.ts';

export interface TaskRef {
  task: string;
  named?: boolean;
}

export interface Clues {
  /** From `--task`, `RUNGS_TASK` or a tag. */
  given?: string;
  agent?: string;
  /** A check belongs with the work that it follows. */
  isCheck?: boolean;
  worktree: string;
  branch: string;
}

export function taskFor(repo: Repo, table: Table, now: number, clues: Clues): TaskRef {
  const { agent, isCheck, worktree, branch } = clues;
  const given = clues.given?.trim();
  if (given) return { task: given, named: true };
  const acting = agentOf(repo, agent);
  if (acting) return { task: acting.task };
  if (!isCheck) return { task: branch };

  // A shell does not always say which agent runs it.
  const writers = repo.agents.filter((it) => it.state === 'live' && it.role === 'write' && it.worktree === worktree);
  const [first] = writers;
  if (first && writers.every(({ task }) => task === first.task)) return { task: first.task };
  const claim = repo.worktrees.find(({ path }) => path === worktree)?.claim;
  return {
    task: claim?.branch === branch && now - claim.at < table.idle_hours * HOUR ? claim.task : branch,
  };
}
