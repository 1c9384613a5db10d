// A run in the person's own folder.
import { lstatSync } from 'node:fs';
import { dirname, join, resolve } from 'pathe';
import { Refusal } from '../../base/errors.ts';
import { some } from '../../base/text.ts';
import type { Work } from '../../clients/client.ts';
import { gitTopOf } from '../../guard/tree/top.ts';
import { writtenIn } from '../../hooks/work.ts';
import { takeBaseline } from '../baseline.ts';
import { type Change, changeSince, isEmpty, stampOf, startOf } from '../change/change.ts';
import { headOf } from '../change/git.ts';
import { type Difference, openStore, type Store } from '../change/store.ts';
import type { Launcher } from '../launcher.ts';
import type { Plan } from '../plan.ts';
import { staleBuilds } from './builds.ts';
import { outsideGit } from './outside-git.ts';
import type { RunRecord } from './record.ts';
import type { Workspace } from './workspace.ts';

export async function inPlace(launcher: Launcher, plan: Plan, record: RunRecord, commits: boolean): Promise<Workspace> {
  const top = gitTopOf(launcher.place, launcher.env);
  if (!top) return outsideGit(launcher, plan, record);
  const store = openStore(top, launcher.env, record.folder);
  const earlier = earlierWork(launcher, store, record);
  const baseline = (earlier.length > 0 && record.saved.baseline) || (await takeBaseline(launcher, plan)).baseline;

  // The run starts from the files as they stand, less its own earlier work. So what the person did meanwhile is theirs.
  const trial = store.tracked('trial');
  const created = earlier.filter(({ before, name }) => !before && stampOf(join(top, name))).map(({ name }) => name);
  trial.run(['update-index', '--add', '-z', '--stdin'], created.map((name) => `${name}\0`).join(''));
  const { others } = startOf(launcher, trial);
  const undone = earlier.map(({ name, before, after }) => ({ name, before: after, after: before }));
  const mixed = store.carry(trial, undone);
  if (mixed.length > 0 && commits)
    throw new Refusal(
      `You have edited what an earlier run wrote in ${some(mixed)}, so its work cannot be delivered apart from yours. Run it without --deliver and commit the result yourself, or undo the work there.`,
    );
  if (mixed.length > 0) launcher.say(`you have edited the earlier run's work in ${some(mixed)}, so that is yours now`);
  const index = store.index('start', 'trial');
  const start = { tree: index.run(['write-tree']), others };

  let reached: string | undefined;
  async function change(writer?: { work?: Work }) {
    let now = changeSince(launcher, store, start);
    const fresh = commits && reached ? store.differences(reached, now.trees?.to ?? reached) : [];
    const theirs = notTheRuns(launcher, plan, fresh, writer);
    if (theirs.length > 0) {
      // They move into the start, as if they had been made before the run.
      for (const { name } of theirs.filter(({ before }) => !before)) others[name] = '';
      const tracked = theirs.filter(({ before }) => before);
      store.carry(index, tracked);
      start.tree = index.run(['write-tree']);
      now = changeSince(launcher, store, start);
      launcher.say(`no writer changed ${some(theirs.map(({ name }) => name))}, so that stays out of the pull request`);
    }
    reached = now.trees?.to;
    await record.save({ start, baseline, reached });
    return now;
  }
  const setupFor = (now: Change) => staleBuilds(launcher, store.git, now);
  return { launcher, baseline, setupFor, resumed: !isEmpty(await change()), change, close: async () => undefined };
}

/** The person may go on working beside a run. After a writer whose commands could have written anything, all is its own. */
function notTheRuns({ table, place }: Launcher, plan: Plan, fresh: Difference[], writer?: { work?: Work }) {
  const { edited = [], commands = [] } = writer?.work ?? {};
  const others = commands.filter(({ line }) => !plan.commands.includes(line));
  const { files, unsure } = writtenIn({ edited, commands: others }, table);
  if (writer && (!writer.work || unsure)) return [];
  const own = files.map((path) => resolve(place.cwd, path).replace(/\*.*/, '*'));
  // Checks write these too: lock files and snapshots.
  const generated = new RegExp(table.solve.generated, 's');
  return fresh.filter(({ name }) => {
    const path = `${join(place.worktree, name)}/`;
    return !generated.test(name) && !own.some((it) => path.startsWith(it.endsWith('*') ? it.slice(0, -1) : `${it}/`));
  });
}

/** What the last run of this goal changed, unless that has been committed since. */
function earlierWork(launcher: Launcher, store: Store, { saved: { start, reached }, diedAt }: RunRecord): Difference[] {
  if (!start || !reached || !store.git.attempt('diff-tree', '-r', start.tree, reached)) return [];
  const work = store.read('reached', reached);
  if (diedAt) {
    const since = store.differences(reached, changeSince(launcher, store, start).trees?.to ?? reached);
    const own = since.filter(({ name }) => changedAt(join(launcher.place.worktree, name)) <= diedAt);
    store.carry(work, own);
  }
  const tree = work.run(['write-tree']);
  const head = headOf(store.git);
  const committed = head ? store.read('head', head).run(['write-tree']) : start.tree;
  const uncommitted = new Set(store.differences(committed, tree).map(({ name }) => name));
  return store.differences(start.tree, tree).filter(({ name }) => uncommitted.has(name));
}

/** Removing a file changes its folder. */
const changedAt = (path: string): number =>
  lstatSync(path, { throwIfNoEntry: false })?.ctimeMs ?? changedAt(dirname(path));
