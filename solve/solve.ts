// A whole run of `solve`: the workspace, the loop, and what is left behind.
import { existsSync, rmSync } from 'node:fs';
import { messageOf } from '../base/errors.ts';
import { hash } from '../base/hash.ts';
import { clip, wordsOf } from '../base/text.ts';
import { askText } from '../guard/escalate.ts';
import { withoutTags } from '../ladder/gate/tags.ts';
import { CannotRun } from './baseline.ts';
import { branchAt, commitOf } from './change/branch.ts';
import type { Change } from './change/change.ts';
import { gitAt, headOf } from './change/git.ts';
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
      workspace = await (isolate
        ? isolated(launcher, plan, record, held.removeOnKill)
        : inPlace(launcher, plan, record, Boolean(destination)));
      ending = await loop(workspace, plan, progress);
    } catch (error) {
      if (!workspace && !launcher.signal.aborted && !(error instanceof CannotRun)) throw error;
      ending = { outcome: 'broken', why: messageOf(error) };
    }
    if (launcher.signal.aborted && ending.outcome !== 'passed') ending = INTERRUPTED;
    const report: Report = reportOf(launcher, plan, ending, progress.rounds);
    if (!workspace) return { record, report };

    // This saves the work. If it cannot, it throws, and the worktree stays.
    const change = await workspace.change();
    const outside = [...change.leftOut, ...(change.trees ? change.edited : [])];
    report.files = change.files.map(({ name }) => name);
    if (outside.length > 0) report.left_out = outside;
    if (ending.outcome === 'passed' && parent && (isolate || destination)) {
      const local = parent !== head || (!isolate && hasOwnChanges(change, head));
      try {
        const title = await titleOf(launcher, launcher.mask(goal || (issue?.title ?? '')));
        const commit = commitOf(git, change, parent, `${title}\n`);
        const body = launcher.mask(bodyOf(workspace.launcher, report, { change, issue, said: progress.said, local }));
        const branch = branchAt(git, title, commit);
        await record.save({ passed: { branch, commit, title, body, terms: conditions } });
        Object.assign(report, { branch, title });
        rmSync(record.patch, { force: true });
      } catch (error) {
        report.why = `The work passed, but could not be put on a branch of its own. ${messageOf(error)}`;
        if (destination) report.outcome = 'broken';
      }
    }
    if (existsSync(record.patch)) report.patch = record.patch;
    report.left_out_in = await workspace.close(change);
    if (!isolate && !destination && /passed|answered/.test(report.outcome)) record.remove();
    return { record, report };
  } finally {
    await held.release();
  }
}

const hasOwnChanges = ({ trees }: Change, head = 'HEAD') =>
  trees?.store.read('head', head).run(['write-tree']) !== trees?.from;

async function titleOf(launcher: Launcher, goal: string): Promise<string> {
  const line = clip(
    withoutTags(goal)
      .trim()
      .split(/[\r\n]/)[0] ?? '',
    72,
  );
  if (wordsOf(line).length > 0) return line;
  return (
    (launcher.table.escalate_cmd.length > 0 &&
      (await askText(launcher, goal, 'title for its branch and pull request'))) ||
    'Change made by Rungs'
  );
}
