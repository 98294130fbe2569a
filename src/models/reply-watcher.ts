import { Fault } from '../kernel/faults.js'
import type { JsonObject } from '../kernel/json.js'
import { type Limits, nameLimit } from '../kernel/limits.js'
import { parseJson } from '../text/plain.js'
import type { Fetch } from '../tools/outbound.js'
import { errorIn, type Refusal } from './classify.js'

const TAIL_LENGTH = 16_384
/** An event of a few characters of text takes a few hundred on the wire. */
const WIRE_OVERHEAD = 16

/**
 * Sits between a provider's package and the network, for one call. The packages each report a failure their own way,
 * and drop one that is not a well-formed event, so failures are read from the wire.
 */
export class ReplyWatcher {
  refusal?: Refusal
  /** The provider accepted the request, and so may bill for it. */
  hasBegun = false
  tooLarge?: Fault
  #tail = ''
  readonly #fetch: Fetch
  readonly #limits: Limits

  constructor(fetch: Fetch, limits: Limits) {
    this.#fetch = fetch
    this.#limits = limits
  }

  readonly fetch = (async (...request: Parameters<Fetch>) => {
    const response = await this.#fetch(...request)
    const { status, body } = response
    const headers = Object.fromEntries(response.headers)
    const watched = (body as ReadableStream<Uint8Array> | null)?.pipeThrough(this.#watch(response.ok))
    this.hasBegun = response.ok
    if (response.ok) return new Response(watched, { status, headers })
    await watched?.pipeTo(new WritableStream()).catch(() => {})
    this.refusal = { status, headers, body: this.#tail.trim() }
    throw new Error('The provider refused the request')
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

  #watch(isAnswer: boolean): TransformStream<Uint8Array, Uint8Array> {
    const decoder = new TextDecoder()
    let bytes = 0
    return new TransformStream({
      transform: (chunk, controller) => {
        bytes += chunk.length
        this.#tail = (this.#tail + decoder.decode(chunk, { stream: true })).slice(-TAIL_LENGTH)
        if (bytes <= (isAnswer ? this.#limits.resultBytes * WIRE_OVERHEAD : TAIL_LENGTH))
          return controller.enqueue(chunk)
        this.tooLarge = new Fault(
          'limit_exceeded',
          `The answer is larger than ${nameLimit(this.#limits, 'resultBytes')}.`,
        )
        controller.error(this.tooLarge)
      },
    })
  }
}
