// A run in a throwaway worktree. Its work is kept as a patch, from which the next run goes on.
import { cpSync, existsSync, mkdirSync, mkdtempSync, realpathSync, renameSync, rmSync } from 'node:fs';
import { devNull, tmpdir } from 'node:os';
import { basename, dirname, join, relative } from 'node:path';
import { Refusal } from '../../base/errors.ts';
import { writePrivate } from '../../base/files.ts';
import type { Env } from '../../base/home.ts';
import { placeOf } from '../../base/repository.ts';
import { gitTopOf } from '../../guard/tree/top.ts';
import { openLedger } from '../../ledger/ledger.ts';
import { uniqueId } from '../../ledger/lines.ts';
import { type Change, changeSince, isEmpty, patchOf, startOf } from '../change/change.ts';
import { gitAt, headOf, indexOf, SUBMODULE } from '../change/git.ts';
import { openStore } from '../change/store.ts';
import type { Launcher } from '../launcher.ts';
import type { Plan } from '../plan.ts';
import { furnish } from './copies.ts';
import { prove } from './prove.ts';
import { ownPython } from './python.ts';
import { type RunRecord, restingRecords } from './record.ts';
import type { Workspace } from './workspace.ts';

export async function isolated(
  outer: Launcher,
  plan: Plan,
  record: RunRecord,
  removeOnKill: (path: string) => void,
): Promise<Workspace> {
  const checkout = gitTopOf(outer.place, outer.env);
  // A hook of the person's may link their files into each new worktree.
  const git = gitAt(outer.place.worktree, outer.env, {}, [`core.hooksPath=${devNull}`]);
  const head = checkout && headOf(git);
  if (!checkout || !head)
    throw new Refusal('--isolate worktree needs a git repository with a commit. Leave it out to work in place.');
  for (const resting of restingRecords(outer, record)) await salvage(outer, resting);

  const top = join(realpathSync(mkdtempSync(join(tmpdir(), 'rungs-worktree-'))), basename(checkout));
  await record.save({ worktree: top, start: undefined });
  try {
    git.run(['worktree', 'add', '--quiet', '--detach', top, head]);
    cloneSubmodules(outer.env, checkout, top);
    if (git.ask('status', '--porcelain')) outer.say('the worktree starts from HEAD, without your uncommitted changes');
    const cwd = join(top, relative(checkout, outer.place.cwd));
    mkdirSync(cwd, { recursive: true });
    const moved = { ...within(outer, cwd), env: { ...furnish(outer, top, removeOnKill), PWD: cwd } };
    const launcher = { ...moved, env: ownPython(moved, checkout, plan.criteria) };
    const { baseline, setup } = await prove(launcher, outer, plan);

    const store = openStore(top, launcher.env, record.folder);
    const start = startOf(launcher, store.tracked('start'));
    if (existsSync(record.patch) && !gitAt(top, launcher.env).attempt('apply', '--whitespace=nowarn', record.patch)) {
      const aside = join(outer.home, 'patches', `${uniqueId()}.patch`);
      mkdirSync(dirname(aside), { recursive: true });
      renameSync(record.patch, aside);
      outer.say(`an earlier run's work no longer fits HEAD, so this one starts afresh. That work is in ${aside}`);
    }
    await record.save({ start });
    const change = () => saved(record, changeSince(launcher, store, start));
    const resumed = !isEmpty(await change());
    if (resumed) outer.say(`going on from an earlier run's work. To start afresh, delete ${record.patch}`);
    return { launcher, baseline, setup, resumed, change, close: (last) => remove(outer, record, last) };
  } catch (error) {
    await remove(outer, record);
    throw error;
  }
}

function within(launcher: Launcher, cwd: string): Launcher {
  const place = placeOf(cwd);
  return { ...launcher, place, ledger: openLedger({ ...launcher, place }) };
}

/** From the person's own copies, so that no network is needed, and their configuration stays as it is. */
function cloneSubmodules(env: Env, checkout: string, top: string): void {
  for (const { name, mode, hash } of indexOf(gitAt(top, env))) {
    const [from, to] = [join(checkout, name), join(top, name)];
    if (mode !== SUBMODULE || !existsSync(join(from, '.git'))) continue;
    gitAt(top, env).run(['clone', '--quiet', '--shared', '--no-checkout', from, to]);
    const git = gitAt(to, env, {}, [`core.hooksPath=${devNull}`]);
    if (!git.attempt('checkout', '--quiet', '--detach', hash))
      throw new Refusal(`The submodule ${name} lacks the commit that HEAD names. Run \`git submodule update\` first.`);
    git.run(['remote', 'remove', git.run(['remote'])]);
    cloneSubmodules(env, from, to);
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
  const kept = await remove(outer, record, change && (await saved(record, change)));
  if (kept) outer.say(`a killed run wrote files that git ignores. They are in ${kept}`);
}

async function remove(outer: Launcher, record: RunRecord, change?: Change): Promise<string | undefined> {
  const { worktree = '' } = record.saved;
  const names = [...(change?.leftOut ?? []), ...(change?.edited ?? [])];
  const kept = names.length > 0 ? join(outer.home, 'patches', `${uniqueId()}-left-out`) : undefined;
  for (const name of kept ? names : [])
    cpSync(join(worktree, name), join(kept ?? '', name), { recursive: true, verbatimSymlinks: true });

  if (basename(dirname(worktree)).startsWith('rungs-worktree-')) {
    rmSync(dirname(worktree), { recursive: true, force: true, maxRetries: 3 });
    gitAt(outer.place.worktree, outer.env).ask('worktree', 'remove', '--force', worktree);
  }
  rmSync(join(record.folder, 'objects'), { recursive: true, force: true });
  await record.save({ worktree: undefined, start: undefined });
  return kept;
}
