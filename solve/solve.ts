// A whole run of `solve`: the workspace, the loop, and what is left behind.
import { existsSync, rmSync } from 'node:fs';
import { messageOf } from '../base/errors.ts';
import { hash } from '../base/hash.ts';
import { CannotRun } from './baseline.ts';
import { gitAt, headOf } from './change/git.ts';
import { putOnBranch } from './commit.ts';
import type { Destination } from './github/destination.ts';
import type { Issue } from './github/issue.ts';
import { bodyOf } from './github/pull-request.ts';
import type { Launcher } from './launcher.ts';
import { loop, type Progress } from './loop.ts';
import type { Plan } from './plan.ts';
import { type Ending, type Report, reportOf } from './report.ts';
import { inPlace } from './workspace/in-place.ts';
import { isolated } from './workspace/isolated.ts';
import { openRecord, type RunRecord } from './workspace/record.ts';
import type { Workspace } from './workspace/workspace.ts';

export interface Terms {
  /** The person's own words, if there are any. */
  goal: string;
  issue?: Issue;
  isolate: boolean;
  /** With one, a pass is put on a branch even in place. */
  destination?: Destination;
}

export interface Solved {
  report: Report;
  /** Holds what `deliver` needs, if the work has passed. */
  record: RunRecord;
}

const INTERRUPTED: Ending = { outcome: 'interrupted', why: 'Interrupted. Run the same command again to go on.' };

export async function solve(launcher: Launcher, plan: Plan, terms: Terms): Promise<Solved> {
  const { goal, issue, isolate, destination } = terms;
  const record = openRecord(launcher, [launcher.ref.task, goal, issue?.url, isolate]);
  const git = gitAt(launcher.place.worktree, launcher.env);
  const head = headOf(git);
  const parent = destination?.parent ?? head;
  const conditions = hash(parent, plan.criteria, plan.checks);

  // Work that has passed is not paid for again, nor pushed as a second branch.
  const { passed } = record.saved;
  const stands = passed && git.ask('rev-parse', '--verify', `refs/heads/${passed.branch}`) === passed.commit;
  if (stands && (isolate || destination) && (passed.terms === conditions || (issue && passed.pull_request))) {
    const { branch, title, pull_request } = passed;
    const why = `An earlier run passed. To do the work again, delete the branch ${branch}.`;
    return { record, report: { ...reportOf(launcher, plan, { outcome: 'passed', why }), branch, title, pull_request } };
  }

  const progress: Progress = { rounds: [] };
  const held = await record.hold();
  try {
    let workspace: Workspace | undefined;
    let ending: Ending;
    try {
      const watched = { ...launcher, onClient: held.onClient };
      workspace = await (isolate
        ? isolated(watched, plan, record, held.removeOnKill)
        : inPlace(watched, plan, record, Boolean(destination)));
      ending = await loop(workspace, plan, progress);
    } catch (error) {
      if (!workspace && !launcher.signal.aborted && !(error instanceof CannotRun)) throw error;
      ending = { outcome: 'broken', why: messageOf(error) };
    }
    if (launcher.signal.aborted && ending.outcome !== 'passed') ending = INTERRUPTED;
    const report: Report = reportOf(launcher, plan, ending, progress.rounds);
    if (!workspace) return { record, report };

    // This saves the work. If it cannot, it throws, and the worktree stays.
    const change = await workspace.change(progress.writing ? {} : undefined);
    const outside = [...change.leftOut, ...(change.trees ? change.edited : [])];
    report.files = change.files.map(({ name }) => name);
    if (outside.length > 0) report.left_out = outside;
    if (ending.outcome === 'passed' && parent && (isolate || destination)) {
      try {
        const words = goal || (issue?.title ?? '');
        const { branch, commit, title } = await putOnBranch(launcher, plan, change, { words, parent, isolate });
        const body = launcher.mask(bodyOf(workspace.launcher, report, { change, issue, said: progress.said }));
        await record.save({ passed: { branch, commit, title, body, terms: conditions } });
        Object.assign(report, { branch, title });
        rmSync(record.patch, { force: true });
      } catch (error) {
        report.why = `The work passed, but could not be put on a branch of its own. ${messageOf(error)}`;
        if (destination) report.outcome = 'broken';
      }
    }
    if (existsSync(record.patch)) report.patch = record.patch;
    report.left_out_in = await workspace.close();
    if (!isolate && !destination && /passed|answered/.test(report.outcome)) record.remove();
    return { record, report };
  } finally {
    await held.release();
  }
}
