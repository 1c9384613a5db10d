// The fingerprint of a worktree. It depends on the files' bytes alone, not on what is staged or committed.

import { messageOf } from '../../base/errors.ts';
import { codeOf } from '../../base/files.ts';
import type { Env } from '../../base/home.ts';
import type { Table } from '../../table/schema.ts';
import { nameOf, split, without } from './entries.ts';
import { GitFailure, readable } from './git.ts';
import { digest } from './hash.ts';
import { type Listing, listWorktree } from './list.ts';
import { isOutsideGit } from './top.ts';

export interface Tree {
  /** Covers tracked and unignored files: names, bytes, executable bits and the targets of links. */
  id: string;
  /** Covers the git-ignored files that `guard.inputs` lists, if they were asked for. */
  inputs?: string;
  /** As `id`, without the test files. */
  code(): string;
  listing: Listing;
}

/**
 * Undefined if `cwd`, the folder in which the work goes on, is outside git. Throws a `GitFailure` if the worktree cannot
 * be read in full. Comparing with `before` beats hashing.
 */
export async function readTree(
  top: string,
  table: Pick<Table, 'guard' | 'test_files'>,
  env: Env,
  { cwd = top, withInputs = false, before }: { cwd?: string; withInputs?: boolean; before?: Tree } = {},
): Promise<Tree | undefined> {
  if (isOutsideGit({ worktree: top, cwd }, env)) return undefined;
  const listing = await listWorktree(top, { ...table.guard, withInputs }, env).catch((error) => {
    throw codeOf(error) ? new GitFailure(top, messageOf(error), 'Mend that, or add the path to guard.ignore.') : error;
  });
  let code: string | undefined;
  return {
    id: before?.listing.files === listing.files ? before.id : digest(listing.files),
    inputs: withInputs ? digest(listing.inputs) : undefined,
    code() {
      const tests = new RegExp(table.test_files, 's');
      code ??= digest(without(listing.files, (name) => tests.test(readable(name))));
      return code;
    },
    listing,
  };
}

/** The files behind a difference in `id`: added, changed or removed, from the top of the worktree. */
export function changedFiles(before: Tree, after: Tree): string[] {
  if (before.id === after.id) return [];
  const differing = new Set(split(before.listing.files));
  for (const entry of split(after.listing.files)) if (!differing.delete(entry)) differing.add(entry);
  return [...new Set([...differing].map(nameOf))].sort().map(readable);
}
