import type { Json } from './api.js'
import type { Actor, World } from './world.js'

interface ExportedSpan {
  traceId: string
  spanId: string
  parentSpanId: string
  name: string
  attributes: { key: string; value: Json }[]
}

/** The shell command that has a service send its spans to `receiver`. */
export function exportingTo(world: World, receiver: Actor): string {
  return `export OTEL_EXPORTER_OTLP_ENDPOINT=${world.url}${receiver.path} OTEL_EXPORTER_OTLP_PROTOCOL=http/json`
}

export function spansIn({ visits }: Actor): (Omit<ExportedSpan, 'attributes'> & { attributes: Json })[] {
  return visits
    .flatMap(({ body }) => body.resourceSpans as { scopeSpans: { spans: ExportedSpan[] }[] }[])
    .flatMap((each) => each.scopeSpans)
    .flatMap((each) => each.spans)
    .map((span) => ({
      ...span,
      attributes: Object.fromEntries(span.attributes.map(({ key, value }) => [key, Object.values(value)[0]])),
    }))
}
