// The steps come from the decision's own trace. Nothing is recorded.

import { Refusal } from '../base/errors.ts';
import { localTime } from '../base/time.ts';
import { recognise } from '../checks/recognise.ts';
import { commandsIn } from '../checks/shell/commands.ts';
import type { Client, Event } from '../clients/client.ts';
import { clients } from '../clients/index.ts';
import { dispatch } from '../hooks/handle.ts';
import { thisMachine } from '../hooks/machine.ts';
import { checkName } from '../ladder/findings.ts';
import type { Decision } from '../ladder/gate/decision.ts';
import { moveLine } from '../ladder/gate/news.ts';
import { splitName, tagsIn } from '../ladder/gate/tags.ts';
import { type Context, stepOf, whichTask } from '../ledger/context.ts';
import { rehearsal } from '../ledger/rehearsal.ts';
import { describe } from '../report/describe.ts';
import { type Entry, entries } from '../report/entries.ts';
import { highestFreeRung, locate, modelFor, showChoice } from '../table/models.ts';
import { CLIENTS, type ClientName, type Mode } from '../table/names.ts';
import { here } from './here.ts';
import { print } from './output.ts';

interface Options {
  spawn?: boolean;
  model?: string;
  effort?: string;
  type?: string;
  prompt?: string;
  client?: ClientName;
  task?: string;
}

export async function explain(what: string[], { task, ...options }: Options): Promise<void> {
  const context = await here();
  const text = what.join(' ');
  const isReceipt = !process.argv.includes('--') && /^([0-9a-f]{4,16}|last|)$/.test(text);
  const steps =
    Object.keys(options).length > 0
      ? await aSpawn(context, options, task)
      : isReceipt
        ? await past(context, text, task)
        : await aLine(context, text, task);
  print(steps.map((step, at) => `${at + 1}. ${step}`).join('\n'));
}

async function past(context: Context, id: string, task: string | undefined): Promise<string[]> {
  const wanted = (entry: Entry) =>
    id && id !== 'last' ? entry.id.startsWith(id) : entry.kind === 'spawn' && entry.task === (task ?? entry.task);
  let found: Entry | undefined;
  let reason: string | undefined;
  const moves = new Map<string, string>();
  for await (const chunk of entries(context)) {
    for (const entry of chunk) {
      if (wanted(entry)) [found, reason] = [entry, moves.get(entry.task)];
      if (entry.move) moves.set(entry.task, `Earlier: ${moveLine(entry.task, entry.move)}`);
    }
  }
  if (!found)
    throw new Refusal(
      `This repository has no ${id ? `receipt ${id}` : 'decision yet'}. \`${context.rungs} log\` lists the receipts and their ids.`,
    );
  const head = `Receipt ${found.id}, ${localTime(found.at)}: ${describe(found, context.table)}`;
  return found.kind === 'spawn' ? [head, ...(reason ? [reason] : []), ...stepsOf(found, found.mode)] : [head];
}

/** Runs the hook's own handler on the ledger as it stands, and keeps nothing. */
async function rehearse(context: Context, client: Client, event: Event, task?: string) {
  const made: Entry[] = [];
  const view = await context.ledger.read();
  const ledger = rehearsal(context, view, made);
  const dry = { ...context, ledger, env: { ...context.env, RUNGS_TASK: task ?? context.env.RUNGS_TASK } };
  // It comes from the session that last joined the task's latest job, or else from a new one.
  const { job } = stepOf(
    dry,
    view,
    whichTask(dry, view, { tag: event.kind === 'spawn' ? event.tags.task : undefined }),
  );
  const session = job.seats.at(-1)?.session ?? event.session;
  const reply = await dispatch(dry, thisMachine(dry, client.name), client, { ...event, session });
  return { reply, spawns: made.filter((entry) => entry.kind === 'spawn') };
}

async function aSpawn(
  context: Context,
  { model, effort, type, prompt = '', ...options }: Options,
  task?: string,
): Promise<string[]> {
  const { table, place } = context;
  const asked = { model, effort };
  const client = options.client ?? CLIENTS.find((name) => locate(table, name, 'write', asked, 0)) ?? CLIENTS[0];
  const parent = modelFor(table, client, 'write', highestFreeRung(table, table.rungs.length, true));
  const { name, tags } = splitName(type ?? '');
  const event = {
    kind: 'spawn',
    ...{ session: 'explain', call: 'explain', cwd: place.cwd, canRewrite: true, canAsk: client === 'claude' },
    ...{ type: name || 'general-purpose', prompt, description: prompt.slice(0, 200), asked, parent },
    tags: { ...tags, ...tagsIn(prompt) },
  } as const;
  const { spawns } = await rehearse(context, clients[client], event, task);
  return [`Its parent is taken to run on ${showChoice(parent)}.`, ...spawns.flatMap((it) => stepsOf(it, table.mode))];
}

async function aLine(context: Context, command: string, task?: string): Promise<string[]> {
  const { table, place } = context;
  const commands = commandsIn(command, table);
  const event = { kind: 'shell', session: 'explain', call: 'explain', cwd: place.cwd, command } as const;
  const { reply, spawns } = await rehearse(context, clients[CLIENTS[0]], event, task);
  return [
    `A shell would run: ${commands.map(({ program = '(unknown)' }) => program).join(', ') || 'nothing'}.`,
    ...recognise(context, commands).map(
      ({ check, trust }) =>
        `It is a test run: ${checkName(check)}. Its result comes from ${trust.nonzero ? 'its exit status' : "the runner's summary"}.`,
    ),
    ...spawns.flatMap((it) => [
      `It launches ${it.client} on ${showChoice(it.implied ?? {})}.`,
      ...stepsOf(it, table.mode),
    ]),
    reply.deny
      ? `It is denied. ${reply.deny}`
      : (reply.message ?? (spawns.length > 0 ? 'It goes ahead.' : 'It launches no client.')),
  ];
}

const stepsOf = ({ trace, action, rule }: Pick<Decision, 'trace' | 'action'> & { rule: string }, mode: Mode) => [
  ...trace,
  `Decision: ${action} [${rule}].${mode === 'warn' ? ' In warn mode this is recorded, and the call goes ahead unchanged.' : ''}`,
];
