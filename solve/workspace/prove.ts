// Shows that the checks can run in a new worktree, before any money is spent there.
import { existsSync, readdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import { Refusal } from '../../base/errors.ts';
import { literally } from '../../base/patterns.ts';
import { clip } from '../../base/text.ts';
import { type Baseline, takeBaseline } from '../baseline.ts';
import { gitAt, indexOf, othersOf, SUBMODULE } from '../change/git.ts';
import type { Launcher } from '../launcher.ts';
import type { Plan } from '../plan.ts';
import { runSetup } from '../setup.ts';
import { buildIn } from './builds.ts';

export async function prove(
  launcher: Launcher,
  outer: Launcher,
  plan: Plan,
): Promise<{ baseline: Baseline; setup: string[] }> {
  const { setup } = launcher.table.solve;
  const failure = await runSetup(launcher, setup);
  if (failure)
    throw new Refusal(
      `solve.setup failed in the new worktree, so nothing was spent: \`${failure.command}\`. Its output is in ${failure.log}`,
    );
  const bare = await takeBaseline(launcher, plan);
  const lacking = bare.missing.length > 0 ? lackingIn(launcher, outer) : [];
  if (lacking.length === 0) return { ...bare, setup };

  // Build output is never copied, since the checks would then test old code. It is made, if that helps.
  const build = setup.length === 0 ? buildIn(launcher, '.') : [];
  const built = build.length > 0 && !(await runSetup(launcher, build)) ? await takeBaseline(launcher, plan) : bare;
  for (const name of lackingIn(launcher, outer)) {
    const named = new RegExp(`(?<![\\w-])${literally(basename(name).replace(/(?<=.)\..*/, ''))}(?![\\w-])`);
    const line = built.missing.find((it) => named.test(it.replaceAll(launcher.place.worktree, '')));
    if (line)
      throw new Refusal(
        `The checks need ${name}, which a new worktree lacks, so nothing was spent: ${clip(line.trim(), 200)}\nIn the table, set solve.setup to the commands that make it, or add it to solve.copy. Or commit it, or leave out --isolate.`,
      );
  }
  return { ...built, setup: built.missing.length < bare.missing.length ? build : setup };
}

/** What the checkout has and the worktree has not. */
function lackingIn({ place, env, table }: Launcher, outer: Launcher): string[] {
  const litter = new RegExp(table.guard.litter, 's');
  const empty = indexOf(gitAt(place.worktree, env)).filter(
    ({ name, mode }) => mode === SUBMODULE && readdirSync(join(place.worktree, name)).length === 0,
  );
  const absent = othersOf(gitAt(outer.place.worktree, outer.env)).filter(
    ({ name }) => !existsSync(join(place.worktree, name)) && !litter.test(name.replace(/\/$/, '/-')),
  );
  return [...empty, ...absent].map(({ name }) => name);
}
