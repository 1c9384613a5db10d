// A throwaway worktree in which the checks are known to run. It is detached, so no branch exists until work has passed.
import { existsSync, mkdirSync, mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { devNull, tmpdir } from 'node:os';
import { basename, dirname, join, relative } from 'node:path';
import { Refusal } from '../../base/errors.ts';
import type { Env } from '../../base/home.ts';
import { placeOf } from '../../base/repository.ts';
import { openLedger } from '../../ledger/ledger.ts';
import { gitAt, indexOf, SUBMODULE } from '../change/git.ts';
import type { Launcher } from '../launcher.ts';
import type { Plan } from '../plan.ts';
import { furnish } from './copies.ts';
import { prove } from './prove.ts';
import { ownPython } from './python.ts';
import type { RunRecord } from './record.ts';

const PREFIX = 'rungs-worktree-';
/** A hook of the person's may link their files into each new worktree. */
const NO_HOOKS = [`core.hooksPath=${devNull}`];

/** However this ends, the caller removes it. */
export async function makeWorktree(
  outer: Launcher,
  plan: Plan,
  record: RunRecord,
  commit: string,
  removeOnKill: (path: string) => void,
) {
  const checkout = outer.place.worktree;
  const top = join(realpathSync(mkdtempSync(join(tmpdir(), PREFIX))), basename(checkout));
  await record.save({ worktree: top });
  gitAt(checkout, outer.env, {}, NO_HOOKS).run(['worktree', 'add', '--quiet', '--detach', top, commit]);
  cloneSubmodules(outer.env, checkout, top);
  const cwd = join(top, relative(checkout, outer.place.cwd));
  mkdirSync(cwd, { recursive: true });
  const moved = { ...within(outer, cwd), env: { ...furnish(outer, top, removeOnKill), PWD: cwd } };
  const launcher = { ...moved, env: ownPython(moved, checkout, plan.criteria) };
  return { launcher, ...(await prove(launcher, outer, plan)) };
}

export async function removeWorktree(outer: Launcher, record: RunRecord): Promise<void> {
  const { worktree = '' } = record.saved;
  if (basename(dirname(worktree)).startsWith(PREFIX)) {
    rmSync(dirname(worktree), { recursive: true, force: true, maxRetries: 3 });
    gitAt(outer.place.worktree, outer.env).ask('worktree', 'remove', '--force', worktree);
  }
  rmSync(join(record.folder, 'objects'), { recursive: true, force: true });
  await record.save({ worktree: undefined, start: undefined });
}

export function within(launcher: Launcher, cwd: string): Launcher {
  const place = placeOf(cwd);
  return { ...launcher, place, ledger: openLedger({ ...launcher, place }) };
}

/** From the person's own copies, so that no network is needed, and their configuration stays as it is. */
function cloneSubmodules(env: Env, checkout: string, top: string): void {
  for (const { name, mode, hash } of indexOf(gitAt(top, env))) {
    const [from, to] = [join(checkout, name), join(top, name)];
    if (mode !== SUBMODULE || !existsSync(join(from, '.git'))) continue;
    gitAt(top, env).run(['clone', '--quiet', '--shared', '--no-checkout', from, to]);
    const git = gitAt(to, env, {}, NO_HOOKS);
    if (!git.attempt('checkout', '--quiet', '--detach', hash))
      throw new Refusal(`The submodule ${name} lacks the commit that HEAD names. Run \`git submodule update\` first.`);
    git.run(['remote', 'remove', git.run(['remote'])]);
    cloneSubmodules(env, from, to);
  }
}
