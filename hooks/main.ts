// `rungs hook CLIENT [MOMENT]`: one payload on standard input, one reply on standard output.
import { readFileSync, writeSync } from 'node:fs';
import { messageOf, Refusal } from '../base/errors.ts';
import { fields, parseJson, string } from '../base/json.ts';
import { MAX_PAYLOAD_BYTES } from '../clients/hook-protocol.ts';
import { clients } from '../clients/index.ts';
import { isServed } from '../ledger/liveness.ts';
import { handle } from './handle.ts';
import { failed } from './hook.ts';

const [name, moment] = process.argv.slice(3);
const client = Object.values(clients).find((it) => it.name === name);

async function main(): Promise<void> {
  if (!client)
    throw new Error(
      `Name the client: rungs hook ${Object.keys(clients).join('|')}, with its payload on standard input.`,
    );
  if (moment === 'serve') return (await import('./serve.ts')).serve(client);
  const bytes = readFileSync(0);
  const payload =
    bytes.length > MAX_PAYLOAD_BYTES
      ? new Refusal(`The payload is larger than ${MAX_PAYLOAD_BYTES >> 20} MB.`)
      : parseJson(bytes.toString().trim());
  if (/^(spawn|resume|after|start|stop)$/.test(moment ?? '') && isServed(process.env)) return;
  const { later, ...answer } = await handle(client, payload, process.env, moment).catch((error) => {
    // The hook script decides now, and the payload has been taken from it.
    const model = string(fields(fields(payload).tool_input).model);
    throw new Error(`${messageOf(error)}\n${JSON.stringify({ tool_input: { model } })}`);
  });
  await later?.().catch((error) => Object.assign(answer, failed(error)));
  const reply = JSON.stringify(client.write(payload, answer));
  if (reply === '{}') return;
  // Setting up process.stdout takes milliseconds, so it is kept for replies that one write may not carry.
  if (reply.length < 4096) writeSync(1, reply);
  else process.stdout.write(reply);
}

main().catch((error) => {
  console.error(`rungs: ${messageOf(error)}`);
  process.exitCode = 1;
});
