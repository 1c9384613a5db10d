// The tree on both sides of a guarded run: what makes another run identical, and whether the input stood still.
import { relative } from 'pathe';
import type { Draft } from '../ladder/receipt.ts';
import type { Result } from '../ladder/state.ts';
import { NOTHING_COUNTS, UNREADABLE } from '../ladder/unreadable.ts';
import type { Context } from '../ledger/context.ts';
import { builtFiles } from './built.ts';
import { settingOf } from './subject.ts';
import { changedFiles, readTree, type Tree } from './tree/fingerprint.ts';
import { GitFailure } from './tree/git.ts';
import { digest } from './tree/hash.ts';

interface Subject {
  /** The command's own environment. */
  env?: Context['env'];
  argv: string[];
  junit?: string;
  review?: boolean;
  reviewer?: { subject: unknown };
}

export interface Watch {
  facts: Pick<Draft<'run'>, 'tree' | 'identity'>;
  /** Why git could not read the tree. */
  problem?: string;
  /** Whether all that lies outside the tree is as an earlier run left it. */
  holds?(earlier: Result): Promise<boolean>;
  /** Call when the command has ended. Absent where there is no tree. */
  finish?(output: () => string): Promise<Finished>;
}

export type Finished =
  { facts: Pick<Draft<'check'>, 'tree' | 'before' | 'identity' | 'built'> } | { changed: string[]; problem?: string };

export async function watchTree(context: Context, { argv, junit, review, reviewer, ...own }: Subject): Promise<Watch> {
  const { table, place, env } = context;
  const read = (before?: Tree) =>
    readTree(place.worktree, table, env, { cwd: place.cwd, withInputs: true, before }).catch((error) => {
      if (error instanceof GitFailure) return error;
      throw error;
    });
  const before = await read();
  if (!before) return { facts: {} };
  if (before instanceof GitFailure)
    return { facts: { tree: UNREADABLE }, problem: `${before.message} ${NOTHING_COUNTS}` };

  const command = { ...context, env: own.env ?? env };
  const setting = settingOf(command, argv, [before.inputs, review, junit, reviewer?.subject]);
  const factsOf = ({ id }: Tree) => ({ tree: id, identity: setting && digest(setting + id) });
  // A reviewer that Rungs launches is shown the change alone, and a rebuild is no reason to pay for it again.
  const built = reviewer ? undefined : (tree: Tree) => builtFiles(command, argv, tree);

  return {
    facts: factsOf(before),
    async holds(earlier) {
      if (!built || built(before).areAsAfter(earlier)) return true;
      // A run that was waited for may have made a folder since.
      const now = await read(before);
      if (!now || now instanceof GitFailure || now.listing.ignored.join() === before.listing.ignored.join())
        return false;
      return now.id === before.id && built(now).areAsAfter(earlier);
    },
    async finish(output) {
      const after = await read(before);
      if (!after || after instanceof GitFailure) return { changed: [], problem: after?.message };
      let changed = changedFiles(before, after).filter((name) => !junit || name !== relative(place.worktree, junit));
      if (changed.length > 0 && !reviewer) {
        const isWritten = (await import('./written.ts')).writtenBy(context, { argv, output: output(), before, after });
        changed = changed.filter((name) => !isWritten(name));
      }
      if (changed.length > 0) return { changed };
      const moved = after.id === before.id ? undefined : before.id;
      return { facts: { ...factsOf(after), before: moved, built: built?.(after).id() } };
    },
  };
}
