// The checks in a shell line, each in the worktree where it really runs.
import { normalize, relative, resolve } from 'pathe';
import { hash } from '../base/hash.ts';
import type { Place } from '../base/repository.ts';
import { isListed } from '../checks/recognise.ts';
import { scripts } from '../checks/scripts.ts';
import { type FoundCheck, runOf, runsIn } from '../checks/shell/checks.ts';
import type { Command } from '../checks/shell/commands.ts';
import { mayBeCheck } from '../checks/shell/displays.ts';
import type { EventOf } from '../clients/client.ts';
import { wholeCommand } from '../ladder/findings.ts';
import { storedCheck } from '../ledger/secrets/receipts.ts';
import type { Hook } from './hook.ts';

export const MAX_LINE = 1 << 20;

/**
 * `cwd` is where the line starts. The facts are those that a run's start and final receipts share.
 * With `unlisted`, it also gives each other command that may prove to be a check by its output.
 */
export function plainChecks(
  hook: Hook,
  event: EventOf<'shell' | 'ran'>,
  commands: Command[],
  cwd: string,
  unlisted = false,
) {
  const { table, machine } = hook;
  const context = { table, cwd: normalize(cwd), scripts: machine.scripts ?? scripts };
  // The guard writes its own receipts, and a command sent off with `&` never reports its end.
  const listed = runsIn(commands, context);
  const guarded = listed.some((it) => it.guarded) || commands.some(({ wrappers }) => wrappers.includes('rungs guard'));
  const runs = listed.filter((it) => !it.guarded && !it.background);
  const others = commands.filter(
    (it) =>
      unlisted &&
      !guarded &&
      !it.background &&
      mayBeCheck(it, table) &&
      !listed.some(({ command }) => command === it) &&
      !runOf(it, context),
  );
  const full = (runs.length > 0 && commands.some((it) => isListed(hook, table.guard.full, it))) || undefined;
  // A `cd` that fails says nothing about the code.
  if (runs.length + others.length > 0 && commands.some(({ folder = '.' }) => !machine.placeOf(resolve(cwd, folder))))
    return [];

  const all = [...runs.map((it) => ({ ...it, unlisted: false })), ...others.flatMap((it) => byOutput(it, cwd))];
  return all
    .flatMap((run, at) => {
      const { check, program } = run;
      const there = machine.placeOf(check.folder);
      if (!there) return [];
      const { place, folder } = within(hook.place, there);
      const test = run.unlisted ? { ...check, folder } : storedCheck(hook, { ...check, folder });
      const facts = { source: 'hook', program, hash: hash(event.command), test, full, agent: event.agent } as const;
      return { ...run, id: hash('run', event.session, event.call, at), place, folder: there.cwd, facts };
    })
    .sort((a, b) => commands.indexOf(a.command) - commands.indexOf(b.command));
}

function byOutput(command: Command, cwd: string): (FoundCheck & { unlisted: boolean })[] {
  const { program = '', words, trust, workspace, folder = workspace?.from } = command;
  if (folder === undefined) return [];
  const argv = [...(workspace?.selectors ?? []), ...words.map(({ text }) => text)];
  const check = wholeCommand(program, resolve(cwd, folder), argv);
  return [{ check, program, trust, command, guarded: false, background: false, aimed: false, unlisted: true }];
}

/** Work in another repository is recorded with the session that does it, as a task and a folder of its own. */
function within(own: Place, there: Place): { place: Pick<Place, 'worktree' | 'branch'>; folder: string } {
  const from = (top: string) => relative(top, there.cwd) || '.';
  const { worktree, branch } = there;
  if (there.repo === own.repo) return { place: { worktree, branch }, folder: from(worktree) };
  const folder = from(own.worktree);
  const isPlainSubfolder = branch === there.cwd && !folder.startsWith('..');
  return {
    place: isPlainSubfolder ? { worktree: own.worktree, branch: own.branch } : { worktree, branch: worktree },
    folder,
  };
}
