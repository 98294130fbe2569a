// Hands out the shared reading of each root execution, and keeps the long ones for their next reader.
import { ByteCache, MIB } from '../kernel/cache.js'
import { ShortLivedMap } from '../kernel/short-lived-map.js'
import { rootIdOf } from './core/ids.js'
import type { Driver } from './driver.js'
import { Follower } from './follower.js'
import type { Replayer } from './replay.js'
import { SharedReading, type Take } from './shared-reading.js'
import { isWorthKeeping } from './weight.js'

const CACHE_BYTES = 64 * MIB

interface Lease {
  reading: SharedReading
  users: number
}

export class Readings {
  readonly #replayer: Replayer
  readonly #driver: Driver
  readonly #inUse = new ShortLivedMap<string, Lease>()
  readonly #resting = new ByteCache<SharedReading>(CACHE_BYTES)

  constructor(replayer: Replayer, driver: Driver) {
    this.#replayer = replayer
    this.#driver = driver
  }

  /** Gives what `take` makes of the execution, as it is committed now. */
  async read<Result>(executionId: string, take: Take<Result>, { needsHistory = false } = {}): Promise<Result> {
    const lease = this.#acquire(rootIdOf(executionId))
    try {
      return await lease.reading.read(executionId, needsHistory, take)
    } finally {
      this.#release(lease)
    }
  }

  /** The reading stays in memory, and is kept current, until the follower is closed. */
  follow(executionId: string, { needsHistory = false } = {}): Follower {
    const lease = this.#acquire(rootIdOf(executionId))
    return new Follower(lease.reading, executionId, needsHistory, () => this.#release(lease))
  }

  /** Frees the memory of an execution that has been erased. */
  forget(rootId: string): void {
    this.#inUse.delete(rootId)
    this.#resting.delete(rootId)
  }

  #acquire(rootId: string): Lease {
    const lease = this.#inUse.get(rootId) ?? {
      reading: this.#resting.get(rootId) ?? new SharedReading(rootId, this.#replayer, this.#driver),
      users: 0,
    }
    this.#resting.delete(rootId)
    this.#inUse.set(rootId, lease)
    lease.users++
    return lease
  }

  #release(lease: Lease): void {
    const { reading } = lease
    if (--lease.users > 0 || this.#inUse.get(reading.rootId) !== lease) return
    this.#inUse.delete(reading.rootId)
    if (isWorthKeeping(reading.eventCount)) this.#resting.set(reading.rootId, reading, reading.bytes)
  }
}
