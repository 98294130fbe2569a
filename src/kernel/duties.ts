// The one runner of background work.
import type { Logger } from 'pino'
import type { Clock } from './clock.js'

const RETRY_MS = 1000

export interface Duty {
  /** What the duty does, worded to follow "Could not", such as "remove old executions". */
  name: string
  /** From the start of one run to the start of the next. Without it, the duty runs at the start and when it is woken. */
  everyMs?: number
  /** The duty looks after its own process, so it runs on every instance, and not only on the one in charge. */
  isOnEveryInstance?: boolean
  /** `stopping` aborts when a long run should end. After a failure the duty runs again within a second. */
  run: (stopping: AbortSignal) => Promise<void> | void
}

/** Makes sure that the duty runs by `time`. Two runs of one duty never overlap. */
export type Wake = (time: number) => void

interface Entry {
  duty: Duty
  dueAt: number
  cancel?: () => void
  running?: Promise<void>
  isFailing?: boolean
}

interface Dependencies {
  clock: Clock
  logger: Logger
  isInCharge: () => boolean
}

export class Duties {
  readonly #deps: Dependencies
  readonly #entries: Entry[] = []
  readonly #stopping = new AbortController()
  #isStarted = false

  constructor(dependencies: Dependencies) {
    this.#deps = dependencies
  }

  readonly isInCharge = (): boolean => this.#deps.isInCharge()

  add(duty: Duty): Wake {
    const entry: Entry = { duty, dueAt: 0 }
    this.#entries.push(entry)
    this.#arm(entry)
    return (time) => {
      if (time >= entry.dueAt) return
      entry.dueAt = time
      this.#arm(entry)
    }
  }

  start(): void {
    this.#isStarted = true
    for (const entry of this.#entries) this.#arm(entry)
  }

  /** Resolves when the runs under way have ended. */
  async stop(): Promise<void> {
    this.#stopping.abort()
    for (const { cancel } of this.#entries) cancel?.()
    for (const { running } of this.#entries) await running
  }

  #arm(entry: Entry): void {
    entry.cancel?.()
    if (!this.#isStarted || this.#stopping.signal.aborted || entry.running || entry.dueAt === Infinity) return
    entry.cancel = this.#deps.clock.at(entry.dueAt, () => {
      entry.running = this.#run(entry).then(() => {
        entry.running = undefined
        this.#arm(entry)
      })
    })
  }

  async #run(entry: Entry): Promise<void> {
    const { clock, logger, isInCharge } = this.#deps
    const { name, everyMs = Infinity, isOnEveryInstance, run } = entry.duty
    // While another instance is in charge, this one looks again soon, so that it notices when it takes over.
    const isOurs = isOnEveryInstance === true || isInCharge()
    entry.dueAt = clock.now() + (isOurs ? everyMs : RETRY_MS)
    try {
      if (isOurs) await Promise.resolve(this.#stopping.signal).then(run)
      entry.isFailing = false
    } catch (err) {
      if (!entry.isFailing && !this.#stopping.signal.aborted) logger.error({ err }, `Could not ${name}`)
      entry.isFailing = true
      entry.dueAt = Math.min(entry.dueAt, clock.now() + RETRY_MS)
    }
  }
}
