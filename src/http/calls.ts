import type { FastifyReply, FastifyRequest } from 'fastify'
import { type Actor, UNIDENTIFIED } from '../kernel/actor.js'
import { systemClock } from '../kernel/clock.js'
import type { AuditNote, Call, Operation } from '../kernel/operation.js'
import { ShortLivedMap } from '../kernel/short-lived-map.js'
import { readTraceparent } from '../kernel/traceparent.js'
import { prefersMinimal } from './preferences.js'

/** Without a reason, `abort` would make an error with a stack for every request that had waited. */
const CLOSED = new DOMException('The request is over.', 'AbortError')

class HttpCall implements Call {
  readonly actor: Actor
  readonly baseUrl: string
  readonly wantsStream: boolean
  readonly wantsMinimal: boolean
  readonly isFromModel = false
  readonly traceparent?: string
  audit?: AuditNote
  readonly #hold: () => AbortSignal
  #signal?: AbortSignal

  constructor(
    { caller, headers: { traceparent, prefer } }: FastifyRequest,
    reply: FastifyReply,
    baseUrl: string,
    hold: () => AbortSignal,
  ) {
    this.actor = caller?.actor ?? UNIDENTIFIED
    this.baseUrl = baseUrl
    this.wantsStream = reply.sse !== undefined
    this.wantsMinimal = prefersMinimal(prefer)
    this.traceparent = readTraceparent(traceparent)
    this.#hold = hold
  }

  /** The signal is made on demand, since most requests never ask for it and making one is not free. */
  get signal(): AbortSignal {
    return (this.#signal ??= this.#hold())
  }
}

/** Makes each request's `Call`, and can end those that are held open. */
export class Calls {
  isStopping = false
  readonly #publicUrl?: string
  readonly #held = new ShortLivedMap<
    number,
    { controller: AbortController; credentialId: string; callsOutside: boolean }
  >()
  #holds = 0

  constructor(publicUrl: string | undefined) {
    this.#publicUrl = publicUrl
  }

  open(request: FastifyRequest, reply: FastifyReply): Call {
    return new HttpCall(request, reply, this.#publicUrl ?? baseUrlOf(request), () =>
      this.#holdUntilClosed(request, reply),
    )
  }

  /** Ends waits and streams. A call to the outside goes on until its connection is closed. */
  stop(): void {
    this.isStopping = true
    for (const [, { controller, callsOutside }] of this.#held) if (!callsOutside) controller.abort()
  }

  endThoseOf(credentialId: string): void {
    for (const [, held] of this.#held) if (held.credentialId === credentialId) held.controller.abort()
  }

  /** Gives a call its signal, which aborts at a stop, when the credential ends, and on `release`. */
  hold(
    { credentialId, expiresAt }: Actor,
    operation: Operation | undefined,
  ): { signal: AbortSignal; release: () => void } {
    const callsOutside = operation?.callsOutside ?? false
    const controller = new AbortController()
    if (this.isStopping && !callsOutside) controller.abort()
    const hold = ++this.#holds
    this.#held.set(hold, { controller, credentialId, callsOutside })
    const cancelExpiry = expiresAt === undefined ? undefined : systemClock.at(expiresAt, () => controller.abort())
    const release = (): void => {
      cancelExpiry?.()
      this.#held.delete(hold)
      controller.abort(CLOSED)
    }
    return { signal: controller.signal, release }
  }

  #holdUntilClosed({ caller, routeOptions }: FastifyRequest, { raw }: FastifyReply): AbortSignal {
    if (raw.destroyed) return AbortSignal.abort()
    const { signal, release } = this.hold(caller?.actor ?? UNIDENTIFIED, routeOptions.config.operation)
    raw.once('close', release)
    return signal
  }
}

/** The address goes into links and a shell command, so a Host that is more than a name and a port is not used. */
function baseUrlOf({ protocol, host, socket }: FastifyRequest): string {
  const isPlain = /^(?:[\w.-]+|\[[\da-f:]+\])(?::\d+)?$/i.test(host)
  return `${protocol}://${isPlain ? host : `localhost:${socket.localPort}`}`
}
