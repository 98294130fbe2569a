// How this process and its disk are doing.
import { statfs } from 'node:fs/promises'
import { getHeapStatistics } from 'node:v8'
import { ServiceError } from '../kernel/errors.js'
import { type Limits, nameLimit } from '../kernel/limits.js'

const TICK_MS = 250
const KEPT_LAGS = 20
/** One long pause, as for a collection or a library that loads, is no overload. */
const LAGS_FOR_OVERLOAD = 3
/** The rest is for the work already taken, and for the young generation, which counts toward the limit. */
const FULL_HEAP_SHARE = 0.75

export interface Memory {
  usedBytes: number
  limitBytes: number
}

export class Vitals {
  /** Unknown before the first look. */
  disk?: { freeBytes: number; totalBytes: number }
  readonly #limits: Limits
  readonly #folder?: string
  #lagsMs: number[] = Array.from({ length: KEPT_LAGS }, () => 0)
  #timer?: NodeJS.Timeout

  constructor(limits: Limits, databaseFolder: string | undefined) {
    this.#limits = limits
    this.#folder = databaseFolder
  }

  /** The median of how late a timer has lately been. */
  get lagMs(): number {
    return Math.round(this.#lagsMs.toSorted((a, b) => a - b)[KEPT_LAGS / 2] ?? 0)
  }

  /** The heap, or the container's memory, whichever is fuller. */
  get memory(): Memory {
    const heap = heapMemory()
    const container = { usedBytes: process.memoryUsage.rss(), limitBytes: process.constrainedMemory() || Infinity }
    return container.usedBytes / container.limitBytes > heap.usedBytes / heap.limitBytes ? container : heap
  }

  start(): void {
    let last = performance.now()
    this.#timer = setInterval(() => {
      const now = performance.now()
      this.#lagsMs = [...this.#lagsMs.slice(1), Math.max(now - last - TICK_MS, 0)]
      last = now
    }, TICK_MS).unref()
  }

  stop(): void {
    clearInterval(this.#timer)
  }

  async lookAtDisk(): Promise<void> {
    if (this.#folder === undefined) return
    const found = await statfs(this.#folder).catch(() => undefined)
    this.disk = found && { freeBytes: found.bavail * found.bsize, totalBytes: found.blocks * found.bsize }
  }

  readonly refuseIfOverloaded = (): void => {
    const { usedBytes, limitBytes } = heapMemory()
    if (usedBytes > limitBytes * FULL_HEAP_SHARE) throw overloaded('its heap is nearly full')
    if (this.#lagsMs.slice(-LAGS_FOR_OVERLOAD).every((lagMs) => lagMs > this.#limits.lagMs))
      throw overloaded(`it is more milliseconds behind than ${nameLimit(this.#limits, 'lagMs')}`)
  }
}

function heapMemory(): Memory {
  const { used_heap_size: usedBytes, heap_size_limit: limitBytes } = getHeapStatistics()
  return { usedBytes, limitBytes }
}

function overloaded(cause: string): ServiceError {
  return new ServiceError('UNAVAILABLE', `The service is overloaded: ${cause}. Try again shortly.`)
}
