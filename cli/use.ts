import { holdLine, readHold } from '../ladder/hold.ts';
import { stepOf, whichTask } from '../ledger/context.ts';
import { here } from './here.ts';
import { print } from './output.ts';
import { requirePerson } from './person.ts';

export async function use(wanted: string, flag: string | undefined, options: { task?: string }): Promise<void> {
  requirePerson('use');
  const context = await here();
  const hold = readHold(context.table, wanted);
  const line = await context.ledger.update((change) => {
    const { task } = whichTask(context, change, { flag: flag ?? options.task });
    const isNew = hold && !change.state.tasks.get(task);
    change.add({ kind: 'use', task, hold });
    const held = holdLine(stepOf(context, change, { task }));
    return isNew ? `Task ${task} has no receipts in ${context.place.worktree} yet. ${held}` : held;
  });
  print(line);
}
