// One batch of spans to a collector, and what its answer really says. The library's exporters take any 200 for a yes.
import { ExportResultCode } from '@opentelemetry/core';
import { convertLegacyHttpOptions, createOtlpHttpExportDelegate } from '@opentelemetry/otlp-exporter-base/node-http';
import {
  JsonTraceSerializer,
  ProtobufTraceSerializer,
  TraceExporterMetricsHelper,
} from '@opentelemetry/otlp-transformer';
import type { ReadableSpan } from '@opentelemetry/sdk-trace-base';
import { Refusal } from '../base/errors.ts';
import type { Env } from '../base/home.ts';
import { fields, isMap, parseJson } from '../base/json.ts';

const PROTOCOLS = new Map([
  ['http/protobuf', { type: 'application/x-protobuf', serializer: ProtobufTraceSerializer }],
  ['http/json', { type: 'application/json', serializer: JsonTraceSerializer }],
]);
/** Lets the library's own timeout, and its last retry, come first. */
const GRACE_MS = 100;

/** `rejected` counts spans. A collector does not say which. */
export type Answer = { rejected: number; why?: string } | { fault: string };

export async function openCollector(env: Env) {
  const name = (env.OTEL_EXPORTER_OTLP_TRACES_PROTOCOL || env.OTEL_EXPORTER_OTLP_PROTOCOL || 'http/protobuf').trim();
  const protocol = PROTOCOLS.get(name.toLowerCase());
  if (!protocol)
    throw new Refusal(
      `The OTLP protocol "${name}" is not supported. Use http/protobuf or http/json, and the collector's HTTP port.`,
    );
  const endpoint = env.OTEL_EXPORTER_OTLP_TRACES_ENDPOINT || env.OTEL_EXPORTER_OTLP_ENDPOINT || 'http://localhost:4318';
  if (!URL.canParse(endpoint) || !/^\s*https?:/i.test(endpoint))
    throw new Refusal('The OTLP endpoint is not an HTTP address. Give one such as http://localhost:4318.');

  const options = convertLegacyHttpOptions({}, 'TRACES', 'v1/traces', { 'Content-Type': protocol.type });
  const agent = await options.agentFactory(new URL(options.url).protocol);
  let body: Uint8Array | undefined;
  const deserializeResponse = (data: Uint8Array) => {
    body = data;
    return {};
  };
  const exporter = createOtlpHttpExportDelegate(
    { ...options, agentFactory: () => agent },
    { serializeRequest: protocol.serializer.serializeRequest, deserializeResponse },
    'otlp_http_span_exporter',
    TraceExporterMetricsHelper,
    undefined,
  );

  async function send(spans: ReadableSpan[]): Promise<Answer> {
    body = undefined;
    // The library's timeout starts again at every byte, so an answer that trickles would never end.
    const deadline = setTimeout(() => agent.destroy(), options.timeoutMillis + GRACE_MS);
    const { code, error } = await new Promise<{ code: ExportResultCode; error?: Error }>((done) =>
      exporter.export(spans, done),
    );
    clearTimeout(deadline);
    if (code !== ExportResultCode.SUCCESS) return { fault: error?.message || 'no answer' };
    return body ? answerOf(body) : { fault: 'its answer did not come whole and in time' };
  }
  return { endpoint, origin: new URL(endpoint).origin, send, close: () => agent.destroy() };
}

/** Some collectors answer in JSON, or with a bare OK, whatever they were sent. */
function answerOf(body: Uint8Array): Answer {
  const text = Buffer.from(body).toString().trim();
  if (/^("?(ok|success|accepted)"?)?$/i.test(text)) return { rejected: 0 };
  const reply = parseJson(text) ?? decoded(body);
  if (!isMap(reply) || reply.error)
    return { fault: 'its answer is not OTLP, and may be a sign-in page; check the address and the headers' };
  const partial = fields(reply.partialSuccess ?? reply.partial_success);
  const why = partial.errorMessage ?? partial.error_message;
  return { rejected: Number(partial.rejectedSpans ?? partial.rejected_spans) || 0, why: why ? String(why) : undefined };
}

/** The decoder skips what it does not know, and so can read a page. A reply is one field that fills the whole body. */
function decoded(body: Uint8Array): unknown {
  const [tag, low = 0, high = 0] = body;
  const length = low < 0x80 ? 2 + low : 3 + (low - 0x80) + high * 0x80;
  try {
    // Its parts are fields 1 and 2, of which a page that begins with an empty line has neither.
    const isReply =
      tag === 0x0a && length === body.length && [undefined, 0x08, 0x12].includes(body[low < 0x80 ? 2 : 3]);
    return isReply ? ProtobufTraceSerializer.deserializeResponse(body) : undefined;
  } catch {
    return undefined;
  }
}
