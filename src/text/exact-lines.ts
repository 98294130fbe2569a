// Keeps long integers exact in a stream that a library parses: JSON, lines of JSON, or server-sent events.
// A JSON string cannot hold a line break, so each line can be quoted by itself.
import { quoteLongIntegers } from './exact-json.js'

const LINE_UNLESS_EVENT_ID = /^(?!id:)[^\r\n]+/gm

/** Latin-1 gives each byte back as it was, and no byte inside a UTF-8 character looks like JSON's punctuation. */
function quoteLines(chunks: Uint8Array[]): Buffer {
  const lines = Buffer.concat(chunks).toString('latin1')
  return Buffer.from(lines.replace(LINE_UNLESS_EVENT_ID, quoteLongIntegers), 'latin1')
}

export class ExactLines {
  readonly #maxBytes: number
  #held: Uint8Array[] = []
  #heldBytes = 0

  /** A line longer than `maxBytes` is not held back, so that the reader's own limit refuses it. */
  constructor(maxBytes: number) {
    this.#maxBytes = maxBytes
  }

  /** The lines that `chunk` completes. */
  push(chunk: Uint8Array): Buffer {
    const end = Math.max(chunk.lastIndexOf(0x0a), chunk.lastIndexOf(0x0d)) + 1
    const lines = end > 0 ? quoteLines([...this.#held.splice(0), chunk.subarray(0, end)]) : Buffer.alloc(0)
    this.#held.push(chunk.subarray(end))
    this.#heldBytes = (end > 0 ? 0 : this.#heldBytes) + chunk.length - end
    return this.#heldBytes > this.#maxBytes ? Buffer.concat([lines, ...this.#held.splice(0)]) : lines
  }

  /** The last line, when nothing ended it. */
  flush(): Buffer {
    return quoteLines(this.#held.splice(0))
  }
}

export function exactStream(maxBytes: number): TransformStream<Uint8Array, Uint8Array> {
  const lines = new ExactLines(maxBytes)
  return new TransformStream({
    transform: (chunk, next) => next.enqueue(lines.push(chunk)),
    flush: (next) => next.enqueue(lines.flush()),
  })
}
