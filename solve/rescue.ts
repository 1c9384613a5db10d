// The checks that a task is failing, as commands that are safe to run again.
import { join, resolve } from 'node:path';
import { hash } from '../base/hash.ts';
import type { Env } from '../base/home.ts';
import { placeOf } from '../base/repository.ts';
import { recognise } from '../checks/recognise.ts';
import { commandOf, commandsIn } from '../checks/shell/commands.ts';
import { checkKey, checkName } from '../ladder/findings.ts';
import type { Step } from '../ladder/state.ts';
import type { Context } from '../ledger/context.ts';
import { type Note, readNote } from '../ledger/notes.ts';

export interface Failing {
  name: string;
  /** What it last reported. */
  report?: string;
  /** Absent if its command line is gone, or cannot be run without its shell. */
  run?: { argv: string[]; cwd: string; env: Env };
}

export function failingTests(context: Context, { state, job }: Step): Failing[] {
  const { findings, failures } = job.position;
  const tests = new Map(findings.flatMap(({ checks }) => checks.slice(-1)).map((test) => [checkKey(test), test]));
  return [...tests].map(([key, test]) => {
    const counted = failures.findLast((failure) => checkKey(failure.test) === key);
    const log =
      counted?.log ?? state.repo.results.findLast(({ check, result }) => result === 'red' && check === hash(key))?.log;
    const note = log ? readNote(log) : undefined;
    const sandboxed = !log?.startsWith(join(context.home, 'logs'));
    return {
      name: checkName(test),
      report: counted ? undefined : note?.report,
      run: note && rerun(context, note, key, sandboxed),
    };
  });
}

/** Of a shell line, only the test command is run again: never the `git push` behind it. */
function rerun(context: Context, { command, cwd: noted }: Note, key: string, sandboxed: boolean): Failing['run'] {
  if (!command || !noted) return undefined;
  const { table, place } = context;
  const there = placeOf(noted);
  const cwd = there.repo === place.repo ? join(place.worktree, there.cwd.slice(there.worktree.length)) : place.cwd;
  // What a sandbox let an agent run is not therefore allowed outside it.
  if (Array.isArray(command) && !sandboxed) return { argv: command, cwd, env: {} };

  const at = { ...context, place: { ...place, cwd } };
  const commands = Array.isArray(command) ? commandOf(command, table) : commandsIn(command, table);
  const found = commands.find((it) =>
    recognise(at, [it]).some(({ check, guessed }) => !guessed && checkKey(check) === key),
  );
  if (found?.folder === undefined || found.argv.includes(undefined)) return undefined;
  const launcher = found.wrappers
    .filter((name) => table.solve.launchers.includes(name))
    .flatMap((name) => name.split(' '));
  return {
    argv: [...launcher, ...(found.argv as string[])],
    cwd: resolve(cwd, found.folder),
    env: sandboxed ? {} : found.env,
  };
}
