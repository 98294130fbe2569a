import { Fault, isRefusal, kindOfStatus } from '../kernel/faults.js'
import { mapValues, own } from '../kernel/json.js'
import type { Limits } from '../kernel/limits.js'
import { quote } from '../kernel/wording.js'
import type { Bounds } from './caller.js'
import { Deadline, type Fetch, neverConnected, retryAfterMs, rootCauseOf } from './outbound.js'
import { type Payload, payloadOf } from './payload.js'
import { readBody, type Reader } from './reply.js'
import type { Service } from './schema.js'
import type { Redact } from './secrets.js'
import type { Traffic } from './traffic.js'

export interface ServiceRequest {
  service: string
  method: string
  /** The path and query, already encoded. */
  target: string
  headers?: [string, string][]
  contentType?: string
  body?: unknown
  idempotencyKey: string
  acceptStatus: number[]
}

export interface ServiceReply {
  status: number
  headers: Record<string, string>
  body: unknown
  /** Why `body` is not quite what the service sent, or meant to send. */
  warning?: string
}

/** Rejects with a `Fault`. */
export type CallService = (request: ServiceRequest, bounds: Bounds) => Promise<ServiceReply>

interface Dependencies {
  services: Record<string, Service>
  limits: Limits
  fetch: Fetch
  redact: Redact
  traffic: Traffic
}

const READING_METHODS = ['GET', 'HEAD']

function headersOf(
  { headers, idempotencyKey }: ServiceRequest,
  payload: Payload,
  service: Service,
  traceparent: string | undefined,
): Headers {
  const sent = new Headers(headers)
  if (traceparent && !sent.has('traceparent')) sent.set('traceparent', traceparent)
  if (!sent.has('accept')) sent.set('accept', 'application/json, */*;q=0.8')
  if (payload.body !== undefined) sent.set('content-type', 'application/json')
  for (const [name, value] of Object.entries(service.headers ?? {})) sent.set(name, value)
  if (payload.contentType !== undefined) sent.set('content-type', payload.contentType)
  sent.set('idempotency-key', idempotencyKey)
  return sent
}

export function createServiceCaller({ services, limits, fetch, redact, traffic }: Dependencies): CallService {
  async function exchange(
    request: ServiceRequest,
    reader: Reader,
    { signal, traceparent }: Pick<Bounds, 'signal' | 'traceparent'>,
  ): Promise<ServiceReply> {
    const { method } = request
    const payload = payloadOf(request)
    const service = own(services, request.service)
    if (!service) throw new Fault('bad_request', `${reader.who} is not configured.`, { hadNoEffect: true })
    const url = service.baseUrl.replace(/\/+$/, '') + request.target
    const response = await fetch(url, {
      method,
      headers: [...headersOf(request, payload, service, traceparent)],
      body: payload.body,
      signal,
    })
    const { value: body, fault, warning, excerpt } = await readBody(response, reader)
    const { status } = response
    const { 'set-cookie': _cookies, ...headers } = mapValues(Object.fromEntries(response.headers), redact)
    if (!response.ok && !request.acceptStatus.includes(status)) {
      const details = {
        raw: excerpt(),
        retryAfterMs: retryAfterMs(headers, Date.now()),
        hadNoEffect: isRefusal(status),
      }
      throw new Fault(kindOfStatus(status), `${reader.who} answered ${status}.`, details)
    }

    if (!fault) return { status, headers, body, warning }
    if (READING_METHODS.includes(method)) throw fault
    // The write has been done. A failure would hide that, and a retry could do it twice.
    if (body !== null) return { status, headers, body, warning: fault.message }
    return {
      status,
      headers,
      body,
      warning: `The reply was not kept. ${fault.message} What came: ${excerpt() || 'nothing'}`,
    }
  }

  const call: CallService = async (request, { timeoutMs, signal, traceparent }) => {
    const who = `The service ${quote(request.service)}`
    const deadline = new Deadline(signal, timeoutMs)
    const explain = (error: unknown): Fault =>
      deadline.hasPassed
        ? new Fault('timeout', `${who} did not answer within ${timeoutMs} ms.`)
        : new Fault('network', `${who} could not be reached, or hung up.`, {
            raw: redact(rootCauseOf(error)),
            hadNoEffect: neverConnected(error),
          })
    try {
      return await exchange(request, { who, limits, redact, explain }, { signal: deadline.signal, traceparent })
    } catch (error) {
      throw error instanceof Fault ? error : explain(error)
    } finally {
      deadline.end()
    }
  }
  return (request, bounds) =>
    traffic.guard({ peer: { kind: 'service', name: request.service } }, bounds, () => call(request, bounds))
}
