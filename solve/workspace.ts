// Where a run works, and what it has changed there.
import { constants, cpSync, mkdirSync, mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join, relative } from 'node:path';
import { Refusal } from '../base/errors.ts';
import { readText, writePrivate } from '../base/files.ts';
import { hash } from '../base/hash.ts';
import { parseJson } from '../base/json.ts';
import { placeOf } from '../base/repository.ts';
import { HOUR } from '../base/time.ts';
import { openLedger } from '../ledger/ledger.ts';
import { openRepository } from './git.ts';
import type { Launcher } from './launcher.ts';

export interface Workspace {
  launcher: Launcher;
  /** An earlier run of this goal left work here. */
  resumed: boolean;
  /** What the run has changed. Undefined outside git. */
  diff(...flags: string[]): Buffer | undefined;
  close(passed: boolean): Promise<void>;
}

/** Where a run began is kept until it passes, so that a second run reviews and delivers the first one's work too. */
export async function inPlace(launcher: Launcher, key: string): Promise<Workspace> {
  const repository = openRepository(launcher);
  if (!repository) return { launcher, resumed: false, diff: () => undefined, close: async () => {} };
  const file = join(launcher.home, 'solving', hash(launcher.place.worktree, launcher.ref.task, key));
  const now = { tree: repository.snapshot(), head: repository.head(), at: Date.now() };
  const saved = parseJson(readText(file) ?? '') as typeof now | undefined;
  const holds =
    saved &&
    saved.head === now.head &&
    now.at - saved.at < launcher.table.idle_hours * HOUR &&
    repository.ask('cat-file', '-t', saved.tree);
  const { tree } = holds ? saved : now;
  await writePrivate(file, JSON.stringify({ ...now, tree }));
  return {
    launcher,
    resumed: tree !== now.tree,
    diff: (...flags) => repository.diff(tree, repository.snapshot(), ...flags),
    close: async (passed) => void (passed && rmSync(file, { force: true })),
  };
}

/** A detached worktree of HEAD, so that no branch exists until there is something to put on it. */
export function isolated(launcher: Launcher): Workspace {
  const outer = openRepository(launcher);
  const head = outer?.head();
  if (!outer || !head)
    throw new Refusal('--isolate worktree needs a git repository with a commit. Leave it out to work in place.');
  const root = realpathSync(mkdtempSync(join(tmpdir(), 'rungs-worktree-')));
  const top = join(root, basename(launcher.place.worktree));
  function remove() {
    outer?.ask('worktree', 'remove', '--force', '--force', top);
    rmSync(root, { recursive: true, force: true });
  }

  try {
    outer.git(['worktree', 'add', '--quiet', '--detach', top, head]);
    // Copies, not links: what the tests write there must not reach the checkout.
    const wanted = new RegExp(launcher.table.solve.copy, 's');
    for (const name of outer
      .list(['ls-files', '-z', '--others', '--ignored', '--directory', '--exclude-standard'])
      .filter((name) => wanted.test(name))) {
      cpSync(join(launcher.place.worktree, name), join(top, name), {
        recursive: true,
        verbatimSymlinks: true,
        mode: constants.COPYFILE_FICLONE,
      });
    }
    const cwd = join(top, relative(launcher.place.worktree, launcher.place.cwd));
    mkdirSync(cwd, { recursive: true });
    const place = placeOf(cwd);
    const inner = { ...launcher, place, ledger: openLedger(launcher.home, place, launcher.table) };
    const repository = openRepository(inner);
    if (outer.ask('status', '--porcelain'))
      launcher.say('the worktree starts from HEAD, without your uncommitted changes');
    return {
      launcher: inner,
      resumed: false,
      diff: (...flags) => repository?.diff(head, repository.snapshot(), ...flags),
      close: async () => remove(),
    };
  } catch (error) {
    remove();
    throw error;
  }
}
