// Requests whose credential is a signature of their body, which must therefore be read before the sender is known.
import { Transform } from 'node:stream'
import type { FastifyRequest, preParsingHookHandler } from 'fastify'
import { ServiceError } from '../kernel/errors.js'
import { mapValues } from '../kernel/json.js'
import { type Limits, nameLimit } from '../kernel/limits.js'
import type { SignedRequest } from '../kernel/operation.js'

/** Smaller bodies are let in whatever else is, so that a few large ones cannot shut everyone out. */
export const SMALL_BODY_BYTES = 64 * 1024

export function isSigned({ routeOptions }: FastifyRequest): boolean {
  return routeOptions.config.operation?.verify !== undefined
}

export function signedRequestOf({ params, headers, body }: FastifyRequest): SignedRequest {
  return {
    params: params as Record<string, string>,
    headers: mapValues(headers, (value = '') => [value].flat().join(', ')),
    bytes: Buffer.isBuffer(body) ? body : Buffer.alloc(0),
  }
}

export function tooManyPendingBytes(limits: Limits): ServiceError {
  const message = `The large requests under way would hold more bytes than ${nameLimit(limits, 'pendingBytes')}.`
  return new ServiceError('UNAVAILABLE', `${message} Try again shortly.`)
}

/**
 * Bounds the large bodies of signed requests. Anyone can send one, so they have an allowance apart from that of known
 * callers, and bytes count as they arrive: a length that is only claimed takes none of it.
 */
export function createArrivalMeter(limits: Limits): preParsingHookHandler {
  let pendingBytes = 0
  return ({ headers }, { raw }, payload, done) => {
    const claimed = Number(headers['content-length'])
    if (claimed <= SMALL_BODY_BYTES || claimed > limits.bodyBytes || raw.destroyed) return done(null, payload)
    let arrived = 0
    const meter = new Transform({
      transform(chunk: Buffer, _encoding, pass) {
        arrived += chunk.length
        pendingBytes += chunk.length
        const isOver = arrived > SMALL_BODY_BYTES && pendingBytes > Math.max(limits.pendingBytes, arrived)
        pass(isOver ? tooManyPendingBytes(limits) : null, chunk)
      },
    })
    raw.once('close', () => {
      meter.destroy()
      pendingBytes -= arrived
    })
    // Fastify stops listening once a body is too long, and the rest may still pass the allowance.
    meter.on('error', () => payload.resume())
    done(null, payload.pipe(meter))
  }
}
