import type { Common, Reply } from '../clients/client.ts';
import { moveLine, moveNews } from '../ladder/gate/messages.ts';
import { stepOf } from '../ledger/context.ts';
import type { Change } from '../ledger/ledger.ts';
import { type Hook, joined } from './hook.ts';

/**
 * The word to the parent about each climb and descent, said once. A move often happens in a hook that the parent does
 * not hear, such as a sub-agent's stop, and then waits for the next one that it does.
 */
export function news(hook: Hook, change: Change, event: Common, own?: string): Reply {
  if (event.agent || hook.env.RUNGS_LAUNCH) return {};
  const agents = change.state.repo.agents.filter(({ session }) => session === event.session);
  const keys = new Set([...(own ? [own] : []), ...agents.map(({ task }) => task)]);
  const moves = [...keys].flatMap((key) => {
    const step = stepOf(hook, change, key);
    const move = step.task.news;
    if (move) change.add({ kind: 'told', task: key });
    return move ? { step, move } : [];
  });
  const enforce = hook.table.mode === 'enforce';
  return {
    context: enforce
      ? joined(...moves.map(({ step, move }) => moveNews(step, move, hook.client.name, hook.voice)))
      : undefined,
    message: joined(
      ...moves.map(({ step, move }) => `Rungs${enforce ? '' : ' (warn mode)'}: ${moveLine(step.task.key, move)}`),
    ),
  };
}
