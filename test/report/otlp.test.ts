import { expect, test } from 'vitest';
import { serve } from '../clients/rig/script.ts';
import { eventful } from '../support/eventful.ts';

test('the export is whole, a second one sends only what is new, and a collector that is down loses nothing', async () => {
  const world = await eventful();
  const received = [];
  const collector = { up: false };
  const endpoint = await serve(world, ({ url, headers, body }, res) => {
    if (collector.up) received.push({ url, team: headers['x-team'], ...body.resourceSpans[0] });
    res.writeHead(collector.up ? 200 : 500, { 'content-type': 'application/json' }).end('{}');
  });
  const env = {
    ...{
      OTEL_EXPORTER_OTLP_ENDPOINT: endpoint,
      OTEL_EXPORTER_OTLP_PROTOCOL: 'http/json',
      OTEL_EXPORTER_OTLP_HEADERS: 'x-team=core',
    },
    ...{ OTEL_RESOURCE_ATTRIBUTES: 'ci.job=7', OTEL_TRACES_SAMPLER: 'always_off' },
  };
  const send = () => world.rungs(['export', '--otlp'], { env });
  const plain = (attributes) => Object.fromEntries(attributes.map(({ key, value }) => [key, Object.values(value)[0]]));
  const spans = () =>
    received.flatMap(({ scopeSpans }) => scopeSpans[0].spans).map((span) => ({ ...span, ...plain(span.attributes) }));

  expect(await send()).toMatchObject({ code: 2, stderr: expect.stringContaining('the next export sends the rest') });
  collector.up = true;
  await send();
  expect((await send()).stdout).toBe('Sent 0 new receipts.\n');
  await world.rungs(['claim-fix']);
  expect((await send()).stdout).toBe('Sent 1 new receipt.\n');

  const roots = spans().filter(({ parentSpanId }) => !parentSpanId);
  const children = spans().filter(({ parentSpanId }) => parentSpanId);
  expect(roots.map(({ name }) => name)).toEqual(['task main', 'task totals']);
  expect(children.map((span) => span['rungs.id'])).toEqual((await world.receipts()).map(({ id }) => id));
  for (const span of children)
    expect(roots.find((root) => root['rungs.task'] === span['rungs.task'])).toMatchObject({
      traceId: span.traceId,
      spanId: span.parentSpanId,
    });
  expect(children.reduce((sum, span) => sum + (span['rungs.cost_usd'] ?? 0), 0)).toBeCloseTo(1.4, 8);
  expect(received[0]).toMatchObject({ url: '/v1/traces', team: 'core' });
  expect(plain(received[0].resource.attributes)).toMatchObject({ 'service.name': 'rungs', 'ci.job': '7' });
  expect(JSON.stringify(received)).not.toContain(world.root);
});
