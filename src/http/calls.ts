import type { FastifyReply, FastifyRequest } from 'fastify'
import type { Call } from '../kernel/operation.js'

/** Makes each request's `Call`, and can end those that are held open. */
export class Calls {
  isStopping = false
  readonly #publicUrl?: string
  readonly #held = new Set<AbortController>()

  constructor(publicUrl: string | undefined) {
    this.#publicUrl = publicUrl
  }

  open(request: FastifyRequest, reply: FastifyReply): Call {
    // Most requests never ask for the signal, and making one is not free.
    let signal: AbortSignal | undefined
    const hold = (): AbortSignal => this.#hold(reply)
    return {
      actor: { name: 'anonymous' },
      isFromModel: false,
      baseUrl: this.#publicUrl ?? baseUrlOf(request),
      wantsStream: reply.sse !== undefined,
      get signal() {
        return (signal ??= hold())
      },
    }
  }

  stop(): void {
    this.isStopping = true
    for (const controller of this.#held) controller.abort()
  }

  #hold({ raw }: FastifyReply): AbortSignal {
    if (this.isStopping || raw.destroyed) return AbortSignal.abort()
    const controller = new AbortController()
    this.#held.add(controller)
    raw.once('close', () => {
      this.#held.delete(controller)
      controller.abort()
    })
    return controller.signal
  }
}

/** The address goes into links and a shell command, so a Host that is more than a name and a port is not used. */
function baseUrlOf({ protocol, host, socket }: FastifyRequest): string {
  const isPlain = /^(?:[\w.-]+|\[[\da-f:]+\])(?::\d+)?$/i.test(host)
  return `${protocol}://${isPlain ? host : `localhost:${socket.localPort}`}`
}
