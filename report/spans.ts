// Tasks as traces and receipts as spans. Ids come from the receipts, so a span that is sent twice is the same span.
import { createHash } from 'node:crypto';
import { hostname } from 'node:os';
import { type Attributes, ROOT_CONTEXT, SpanStatusCode, TraceFlags, trace } from '@opentelemetry/api';
import { defaultResource, detectResources, envDetector, resourceFromAttributes } from '@opentelemetry/resources';
import { AlwaysOnSampler, BasicTracerProvider, type ReadableSpan } from '@opentelemetry/sdk-trace-base';
import { totalTokens } from '../ladder/spend.ts';
import type { Table } from '../table/schema.ts';
import { describe } from './describe.ts';
import { type Entry, usdOf } from './entries.ts';

/** Follows one ledger. A task's own span goes out with its first receipt. */
export function spanMaker(repository: string, table: Table) {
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
      { startTime, attributes: { ...about, ...attributesOf(entry, table) } },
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

function attributesOf(entry: Entry, table: Table): Attributes {
  const models = ('models' in entry && entry.models) || [];
  const output = models.reduce((sum, { tokens }) => sum + tokens.output, 0);
  return {
    ...Object.fromEntries(
      Object.entries(entry).flatMap(([key, value]) => (PLAIN.includes(key) ? [[`rungs.${key}`, value]] : [])),
    ),
    'rungs.summary': describe(entry, table),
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
