// A whole run of `solve`: the workspace, the loop, and what is left behind.
import { join } from 'node:path';
import { messageOf } from '../base/errors.ts';
import { writePrivate } from '../base/files.ts';
import { exactly } from '../base/money.ts';
import { clip, wordsOf } from '../base/text.ts';
import { askText } from '../guard/escalate.ts';
import { withoutTags } from '../ladder/gate/tags.ts';
import { isClimb } from '../ladder/position.ts';
import { uniqueId } from '../ledger/lines.ts';
import { openRepository } from './git.ts';
import type { Launcher } from './launcher.ts';
import { type Ending, loop, type Round } from './loop.ts';
import type { Plan } from './plan.ts';
import { inPlace, isolated } from './workspace.ts';

export interface Terms {
  /** One line that names the work. */
  title: string;
  isolate: boolean;
  /** Whether a pass is put on a branch even in place. */
  commit: boolean;
}

export type Report = Awaited<ReturnType<typeof solve>>;

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

export async function solve(launcher: Launcher, plan: Plan, terms: Terms) {
  const rounds: Round[] = [];
  const stop = new AbortController();
  const abort = () => stop.abort();
  for (const signal of SIGNALS) process.on(signal, abort);
  const repository = openRepository(launcher);
  const head = repository?.head();
  const workspace = terms.isolate ? isolated(launcher) : await inPlace(launcher, terms.title);

  let ending: Ending = await loop(workspace, plan, rounds, stop.signal).catch((error) => ({
    outcome: stop.signal.aborted ? 'interrupted' : 'broken',
    why: messageOf(error),
  }));
  // The work is saved before anything else can go wrong, and before its worktree goes.
  const patch = terms.isolate || terms.commit ? workspace.diff('--binary', '--full-index') : undefined;
  const left: { branch?: string; title?: string; patch?: string } = {};
  if (patch?.length && repository && head && ending.outcome === 'passed') {
    try {
      const title = await titleOf(launcher, terms.title);
      Object.assign(left, { title, branch: repository.branch(title, repository.commit(head, patch, `${title}\n`)) });
    } catch (error) {
      ending = {
        outcome: 'broken',
        why: `The work passed, but could not be put on a branch of its own. ${messageOf(error)}`,
      };
    }
  }
  if (patch?.length && !left.branch && terms.isolate) {
    left.patch = join(launcher.home, 'patches', `${uniqueId()}.patch`);
    await writePrivate(left.patch, patch);
  }
  await workspace.close(ending.outcome === 'passed' && !terms.commit);
  for (const signal of SIGNALS) process.off(signal, abort);

  const costs = rounds.flatMap(({ writer, reviews }) =>
    [...(writer ? [writer] : []), ...reviews].map(({ cost_usd }) => cost_usd),
  );
  return {
    task: launcher.ref.task,
    class: plan.class,
    ...ending,
    rounds: rounds.map((round, at) => ({ round: at + 1, rung: round.writer?.rung, ...round })),
    climbs: rounds.flatMap(({ moves }) => moves).filter(({ rule }) => isClimb(rule)).length,
    cost_usd: exactly(costs.reduce((sum: number, usd) => sum + (usd ?? 0), 0)),
    unknown_costs: costs.filter((usd) => usd === null).length,
    ...left,
  };
}

async function titleOf(launcher: Launcher, goal: string): Promise<string> {
  const line = clip(
    withoutTags(goal)
      .trim()
      .split(/[\r\n]/)[0] ?? '',
    72,
  );
  if (wordsOf(line).length > 0) return line;
  return (
    (launcher.table.escalate_cmd.length > 0 &&
      (await askText(launcher, goal, 'title for its branch and pull request'))) ||
    'Change made by Rungs'
  );
}
