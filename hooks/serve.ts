// The same handlers in a process that lasts as long as its client, for the in-process module: a JSON line for each line.
// It answers or exits. What it cannot do, a command hook may: that starts afresh, on whatever is installed now.

import { statSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { isRefusal, messageOf } from '../base/errors.ts';
import { fields, parseJson, string } from '../base/json.ts';
import { programOf } from '../base/shell-words.ts';
import type { Answer, Client, Reply } from '../clients/client.ts';
import { openContext } from '../ledger/context.ts';
import { isServed, serverMark } from '../ledger/liveness.ts';
import { hasBudgets } from '../table/budgets.ts';
import { learnedCommands } from '../table/filter.ts';
import { signsPattern, viewersPattern } from '../table/signs.ts';
import { watchedCommands } from '../table/upkeep.ts';
import { handle } from './handle.ts';
import { failed, joined } from './hook.ts';
import { type Pulse, startPulse } from './pulse.ts';

const YIELD_MS = 50;

/** As long as a client waits for a command hook, with the time that the table allows `escalate_cmd`. */
const patienceWith = (escalateSeconds = 0) => Math.max(60, 30 + escalateSeconds) * 1000;
let patience = patienceWith();
/** What was wrong with the table at the last greeting. The session's start tells of the first. */
let faults: string[] | undefined;

export async function serve(client: Client): Promise<void> {
  try {
    await answerAll(client);
  } catch (error) {
    console.error(`rungs: ${messageOf(error)}`);
    // Standard input is open, so the process would stay, and its client would wait.
    process.exit(1);
  }
}

async function answerAll(client: Client): Promise<void> {
  let pulse: Pulse | undefined;
  const within = <T>(work: () => Promise<T>) => pulse?.(patience, work) ?? work();
  const installed = () => statSync(process.argv[1] ?? '').mtimeMs;
  const began = installed();
  let late: string | undefined;
  const lines = createInterface({ input: process.stdin })[Symbol.asyncIterator]();
  for (let line = await lines.next(); !line.done; ) {
    // What it has yet to load would be of another version.
    if (installed() !== began) throw new Error('Rungs has been installed again.');
    const payload = fields(parseJson(line.value));
    const { later, ...reply } = await within<Answer & Reply>(() =>
      payload.hook_event_name ? handle(client, payload, process.env, undefined, true) : greet(string(payload.cwd)),
    );
    process.stdout.write(`${JSON.stringify({ ...reply, message: joined(late, reply.message) })}\n`);
    // Not before the greeting is answered, which the client's start waits for.
    if (reply.programs) pulse ??= startPulse();

    const next = lines.next();
    // The client needs the processor now, to send the request that it was holding.
    if (later) await Promise.race([next, sleep(YIELD_MS)]);
    late = later && (await within(later).then(() => undefined, toMessage));
    line = await next;
  }
}

function toMessage(error: unknown): string | undefined {
  if (!isRefusal(error)) throw error;
  return failed(error).message;
}

/** With no folder it only shows that all earlier work is done. */
async function greet(cwd: string | undefined): Promise<Answer> {
  if (!cwd) return {};
  const { table, home, errors } = await openContext(cwd, process.env);
  const message = joined(...errors.filter((error) => faults?.includes(error) === false));
  faults = errors;
  patience = patienceWith(table.escalate.timeout_seconds);
  const commands = [...watchedCommands(table), ...learnedCommands(home)];
  const programs = commands.flatMap((command) => programOf(command.trim().split(/\s+/)[0] ?? '') ?? []);
  return {
    message,
    mark: isServed(process.env) ? undefined : serverMark(process.env),
    steers: {
      main: table.session === 'ladder' && !process.env.RUNGS_LAUNCH,
      agents: table.mode === 'enforce',
      budgets: hasBudgets(table),
    },
    programs: [...new Set(['rungs', ...programs])],
    output: { signs: signsPattern(table.output_signs), viewers: viewersPattern(table.viewers) },
  };
}
