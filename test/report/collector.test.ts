import { createServer } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { describe, expect, test } from 'vitest';
import { AT, claim } from '../support/drafts.ts';
import { seed } from '../support/ledger.ts';
import { makeWorld } from '../support/world.ts';

const PAGE = '<!doctype html><title>Sign in</title><form method="post"><input name="user"></form>';
const partly = {
  'http/json': (count, why) => JSON.stringify({ partialSuccess: { rejectedSpans: `${count}`, errorMessage: why } }),
  'http/protobuf': (count, why) => Buffer.from([0x0a, why.length + 4, 8, count, 0x12, why.length, ...Buffer.from(why)]),
};

/** `send` runs an export against a collector that answers with `respond`, and lists the receipts of each request. */
async function exporter(protocol) {
  const world = makeWorld({ git: false });
  const have = (...names) =>
    seed(
      world,
      names.map((name) => ({ v: 1, at: AT, ...claim(`receipt-${name}`) })),
    );
  const now = { requests: [], respond: undefined };
  const server = createServer(async (req, res) => {
    const names = (await buffer(req)).toString('latin1').match(/(?<=receipt-)\w/g);
    now.requests.push(names.join(''));
    now.respond(res, names);
  });
  await new Promise((ready) => server.listen(0, '127.0.0.1', ready));
  world.defer(() => server.close().closeAllConnections());
  async function send(respond, more = {}) {
    Object.assign(now, { requests: [], respond });
    const endpoint = `http://127.0.0.1:${server.address().port}`;
    const env = { OTEL_EXPORTER_OTLP_ENDPOINT: endpoint, OTEL_EXPORTER_OTLP_PROTOCOL: protocol, ...more };
    return { ...(await world.rungs(['export', '--otlp'], { env, timeout: 15_000 })), requests: now.requests };
  }
  have('a', 'b', 'c');
  return { have, send };
}
const answer = (body) => (res) => res.end(body);
const refused = (text) => ({ code: 2, stdout: '', stderr: expect.stringContaining(text) });

describe.each(['http/json', 'http/protobuf'])('%s', (protocol) => {
  test('a sign-in page or an error under a 200 takes nothing', async () => {
    const { send } = await exporter(protocol);
    // The second page is, by its first two bytes and its length, a protobuf field.
    for (const body of [PAGE, `\n${PAGE.slice(0, 61)}`, '{"error": "unauthorized"}'])
      expect(await send(answer(body))).toMatchObject(refused('may be a sign-in page'));
    expect(await send(answer(''))).toMatchObject({ stdout: 'Sent 3 new receipts.\n', requests: ['abc'] });
  });

  test('rejected receipts are sent again, and hold up no others', async () => {
    const { have, send } = await exporter(protocol);
    const withoutB = (res, names) => res.end(names.includes('b') ? partly[protocol](1, 'too old') : '');
    expect(await send(answer(partly[protocol](4, 'over quota')))).toMatchObject(refused('3 receipts (over quota)'));
    expect(await send(withoutB)).toMatchObject({ ...refused('too old'), requests: ['abc'] });
    have('a', 'b', 'c', 'd');
    expect(await send(withoutB)).toMatchObject({ ...refused('and took 3 more'), requests: ['a', 'b', 'c', 'd'] });
    // With none rejected, it is only a warning.
    expect(await send(answer(partly[protocol](0, 'slow down')))).toMatchObject({ code: 0, requests: ['b'] });
    expect(await send(answer(''))).toMatchObject({ stdout: 'Sent 0 new receipts.\n', requests: [] });
  });
});

test('an answer that never comes, trickles or breaks off ends the export, and loses nothing', async () => {
  const { send } = await exporter('http/protobuf');
  function trickle(res) {
    const timer = setInterval(() => res.write(' '), 20);
    res.on('close', () => clearInterval(timer));
  }
  for (const respond of [() => {}, trickle, (res) => res.write(' ', () => res.destroy())])
    expect(await send(respond, { OTEL_EXPORTER_OTLP_TIMEOUT: '400' })).toMatchObject(refused('the next export sends'));
  expect(await send(answer('{"partialSuccess": {}}'))).toMatchObject({ code: 0, requests: ['abc'] });
}, 60_000);
