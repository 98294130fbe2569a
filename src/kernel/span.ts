/** A finished part of an execution's trace. It holds no prompt, answer or error message. */
export interface Span {
  rootId: string
  /** Of the request that started the execution. */
  traceparent?: string
  /** Unique within the root execution, and the same on every replay, so that a trace goes on across restarts. */
  key: string
  parentKey?: string
  name: string
  isOutbound?: boolean
  startedAt: number
  endedAt: number
  attributes: Record<string, string | number | boolean | undefined>
  /** The kind of its error. */
  failure?: string
}

/** A span is keyed by the count of events when it began. For a command's call, that is the command's epoch. */
export function spanKeyOf(level: string, eventCount: number): string {
  return `${level} ${eventCount}`
}
