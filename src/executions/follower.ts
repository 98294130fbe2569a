import type { Path } from './core/stored.js'
import type { Listener, SharedReading, Take, View } from './shared-reading.js'

/** One held reply's or stream's use of a shared reading. */
export class Follower implements Listener {
  isClosed = false
  /** Called with the text of the models of this execution's own steps. */
  onText?: (view: View, path: Path, text: string) => void
  readonly #reading: SharedReading
  readonly #executionId: string
  readonly #needsHistory: boolean
  readonly #release: () => void
  #hasRead = false
  #hasNews = false
  #wake?: () => void

  /** A follower listens from the start, so that nothing falls between its first look and the first notice. */
  constructor(reading: SharedReading, executionId: string, needsHistory: boolean, release: () => void) {
    this.#reading = reading
    this.#executionId = executionId
    this.#needsHistory = needsHistory
    this.#release = release
    reading.listen(this)
  }

  /** Only the first look costs a query. */
  look<Result>(take: Take<Result>): Promise<Result> {
    const way = this.#hasRead ? 'peek' : 'read'
    this.#hasRead = true
    return this.#reading[way](this.#executionId, this.#needsHistory, (view) => {
      this.#hasNews = false
      return take(view)
    })
  }

  /** Resolves when there is something that the last look did not see, or the follower is closed. */
  async news(): Promise<void> {
    if (!this.#hasNews && !this.isClosed) await new Promise<void>((resolve) => (this.#wake = resolve))
  }

  changed(): void {
    this.#hasNews = true
    this.#wake?.()
  }

  heard(view: View, path: Path, text: string): void {
    if (!this.onText || view.scope.executionId !== this.#executionId) return
    this.onText(view, path, text)
    this.changed()
  }

  closeOn(signal: AbortSignal): void {
    if (signal.aborted) this.close()
    else signal.addEventListener('abort', this.close)
  }

  readonly close = (): void => {
    if (this.isClosed) return
    this.isClosed = true
    this.#reading.unlisten(this)
    this.#release()
    this.#wake?.()
  }
}
