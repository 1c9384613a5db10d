// The test runs in a shell line, each in the worktree where it really runs.
import { normalize, relative, resolve } from 'pathe';
import { hash } from '../base/hash.ts';
import type { Place } from '../base/repository.ts';
import { isListed } from '../checks/recognise.ts';
import { scripts } from '../checks/scripts.ts';
import { runsIn } from '../checks/shell/checks.ts';
import type { Command } from '../checks/shell/commands.ts';
import type { EventOf } from '../clients/client.ts';
import { storedCheck } from '../ledger/secrets/receipts.ts';
import type { Hook } from './hook.ts';

export const MAX_LINE = 1 << 20;

/** `cwd` is where the line starts. The facts are those that a run's start and final receipts share. */
export function plainChecks(hook: Hook, event: EventOf<'shell' | 'ran'>, commands: Command[], cwd: string) {
  const { table, machine } = hook;
  // The guard writes its own receipts, and a command sent off with `&` never reports its end.
  const runs = runsIn(commands, { table, cwd: normalize(cwd), scripts: machine.scripts ?? scripts }).filter(
    ({ guarded, background }) => !guarded && !background,
  );
  const full = (runs.length > 0 && commands.some((it) => isListed(hook, table.guard.full, it))) || undefined;
  // A `cd` that fails says nothing about the code.
  if (runs.length > 0 && commands.some(({ folder = '.' }) => !machine.placeOf(resolve(cwd, folder)))) return [];

  return runs.flatMap(({ check, program, trust, aimed }, at) => {
    const there = machine.placeOf(check.folder);
    if (!there) return [];
    const { place, folder } = within(hook.place, there);
    return {
      id: hash('run', event.session, event.call, at),
      // Several runs share one output and one exit status, so only a zero can say anything about each.
      trust: { zero: trust.zero, nonzero: trust.nonzero && runs.length === 1 },
      shared: runs.length > 1,
      aimed,
      place,
      folder: there.cwd,
      facts: {
        source: 'hook',
        program,
        hash: hash(event.command),
        test: storedCheck(hook, { ...check, folder }),
        full,
        agent: event.agent,
      } as const,
    };
  });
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
