// One client's live stream of an execution's events.
import type { Clock } from '../kernel/clock.js'
import { ServiceError } from '../kernel/errors.js'
import type { Chunk } from '../kernel/operation.js'
import type { Follower } from './follower.js'
import { showDelta } from './reading/events.js'
import type { ExecutionEvent } from './schema.js'
import type { View } from './shared-reading.js'

const EVENTS_PER_LOOK = 200
/** A stream that has this much text unsent loses that text. It loses no event, since those stay in the history. */
const MOST_UNSENT_BYTES = 2_000_000
const DELTA_BYTES = 200

const eventsIn = ({ history, scope }: View): readonly ExecutionEvent[] => history?.eventsOf(scope.executionId) ?? []

/** A place in the shared list of events, and the models' text that has not been sent yet. */
class Cursor {
  isAtEnd = false
  #sequence: number
  /** Each with the sequence of the event that it follows. */
  #deltas: { after: number; data: ExecutionEvent }[] = []
  #unsentBytes = 0

  constructor(after: number) {
    this.#sequence = after
  }

  addDelta(view: View, data: ExecutionEvent, length: number): void {
    if (this.#unsentBytes > MOST_UNSENT_BYTES) this.#dropDeltas()
    this.#deltas.push({ after: eventsIn(view).length, data })
    this.#unsentBytes += DELTA_BYTES + length
  }

  /** The next chunks, with each delta where it came among the events. */
  advance(view: View): Chunk[] {
    const events = eventsIn(view)
    const hasEnded = view.scope.end !== undefined
    const chunks: Chunk[] = []
    let sentDeltas = 0
    for (const data of [...events.slice(this.#sequence, this.#sequence + EVENTS_PER_LOOK), undefined]) {
      // Nothing follows the final event.
      if (hasEnded && this.#sequence >= events.length) break
      for (let delta; (delta = this.#deltas[sentDeltas]) && delta.after <= this.#sequence; sentDeltas++)
        chunks.push({ data: delta.data, isFinal: false })
      if (data) chunks.push({ id: String(++this.#sequence), data, isFinal: hasEnded && data === events.at(-1) })
    }
    if (sentDeltas === this.#deltas.length) this.#dropDeltas()
    else this.#deltas.splice(0, sentDeltas)
    this.isAtEnd = hasEnded && this.#sequence >= events.length
    return chunks
  }

  #dropDeltas(): void {
    this.#deltas = []
    this.#unsentBytes = 0
  }
}

/** The events after the sequence `after`, then each new one and the models' text. It closes `follower` at its end. */
export async function streamEvents(follower: Follower, after: number, clock: Clock): Promise<AsyncIterable<Chunk>> {
  const cursor = new Cursor(after)
  const advance = (): Promise<Chunk[]> => follower.look((view) => cursor.advance(view))
  follower.onText = (view, path, text) =>
    cursor.addDelta(view, showDelta(view.state, path, text, clock.now()), text.length)
  // The first look is outside the stream, so that an unknown id is still a 404.
  const first = await advance().catch((error: unknown) => {
    follower.close()
    throw error
  })

  return (async function* () {
    try {
      for (let chunks = first; ; chunks = await advance()) {
        yield* chunks
        if (chunks.length < EVENTS_PER_LOOK && !cursor.isAtEnd) await follower.news()
        if (cursor.isAtEnd || follower.isClosed) return
      }
    } catch (error) {
      // The execution was erased before this client had read all of it.
      if (!(error instanceof ServiceError && error.code === 'NOT_FOUND')) throw error
    } finally {
      follower.close()
    }
  })()
}
