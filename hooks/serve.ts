// The same handlers in a process that lasts as long as its client, for the in-process module: a JSON line for each line.

import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { fields, parseJson, string } from '../base/json.ts';
import { programOf } from '../base/shell-words.ts';
import type { Answer, Client, Reply } from '../clients/client.ts';
import { openContext } from '../ledger/context.ts';
import { isServed, serverMark } from '../ledger/liveness.ts';
import { watchedCommands } from '../table/upkeep.ts';
import { handle } from './handle.ts';
import { failed, joined } from './hook.ts';

const YIELD_MS = 50;

export async function serve(client: Client): Promise<void> {
  const { env } = process;
  let late: string | undefined;
  const lines = createInterface({ input: process.stdin })[Symbol.asyncIterator]();
  for (let line = await lines.next(); !line.done; ) {
    const payload = fields(parseJson(line.value));
    const { later, ...reply } = payload.hook_event_name
      ? await handle(client, payload, env)
      : await greet(string(payload.cwd));
    process.stdout.write(`${JSON.stringify({ ...reply, message: joined(late, reply.message) })}\n`);

    const next = lines.next();
    // The client needs the processor now, to send the request that it was holding.
    if (later) await Promise.race([next, sleep(YIELD_MS)]);
    late = await later?.().then(
      () => undefined,
      (error) => failed(error).message,
    );
    line = await next;
  }
}

/** With no folder it only shows that all earlier work is done. */
async function greet(cwd: string | undefined): Promise<Answer & Reply> {
  if (!cwd) return {};
  const { table } = await openContext(cwd, process.env);
  const programs = watchedCommands(table).flatMap((command) => programOf(command.trim().split(/\s+/)[0] ?? '') ?? []);
  return {
    mark: isServed(process.env) ? undefined : serverMark(process.env),
    programs: [...new Set(['rungs', ...programs])],
  };
}
