// A writer's spawn may set its task's class, and with it the starting rung.

import { messageOf } from '../base/errors.ts';
import type { EventOf } from '../clients/client.ts';
import { CLASS_NAMES, type Class, classify, DEFAULT_CLASS, namedClass } from '../ladder/classify.ts';
import { stepOf, whichTask } from '../ledger/context.ts';
import type { Hook } from './hook.ts';

export async function classOfSpawn(
  hook: Hook,
  { tags, description, agent }: EventOf<'spawn'>,
): Promise<{ found?: Class; problem?: string }> {
  if (tags.class) {
    const found = namedClass(tags.class, 'tag');
    return found
      ? { found }
      : {
          problem: `Rungs: "${tags.class}" is not a class, and was ignored. The classes are ${CLASS_NAMES.join(', ')}.`,
        };
  }
  const guess = classify(hook.table, description);
  if (guess || hook.table.escalate_cmd.length === 0) return { found: guess };

  const view = await hook.ledger.read();
  const { task } = stepOf(hook, view, whichTask(hook, view, { tag: tags.task, agent }).task);
  if (task.class) return {};
  // Whatever comes of it is recorded, so that a task is asked about once.
  return (await import('../guard/escalate.ts')).chooseClass(hook, description, task).then(
    (found) => ({ found }),
    (error) => ({ found: DEFAULT_CLASS, problem: `Rungs: ${messageOf(error)}` }),
  );
}
