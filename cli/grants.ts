// The person's own commands on a task.

import { Refusal } from '../base/errors.ts';
import { plural } from '../base/text.ts';
import { grantFacts, standingLine } from '../ladder/gate/messages.ts';
import { needsOf, pendingNeeds, unapproved } from '../ladder/limits.ts';
import { jobsOf } from '../ladder/seats.ts';
import { stepOf, whichTask } from '../ledger/context.ts';
import { rungIndex, rungName } from '../table/models.ts';
import { here } from './here.ts';
import { print } from './output.ts';
import { confirm, requirePerson } from './person.ts';

export async function approveTop(
  flag: string | undefined,
  options: { revoke?: boolean; task?: string },
): Promise<void> {
  requirePerson('approve-top');
  const context = await here();
  const { table, ledger } = context;
  const view = await ledger.read();
  const { task } = whichTask(context, view, { flag: flag ?? options.task });
  if (options.revoke) {
    await ledger.update(({ add }) => add({ kind: 'revoke', task }));
    return print(`Task ${task} has no grant now.`);
  }

  const latest = stepOf(context, view, { task });
  const steps = jobsOf(latest).map((job) => ({ ...latest, job }));
  const step = steps.sort((a, b) => a.job.position.rung - b.job.position.rung).at(-1) ?? latest;
  // With nothing waiting, a person may still approve the top in advance.
  const ahead = table.rungs.map(({ name, needs_grant }) => needs_grant && needsOf(step, 'write', name)).find(Boolean);
  const needs = pendingNeeds(step) ?? steps.map(unapproved).find(Boolean) ?? ahead;
  if (!needs) return print(`Task ${task} needs no approval. ${standingLine(step)}`);
  if (!view.state.tasks.get(task)) print(`Task ${task} has no receipts in ${context.place.worktree} yet.`);
  print(grantFacts(step, needs));
  if (!(await confirm(`Grant this for ${plural(table.grant_hours, 'hour')}?`))) {
    process.exitCode = 1;
    return print('Nothing was granted.');
  }
  await ledger.update(({ add }) => add({ kind: 'grant', task, ...needs, via: 'terminal' }));
  print('Granted. The agent can try again.');
}

export async function reset(flag: string | undefined, options: { to?: string; task?: string }): Promise<void> {
  requirePerson('reset');
  const context = await here();
  const { table, ledger } = context;
  const index = rungIndex(table, options.to);
  if (options.to !== undefined && table.rungs[index]?.review_only !== false) {
    const names = table.rungs.filter((rung) => !rung.review_only).map(({ name }) => name);
    throw new Refusal(`${options.to} is not a rung that writes. Use one of ${names.join(', ')}.`);
  }
  const line = await ledger.update((change) => {
    const { task } = whichTask(context, change, { flag: flag ?? options.task });
    change.add({ kind: 'reset', task, to: options.to && rungName(table, index) });
    return standingLine(stepOf(context, change, { task }));
  });
  print(`${line} Its history and spend are kept.`);
}
