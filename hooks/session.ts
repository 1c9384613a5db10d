// The parent's own moments: a session's start, word of background work, and the end of a turn.
import type { CommandEnd, Common, EventOf, Reply } from '../clients/client.ts';
import { clients } from '../clients/index.ts';
import { introduction } from '../ladder/gate/news.ts';
import { damageNotice, stepOf, tableNotices, whichTask } from '../ledger/context.ts';
import { closeRun } from '../ledger/liveness.ts';
import { billInFull } from './bill.ts';
import { type Hook, joined } from './hook.ts';
import { startMinder } from './minder.ts';
import { news } from './news.ts';
import { adviser, findOutages } from './outages.ts';
import { findAgent } from './resume.ts';
import { endUnreported } from './stop.ts';
import { endAgent, isAbandoned, sweep } from './sweep.ts';
import { tryToSteer } from './thread.ts';

export async function onSessionStart(hook: Hook, event: EventOf<'session-start'>): Promise<Reply> {
  const { session } = event;
  (await import('../table/upkeep.ts')).keepUp(hook.home, hook.table);
  const moved = await steer(hook, event, 'start');
  const view = await hook.ledger.read();
  const step = stepOf(hook, view, whichTask(hook, view, { session, isSpawn: true }));
  return {
    context:
      hook.table.mode === 'enforce' ? introduction(step, hook.client.name, adviser(hook, view, event)) : undefined,
    message: joined(
      ...[...tableNotices(hook), damageNotice(hook, view)].map((notice) => notice && `Rungs: ${notice}`),
      moved,
    ),
  };
}

export async function onHeard(hook: Hook, event: EventOf<'heard'>): Promise<Reply> {
  await finishCommands(hook, event.session, event.commands);
  if (event.ended?.length) await endUnreported(hook, event, event.ended);
  const steered = await tryToSteer(hook, event, 'mid');
  const reply = await hook.ledger.update((change) => {
    findOutages(hook, change, event.session);
    sweep(hook.table, change);
    for (const target of event.stopped) {
      const agent = findAgent(change.state.repo, event.session, target);
      if (agent?.state === 'live') endAgent(change, agent, 'lost');
    }
    return news(hook, change, event, whichTask(hook, change, { session: event.session, isCheck: true }).task, steered);
  });
  await hook.machine.bill();
  return reply;
}

export async function onRest(hook: Hook, event: EventOf<'rest'>): Promise<Reply> {
  await tidyUp(hook, event);
  const message = !event.idle && (await steer(hook, event, 'end'));
  return message ? { message } : {};
}

async function steer(hook: Hook, event: Common, moment: 'start' | 'end'): Promise<string | undefined> {
  const steered = await tryToSteer(hook, event, moment);
  if (steered) await startMinder(hook, hook.client, event.cwd);
  return steered?.message;
}

async function tidyUp(hook: Hook, event: EventOf<'rest'>): Promise<void> {
  const { table, ledger } = hook;
  const { slots, runs, agents } = (await ledger.read()).state.repo;
  if (slots.length + runs.length + agents.length === 0) return;
  await finishCommands(hook, event.session, []);
  await ledger.update((change) => {
    findOutages(hook, change, event.session);
    sweep(table, change, { idleSession: event.idle ? event.session : undefined });
    for (const run of change.state.repo.runs) {
      const { at, watch } = run;
      const over =
        watch &&
        ((event.idle && watch.session === event.session) || isAbandoned(table, change, { at, pid: watch.pid }));
      if (over) closeRun(change, run, 'UNKNOWN_RESULT');
    }
  });
  await billInFull(hook);
}

/** Records the commands that were left running and have since ended, by the client's word or by its transcript. */
async function finishCommands(
  hook: Hook,
  session: string,
  reported: { call: string; end: CommandEnd }[],
): Promise<void> {
  for (const run of (await hook.ledger.read()).state.repo.runs) {
    if (run.watch?.session !== session) continue;
    const { call, client, transcript } = run.watch;
    const end =
      reported.find((it) => it.call === call)?.end ??
      (transcript && clients[client].transcripts.commandEnd(transcript, call));
    if (end) await (await import('./command.ts')).finishLate(hook, run, end);
  }
}
