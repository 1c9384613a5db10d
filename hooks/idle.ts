// An agent that has changed nothing is no author, and hides no result.
import { liveWriters } from '../ladder/claims.ts';
import type { Agent, Repo } from '../ladder/state.ts';
import type { Hook } from './hook.ts';

/** Undefined if it is not known. With `said`, the agent has ended, and its transcript must have caught up with that. */
export async function wroteBy({ machine, table }: Hook, agent: Agent, said?: string): Promise<boolean | undefined> {
  const work = await machine.work(agent);
  if (!work) return undefined;
  const wrote =
    work.edited.length + work.commands.length > 0 && (await import('./work.ts')).wroteCode(work, agent, table);
  return wrote === false && said !== undefined && !(said && work.said?.includes(said.trim().slice(0, 100)))
    ? undefined
    : wrote;
}

/** The other live writers in a worktree that are known to have changed nothing so far. */
export async function idleWriters(hook: Hook, repo: Repo, worktree: string, except?: string) {
  const others = liveWriters(repo, worktree).filter(({ agent }) => agent !== except);
  const wrote = await Promise.all(others.map((agent) => wroteBy(hook, agent)));
  const idle = others.filter((_, at) => wrote[at] === false).map(({ agent }) => agent);
  return idle.length > 0 ? idle : undefined;
}
