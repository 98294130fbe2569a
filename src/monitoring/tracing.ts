// Sends executions' spans to an OTLP receiver. The exporter reads the standard OTEL_ variables itself.
import type { Agent } from 'node:http'
import { ROOT_CONTEXT, type SpanContext, SpanKind, SpanStatusCode, trace } from '@opentelemetry/api'
import { parseTraceParent, setGlobalErrorHandler } from '@opentelemetry/core'
import { defaultResource, detectResources, envDetector, resourceFromAttributes } from '@opentelemetry/resources'
import { BatchSpanProcessor, TracerProvider } from '@opentelemetry/sdk-trace'
import { HttpProxyAgent } from 'http-proxy-agent'
import { HttpsProxyAgent } from 'https-proxy-agent'
import type { Logger } from 'pino'
import { own } from '../kernel/json.js'
import { VERSION } from '../kernel/package.js'
import type { Span } from '../kernel/span.js'
import { spanContextOf } from '../kernel/traceparent.js'
import type { Provider } from '../models/schema.js'

/** One commit of a long workflow can end thousands of spans at once. */
const MOST_QUEUED_SPANS = 32_768
const EXPORT_EVERY_MS = 1000

export interface Tracing {
  record: (span: Span) => void
  /** Sends what is queued. */
  close: () => Promise<void>
}

/** The log knows a provider by its configured name. The conventions want its type, and call Gemini `gcp.gemini`. */
function withProviderName(attributes: Span['attributes'], providers: Record<string, Provider>): Span['attributes'] {
  const name = attributes['stepgate.provider']
  const type = typeof name === 'string' ? own(providers, name)?.type : undefined
  return type ? { ...attributes, 'gen_ai.provider.name': type === 'gemini' ? 'gcp.gemini' : type } : attributes
}

/** The exporter calls with Node's own client, and so cannot share the connections of other calls. */
function agentThrough(proxy: string, scheme: string): Agent {
  return new (scheme === 'https:' ? HttpsProxyAgent : HttpProxyAgent)(proxy, { keepAlive: true })
}

export async function startTracing(
  { protocol, proxy }: { protocol: 'http/protobuf' | 'http/json'; proxy?: string },
  providers: Record<string, Provider>,
  logger: Logger,
): Promise<Tracing> {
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
        exporter: new OTLPTraceExporter({
          httpAgentOptions: proxy?.startsWith('http') ? (scheme) => agentThrough(proxy, scheme) : undefined,
        }),
        maxQueueSize: MOST_QUEUED_SPANS,
        scheduledDelayMillis: EXPORT_EVERY_MS,
      }),
    ],
  })
  const tracer = provider.getTracer('stepgate', VERSION)

  function record({ rootId, traceparent = '', key, parentKey, name, failure, ...span }: Span): void {
    const caller = parseTraceParent(traceparent)
    const parent: SpanContext | null =
      parentKey === undefined
        ? caller && { ...caller, isRemote: true }
        : spanContextOf({ rootId, traceparent, key: parentKey })
    Object.assign(next, spanContextOf({ rootId, traceparent, key }))
    const attributes = withProviderName(span.attributes, providers)
    const kind = span.isOutbound ? SpanKind.CLIENT : SpanKind.INTERNAL
    const context = parent ? trace.setSpanContext(ROOT_CONTEXT, parent) : ROOT_CONTEXT
    const made = tracer.startSpan(name, { kind, attributes, startTime: new Date(span.startedAt) }, context)
    if (failure) made.setAttribute('error.type', failure).setStatus({ code: SpanStatusCode.ERROR })
    made.end(new Date(span.endedAt))
  }
  return { record, close: () => provider.shutdown().catch(() => {}) }
}
