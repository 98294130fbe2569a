import type { Response } from 'undici'
import { Fault, kindOfStatus } from '../kernel/faults.js'
import { mapValues, own } from '../kernel/json.js'
import { type Limits, nameLimit } from '../kernel/limits.js'
import { checkStorable } from '../kernel/validation.js'
import { clip, quote } from '../kernel/wording.js'
import { parseJson } from '../text/plain.js'
import type { Bounds } from './caller.js'
import { Deadline, type Fetch, retryAfterMs, rootCauseOf } from './outbound.js'
import type { Service } from './schema.js'
import type { Redact } from './secrets.js'
import type { Traffic } from './traffic.js'

export interface ServiceRequest {
  service: string
  method: string
  /** The path and query, already encoded. */
  target: string
  body?: unknown
  idempotencyKey: string
  acceptStatus: number[]
}

export interface ServiceReply {
  status: number
  headers: Record<string, string>
  body: unknown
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

async function readText(response: Response, who: string, limits: Limits): Promise<string> {
  const chunks: Uint8Array[] = []
  let size = 0
  for await (const chunk of (response.body ?? []) as AsyncIterable<Uint8Array>) {
    size += chunk.length
    if (size > limits.resultBytes)
      throw new Fault('limit_exceeded', `${who} sent more than ${nameLimit(limits, 'resultBytes')}.`)
    chunks.push(chunk)
  }
  return new TextDecoder().decode(Buffer.concat(chunks))
}

export function createServiceCaller({ services, limits, fetch, redact, traffic }: Dependencies): CallService {
  async function exchange(request: ServiceRequest, who: string, signal: AbortSignal): Promise<ServiceReply> {
    const service = own(services, request.service)
    if (!service) throw new Fault('bad_request', `${who} is no longer configured.`)
    const body = request.body === undefined ? undefined : JSON.stringify(request.body)
    const sent = new Headers({
      accept: 'application/json, */*;q=0.8',
      ...(body && { 'content-type': 'application/json' }),
    })
    for (const [name, value] of Object.entries(service.headers ?? {})) sent.set(name, value)
    sent.set('idempotency-key', request.idempotencyKey)

    const url = service.baseUrl.replace(/\/+$/, '') + request.target
    const response = await fetch(url, { method: request.method, headers: [...sent], body, signal })
    const text = redact(await readText(response, who, limits))
    const { status } = response
    const { 'set-cookie': _cookies, ...headers } = mapValues(Object.fromEntries(response.headers), redact)
    if (!response.ok && !request.acceptStatus.includes(status)) {
      const details = { raw: clip(text.trim(), 500), retryAfterMs: retryAfterMs(headers, Date.now()) }
      throw new Fault(kindOfStatus(status), `${who} answered ${status}.`, details)
    }

    const parsed = /[/+]json\b/i.test(headers['content-type'] ?? '') ? parseJson(text || 'null') : undefined
    const [unstorable] = checkStorable(parsed?.value, limits)
    if (unstorable) throw new Fault('limit_exceeded', `${who} sent JSON that cannot be stored. ${unstorable.message}`)
    return { status, headers, body: parsed ? parsed.value : text || null }
  }

  const call: CallService = async (request, { timeoutMs, signal }) => {
    const who = `The service ${quote(request.service)}`
    const deadline = new Deadline(signal, timeoutMs)
    try {
      return await exchange(request, who, deadline.signal)
    } catch (error) {
      if (error instanceof Fault) throw error
      if (deadline.hasPassed) throw new Fault('timeout', `${who} did not answer within ${timeoutMs} ms.`)
      throw new Fault('network', `${who} could not be reached, or hung up.`, { raw: redact(rootCauseOf(error)) })
    } finally {
      deadline.end()
    }
  }
  return (request, bounds) =>
    traffic.guard({ peer: { kind: 'service', name: request.service } }, bounds, () => call(request, bounds))
}
