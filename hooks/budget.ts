// Before a running agent's next step: bring its bill up to date, and stop it if that is past a limit.
import { join } from 'node:path';
import { writeCache } from '../base/files.ts';
import { hash } from '../base/hash.ts';
import { readCache } from '../base/sealed.ts';
import type { Common, EventOf, Reply } from '../clients/client.ts';
import { estimateOf, totalUsd } from '../ladder/bill.ts';
import { budgetNotice, budgetsNear, haltNotice } from '../ladder/budgets.ts';
import { isNewQuota } from '../ladder/quota.ts';
import { agentOf } from '../ladder/state.ts';
import { mainWork, stepOf, whichTask } from '../ledger/context.ts';
import { charges } from '../ledger/prices.ts';
import { bill, readOn } from './bill.ts';
import { billSession, whereBilled } from './bill-session.ts';
import { type Hook, joined } from './hook.ts';
import { news } from './news.ts';
import { once } from './outages.ts';

export async function holdToBudgets(hook: Hook, event: Common): Promise<Reply> {
  const { table, client, env } = hook;
  const { agent: id, transcript, recent = [] } = event;
  // A command may run in another repository than its agent.
  const context = id && agentOf((await hook.ledger.read()).state.repo, id) ? hook : await whereBilled(hook, event);
  await (id ? bill(context, { agent: id, transcript }) : billSession(context, client.name, event));
  const launched = env.RUNGS_LAUNCH && !id ? await readOn(table, { client: client.name, transcript }) : undefined;

  const view = await context.ledger.read();
  const { repo } = view.state;
  const agent = agentOf(repo, id ?? env.RUNGS_LAUNCH);
  const session = agent?.session ?? event.session;
  // A client writes its transcript a moment late.
  const billedTo = (launched ?? (id ? agent : repo.sessions.find((it) => it.id === session)?.meter))?.tail?.at;
  const late = await charges(
    table,
    recent.filter(({ at = '' }) => at > (billedTo ?? '')),
  );
  const unbilled = [...late, ...(launched?.models ?? [])];

  const whose = agent ? { task: agent.task, session, worktree: agent.worktree } : mainWork(context, view, session);
  const step = { ...stepOf(context, view, whose), agent: id ?? env.RUNGS_LAUNCH };
  const near = budgetsNear(step, totalUsd(unbilled) + estimateOf(unbilled));
  const passed = table.mode === 'enforce' ? near.filter((it) => it.passed) : [];
  if (passed.length > 0) {
    const halt = haltNotice(step, passed, hook.rungs, event.recent !== undefined);
    const key = hash(
      'halt',
      whose.task,
      session,
      id,
      agent?.starts,
      passed.map((it) => it.allowance),
    );
    const needs = { limits: passed.map(({ limit }) => limit) };
    // A denied tool call tells neither a parent nor the person why a sub-agent has ended.
    const untold = id && !event.recent ? halt : undefined;
    await context.ledger.update(({ add }) =>
      add({ id: key, kind: 'halt', ...whose, session, agent: step.agent, needs, untold }),
    );
    await interruptIfDefiant(hook, event, key);
    return { halt, billedTo, message: id && halt };
  }

  // A client shows nothing that a sub-agent's command hooks say.
  const unsaid = near.filter((it) => (!id || event.recent) && !repo.said.includes(hash(it.allowance, it.passed)));
  const message =
    unsaid.length > 0
      ? await context.ledger.update((change) =>
          joined(
            ...unsaid.map((it) => once(change, whose.task, hash(it.allowance, it.passed)) && budgetNotice(step, it)),
          ),
        )
      : undefined;
  return { message, billedTo };
}

/**
 * Where a halt only denies a call, the agent has one request in which to end its turn, and everyone hears why.
 * A call from a later request than the one that was denied first shows that it goes on.
 */
async function interruptIfDefiant(
  { home, client }: Hook,
  { ongoing, transcript }: Common,
  halt: string,
): Promise<void> {
  if (!ongoing || !transcript) return;
  const file = join(home, 'cache', `halt-${hash(halt, ongoing.id)}`);
  const [first, now] = [readCache(file)?.toString(), String(client.transcripts.usage(transcript, {})?.length)];
  if (!first) await writeCache(file, now);
  // The denial must stand, whatever becomes of this.
  else if (first !== now) await ongoing.interrupt().catch(() => {});
}

/** A parent that was interrupted along with its sub-agent hears why when it is resumed. */
export async function untoldHalt(hook: Hook, event: Common): Promise<Reply> {
  const { sessions, said } = (await hook.ledger.read()).state.repo;
  const untold = sessions.find(({ id }) => id === event.session)?.untold;
  return untold && !said.includes(untold.id) ? hook.ledger.update((change) => news(hook, change, event)) : {};
}

export async function onQuota(
  hook: Hook,
  { session, windows }: Common & Pick<EventOf<'quota'>, 'windows'>,
): Promise<Reply> {
  const { ledger, client } = hook;
  const view = await ledger.read();
  if (isNewQuota(view.state.repo, client.name, windows, view.now)) {
    const { task } = whichTask(hook, view, { session });
    await ledger.update(({ add }) => add({ kind: 'quota', task, client: client.name, windows }));
  }
  return {};
}
