// The steps come from the decision's own trace. Nothing is recorded.

import { Refusal } from '../base/errors.ts';
import { recognise } from '../checks/recognise.ts';
import { commandsIn } from '../checks/shell/commands.ts';
import { launchesIn, personsOnly } from '../hooks/launch.ts';
import { checkName } from '../ladder/findings.ts';
import { decide } from '../ladder/gate/decide.ts';
import type { Decision } from '../ladder/gate/decision.ts';
import { moveLine } from '../ladder/gate/messages.ts';
import { roleOf } from '../ladder/gate/roles.ts';
import type { Spawn } from '../ladder/gate/spawn.ts';
import { splitName, tagsIn } from '../ladder/gate/tags.ts';
import { type Context, stepOf, whichTask } from '../ledger/context.ts';
import { describe } from '../report/describe.ts';
import { type Entry, entries } from '../report/entries.ts';
import { locate, showChoice } from '../table/models.ts';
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
  const head = `Receipt ${found.id}, ${found.at}: ${describe(found)}.`;
  return found.kind === 'spawn' ? [head, ...(reason ? [reason] : []), ...stepsOf(found, found.mode)] : [head];
}

async function weigh(
  context: Context,
  spawn: Pick<Spawn, 'client' | 'door' | 'role' | 'asked' | 'implied' | 'tags' | 'canRewrite'>,
  flag?: string,
) {
  const view = await context.ledger.read();
  const { task } = whichTask(context, view, { flag, tag: spawn.tags.task, isCheck: spawn.role === 'review' });
  return decide(stepOf(context, view, task), { ...spawn, depth: 1, canAsk: false });
}

async function aSpawn(
  context: Context,
  { model, effort, type = '', prompt = '', ...options }: Options,
  task?: string,
): Promise<string[]> {
  const { table } = context;
  const asked = { model, effort };
  const client = options.client ?? CLIENTS.find((name) => locate(table, name, 'write', asked, 0)) ?? CLIENTS[0];
  const { tags } = splitName(type);
  const spawn = {
    client,
    door: 'agent',
    role: roleOf(table, { type, prompt }),
    asked,
    implied: asked,
    tags: { ...tags, ...tagsIn(prompt) },
    canRewrite: true,
  } as const;
  return stepsOf(await weigh(context, spawn, task), table.mode);
}

async function aLine(context: Context, line: string, task?: string): Promise<string[]> {
  const { table } = context;
  const commands = commandsIn(line, table);
  const steps = [`A shell would run: ${commands.map(({ program = '(unknown)' }) => program).join(', ') || 'nothing'}.`];
  const denial = personsOnly(context, commands);
  if (denial) return [...steps, `Denied in either mode. ${denial}`];

  for (const { check, trust } of recognise(context, commands)) {
    steps.push(
      `It is a test run: ${checkName(check)}. Its result comes from ${trust.nonzero ? 'its exit status' : "the runner's summary"}.`,
    );
  }
  const launches = await launchesIn(context, line, commands);
  for (const launch of launches) {
    const decision = await weigh(
      context,
      { ...launch, door: 'shell', role: roleOf(table, { type: launch.type }), canRewrite: false },
      task,
    );
    steps.push(`It launches ${launch.client} on ${showChoice(launch.implied)}.`, ...stepsOf(decision, table.mode));
    if (decision.action === 'deny' && decision.runs && !decision.needs) steps.push(`${launch.retry(decision.runs)}.`);
  }
  return launches.length > 0 ? steps : [...steps, 'It launches no client.'];
}

const stepsOf = ({ trace, action, rule }: Pick<Decision, 'trace' | 'action'> & { rule: string }, mode: Mode) => [
  ...trace,
  `Decision: ${action} [${rule}].${mode === 'warn' ? ' In warn mode this is recorded, and the call goes ahead unchanged.' : ''}`,
];
