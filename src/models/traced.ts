import type { SendRequest } from '../tools/outbound.js'

/** Adds the header to each request, whichever wire format made it. */
export function withTraceparent(send: SendRequest, traceparent: string | undefined): SendRequest {
  if (traceparent === undefined) return send
  return (url, options) =>
    send(url, { ...options, headers: { ...(options?.headers as Record<string, string>), traceparent } })
}
