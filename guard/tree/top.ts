// Whether a folder is in git. Whatever reads a tree, reviews it or delivers it takes its answer from here.
import { relative } from 'pathe';
import type { Env } from '../../base/home.ts';
import { gitDirOf, isHome, type Place } from '../../base/repository.ts';
import { gitIn } from './git.ts';

type Where = Pick<Place, 'worktree' | 'cwd'>;

/**
 * The worktree's top. Undefined with no repository, in a folder that its repository ignores, and in a home folder's
 * repository. Throws a `Refusal` if git will not work there.
 */
export function gitTopOf(place: Place, env: Env): string | undefined {
  if (isOutsideGit(place, env)) return undefined;
  gitIn(place.worktree, env).now(['rev-parse', '--git-dir']);
  return place.worktree;
}

/** At a worktree's top, this starts no git. */
export function isOutsideGit({ worktree, cwd }: Where, env: Env): boolean {
  if (!gitDirOf(worktree) || isHome(worktree, env)) return true;
  const folder = relative(worktree, cwd);
  // With the slash, a folder also counts as ignored when all that it could hold is. One with a tracked file never does.
  return folder !== '' && gitIn(worktree, env).now(['check-ignore', '--', `./${folder}/`]) !== '';
}
