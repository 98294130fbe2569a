import { PassThrough } from 'node:stream'
import { type Actor, reaches } from '../kernel/actor.js'
import type { Announcement } from '../kernel/announcement.js'
import type { Chunk } from '../kernel/operation.js'

/** A reader that has fallen this far behind is cut off, rather than kept in memory. */
const MOST_UNREAD = 50_000

/** What happens, live, for the readers of `/events`. */
export class Feed {
  readonly #listeners = new Set<(announcement: Announcement) => void>()

  publish(announcements: Announcement[]): void {
    for (const listener of this.#listeners) announcements.forEach(listener)
  }

  /** `first` goes before anything new. A confined key hears of its own workflows' executions alone. */
  stream(first: Announcement[], actor: Actor, signal: AbortSignal): AsyncIterable<Chunk> {
    const chunks = new PassThrough({ objectMode: true })
    const end = (): void => {
      if (this.#listeners.delete(listener)) chunks.end()
    }
    function listener(data: Announcement): void {
      if (!chunks.writable || !reaches(actor, (data.root ?? data).workflowId)) return
      const isFinal = chunks.writableLength >= MOST_UNREAD
      chunks.write({ data, isFinal, status: isFinal ? 'error' : undefined })
      if (isFinal) end()
    }
    this.#listeners.add(listener)
    first.forEach(listener)
    signal.addEventListener('abort', end)
    if (signal.aborted) end()
    return chunks
  }
}
