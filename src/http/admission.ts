// What a request must get past before its body is read.
import { setImmediate as nextTurn } from 'node:timers/promises'
import type { FastifyInstance, FastifyReply, FastifyRequest } from 'fastify'
import type { AdmissionResult, Arrival, Admission } from '../access/admission.js'
import type { Configuration } from '../configuration/schema.js'
import { UNIDENTIFIED } from '../kernel/actor.js'
import { stopping } from '../kernel/errors.js'
import { gatherWithOthers } from '../kernel/gathering.js'
import type { Limits } from '../kernel/limits.js'
import type { CallerContext } from '../kernel/response-envelope.js'
import type { Calls } from './calls.js'
import { isForMcp, whyForeign } from './local-only.js'
import { isSigned, SMALL_BODY_BYTES, tooManyPendingBytes } from './signed.js'

declare module 'fastify' {
  interface FastifyRequest {
    caller: (CallerContext & Pick<AdmissionResult, 'actor'>) | null
  }
}

/** Any other route that is no operation needs credentials, so that a new one is closed until it is listed here. */
const OPEN_ROUTES = /^\/(?:$|openapi\.json$|(?:docs|console|\.well-known)(?:\/|$))/

export interface RequestObserver {
  readonly isDegraded: boolean
  vitals: { refuseIfOverloaded: () => void }
  requested: (operation: string) => (status: number, elapsedMs: number) => void
}

export function pathOf({ url }: FastifyRequest): string {
  return url.replace(/\?.*/s, '')
}

function nameOf(request: FastifyRequest): string {
  return request.routeOptions.config.operation?.name ?? (isForMcp(request) ? 'mcp' : 'other')
}

export function arrivalOf(request: FastifyRequest): Arrival {
  const { headers, socket, ip, method } = request
  const address = socket.remoteAddress ?? ''
  return {
    headers,
    address,
    client: ip,
    isChange: method !== 'GET',
    operation: nameOf(request),
    // An operation may keep a part of its path out of the audit log.
    target: request.routeOptions.config.operation?.targetOf?.({ params: request.params }) ?? pathOf(request),
  }
}

function isOpen({ routeOptions: { config, url } }: FastifyRequest): boolean {
  return config.operation ? config.operation.role === 'anyone' : url === undefined || OPEN_ROUTES.test(url)
}

/** Throws the admission's refusal, if it has one. */
export function applyAdmission(
  { actor, rateLimit, refusal }: AdmissionResult,
  request: FastifyRequest,
  reply: FastifyReply,
): void {
  request.caller = { actor, rateLimit, isDegraded: request.caller?.isDegraded }
  if (rateLimit) reply.header('x-ratelimit-remaining', rateLimit.remaining)
  if (refusal) throw refusal
}

/** Bounds the bytes of the large bodies whose requests are not over yet. */
function createBodyMeter(limits: Limits): (bytes: number, reply: FastifyReply) => void {
  let pendingBytes = 0
  return (bytes, { raw }) => {
    if (bytes <= SMALL_BODY_BYTES || bytes > limits.bodyBytes || raw.destroyed) return
    if (pendingBytes > 0 && pendingBytes + bytes > limits.pendingBytes) throw tooManyPendingBytes(limits)
    pendingBytes += bytes
    raw.once('close', () => (pendingBytes -= bytes))
  }
}

export function addAdmission(
  server: FastifyInstance,
  configuration: Configuration,
  { admission, observer, calls }: { admission: Admission; observer: RequestObserver; calls: Calls },
): void {
  const meterBody = createBodyMeter(configuration.limits)
  server.decorateRequest('caller', null)
  server.addHook('onRequest', async (request, reply) => {
    const ended = observer.requested(nameOf(request))
    const startedAt = performance.now()
    reply
      .header('x-request-id', request.id)
      .raw.once('close', () => ended(reply.statusCode, performance.now() - startedAt))
    request.caller = { actor: UNIDENTIFIED, isDegraded: observer.isDegraded }
    if (calls.isStopping) throw stopping()
    // No web page can make a signature, so it does not matter under which name or origin this came.
    if (isSigned(request)) return
    const foreign = whyForeign(request, configuration)
    if (foreign) applyAdmission(await admission.refuse(arrivalOf(request), foreign), request, reply)
    if (isOpen(request)) return
    applyAdmission(await admission.admit(arrivalOf(request)), request, reply)
    meterBody(Number(request.headers['content-length'] ?? 0), reply)
  })
  let lastTurn = Promise.resolve()
  server.addHook('preHandler', async (request, reply) => {
    const { body, headers } = request
    const bytes = body instanceof Buffer ? body.length : 0
    if (headers['content-length'] === undefined && !isSigned(request)) meterBody(bytes, reply)
    if (bytes <= SMALL_BODY_BYTES) return gatherWithOthers()
    // Large bodies that arrive together are read one in each turn of the event loop, so that others get in between.
    await (lastTurn = lastTurn.then(() => nextTurn()))
    // Parsing can multiply a body's size by twenty, so the heap is looked at just before.
    observer.vitals.refuseIfOverloaded()
  })
}
