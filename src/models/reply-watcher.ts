import type { Readable } from 'node:stream'
import type { Dispatcher } from 'undici'
import { Fault } from '../kernel/faults.js'
import { isObject, type JsonObject, mapValues, merged } from '../kernel/json.js'
import { type Limits, nameLimit } from '../kernel/limits.js'
import { ExactLines } from '../text/exact-lines.js'
import { parseJson } from '../text/plain.js'
import type { SendRequest } from '../tools/outbound.js'
import { errorIn, type Refusal } from './classify.js'

const TAIL_LENGTH = 16_384
/** An event of a few characters of text takes a few hundred on the wire. */
const WIRE_OVERHEAD = 16
/** Room in one line for what surrounds an answer's text. */
const LINE_OVERHEAD = 65_536
/** A reply usually ends right after its last event, and its connection can be used again only if that end is read. */
const CLOSE_WITHIN_MS = 100
const JSON_ESCAPE = /\\(?:u[\da-f]{4}|.)/gi

export interface Sending {
  headers: Record<string, string>
  body: string
  signal: AbortSignal
}

/**
 * The Responses API puts an error's fields in the event itself, or in the response that failed. OpenRouter may put them
 * in a choice.
 */
function errorInEvent(event: unknown): JsonObject | undefined {
  if (!isObject(event)) return errorIn(event)
  return errorIn(event) ?? (event.type === 'error' ? event : (errorIn(event.response) ?? errorIn(event.choices)))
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
  /** The length of the line that has not ended yet, with each JSON escape as one character. */
  #lineLength = 0
  #body?: Readable
  #closing?: NodeJS.Timeout
  readonly #decoder = new TextDecoder()
  readonly #request: SendRequest
  readonly #limits: Limits
  readonly #traceparent?: string

  constructor(request: SendRequest, limits: Limits, traceparent?: string) {
    this.#request = request
    this.#limits = limits
    this.#traceparent = traceparent
  }

  /** Resolves when all of the answer has gone to `onText`. */
  async post(url: URL, sending: Sending, onText: (text: string) => void): Promise<void> {
    const { body } = await this.#open(url, sending)
    // The body is read by its events, since an async iterator costs more to set up than a short reply does to read.
    await new Promise<void>((resolve, reject) => {
      const take = (chunk: Uint8Array): void => {
        try {
          onText(this.#note(chunk))
        } catch (error) {
          reject(error)
          // A destroyed stream still emits the chunks that it has buffered.
          body.off('data', take).destroy()
        }
      }
      body.on('data', take)
      // After the last event the answer is whole, whatever becomes of the connection.
      body.on('error', (error) => (this.#closing ? resolve() : reject(error))).on('end', resolve)
    }).finally(() => clearTimeout(this.#closing))
  }

  /** Sends the request for a package of the AI SDK, which reads the reply as a web `Response`. */
  async fetch(url: URL, sending: Sending): Promise<Response> {
    const { headers, body } = await this.#open(url, sending)
    const chunks: AsyncIterator<Uint8Array> = body[Symbol.asyncIterator]()
    // A line's length is limited as it arrives.
    const lines = new ExactLines(Infinity)
    const pull = async (controller: ReadableStreamDefaultController<Uint8Array>): Promise<void> => {
      const next = await this.#next(chunks)
      controller.enqueue(next ? lines.push(next) : lines.flush())
      if (!next) controller.close()
    }
    return new Response(new ReadableStream({ pull }), { headers: mapValues(headers, String) })
  }

  /** For a wire format that has read its last event. The reply then ends, even if the provider keeps it open. */
  finish(): void {
    if (!this.isReadToEnd) this.#closing ??= setTimeout(() => this.close(), CLOSE_WITHIN_MS)
  }

  /** Drops the rest of the reply, which a provider may keep open after an error. */
  close(): void {
    this.#body?.destroy()
  }

  /** Resets the watcher, so that the request can be sent again in another form. */
  forgetRefusal(): void {
    this.refusal = this.tooLarge = undefined
    this.#tail = ''
    this.#bytes = this.#lineLength = 0
  }

  /** An error that came after a 200: as an event, or from Gemini as bare JSON. */
  streamedError(): JsonObject | undefined {
    const blocks = this.#tail.split(/\r?\n\r?\n/).reverse()
    const bodies = blocks.map((block) => parseJson(block.replace(/^(?:event|id):.*$|^data:/gm, ''))?.value)
    return bodies.map(errorInEvent).find(Boolean)
  }

  get isReadToEnd(): boolean {
    return this.#body?.readableEnded === true
  }

  get tail(): string {
    return this.#tail.trim()
  }

  async #open(url: URL, sending: Sending): Promise<Pick<Dispatcher.ResponseData, 'headers' | 'body'>> {
    this.wasSent = true
    const {
      statusCode: status,
      headers,
      body,
    } = await this.#request(url, {
      method: 'POST',
      headers: this.#traceparent ? merged(sending.headers, { traceparent: this.#traceparent }) : sending.headers,
      body: sending.body,
      signal: sending.signal,
    })
    this.hasBegun = status < 300
    if (this.hasBegun) {
      this.#body = body
      return { headers, body }
    }
    try {
      for await (const chunk of body) this.#note(chunk as Uint8Array)
    } catch {
      // The status says enough, if the rest is cut off or too long.
    }
    this.refusal = { status, headers: mapValues(headers, String), body: this.tail }
    throw new Error('The provider refused the request')
  }

  /** Gives nothing at the end of the reply. */
  async #next(chunks: AsyncIterator<Uint8Array>): Promise<Uint8Array | undefined> {
    try {
      const next = await chunks.next()
      if (!next.done) {
        this.#note(next.value)
        return next.value
      }
    } catch (error) {
      // After the last event the answer is whole, whatever becomes of the connection.
      if (!this.#closing) throw error
    }
    clearTimeout(this.#closing)
    return undefined
  }

  #note(chunk: Uint8Array): string {
    const text = this.#decoder.decode(chunk, { stream: true })
    this.#tail += text
    if (this.#tail.length > 2 * TAIL_LENGTH) this.#tail = this.#tail.slice(-TAIL_LENGTH)
    this.#bytes += chunk.length
    // A parser holds a line until it ends, so a line is cut long before the whole reply would be.
    const lineStart = Math.max(text.lastIndexOf('\n'), text.lastIndexOf('\r')) + 1
    if (lineStart > 0) this.#lineLength = 0
    this.#lineLength += text.slice(lineStart).replace(JSON_ESCAPE, '.').length
    const { resultBytes } = this.#limits
    const mostBytes = this.hasBegun ? resultBytes * WIRE_OVERHEAD : TAIL_LENGTH
    if (this.#bytes <= mostBytes && this.#lineLength <= resultBytes + LINE_OVERHEAD) return text
    this.tooLarge = new Fault('limit_exceeded', `The answer is larger than ${nameLimit(this.#limits, 'resultBytes')}.`)
    throw this.tooLarge
  }
}
