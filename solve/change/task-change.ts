// The change that `rungs review` judges: all that a branch has beyond its base, committed or not.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Refusal } from '../../base/errors.ts';
import { gitTopOf } from '../../guard/tree/top.ts';
import type { Context } from '../../ledger/context.ts';
import { changeSince, startOf } from './change.ts';
import type { Git } from './git.ts';
import { type Shown, show } from './show.ts';
import { openStore } from './store.ts';

/** Undefined outside git. */
export function taskChange(context: Context, ref: string | undefined): Shown | undefined {
  const top = gitTopOf(context.place, context.env);
  if (!top && ref)
    throw new Refusal('--base needs a git repository. Leave it out to have the files reviewed as they stand.');
  if (!top) return undefined;
  const folder = mkdtempSync(join(tmpdir(), 'rungs-review-'));
  try {
    const store = openStore(top, context.env, folder);
    const tree = store.read('base', baseOf(store.git, ref)).run(['write-tree']);
    // New files are part of it, but neither ignored ones nor another repository's.
    const { others } = startOf(context, store.tracked('start'));
    const foreign = Object.fromEntries(Object.entries(others).filter(([name]) => name.endsWith('/')));
    return show(context.table, { ...changeSince(context, store, { tree, others: foreign }), leftOut: [] });
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

/** Where the branch left `ref`, or else the default branch. */
function baseOf(git: Git, ref: string | undefined): string {
  const fork = (name: string) => (name.startsWith('-') ? undefined : git.ask('merge-base', 'HEAD', name));
  const base = ref ? fork(ref) : ['origin/HEAD', 'main', 'master', 'HEAD'].map(fork).find(Boolean);
  if (ref && !base)
    throw new Refusal(`--base ${ref} is not a commit that shares history with HEAD. Name a branch, a tag or a commit.`);
  return base ?? git.run(['mktree'], '');
}
