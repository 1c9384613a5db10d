// Whether a run is worth starting. In doubt it is: a wrong reuse is the worse fault.

import { hash } from '../base/hash.ts';
import { keepLatest } from '../base/lists.ts';
import { ago, HOUR } from '../base/time.ts';
import { checkKey, showFindings } from './findings.ts';
import { needsOf } from './limits.ts';
import type { Needs, ReceiptOf } from './receipt.ts';
import { isPass } from './round.ts';
import type { Repo, Result, Run, Step } from './state.ts';
import { UNREADABLE } from './unreadable.ts';

/** An older result is forgotten, and its command simply runs again. */
const MAX_RESULTS = 64;

export interface Candidate {
  worktree: string;
  tree?: string;
  identity?: string;
  full?: boolean;
  /** What a review would reserve. */
  reserve_usd?: number;
  repeat?: string;
  reason?: string;
  /** Which earlier results will do in place of a run. With `none` it runs whatever has run before. */
  reuse?: 'green' | 'any' | 'none';
  /** An earlier result that something outside the tree has overtaken, such as a rebuild. */
  outdated?: string;
}

export type Admission =
  | { kind: 'run'; repeat?: boolean; excuse?: string }
  | { kind: 'reuse'; earlier: Result }
  | { kind: 'identical'; earlier: Result; mayRepeat: boolean }
  | { kind: 'running'; run: Run }
  | { kind: 'gate' }
  | { kind: 'limit'; needs: Needs };

export function admit(step: Step, candidate: Candidate): Admission {
  const { identity, tree, full, reserve_usd, repeat, reason, reuse } = candidate;
  const run = identity && step.state.repo.runs.find((it) => it.identity === identity);
  if (run) return { kind: 'running', run };

  const earlier = reuse === 'none' ? undefined : identicalResult(step, candidate);
  if (earlier) {
    const mayRepeat = earlier.repeats < step.table.guard.repeats;
    if (reuse === 'any' || (reuse && isPass(earlier))) return { kind: 'reuse', earlier };
    if (!repeat || !mayRepeat) return { kind: 'identical', earlier, mayRepeat };
  }
  const closed = full && !gateOpener(step, tree);
  if (closed && !reason) return { kind: 'gate' };
  const needs = reserve_usd !== undefined && needsOf(step, 'review', undefined, reserve_usd);
  if (needs) return { kind: 'limit', needs };
  return { kind: 'run', repeat: earlier && true, excuse: earlier ? repeat : closed ? reason : undefined };
}

function identicalResult(step: Step, { identity, worktree, outdated }: Candidate): Result | undefined {
  const earlier = identity ? recent(step).find((it) => it.identity === identity && it.id !== outdated) : undefined;
  const claim = step.state.repo.worktrees.find(({ path }) => path === worktree)?.claim;
  // The fix for a red run may lie outside the tree.
  return earlier && !isPass(earlier) && claim && claim.seq > earlier.seq ? undefined : earlier;
}

/** What has opened the gate for a full run of this tree, if anything has. */
export function gateOpener(step: Step, tree: string | undefined): string | undefined {
  if (!tree) return undefined;
  const verdicts = step.job.rounds.findLast((round) => round.tree === tree)?.results.filter(({ test }) => !test) ?? [];
  if (verdicts.length > 0 && verdicts.every(isPass)) return 'a review accepted this code';
  const focused = recent(step).some((it) => it.tree === tree && it.result === 'green' && !it.full);
  return focused ? 'a focused run of this code was green' : undefined;
}

type Subject = Pick<ReceiptOf<'check'>, 'worktree' | 'tree' | 'test'>;

/** The latest result of one check on one tree, however it was run. */
export const lastResult = (step: Step, subject: Subject): Result | undefined => recent(step).findLast(isOf(subject));

function isOf({ worktree, tree, test }: Subject) {
  const check = hash(checkKey(test));
  return (it: Result) => it.tree === tree && it.worktree === worktree && it.check === check;
}

const recent = ({ state, table, now }: Step) =>
  state.repo.results.filter(({ at }) => Math.abs(now - Date.parse(at)) < table.guard.identical_hours * HOUR);

export function remember(repo: Repo, check: ReceiptOf<'check'>, run: Run | undefined): void {
  const { id, at, worktree, tree, identity, full, result, exit, log, execution, test, findings = [] } = check;
  if (execution === 'NOT_STARTED') return;
  const [key, command] = [hash(checkKey(test)), check.hash];
  // Only a command's latest run can be identical, however that ended: a run leaves more behind than its tree shows.
  const overtaken = repo.results.filter(
    (it) => it.identity && it.worktree === worktree && it.check === key && (it.command === command || it.tree !== tree),
  );
  for (const it of overtaken) it.identity = undefined;
  if (!tree || tree === UNREADABLE || !result || execution !== 'COMPLETED') return;
  const sameCheck = isOf(check);
  const repeats = run?.repeat ? (overtaken.at(-1)?.repeats ?? 0) + 1 : 0;
  const latest = {
    id,
    at,
    worktree,
    tree,
    identity,
    full,
    result,
    exit,
    log,
    repeats,
    by: check.agent ?? check.session,
    seq: run?.seq ?? repo.seq,
    check: key,
    command,
    built: check.built,
    findings: findings.slice(0, 3),
    partial: check.partial || findings.length > 3 || undefined,
    gap: check.gap,
  };
  // A result that has since been contradicted on the same tree must not be reused.
  repo.results = keepLatest(
    repo.results,
    latest,
    MAX_RESULTS,
    (it) => sameCheck(it) && (it.result !== result || (!it.identity && it.full === full)),
  );
}

export const resultLine = ({ at, result, findings, partial, log, id }: Result, now: number): string =>
  `The result, ${ago(at, now)}, was ${result}${findings.length > 0 ? ` on ${showFindings(findings)}${partial ? ' and more' : ''}` : ''} (receipt ${id}).${log ? ` Its output is in ${log}` : ''}`;
