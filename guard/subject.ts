// What is about to run: which check it is, and what would make another run identical to it.
import { realpathSync, statSync } from 'node:fs';
import { basename, relative } from 'pathe';
import { matchesWildcard } from '../base/patterns.ts';
import { isListed, recognise } from '../checks/recognise.ts';
import { mainCheck } from '../checks/shell/checks.ts';
import { commandOf } from '../checks/shell/commands.ts';
import { wholeCommand } from '../ladder/findings.ts';
import type { Context } from '../ledger/context.ts';
import { findProgram } from './process/run.ts';
import { digest } from './tree/hash.ts';

/** A command that the table does not know is a check of its own, and its exit status is its result. */
export function checkOf(context: Context, argv: string[]) {
  const { table, place } = context;
  const commands = commandOf(argv, table);
  const full = commands.some((command) => isListed(context, table.guard.full, command));
  const main = mainCheck(recognise(context, commands));
  if (main)
    return {
      full,
      test: main.check,
      aimed: main.aimed,
      reads: main.check.kind ? undefined : main.reads,
      trust: { ...main.trust, nonzero: true },
    };
  const folder = relative(place.worktree, place.cwd) || '.';
  const test = wholeCommand(basename(argv[0] ?? ''), folder, argv);
  return { full, test, aimed: false, trust: { zero: true, nonzero: true } };
}

/** All but the tree that makes a run identical. `more` is whatever else changes its result, or how that is read. */
export function settingOf({ table, place, env }: Context, argv: string[], more: unknown): string | undefined {
  const path = findProgram(argv[0] ?? '', place.cwd, env);
  if (!path) return undefined;
  const { size, mtimeMs, ino } = statSync(path);
  const steady = Object.entries(env).filter(
    ([name]) => !table.guard.volatile.some((pattern) => matchesWildcard(pattern, name)),
  );
  const parts = [argv, place.cwd, [realpathSync.native(path), size, mtimeMs, ino], steady.sort(), more];
  return digest(Buffer.from(JSON.stringify(parts)).toString('latin1'));
}
