// Which files someone has edited and not committed: the sign of what they are at work on.
import type { Env } from '../../base/home.ts';
import type { Table } from '../../table/schema.ts';
import { readSettings, withoutFilters } from './converted.ts';
import { split } from './entries.ts';
import { GitFailure, gitIn, onDisk, readable } from './git.ts';
import { statOf } from './hash.ts';
import { STATUS } from './survey.ts';
import { isOutsideGit } from './top.ts';

/** From the worktree's top. Files last written before `since` are earlier work. Empty if git cannot say. */
export async function editedFiles(top: string, { guard }: Table, env: Env, since = 0): Promise<string[]> {
  if (isOutsideGit({ worktree: top, cwd: top }, env)) return [];
  const git = gitIn(top, env);
  const leftOut = new RegExp(`${guard.ignore}|${guard.litter}`, 's');
  try {
    return split(await git(STATUS, withoutFilters(readSettings(git))))
      .map((record) => record.slice(3))
      .filter((name) => !leftOut.test(readable(name)) && (statOf(onDisk(top, name))?.mtimeMs ?? since) >= since)
      .map(readable);
  } catch (error) {
    if (error instanceof GitFailure) return [];
    throw error;
  }
}
