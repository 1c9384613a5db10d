// A run in a throwaway worktree. Its work is kept as a patch, from which the next run goes on.
import { cpSync, existsSync, mkdirSync, renameSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Refusal } from '../../base/errors.ts';
import { writePrivate } from '../../base/files.ts';
import { gitTopOf } from '../../guard/tree/top.ts';
import { uniqueId } from '../../ledger/lines.ts';
import { type Change, changeSince, isEmpty, patchOf, startOf } from '../change/change.ts';
import { gitAt, headOf } from '../change/git.ts';
import { openStore } from '../change/store.ts';
import type { Launcher } from '../launcher.ts';
import type { Plan } from '../plan.ts';
import { type RunRecord, restingRecords } from './record.ts';
import type { Workspace } from './workspace.ts';
import { makeWorktree, removeWorktree, within } from './worktree.ts';

export async function isolated(
  outer: Launcher,
  plan: Plan,
  record: RunRecord,
  removeOnKill: (path: string) => void,
): Promise<Workspace> {
  const head = gitTopOf(outer.place, outer.env) && headOf(gitAt(outer.place.worktree, outer.env));
  if (!head)
    throw new Refusal('--isolate worktree needs a git repository with a commit. Leave it out to work in place.');
  for (const resting of restingRecords(outer, record)) await salvage(outer, resting);
  if (gitAt(outer.place.worktree, outer.env).ask('status', '--porcelain'))
    outer.say('the worktree starts from HEAD, without your uncommitted changes');

  try {
    const { launcher, baseline, setup } = await makeWorktree(outer, plan, record, head, removeOnKill);
    const top = launcher.place.worktree;
    const store = openStore(top, launcher.env, record.folder);
    const start = startOf(launcher, store.tracked('start'));
    if (existsSync(record.patch) && !gitAt(top, launcher.env).attempt('apply', '--whitespace=nowarn', record.patch)) {
      const aside = join(outer.home, 'patches', `${uniqueId()}.patch`);
      mkdirSync(dirname(aside), { recursive: true });
      renameSync(record.patch, aside);
      outer.say(`an earlier run's work no longer fits HEAD, so this one starts afresh. That work is in ${aside}`);
    }
    await record.save({ start });
    const kept = keptFolder(outer);
    const leftOut = new Set<string>();
    async function change(writer?: object) {
      const now = await saved(record, changeSince(launcher, store, start));
      // The checks must pass on what is delivered, so what a writer made beside that goes first.
      if (writer) for (const name of moveOut(top, now, kept)) leftOut.add(name);
      return { ...now, leftOut: [...leftOut] };
    }
    const close = () => removeWorktree(outer, record).then(() => (existsSync(kept) ? kept : undefined));
    const resumed = !isEmpty(await change());
    if (resumed) outer.say(`going on from an earlier run's work. To start afresh, delete ${record.patch}`);
    return { launcher, baseline, setupFor: () => setup, resumed, change, close };
  } catch (error) {
    await removeWorktree(outer, record);
    throw error;
  }
}

async function saved(record: RunRecord, change: Change): Promise<Change> {
  if (change.files.length > 0) await writePrivate(record.patch, patchOf(change, '--binary', '--full-index'));
  else rmSync(record.patch, { force: true });
  return change;
}

/** Saves the work in a worktree that a killed run left standing, and removes it. */
async function salvage(outer: Launcher, record: RunRecord): Promise<void> {
  const { worktree, start } = record.saved;
  if (!worktree) return;
  const inner = start && existsSync(join(worktree, '.git')) ? within(outer, worktree) : undefined;
  const change = inner && start && changeSince(inner, openStore(worktree, outer.env, record.folder), start);
  const kept = keptFolder(outer);
  if (change && moveOut(worktree, await saved(record, change), kept).length > 0)
    outer.say(`a killed run wrote files that git ignores. They are in ${kept}`);
  await removeWorktree(outer, record);
}

const keptFolder = ({ home }: Launcher) => join(home, 'patches', `${uniqueId()}-left-out`);

function moveOut(top: string, { leftOut }: Change, kept: string): string[] {
  for (const name of leftOut) {
    cpSync(join(top, name), join(kept, name), { recursive: true, verbatimSymlinks: true });
    rmSync(join(top, name), { recursive: true });
  }
  return leftOut;
}
