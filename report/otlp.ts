// Tasks as traces and receipts as spans. Ids come from the receipts, so a batch that is sent twice is the same batch.
import { createHash } from 'node:crypto';
import { hostname } from 'node:os';
import { basename, join } from 'node:path';
import { type Attributes, ROOT_CONTEXT, SpanStatusCode, TraceFlags, trace } from '@opentelemetry/api';
import { ExportResultCode } from '@opentelemetry/core';
import { OTLPTraceExporter as JsonExporter } from '@opentelemetry/exporter-trace-otlp-http';
import { OTLPTraceExporter as ProtobufExporter } from '@opentelemetry/exporter-trace-otlp-proto';
import { defaultResource, detectResources, envDetector, resourceFromAttributes } from '@opentelemetry/resources';
import { AlwaysOnSampler, BasicTracerProvider, type ReadableSpan } from '@opentelemetry/sdk-trace-base';
import { Refusal } from '../base/errors.ts';
import { chunksOf, filesUnder, makePrivateFolder, readText, writePrivate } from '../base/files.ts';
import { hash } from '../base/hash.ts';
import { parseJson } from '../base/json.ts';
import { totalTokens } from '../ladder/spend.ts';
import type { Context } from '../ledger/context.ts';
import { lock } from '../ledger/lines.ts';
import { describe } from './describe.ts';
import { type Entry, openEntries, usdOf } from './entries.ts';

const BATCH = 500;
const EXPORTERS = { 'http/protobuf': ProtobufExporter, 'http/json': JsonExporter };

/** Sends what is new in every ledger of the home folder. Returns how many receipts that was. */
export async function exportOtlp({ home, table, env }: Context): Promise<number> {
  const protocol = (env.OTEL_EXPORTER_OTLP_TRACES_PROTOCOL || env.OTEL_EXPORTER_OTLP_PROTOCOL || 'http/protobuf')
    .trim()
    .toLowerCase();
  const Exporter = Object.entries(EXPORTERS).find(([name]) => name === protocol)?.[1];
  if (!Exporter)
    throw new Refusal(
      `The OTLP protocol "${protocol}" is not supported. Use http/protobuf or http/json, and the collector's HTTP port.`,
    );
  const endpoint = env.OTEL_EXPORTER_OTLP_TRACES_ENDPOINT || env.OTEL_EXPORTER_OTLP_ENDPOINT || 'http://localhost:4318';
  const exporter = new Exporter();
  let sent = 0;

  /** The cursor moves only after the collector has taken a batch. */
  async function send(file: string, cursorFile: string): Promise<void> {
    const cursor = parseJson(readText(cursorFile) ?? '') as { id: string } | undefined;
    const skips = cursor !== undefined && holds(file, cursor.id);
    const spansOf = spanMaker(basename(file, '.jsonl'));
    let reached = !skips;
    for (const chunk of openEntries(file, table).more()) {
      const fresh = chunk.flatMap((entry) => {
        const made = spansOf(entry, reached);
        reached ||= entry.id === cursor?.id;
        return made.length > 0 ? { id: entry.id, made } : [];
      });
      for (let at = 0; at < fresh.length; at += BATCH) {
        const batch = fresh.slice(at, at + BATCH);
        const { code, error } = await new Promise<{ code: ExportResultCode; error?: Error }>((done) =>
          exporter.export(
            batch.flatMap(({ made }) => made),
            done,
          ),
        );
        if (code !== ExportResultCode.SUCCESS) {
          throw new Refusal(
            `The collector at ${new URL(endpoint).origin} did not take the receipts (${error?.message || 'no answer'}). ${sent} were sent, and the next export sends the rest.`,
          );
        }
        sent += batch.length;
        await writePrivate(cursorFile, JSON.stringify({ id: batch.at(-1)?.id }));
      }
    }
  }

  makePrivateFolder(join(home, 'exported'));
  const release = await lock(join(home, 'exported', hash(endpoint)));
  try {
    for (const file of filesUnder(join(home, 'ledger'), /\.jsonl$/))
      await send(file, join(home, 'exported', `${hash(endpoint)}-${basename(file)}`));
  } finally {
    release();
    await exporter.shutdown();
  }
  return sent;
}

/** A ledger that has been replaced is sent from its start. */
function holds(file: string, id: string): boolean {
  for (const { lines } of chunksOf(file)) if (lines.some((line) => line.includes(`"id":"${id}"`))) return true;
  return false;
}

/** Follows one ledger. A task's own span goes out with its first receipt. */
function spanMaker(repository: string) {
  const idOf = (length: number, ...parts: string[]) =>
    createHash('sha256')
      .update([hostname(), repository, ...parts].join('\n'))
      .digest('hex')
      .slice(0, length);
  const ended: ReadableSpan[] = [];
  let ids = { traceId: '', spanId: '' };
  const tracer = new BasicTracerProvider({
    resource: defaultResource()
      .merge(resourceFromAttributes({ 'service.name': 'rungs' }))
      .merge(detectResources({ detectors: [envDetector] })),
    // A bill must be whole, whatever sampling the environment asks for.
    sampler: new AlwaysOnSampler(),
    idGenerator: { generateTraceId: () => ids.traceId, generateSpanId: () => ids.spanId },
    spanProcessors: [
      { onStart() {}, onEnd: (span) => void ended.push(span), forceFlush: async () => {}, shutdown: async () => {} },
    ],
  }).getTracer('rungs');
  const tasks = new Set<string>();
  const begun = new Map<string, string>();

  return (entry: Entry, wanted: boolean): ReadableSpan[] => {
    const { id, at, task, kind } = entry;
    const first = !tasks.has(task);
    tasks.add(task);
    const opener = kind === 'check' ? entry.run : kind === 'stop' ? entry.agent : undefined;
    const startTime = new Date((opener && begun.get(opener)) || at);
    if (opener) begun.delete(opener);
    if (kind === 'run' || kind === 'start') begun.set(kind === 'run' ? id : entry.agent, at);
    if (!wanted) return [];

    const root = { traceId: idOf(32, task), spanId: idOf(16, task, 'task'), traceFlags: TraceFlags.SAMPLED };
    const about = { 'rungs.repository': repository, 'rungs.task': task };
    ids = root;
    if (first) tracer.startSpan(`task ${task}`, { startTime, attributes: about, root: true }).end(startTime);
    ids = { ...root, spanId: idOf(16, id) };
    const span = tracer.startSpan(
      kind,
      { startTime, attributes: { ...about, ...attributesOf(entry) } },
      trace.setSpanContext(ROOT_CONTEXT, root),
    );
    if (entry.class === 'FAIL') span.setStatus({ code: SpanStatusCode.ERROR });
    span.end(new Date(Math.max(Date.parse(at), startTime.getTime())));
    return ended.splice(0);
  };
}

const PLAIN = [
  'id',
  'class',
  'client',
  'role',
  'rung',
  'judged',
  'mode',
  'action',
  'rule',
  'door',
  'result',
  'execution',
  'outcome',
  'claim',
  'mismatch',
  'unknown',
];

function attributesOf(entry: Entry): Attributes {
  const models = ('models' in entry && entry.models) || [];
  const output = models.reduce((sum, { tokens }) => sum + tokens.output, 0);
  return {
    ...Object.fromEntries(
      Object.entries(entry).flatMap(([key, value]) => (PLAIN.includes(key) ? [[`rungs.${key}`, value]] : [])),
    ),
    'rungs.summary': describe(entry),
    'rungs.cost_usd': usdOf(entry) || undefined,
    'rungs.move.to': entry.move?.to,
    'rungs.move.rule': entry.move?.rule,
    ...(models.length > 0 && {
      'gen_ai.response.model': models.map(({ model }) => model).join(','),
      'gen_ai.usage.input_tokens': models.reduce((sum, { tokens }) => sum + totalTokens(tokens), -output),
      'gen_ai.usage.output_tokens': output,
    }),
  };
}
