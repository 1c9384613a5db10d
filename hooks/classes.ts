// A writer's class: from its tag, from the words of its description, or from `escalate_cmd`.

import { messageOf } from '../base/errors.ts';
import type { EventOf } from '../clients/client.ts';
import { CLASS_NAMES, type Class, classify, namedClass } from '../ladder/classify.ts';
import { stepOf, whichTask } from '../ledger/context.ts';
import type { Hook } from './hook.ts';

export async function classOfSpawn(
  hook: Hook,
  { tags, description, session, agent }: EventOf<'spawn'>,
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
  const { task, job } = stepOf(hook, view, whichTask(hook, view, { tag: tags.task, session, agent, isSpawn: true }));
  if (task.class) return {};
  return (await import('../guard/escalate.ts')).chooseClass(hook, description, job).then(
    (found) => ({ found }),
    (error) => ({ problem: `Rungs: ${messageOf(error)}` }),
  );
}
