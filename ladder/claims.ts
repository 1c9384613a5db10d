// A claim says "this tree should fix it". Writers make one by ending; anyone can with `rungs claim-fix`.
import { keepLatest } from '../base/lists.ts';
import { effectOf } from './effect.ts';
import type { ReceiptOf, TreeIds } from './receipt.ts';
import type { Author, Round } from './round.ts';
import { beginRound, rejudge } from './rounds.ts';
import { keepTask, sessionOf, stepAt, takeSeat } from './seats.ts';
import type { Agent, Effect, Repo, Step, Worktree } from './state.ts';
import { UNREADABLE } from './unreadable.ts';

const MAX_WORKTREES = 32;
const MAX_UNCHECKED = 8;

export function worktreeAt(repo: Repo, path: string): Worktree {
  const worktree = repo.worktrees.find((it) => it.path === path) ?? { path, writers: [] };
  repo.worktrees = keepLatest(repo.worktrees, worktree, MAX_WORKTREES, (other) => other === worktree);
  return worktree;
}

export const liveWriters = ({ agents }: Repo, worktree: string): Agent[] =>
  agents.filter((it) => it.state === 'live' && it.role === 'write' && it.worktree === worktree);

export const authorOf = ({ client, rung, type }: Agent, log?: string): Author => ({
  client,
  rung,
  types: type ? [type] : [],
  log,
});

/** Outside git the tree is unknown, and a writer is taken at its word. */
export const codeChanged = (before?: TreeIds, after?: TreeIds): boolean =>
  ![before?.id, after?.id].includes(UNREADABLE) &&
  (!before || !after || (before.id !== after.id && before.code !== after.code));

/** What an agent did outranks its role. */
export function agentEnded(step: Step, agent: Agent, stop: ReceiptOf<'stop'>): Effect {
  const { repo } = step.state;
  const { outcome, tree, launched, wrote = agent.role === 'write' } = stop;
  if (!wrote && agent.role !== 'write') return {};
  const worktree = worktreeAt(repo, agent.worktree);
  const { task, session, branch, movedAt: begun = agent.seq } = agent;
  const writer = { task, session: launched ? undefined : session, branch, begun, author: authorOf(agent, stop.log) };
  worktree.tree = tree ?? worktree.tree;

  if (outcome === 'done' && (launched || (wrote && codeChanged(agent.tree, tree)))) {
    worktree.writers.push({ ...writer, from: launched ? undefined : agent.tree });
    awaitCheck(repo, agent);
  } else if (wrote && (outcome !== 'done' || tree?.id !== agent.tree?.id)) worktree.unclaimed = true;
  // It may have worked in another worktree, where only a check can show that.
  else if (wrote) sessionOf(repo, session).away = { ...writer, worktree: agent.worktree };
  const busy = liveWriters(repo, agent.worktree).some((it) => !stop.idle?.includes(it.agent));
  return busy ? {} : settleWriters(step, worktree);
}

function awaitCheck(repo: Repo, { agent, client, transcript }: Agent): void {
  const { ends = 0, writers = [] } = repo.unchecked ?? {};
  const latest = keepLatest(writers, { agent, client, transcript }, MAX_UNCHECKED, (it) => it.agent === agent);
  repo.unchecked = { ends: ends + 1, writers: latest };
}

/** Writers that overlap make one claim for each job among them. */
export function settleWriters({ state, table, now }: Step, worktree: Worktree): Effect {
  const writers = worktree.writers.splice(0).sort((a, b) => a.begun - b.begun);
  if (writers.every(({ from }) => from) && !codeChanged(writers[0]?.from, worktree.tree)) return {};

  let effect: Effect = {};
  for (const [at, first] of writers.entries()) {
    const together = writers.filter(({ task, session }) => task === first.task && session === first.session);
    if (writers.indexOf(together[0] ?? first) < at) continue;
    const step = stepAt(state, table, now, { ...first, worktree: worktree.path });
    keepTask(state, step.task, now);
    takeSeat(step, { follows: false });
    const types = together.flatMap(({ author }) => author.types ?? []);
    const author = { ...together.at(-1)?.author, types };
    effect = claim(
      step,
      { worktree: worktree.path, tree: worktree.tree?.id, begun: first.begun, author },
      first.branch,
    );
  }
  return effect;
}

export function claim(
  step: Step,
  facts: Pick<Round, 'worktree' | 'tree' | 'begun' | 'author'>,
  branch: string,
): Effect {
  const { state, task, job, seat, now } = step;
  Object.assign(worktreeAt(state.repo, facts.worktree), {
    unclaimed: undefined,
    claim: { task: task.key, session: seat?.session, branch, tree: facts.tree, at: now, seq: state.repo.seq },
  });
  // Of the rounds begun during this work, it takes over a claim that nobody has checked, or the writer's own last runs.
  const last = job.rounds.findLast(({ worktree, seq }) => worktree === facts.worktree && seq > facts.begun);
  const unchecked = last?.results.length === 0;
  const round =
    last && (unchecked || (last.tree && last.tree === facts.tree))
      ? Object.assign(last, facts, { made: 'claim' })
      : beginRound(step, { ...facts, made: 'claim' });
  job.author = facts.author;

  const judgement = rejudge(step, round);
  const result = round.results.find(({ result }) => result === 'red') ?? round.results[0];
  return {
    claim: !unchecked || undefined,
    ...(result && effectOf(step, round, result, judgement)),
    move: judgement.move,
  };
}
