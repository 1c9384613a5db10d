// Everything that a hook or a command needs to know about where it runs.

import { rungsCommand } from '../base/command.ts';
import { type Env, rungsHome } from '../base/home.ts';
import { type Place, placeOf } from '../base/repository.ts';
import { plural, some } from '../base/text.ts';
import { stepAt, type Whose } from '../ladder/seats.ts';
import type { Periods, Step } from '../ladder/state.ts';
import { type Clues, taskFor } from '../ladder/task.ts';
import { type Loaded, loadTable } from '../table/layers.ts';
import { type Ledger, openLedger, type View } from './ledger.ts';
import { readPeriods } from './periods.ts';

export interface Context extends Loaded {
  env: Env;
  home: string;
  place: Place;
  ledger: Ledger;
  /** The command that runs Rungs, for messages. */
  rungs: string;
}

export const openContext = (cwd: string, env: Env): Promise<Context> => contextAt(placeOf(cwd), env);

export async function contextAt(place: Place, env: Env): Promise<Context> {
  const home = rungsHome(env);
  const loaded = await loadTable({ home, env, place });
  return {
    ...loaded,
    env,
    home,
    place,
    ledger: openLedger({ home, env, place, table: loaded.table }),
    rungs: rungsCommand(home),
  };
}

/** `flag` is `--task`, which outranks `RUNGS_TASK`, which outranks a spawn's `tag`. */
export function whichTask(
  { env, table, place }: Context,
  { state, now }: View,
  { flag, tag, ...clues }: Partial<Omit<Clues, 'given'>> & { flag?: string; tag?: string } = {},
): Whose {
  // A client that Rungs has launched works in the job of whoever launched it.
  const launched = env.RUNGS_LAUNCH && { agent: env.RUNGS_LAUNCH, session: undefined };
  return taskFor(state, table, now, { ...place, ...clues, ...launched, given: flag || env.RUNGS_TASK || tag });
}

/** The task and the worktree of a session's main agent. */
export const mainWork = (context: Context, view: View, session: string): Whose =>
  whichTask(context, view, { session, isSpawn: true, isCheck: true });

export function stepOf(
  { table, home }: Context,
  { state, now }: Pick<View, 'state' | 'now'>,
  whose: Parameters<typeof stepAt>[3],
): Step {
  const step = stepAt(state, table, now, whose);
  if (table.limits.max_day_usd === undefined && table.limits.max_week_usd === undefined) return step;
  let known: Periods | undefined;
  return { ...step, periods: () => (known ??= readPeriods(home, now)) };
}

export const tableNotices = ({ errors, untrusted }: Loaded): string[] => (untrusted ? [...errors, untrusted] : errors);

export const damageNotice = ({ ledger }: Context, { damaged }: View): string | undefined =>
  damaged.length > 0
    ? `${ledger.file}: ${plural(damaged.length, 'line')} skipped as damaged or from a newer Rungs (line ${some(damaged.map(String))}). Every other line counts.`
    : undefined;
