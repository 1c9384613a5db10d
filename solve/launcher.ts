// What review, rescue and solve share: the task, the clients at hand, and the decision to launch one.

import { resolve } from 'node:path';
import { Refusal } from '../base/errors.ts';
import type { Env } from '../base/home.ts';
import type { Headless } from '../clients/client.ts';
import { actorIn, clients } from '../clients/index.ts';
import { findProgram } from '../guard/process/run.ts';
import { sweep } from '../hooks/sweep.ts';
import type { Class } from '../ladder/classify.ts';
import { decide } from '../ladder/gate/decide.ts';
import { approveCommand, grantFacts } from '../ladder/gate/messages.ts';
import type { Whose } from '../ladder/seats.ts';
import { type Context, stepOf, whichTask } from '../ledger/context.ts';
import { uniqueId } from '../ledger/lines.ts';
import { environmentFor, maskerOf } from '../ledger/secrets.ts';
import { CLIENTS, type ClientName, type Role } from '../table/names.ts';

export interface Launcher extends Context {
  ref: Whose;
  /** What the work is, once that is known. */
  class?: Class;
  /** For each client that is launched and each check. */
  timeoutMs: number;
  /** Set off by Ctrl-C, TERM or HUP. */
  signal: AbortSignal;
  /** Knows the secrets that there were before any writer could move them. */
  mask(text: string): string;
  /** Hears of a writer's process as it starts, and again, with no id, when it has ended. */
  onClient?(pid?: number): void;
  /** Progress, for whoever is watching. */
  say(line: string): void;
}

/** Why a run cannot go on. `person` is a refusal; `broken` is a fault that says nothing about the work. */
export interface Halt {
  halt: 'person' | 'broken' | 'interrupted';
  why: string;
}

export async function openLauncher(
  context: Context,
  options: { task?: string; timeout?: number; signal?: AbortSignal },
  say: Launcher['say'],
  isCheck = false,
): Promise<Launcher> {
  const { task, named } = whichTask(context, await context.ledger.read(), {
    flag: options.task,
    agent: actorIn(context.env).agent,
    isCheck,
  });
  return {
    ...context,
    ref: { task, named },
    say,
    mask: await maskerOf(context),
    signal: options.signal ?? new AbortController().signal,
    timeoutMs: options.timeout ?? context.table.solve.timeout_minutes * 60_000,
  };
}

export const stepNow = async (launcher: Launcher) => stepOf(launcher, await launcher.ledger.read(), launcher.ref);

/** The installed clients, best first: `wanted` alone, or else any other before `avoid`. */
export function clientsFor(
  { place, env }: Context,
  wanted?: ClientName,
  avoid?: ClientName,
): [ClientName, ...ClientName[]] {
  const found = CLIENTS.filter((name) => name === (wanted ?? name) && findProgram(name, place.cwd, env));
  const [first, ...rest] = found.toSorted((a, b) => Number(a === avoid) - Number(b === avoid));
  if (!first)
    throw new Refusal(
      `${wanted ? `\`${wanted}\` is not` : `Neither ${CLIENTS.map((name) => `\`${name}\``).join(' nor ')} is`} on the PATH. Install it, and sign in.`,
    );
  return [first, ...rest];
}

export interface Launch {
  id: string;
  client: ClientName;
  headless: Headless;
  rung: string;
  model: string;
  effort: string;
  reserve_usd?: number;
  env: Env;
}

/** The hooks' own decision. Here it holds in either mode, since Rungs itself would be spending the money. */
export async function admitLaunch(
  launcher: Launcher,
  client: ClientName,
  role: Role,
  budget?: number,
): Promise<Launch | Halt> {
  const id = uniqueId();
  const headless = await clients[client].headless();
  return launcher.ledger.update((change): Launch | Halt => {
    sweep(launcher.table, change);
    const step = stepOf(launcher, change, launcher.ref);
    const spawn = { client, door: 'launch', role, depth: 1, asked: {}, implied: {} } as const;
    const { why, lowered, ...decision } = decide(step, {
      ...spawn,
      budget,
      class: launcher.class,
      tags: {},
      canRewrite: true,
      canAsk: false,
    });
    change.add({
      id,
      kind: 'spawn',
      ...launcher.ref,
      ...spawn,
      session: id,
      call: id,
      pid: process.pid,
      mode: 'enforce',
      ...decision,
    });

    const { action, needs, runs: { model = '', effort = '' } = {}, rung = '', reserve_usd } = decision;
    if (needs)
      return {
        halt: 'person',
        why: `${grantFacts(step, needs, decision.runs)} To go on, run \`${approveCommand(launcher.rungs, launcher.ref.task)}\` in a terminal, and then this command again.`,
      };
    if (action === 'deny') return { halt: 'person', why: `${why} Try again when one has ended.` };
    // The variable tells the installed hooks that this run is accounted for.
    const env = {
      ...environmentFor(launcher, client),
      RUNGS_TIERS: launcher.env.RUNGS_TIERS && resolve(launcher.env.RUNGS_TIERS),
      ...Object.fromEntries(headless.unset.map((name) => [name, undefined])),
      RUNGS_LAUNCH: id,
    };
    return { id, client, headless, rung, model, effort, reserve_usd, env };
  });
}

/** Collects what a client prints. */
export function collector() {
  const chunks: Buffer[] = [];
  return { onStdout: (chunk: Buffer) => void chunks.push(chunk), text: () => Buffer.concat(chunks).toString() };
}
