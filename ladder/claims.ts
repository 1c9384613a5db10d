// A claim says "this tree should fix it". Writers make one by ending; anyone can with `rungs claim-fix`.

import { keepLatest } from '../base/lists.ts';
import { plural } from '../base/text.ts';
import { rungName } from '../table/models.ts';
import { close } from './climb.ts';
import type { ReceiptOf } from './receipt.ts';
import { type Agent, type Claim, type Effect, type Repo, type Step, taskAt, type Worktree } from './state.ts';
import { countTests } from './tests.ts';

const MAX_WORKTREES = 32;

function worktreeAt(repo: Repo, path: string): Worktree {
  const worktree = repo.worktrees.find((it) => it.path === path) ?? { path, writerSeq: 0 };
  repo.worktrees = keepLatest(repo.worktrees, worktree, MAX_WORKTREES, (other) => other === worktree);
  return worktree;
}

export function writerStarted({ repo }: Step['state'], agent: Agent): void {
  const worktree = worktreeAt(repo, agent.worktree);
  worktree.writerSeq = repo.seq;
  worktree.attempt ??= { begun: repo.seq, from: agent.tree?.code, authors: [] };
}

/** Writers that overlap make one claim, when the last of them ends. */
export function writerEnded(step: Step, agent: Agent, stop: ReceiptOf<'stop'>): Effect {
  const { state, table, now } = step;
  const worktree = worktreeAt(state.repo, agent.worktree);
  worktree.attempt ??= { begun: state.repo.seq, from: agent.tree?.code, authors: [] };
  const { attempt } = worktree;
  attempt.to = stop.tree ?? attempt.to;
  if (stop.outcome === 'done' && (stop.launched || changed(agent.tree?.code, stop.tree?.code))) {
    const author = { task: agent.task, client: agent.client, rung: stop.rung, log: stop.log, launched: stop.launched };
    attempt.authors = [...attempt.authors.filter(({ task }) => task !== agent.task), author];
  }
  if (state.repo.agents.some((it) => it.state === 'live' && it.role === 'write' && it.worktree === agent.worktree))
    return {};

  worktree.attempt = undefined;
  if (!changed(attempt.from, attempt.to?.code) && !attempt.authors.some(({ launched }) => launched)) return {};
  const tree = attempt.to?.id;
  let effect: Effect = {};
  for (const { task: key, client, rung, log } of attempt.authors) {
    const task = key === step.task.key ? step.task : taskAt(state, table, key, now);
    state.tasks.set(key, task);
    const ownRun = tree && attempt.lastRun?.tree === tree && attempt.lastRun.task === key ? attempt.lastRun : undefined;
    effect = makeClaim(
      { state, table, task, now },
      { worktree: agent.worktree, tree, begun: attempt.begun, client, rung, log },
      agent.branch,
      ownRun,
    );
  }
  return effect;
}

/** Outside git the tree is unknown, and a writer is taken at its word. */
const changed = (before?: string, after?: string) => !before || before !== after;

/** `ownRun` is a test run that the writer made on the very tree that it left. */
export function makeClaim(
  step: Step,
  claim: Omit<Claim, 'seq' | 'ran' | 'on'>,
  branch: string,
  ownRun?: ReceiptOf<'check'>,
): Effect {
  const { state, table, task, now } = step;
  worktreeAt(state.repo, claim.worktree).claim = {
    task: task.key,
    branch,
    at: now,
    seq: state.repo.seq,
  };
  const made = { seq: state.repo.seq, ran: [], on: rungName(table, task.ladder.rung), ...claim };
  task.claims = keepLatest(task.claims, made, 12, ({ worktree }) => worktree === claim.worktree);
  task.claimCount++;
  task.blocked = [];
  task.accepted = undefined;
  if (ownRun) task.baseline = task.baseline.filter(({ tree }) => tree !== claim.tree);
  const effect = ownRun?.test ? countTests(step, ownRun, ownRun.test) : {};

  const stale = ({ checked }: { checked: number }) => task.claimCount - checked >= table.stale_after_claims;
  const { stall, open } = task.ladder;
  if (stall && stale(stall)) task.ladder.stall = undefined;
  else if (!open.some(({ findings }) => findings.some(stale))) return { claim: true, ...effect };
  const why = `nobody checked its findings again in ${plural(table.stale_after_claims, 'claim')}`;
  return { ...effect, claim: true, move: close(step, stale, 'stale', why) ?? effect.move };
}
