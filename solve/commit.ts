// Puts work that has passed on a branch, ready for its pull request.
import { messageOf, Refusal } from '../base/errors.ts';
import { clip, some, wordsOf } from '../base/text.ts';
import { askText } from '../guard/escalate.ts';
import { withoutTags } from '../ladder/gate/tags.ts';
import { branchAt, commitOf } from './change/branch.ts';
import type { Change } from './change/change.ts';
import { gitAt, othersOf } from './change/git.ts';
import type { Launcher } from './launcher.ts';
import type { Plan } from './plan.ts';
import { openRecord } from './workspace/record.ts';
import { makeWorktree, removeWorktree } from './workspace/worktree.ts';

/** `words` are the goal's. Where the checks saw more than the commit holds, they run again on it alone. */
export async function putOnBranch(
  launcher: Launcher,
  plan: Plan,
  change: Change,
  { words, parent, isolate }: { words: string; parent: string; isolate: boolean },
) {
  const git = gitAt(launcher.place.worktree, launcher.env);
  const title = await titleOf(launcher, launcher.mask(words));
  const commit = commitOf(git, change, parent, `${title}\n`);
  const litter = new RegExp(launcher.table.guard.litter, 's');
  const { store, to = '' } = change.trees ?? {};
  const sawMore = isolate
    ? parent !== git.ask('rev-parse', 'HEAD')
    : change.leftOut.length > 0 ||
      store?.read('whole', commit).run(['write-tree']) !== to ||
      othersOf(store.read('whole', to)).some(({ name, ignored }) => !ignored && !litter.test(name));
  if (sawMore && plan.commands.length > 0) await tryAlone(launcher, plan, commit);
  return { title, commit, branch: branchAt(git, title, commit) };
}

async function tryAlone(launcher: Launcher, plan: Plan, commit: string): Promise<void> {
  launcher.say('checking the commit by itself, without your own changes and files');
  const record = openRecord(launcher, commit);
  const held = await record.hold();
  try {
    const { baseline } = await makeWorktree({ ...launcher, say: () => {} }, plan, record, commit, held.removeOnKill);
    const failed = plan.criteria.filter(({ id, priority }) => priority === 'must' && baseline[id]?.failed);
    if (failed.length > 0) throw new Error(`${some(failed.map(({ id }) => id))} failed.`);
  } catch (error) {
    throw new Refusal(
      `It does not pass without files or changes of yours that a pull request would lack: ${messageOf(error).replace(', so nothing was spent', '')}\nCommit and push what it needs, and run this again.`,
    );
  } finally {
    await removeWorktree(launcher, record);
    await held.release();
    record.remove();
  }
}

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
