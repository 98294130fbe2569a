// W3C Trace Context: reading a `traceparent`, and making the one for a call to the outside.
import { digest } from './ids.js'
import type { Span } from './span.js'

/** A later version may add fields, and is read as far as version 00 goes. */
const FORMAT = /^(?!ff)[\da-f]{2}(-(?!0{32})[\da-f]{32}-(?!0{16})[\da-f]{16}-[\da-f]{2})(-.*)?$/

/** Gives it as version 00. One that is not valid counts as none. */
export function readTraceparent(given: unknown): string | undefined {
  if (typeof given !== 'string') return undefined
  const [, fields, more] = FORMAT.exec(given) ?? []
  return fields === undefined || (more && given.startsWith('00')) ? undefined : `00${fields}`
}

/** Ids are digests, so that a span is known before it is made, and one made after a restart finds its parent. */
export function spanContextOf({ rootId, key, traceparent }: Pick<Span, 'rootId' | 'key' | 'traceparent'>): {
  traceId: string
  spanId: string
  traceFlags: number
} {
  const [, traceId = digest(rootId).slice(0, 32), , flags = '01'] = readTraceparent(traceparent)?.split('-') ?? []
  return { traceId, spanId: digest(`${rootId} ${key}`).slice(0, 16), traceFlags: parseInt(flags, 16) }
}

/** The `traceparent` that names this span as the parent. */
export function traceparentOf(span: Pick<Span, 'rootId' | 'key' | 'traceparent'>): string {
  const { traceId, spanId, traceFlags } = spanContextOf(span)
  return `00-${traceId}-${spanId}-${traceFlags.toString(16).padStart(2, '0')}`
}

/** For a request's headers, or for MCP's `_meta`. */
export function traceFields(traceparent: string | undefined): { traceparent: string } | undefined {
  return traceparent === undefined ? undefined : { traceparent }
}
