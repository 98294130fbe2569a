// Answers a command's requests to the service in its own process, with no socket and no Fastify. Loading those two would
// take longer than most commands do.
import { parse as parseQuery } from 'node:querystring'
import { createResponseEnvelopeBuilder, type ResponseEnvelopeBuilder } from '../client/builder.js'
import { stopping, toReportable } from '../kernel/errors.js'
import { newId } from '../kernel/ids.js'
import type { Operation, Reply } from '../kernel/operation.js'
import { envelopeOfError } from '../kernel/response-envelope.js'
import { prefersMinimal } from './preferences.js'
import { toMessages } from './replies.js'
import { inputOf } from './routes.js'
import type { Serving } from './server.js'

const EVENT_STREAM = 'text/event-stream'
/** The server has limits of its own for a longer URL. */
const LONGEST_URL = 4096

interface Match {
  operation: Operation
  params: Record<string, string>
}

interface Sent {
  url: URL
  headers: Record<string, string>
  body: Buffer
  /** The call's own signal, which `end` aborts. */
  signal: AbortSignal
  end: () => void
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

/** `end` is called once the reply has been read, or its reader has left. */
function responseOf(reply: Reply, builder: ResponseEnvelopeBuilder, end: () => void, leaving?: AbortSignal): Response {
  if ('page' in reply)
    return Response.json(
      builder.createPaginatedEnvelope(reply.page.rows, reply.page.pagination, { warnings: reply.warnings }),
    )
  if ('data' in reply)
    return Response.json(builder.createSuccessEnvelope(reply.data, { warnings: reply.warnings }), {
      status: reply.status,
    })
  if (!('stream' in reply)) throw new Error('Only the server sends a file or a bare reply')
  const messages = toMessages(reply.stream, builder)
  const body = new ReadableStream<Uint8Array>({
    start: (controller) => leaving?.addEventListener('abort', () => controller.error(leaving.reason), { once: true }),
    async pull(controller) {
      const next = await messages.next().catch((cause: unknown) => {
        end()
        // That is how `fetch` reports a stream that broke.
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
  readonly #publicUrl?: string
  readonly #open = new Map<AbortController, Operation>()
  readonly #unanswered = new Set<Promise<unknown>>()
  #isStopping = false

  constructor(serving: Serving, publicUrl: string | undefined) {
    this.#serving = serving
    this.#publicUrl = publicUrl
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
      const controller = new AbortController()
      const leave = (): void => {
        end()
        reject(leaving?.reason as Error)
      }
      const end = (): void => {
        leaving?.removeEventListener('abort', leave)
        this.#open.delete(controller)
        controller.abort()
      }
      leaving?.addEventListener('abort', leave)
      this.#open.set(controller, match.operation)
      const headers = Object.fromEntries(new Headers(init.headers))
      const answered = this.#answer(match, { url, headers, body, signal: controller.signal, end, leaving })
        .then(resolve, reject)
        .finally(() => this.#unanswered.delete(answered))
      this.#unanswered.add(answered)
    })
  }

  /** Ends waits and streams at once, and gives other calls `graceMs`. */
  async close(graceMs: number): Promise<void> {
    this.#isStopping = true
    for (const [controller, { callsOutside }] of this.#open) if (!callsOutside) controller.abort()
    let deadline: NodeJS.Timeout | undefined
    await Promise.race([Promise.all(this.#unanswered), new Promise((over) => (deadline = setTimeout(over, graceMs)))])
    clearTimeout(deadline)
    for (const controller of this.#open.keys()) controller.abort()
  }

  async #answer({ operation, params }: Match, sent: Sent): Promise<Response> {
    const { url, headers, body, signal, end, leaving } = sent
    const { door, dispatch, watcher } = this.#serving
    const startedAt = Date.now()
    const standing = { requestId: newId('req'), isDegraded: watcher.isDegraded }
    const { actor, refusal } = await door.admit({
      headers,
      address: url.hostname,
      client: url.hostname,
      isChange: operation.method !== 'GET',
      operation: operation.name,
      target: operation.targetOf?.({ params }) ?? url.pathname,
    })
    const builder = createResponseEnvelopeBuilder(operation.name, startedAt, standing)
    try {
      if (this.#isStopping) throw stopping()
      if (refusal) throw refusal
      const query = parseQuery(url.search.slice(1), '&', '=', { maxKeys: 0 })
      const reply = await dispatch(
        operation,
        await inputOf(operation, { params, query, headers, body }, this.#serving),
        {
          actor,
          baseUrl: this.#publicUrl ?? url.origin,
          signal,
          wantsStream: headers.accept === EVENT_STREAM,
          wantsMinimal: prefersMinimal(headers.prefer),
          isFromModel: false,
        },
      )
      if (!('stream' in reply)) end()
      return responseOf(reply, builder, end, leaving)
    } catch (thrown) {
      end()
      const error = toReportable(thrown)
      return Response.json(envelopeOfError(builder, error), { status: error.status })
    }
  }
}
