// A run in the person's own folder.
import { lstatSync, readdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Refusal } from '../../base/errors.ts';
import { some } from '../../base/text.ts';
import { gitTopOf } from '../../guard/tree/top.ts';
import { takeBaseline } from '../baseline.ts';
import { changeSince, isEmpty, stampOf, startOf } from '../change/change.ts';
import { headOf } from '../change/git.ts';
import { type Difference, openStore, type Store } from '../change/store.ts';
import type { Launcher } from '../launcher.ts';
import type { Plan } from '../plan.ts';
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
  const start = { tree: store.index('start', 'trial').run(['write-tree']), others };

  async function change() {
    const now = changeSince(launcher, store, start);
    await record.save({ start, baseline, reached: now.trees?.to });
    return now;
  }
  return { launcher, baseline, setup: [], resumed: !isEmpty(await change()), change, close: async () => undefined };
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

/** With no git there is no diff, but the files' stamps still show which ones were written. */
async function outsideGit(launcher: Launcher, plan: Plan, record: RunRecord): Promise<Workspace> {
  const litter = new RegExp(launcher.table.guard.litter, 's');
  const stampsIn = (folder: string): [string, string][] =>
    readdirSync(join(launcher.place.cwd, folder), { withFileTypes: true }).flatMap((entry) => {
      const name = folder + entry.name;
      if (litter.test(entry.isDirectory() ? `${name}/-` : name) || entry.name.startsWith('.git')) return [];
      if (join(launcher.place.cwd, name) === launcher.home) return [];
      return entry.isDirectory() ? stampsIn(`${name}/`) : [[name, stampOf(join(launcher.place.cwd, name))]];
    });
  const baseline = record.saved.baseline ?? (await takeBaseline(launcher, plan)).baseline;
  const start = record.saved.start ?? { tree: '', others: Object.fromEntries(stampsIn('')) };
  await record.save({ start, baseline });

  async function change() {
    const now = Object.fromEntries(stampsIn(''));
    const edited = Object.keys({ ...start.others, ...now }).filter((name) => start.others[name] !== now[name]);
    return { files: [], edited, leftOut: [] };
  }
  return { launcher, baseline, setup: [], resumed: !isEmpty(await change()), change, close: async () => undefined };
}
