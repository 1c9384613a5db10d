import { Refusal } from '../base/errors.ts';
import { apply } from '../ladder/replay.ts';
import { type Context, damageNotice, openContext } from '../ledger/context.ts';
import { stamped } from '../ledger/lines.ts';
import { note } from './output.ts';

/** The context of the current folder. Like the hooks, a command carries on with the last good table and says so. */
export async function here({ strict = false } = {}): Promise<Context> {
  const context = await openContext(process.cwd(), process.env);
  if (strict && context.errors.length > 0) throw new Refusal(context.errors.join('\n'));
  for (const notice of [...context.errors, context.untrusted]) if (notice) note(notice);
  return context;
}

/** The context and the ledger's state, for a command that shows them. */
export async function look() {
  const context = await here();
  const view = await context.ledger.read();
  const damage = damageNotice(context, view);
  if (damage) note(damage);
  if (view.state.repo.slots.some(({ asks, agent }) => asks && !agent))
    for (const draft of (await import('../clients/refusals.ts')).declinedSpawns(view.state.repo))
      apply(view.state, context.table, stamped(draft, view.now));
  return { context, view };
}
