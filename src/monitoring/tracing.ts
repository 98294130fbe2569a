// Sends executions' spans to an OTLP receiver. The exporter reads the standard OTEL_ variables itself.
import { ROOT_CONTEXT, type SpanContext, SpanKind, SpanStatusCode, trace, TraceFlags } from '@opentelemetry/api'
import { parseTraceParent, setGlobalErrorHandler } from '@opentelemetry/core'
import { defaultResource, detectResources, envDetector, resourceFromAttributes } from '@opentelemetry/resources'
import { BatchSpanProcessor, TracerProvider } from '@opentelemetry/sdk-trace'
import type { Logger } from 'pino'
import { digest } from '../kernel/ids.js'
import { VERSION } from '../kernel/package.js'
import type { Span } from '../kernel/span.js'

/** One commit of a long workflow can end thousands of spans at once. */
const MOST_QUEUED_SPANS = 32_768
const EXPORT_EVERY_MS = 1000

export interface Tracing {
  record: (span: Span) => void
  /** Sends what is queued. */
  close: () => Promise<void>
}

/** Ids are digests, so that a span made after a restart still finds its trace and its parent. */
const spanIdOf = (rootId: string, key: string): string => digest(`${rootId} ${key}`).slice(0, 16)

export async function startTracing(protocol: 'http/protobuf' | 'http/json', logger: Logger): Promise<Tracing> {
  const { OTLPTraceExporter } = await (protocol === 'http/json'
    ? import('@opentelemetry/exporter-trace-otlp-http')
    : import('@opentelemetry/exporter-trace-otlp-proto'))
  setGlobalErrorHandler((err) => logger.warn({ err }, 'Spans could not be exported'))
  const next = { traceId: '', spanId: '' }
  const provider = new TracerProvider({
    idGenerator: { generateTraceId: () => next.traceId, generateSpanId: () => next.spanId },
    resource: defaultResource()
      .merge(resourceFromAttributes({ 'service.name': 'stepgate', 'service.version': VERSION }))
      .merge(detectResources({ detectors: [envDetector] })),
    spanProcessors: [
      new BatchSpanProcessor({
        exporter: new OTLPTraceExporter(),
        maxQueueSize: MOST_QUEUED_SPANS,
        scheduledDelayMillis: EXPORT_EVERY_MS,
      }),
    ],
  })
  const tracer = provider.getTracer('stepgate', VERSION)

  function record({ rootId, traceparent = '', key, parentKey, name, attributes, failure, ...span }: Span): void {
    const caller = parseTraceParent(traceparent)
    const { traceId = digest(rootId).slice(0, 32), traceFlags = TraceFlags.SAMPLED } = caller ?? {}
    const parent: SpanContext | null =
      parentKey === undefined
        ? caller && { ...caller, isRemote: true }
        : { traceId, traceFlags, spanId: spanIdOf(rootId, parentKey) }
    Object.assign(next, { traceId, spanId: spanIdOf(rootId, key) })
    const kind = span.isOutbound ? SpanKind.CLIENT : SpanKind.INTERNAL
    const context = parent ? trace.setSpanContext(ROOT_CONTEXT, parent) : ROOT_CONTEXT
    const made = tracer.startSpan(name, { kind, attributes, startTime: new Date(span.startedAt) }, context)
    if (failure) made.setAttribute('error.type', failure).setStatus({ code: SpanStatusCode.ERROR })
    made.end(new Date(span.endedAt))
  }
  return { record, close: () => provider.shutdown().catch(() => {}) }
}
