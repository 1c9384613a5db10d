// The fingerprint of a worktree. It depends on the files' bytes alone, not on what is staged or committed.

import { codeOf } from '../../base/files.ts';
import type { Env } from '../../base/home.ts';
import type { Table } from '../../table/schema.ts';
import { nameOf, split, without } from './entries.ts';
import { GitFailure, readable } from './git.ts';
import { digest } from './hash.ts';
import { type Listing, listWorktree } from './list.ts';

export interface Tree {
  /** Covers tracked and unignored files: names, bytes, executable bits and the targets of links. */
  id: string;
  /** Covers the git-ignored files that `guard.inputs` lists, if they were asked for. */
  inputs?: string;
  /** As `id`, without the test files. */
  code(): string;
  listing: Listing;
}

/** Undefined outside git, and whenever the worktree cannot be read in full. Comparing with `before` beats hashing. */
export async function readTree(
  top: string,
  table: Pick<Table, 'guard' | 'test_files'>,
  env: Env,
  { withInputs = false, before }: { withInputs?: boolean; before?: Tree } = {},
): Promise<Tree | undefined> {
  let listing: Listing;
  try {
    listing = await listWorktree(top, { ...table.guard, withInputs }, env);
  } catch (error) {
    if (error instanceof GitFailure || codeOf(error)) return undefined;
    throw error;
  }
  if (!withInputs && before?.listing.files === listing.files) return before;
  let code: string | undefined;
  return {
    id: digest(listing.files),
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
