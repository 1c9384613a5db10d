import { authorOf, liveWriters, settleWriters, worktreeAt } from './claims.ts';
import { type Check, isPass, type Round } from './round.ts';
import { beginRound } from './rounds.ts';
import { sessionOf } from './seats.ts';
import { type Agent, agentOf, type Step } from './state.ts';

/** A round begins when a check follows a claim or meets changed code. */
export function roundOf(step: Step, check: Check): Round {
  const { repo } = step.state;
  const actor = agentOf(repo, check.agent);
  if (actor && check.test) follow(step, actor, check);
  const worktree = worktreeAt(repo, check.worktree);
  const busy = liveWriters(repo, check.worktree).filter(
    ({ agent, tree }) => !check.idle?.includes(agent) && (!tree || tree.id !== check.tree),
  );
  // Writers that are live and have changed nothing hold up nobody's claim.
  if (busy.length === 0) settleWriters(step, worktree);

  const last = step.job.rounds.findLast((it) => it.worktree === check.worktree);
  const known = knownRound(step, check, last, actor, busy.length > 0);
  if (known) return known;
  const facts = {
    worktree: check.worktree,
    tree: check.tree,
    edited: busy.length > 0,
    ...makerOf(step, check, last, actor, busy),
  };
  worktree.unclaimed = undefined;
  return beginRound(step, facts);
}

/** A writer that runs its tests in another worktree is at work there. */
function follow({ job, task }: Step, agent: Agent, { worktree, tree, edited }: Check): void {
  if (agent.role !== 'write' || agent.worktree === worktree || !tree) return;
  const from = job.rounds.findLast((it) => it.worktree === worktree)?.tree ?? (edited ? '' : tree);
  Object.assign(agent, { worktree, task: task.key, home: undefined, tree: { id: from, code: '' } });
}

function knownRound({ job }: Step, check: Check, last: Round | undefined, actor: Agent | undefined, busy: boolean) {
  const { tree, before } = check;
  // Outside git no change can be seen, but a pass after a failure shows that there was one.
  if (!tree) return last && !(isPass(check) && !last.results.every(isPass)) ? last : undefined;
  if (last && (last.tree === tree || last.tree === (before ?? tree))) return Object.assign(last, { tree });
  // The same code in another worktree, or as it was when a reviewer that is now late began.
  const same = job.rounds.findLast(
    (it) =>
      it.tree === tree && (it.worktree !== check.worktree || (actor && !check.test && actor.seq < (last?.seq ?? 0))),
  );
  if (same) return same;
  return last?.made === 'claim' && last.results.length === 0 && !busy ? Object.assign(last, { tree }) : undefined;
}

function makerOf(
  { state: { repo }, job, seat }: Step,
  check: Check,
  last: Round | undefined,
  actor: Agent | undefined,
  busy: Agent[],
): Pick<Round, 'made' | 'author' | 'begun'> {
  const { writers, unclaimed } = worktreeAt(repo, check.worktree);
  const session = seat && sessionOf(repo, seat.session);
  const away = session?.away;
  if (session) session.away = undefined;
  if (busy.length + writers.length > 1) return { made: 'overlap', author: {}, begun: repo.seq };
  if (away && busy.length === 0 && away.worktree !== check.worktree && (last || check.edited))
    return { made: 'claim', author: away.author, begun: away.begun };

  // Any agent that has been live since the last round, and runs the tests itself, is taken to have made the change.
  const writer = busy[0] ?? (check.test && actor && last && actor.seq < last.seq ? actor : undefined);
  // Another session's writer, a person, an undone change and a writer that made no claim have attempted nothing here.
  const attempted =
    session && !unclaimed && !job.trees.includes(check.tree ?? '') && (!writer || writer.session === session.id);
  if (!attempted) return { made: 'nobody', author: {}, begun: repo.seq };
  const author = writer ? authorOf(writer) : { main: true, rung: session.rung, client: session.client };
  return { made: 'turn', author, begun: writer?.movedAt ?? writer?.seq ?? repo.seq };
}
