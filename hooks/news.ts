import type { Common, Reply } from '../clients/client.ts';
import { newsOf } from '../ladder/gate/news.ts';
import { activeJobs } from '../ladder/seats.ts';
import { stepOf } from '../ledger/context.ts';
import type { Change } from '../ledger/ledger.ts';
import { type Hook, joined } from './hook.ts';
import { adviser, once, outageNews } from './outages.ts';
import { isCarried } from './steer.ts';
import type { Steered } from './thread.ts';

/**
 * The word to a session about each move of its jobs, said once. A move often happens in a hook that the main agent
 * does not hear, such as a sub-agent's stop, and then waits for the next one that it does.
 */
export function news(hook: Hook, change: Change, event: Common, own?: string, steered: Steered = {}): Reply {
  const { agent, session } = event;
  if (agent || hook.env.RUNGS_LAUNCH) return {};
  const { repo, tasks } = change.state;
  const keys = new Set([own ?? '', ...repo.agents.flatMap((it) => (it.session === session ? it.task : []))]);
  const jobs = [...activeJobs(repo, hook.table, change.now), ...[...keys].flatMap((key) => tasks.get(key)?.job ?? [])];
  const told = jobs.flatMap(({ task, seats }) =>
    seats.flatMap(({ session: seated, worktree }) => {
      const whose = { task, session, worktree };
      const said =
        seated === session &&
        newsOf(
          stepOf(hook, change, whose),
          hook.client.name,
          adviser(hook, change, event),
          () => steered.carried || isCarried(hook, change, event),
        );
      if (said) change.add({ kind: 'told', ...whose });
      return said || [];
    }),
  );
  const outages = outageNews(hook, change);
  const { untold, haltedOn = '' } = repo.sessions.find(({ id }) => id === session) ?? {};
  const halt = untold && once(change, haltedOn, untold.id) && untold.text;
  return {
    context:
      hook.table.mode === 'enforce' ? joined(halt, outages.context, ...told.map(({ toAgent }) => toAgent)) : undefined,
    message: joined(
      halt,
      outages.message,
      ...told.map(({ toPerson }) => toPerson),
      told.length > 0 && steered.outlook,
      steered.message,
    ),
  };
}
