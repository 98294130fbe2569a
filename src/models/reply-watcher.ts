import { Fault } from '../kernel/faults.js'
import { type JsonObject, mapValues } from '../kernel/json.js'
import { type Limits, nameLimit } from '../kernel/limits.js'
import { parseJson } from '../text/plain.js'
import type { SendRequest } from '../tools/outbound.js'
import { errorIn, type Refusal } from './classify.js'

const TAIL_LENGTH = 16_384
/** An event of a few characters of text takes a few hundred on the wire. */
const WIRE_OVERHEAD = 16

interface Sending {
  headers: Record<string, string>
  body: string
  signal: AbortSignal
}

/**
 * Sits between a wire format and the network, for one call. The packages each report a failure their own way,
 * and drop one that is not a well-formed event, so failures are read from the wire.
 */
export class ReplyWatcher {
  refusal?: Refusal
  /** A package may refuse a request, such as for a tool's schema, before it is sent. */
  wasSent = false
  /** The provider accepted the request, and so may bill for it. */
  hasBegun = false
  tooLarge?: Fault
  #tail = ''
  #bytes = 0
  readonly #decoder = new TextDecoder()
  readonly #request: SendRequest
  readonly #limits: Limits

  constructor(request: SendRequest, limits: Limits) {
    this.#request = request
    this.#limits = limits
  }

  /** Resolves when all of the answer has gone to `onText`. */
  async post(url: URL, sending: Sending, onText: (text: string) => void): Promise<void> {
    for await (const chunk of (await this.#open(url, sending)).body) onText(this.#note(chunk))
  }

  /** The same, as a package wants it. */
  readonly fetch = (async (url: string, sending: Sending) => {
    const { headers, body } = await this.#open(new URL(url), sending)
    const chunks = body[Symbol.asyncIterator]()
    const pull = async (controller: ReadableStreamDefaultController<Uint8Array>): Promise<void> => {
      const next = await chunks.next()
      if (next.done) return controller.close()
      this.#note(next.value)
      controller.enqueue(next.value)
    }
    return new Response(new ReadableStream({ pull }), { headers })
  }) as unknown as typeof globalThis.fetch

  /** An error that came after a 200: as an event, or from Gemini as bare JSON. */
  streamedError(): JsonObject | undefined {
    const blocks = this.#tail.split(/\r?\n\r?\n/).reverse()
    const bodies = blocks.map((block) => parseJson(block.replace(/^(?:event|id):.*$|^data:/gm, ''))?.value)
    return bodies.map(errorIn).find(Boolean)
  }

  get tail(): string {
    return this.#tail.trim()
  }

  async #open(
    url: URL,
    sending: Sending,
  ): Promise<{ headers: Record<string, string>; body: AsyncIterable<Uint8Array> }> {
    this.wasSent = true
    const {
      statusCode: status,
      headers: given,
      body,
    } = await this.#request(url, {
      method: 'POST',
      headers: sending.headers,
      body: sending.body,
      signal: sending.signal,
    })
    const headers = mapValues(given, String)
    this.hasBegun = status < 300
    if (this.hasBegun) return { headers, body }
    try {
      for await (const chunk of body) this.#note(chunk as Uint8Array)
    } catch {
      // The status says enough, if the rest is cut off or too long.
    }
    this.refusal = { status, headers, body: this.tail }
    throw new Error('The provider refused the request')
  }

  #note(chunk: Uint8Array): string {
    const text = this.#decoder.decode(chunk, { stream: true })
    this.#tail += text
    if (this.#tail.length > 2 * TAIL_LENGTH) this.#tail = this.#tail.slice(-TAIL_LENGTH)
    this.#bytes += chunk.length
    if (this.#bytes <= (this.hasBegun ? this.#limits.resultBytes * WIRE_OVERHEAD : TAIL_LENGTH)) return text
    this.tooLarge = new Fault('limit_exceeded', `The answer is larger than ${nameLimit(this.#limits, 'resultBytes')}.`)
    throw this.tooLarge
  }
}
