// Answers a command's requests to the service in its own process, with no socket and no Fastify. Loading those two would
// take longer than most commands do.
import { parse as parseQuery } from 'node:querystring'
import type { Logger } from 'pino'
import { createResponseEnvelopeBuilder, type ResponseEnvelopeBuilder } from '../client/builder.js'
import type { Actor } from '../kernel/actor.js'
import { waitAtMost } from '../kernel/clock.js'
import { stopping, toReportable } from '../kernel/errors.js'
import { gatherWithOthers } from '../kernel/gathering.js'
import { newId } from '../kernel/ids.js'
import type { Chunk, Operation } from '../kernel/operation.js'
import { envelopeOfError, envelopeOfReply } from '../kernel/response-envelope.js'
import type { Calls } from './calls.js'
import { logFailure } from './failures.js'
import { prefersMinimal } from './preferences.js'
import { toMessages } from './replies.js'
import { inputOf } from './routes.js'
import type { Serving } from './server.js'

const EVENT_STREAM = 'text/event-stream'
/** A longer URL goes to the server, which has limits of its own for it. */
const LONGEST_URL = 4096

interface Match {
  operation: Operation
  params: Record<string, string>
}

interface Sent {
  url: URL
  headers: Record<string, string>
  body: Buffer
  /** The caller's signal. */
  leaving?: AbortSignal
}

/** As in the server's router, a fixed word goes before a parameter. */
function findRoute(operations: Operation[], method: string, path: string): Match | undefined {
  const given = path.split('/')
  const matches = operations.flatMap((operation) => {
    const parts = operation.path.split('/')
    if (operation.method !== method || parts.length !== given.length) return []
    const params: Match['params'] = {}
    for (const [index, part] of parts.entries()) {
      if (part.startsWith('{')) params[part.slice(1, -1)] = decodeURIComponent(given[index] ?? '')
      else if (part !== given[index]) return []
    }
    return { operation, params }
  })
  return matches.sort((a, b) => Object.keys(a.params).length - Object.keys(b.params).length)[0]
}

/** Sends the chunks as server-sent events. `end` is called once they have been read, or their reader has left. */
function eventStreamOf(
  chunks: AsyncIterable<Chunk>,
  builder: ResponseEnvelopeBuilder,
  end: () => void,
  leaving: AbortSignal | undefined,
): Response {
  const messages = toMessages(chunks, builder)
  const body = new ReadableStream<Uint8Array>({
    start: (controller) => leaving?.addEventListener('abort', () => controller.error(leaving.reason), { once: true }),
    async pull(controller) {
      const next = await messages.next().catch((cause: unknown) => {
        end()
        // `fetch` reports a stream that broke as a TypeError, and the client goes by that.
        throw new TypeError('terminated', { cause })
      })
      if (next.done) {
        end()
        return controller.close()
      }
      const { id, data } = next.value
      controller.enqueue(Buffer.from(`${id ? `id: ${id}\n` : ''}data: ${JSON.stringify(data)}\n\n`))
    },
    cancel() {
      end()
      messages.return(undefined).catch(() => {})
    },
  })
  return new Response(body, { headers: { 'content-type': EVENT_STREAM } })
}

export class OwnCalls {
  readonly #serving: Serving
  readonly #calls: Calls
  readonly #publicUrl?: string
  readonly #logger: Logger
  /** The function that ends each call which is under way, or whose stream is. */
  readonly #open = new Set<() => void>()
  readonly #unanswered = new Set<Promise<unknown>>()

  constructor(serving: Serving, calls: Calls, publicUrl: string | undefined, logger: Logger) {
    this.#serving = serving
    this.#calls = calls
    this.#publicUrl = publicUrl
    this.#logger = logger
  }

  /** Takes what the client library gives to `fetch`. A request that is out of the ordinary goes to the server after all. */
  readonly fetch = (address: string, init: RequestInit): Promise<Response> => {
    const url = new URL(address)
    const { operations, limits } = this.#serving
    const match = findRoute(operations, init.method ?? 'GET', url.pathname)
    const body = Buffer.from(typeof init.body === 'string' ? init.body : '')
    const isEnveloped = match && !match.operation.verify && typeof match.operation.replies !== 'object'
    if (!isEnveloped || address.length > LONGEST_URL || body.length > limits.bodyBytes) return fetch(address, init)

    return new Promise((resolve, reject) => {
      const leaving = init.signal ?? undefined
      leaving?.throwIfAborted()
      const leave = (): void => reject(leaving?.reason as Error)
      leaving?.addEventListener('abort', leave)
      const headers = Object.fromEntries(new Headers(init.headers))
      const answered = this.#answer(match, { url, headers, body, leaving })
        .then(resolve, reject)
        .finally(() => {
          leaving?.removeEventListener('abort', leave)
          this.#unanswered.delete(answered)
        })
      this.#unanswered.add(answered)
    })
  }

  /** Gives `graceMs` to the calls that `Calls.stop` has not ended. */
  async close(graceMs: number): Promise<void> {
    await waitAtMost(graceMs, Promise.all(this.#unanswered))
    for (const end of this.#open) end()
  }

  /** The call's signal aborts on `end`, and when its caller leaves. */
  #begin(actor: Actor, operation: Operation, leaving?: AbortSignal): { signal: AbortSignal; end: () => void } {
    leaving?.throwIfAborted()
    const { signal, release } = this.#calls.hold(actor, operation)
    const end = (): void => {
      leaving?.removeEventListener('abort', end)
      this.#open.delete(end)
      release()
    }
    leaving?.addEventListener('abort', end)
    this.#open.add(end)
    return { signal, end }
  }

  async #answer({ operation, params }: Match, { url, headers, body, leaving }: Sent): Promise<Response> {
    const { admission, dispatch, observer } = this.#serving
    const context = { requestId: newId('req'), isDegraded: observer.isDegraded }
    const builder = createResponseEnvelopeBuilder(operation.name, Date.now(), context)
    let end: (() => void) | undefined
    try {
      if (this.#calls.isStopping) throw stopping()
      // With no socket to wait for, a run of calls would keep out timers, Ctrl-C and other processes.
      await gatherWithOthers()
      const { actor, refusal } = await admission.admit({
        headers,
        address: url.hostname,
        client: url.hostname,
        isChange: operation.method !== 'GET',
        operation: operation.name,
        target: operation.targetOf?.({ params }) ?? url.pathname,
      })
      if (refusal) throw refusal
      const query = parseQuery(url.search.slice(1), '&', '=', { maxKeys: 0 })
      const input = await inputOf(operation, { params, query, headers, body }, this.#serving)
      const call = this.#begin(actor, operation, leaving)
      end = call.end
      const reply = await dispatch(operation, input, {
        actor,
        baseUrl: this.#publicUrl ?? url.origin,
        signal: call.signal,
        wantsStream: headers.accept === EVENT_STREAM,
        wantsMinimal: prefersMinimal(headers.prefer),
        isFromModel: false,
      })
      if ('stream' in reply) return eventStreamOf(reply.stream, builder, end, leaving)
      end()
      if ('file' in reply || 'bare' in reply) throw new Error('Only the server sends a file or a bare reply')
      return Response.json(envelopeOfReply(builder, reply), { status: 'status' in reply ? reply.status : 200 })
    } catch (thrown) {
      end?.()
      const error = toReportable(thrown)
      const envelope = envelopeOfError(builder, error)
      logFailure(this.#logger, error, envelope.error_id)
      return Response.json(envelope, { status: error.status })
    }
  }
}
