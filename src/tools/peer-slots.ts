// The slots of one peer, which its lanes share by turns.
import { LRUCache } from 'lru-cache'
import type { Clock } from '../kernel/clock.js'
import { Fault } from '../kernel/faults.js'
import { quote } from '../kernel/wording.js'
import { Breaker } from './breaker.js'
import { type Bounds, type Peer, PEER_LABELS, type PeerObserver } from './caller.js'
import { Lane, type Slot, type Waiter } from './lane.js'
import type { BreakerSettings } from './schema.js'

/** Callers choose the names of models, so what is remembered of those that are not in use is bounded. */
const IDLE_LANE_BYTES = { each: 2000, all: 2_000_000 }
/** Direct calls take their turns as one workflow would. No workflow has this id. */
const DIRECT = { workflowId: '', executionId: '' }

export interface Destination {
  peer: Peer
  /** The most calls that the peer gets at once. */
  capacity?: number
  /** As `provider/model`. It has its own queue, pace and breaker. */
  model?: string
  /** It goes in a lane where one call runs at a time. */
  isSuspect?: boolean
}

export interface TrafficDependencies {
  settings: BreakerSettings
  observer: PeerObserver
  clock: Clock
}

export class PeerSlots {
  readonly #peer: Peer
  readonly #capacity: number
  readonly #deps: TrafficDependencies
  readonly #breaker: Breaker
  readonly #inUse = new Map<string, { lane: Lane; users: number }>()
  readonly #idle = new LRUCache<string, Lane>({
    maxSize: IDLE_LANE_BYTES.all,
    sizeCalculation: (_lane, key) => IDLE_LANE_BYTES.each + 4 * key.length,
  })
  /** The lanes that have waiters, in the order of their turns. */
  readonly #waiting = new Set<Lane>()
  #inFlight = 0
  #alarm?: { time: number; cancel: () => void }

  constructor({ peer, capacity = Infinity }: Destination, dependencies: TrafficDependencies) {
    this.#peer = peer
    this.#capacity = capacity
    this.#deps = dependencies
    this.#breaker = new Breaker(dependencies.settings)
  }

  /** Keeps the destination's lane for as long as `use` takes. */
  async withLane<Result>(destination: Destination, use: (lane: Lane) => Promise<Result>): Promise<Result> {
    const key = destination.model ?? (destination.isSuspect ? 'suspects' : '')
    const entry = this.#inUse.get(key) ?? { lane: this.#idle.get(key) ?? this.#newLane(destination), users: 0 }
    this.#inUse.set(key, entry)
    entry.users++
    try {
      return await use(entry.lane)
    } finally {
      if (--entry.users === 0 && this.#inUse.delete(key)) this.#idle.set(key, entry.lane)
    }
  }

  /** Gives a slot, or why the call gets none. */
  acquire(lane: Lane, { caller, signal }: Bounds): Slot | Promise<Slot | Fault> {
    const isFirst = this.#waiting.size === 0 && this.#inFlight < this.#capacity
    if (isFirst && lane.admits(this.#deps.clock.now())) return this.#take(lane)
    return new Promise((resolve) => {
      const { workflowId, executionId } = caller ?? DIRECT
      const giveUp = (): void => waiter.leave(new Fault('unavailable', 'The call was given up before it was sent.'))
      let isWaiting = true
      const waiter: Waiter = {
        workflowId,
        executionId,
        caller,
        leave: (outcome) => {
          isWaiting = false
          signal.removeEventListener('abort', giveUp)
          lane.remove(waiter)
          if (lane.queue.isEmpty) this.#waiting.delete(lane)
          if (this.#waiting.size === 0) this.#setAlarm(Infinity)
          resolve(outcome)
        },
      }
      if (signal.aborted) return giveUp()
      signal.addEventListener('abort', giveUp)
      lane.queue.add(waiter)
      this.#waiting.add(lane)
      this.#serve()
      if (isWaiting) lane.review(waiter)
    })
  }

  sent(lane: Lane, { isLastOfWave }: Slot): void {
    if (!isLastOfWave) return
    lane.pace.waveSent(this.#deps.clock.now(), false)
    this.#serve()
  }

  /** `result` is absent for a call that says nothing about the peer. */
  release(lane: Lane, slot: Slot, result?: { fault?: Fault; sentAt: number }): void {
    const { heldUntil } = lane.pace
    const before = lane.breakers.map(({ openUntil }) => openUntil)
    if (result) lane.learn(slot, result.fault, result.sentAt)
    lane.giveBack(slot)
    this.#inFlight--
    this.#serve()
    const hasBreakerChanged = lane.breakers.some(({ openUntil }, index) => openUntil !== before[index])
    if (hasBreakerChanged) this.#deps.observer.breakerChanged(this.#peer, this.#hasOpenBreaker())
    const affected = hasBreakerChanged ? [...this.#waiting] : heldUntil === lane.pace.heldUntil ? [] : [lane]
    for (const each of affected) each.reviewAll()
  }

  /** Turns away all that wait. A direct call is not tried again, or it would be sent while the service stops. */
  stop(): void {
    for (const lane of this.#waiting)
      for (const { leave, caller } of lane.queue)
        leave(new Fault('unavailable', 'Stepgate is stopping.', { cost: caller ? undefined : 'final' }))
  }

  #newLane({ model, isSuspect }: Destination): Lane {
    const { settings, clock } = this.#deps
    const { kind, name } = this.#peer
    return new Lane({
      who: model === undefined ? `The ${PEER_LABELS[kind]} ${quote(name)}` : `The model ${quote(model)}`,
      most: isSuspect ? 1 : this.#capacity,
      breaker: model === undefined ? undefined : new Breaker(settings),
      peerBreaker: this.#breaker,
      settings,
      clock,
    })
  }

  #hasOpenBreaker(): boolean {
    const lanes = [...this.#idle.values(), ...[...this.#inUse.values()].map(({ lane }) => lane)]
    return lanes.some(({ breakers }) => breakers.some(({ isOpen }) => isOpen))
  }

  #take(lane: Lane): Slot {
    this.#inFlight++
    return lane.take()
  }

  /** Hands out the free slots, and sets the alarm for when a lane that is held opens. */
  #serve(): void {
    const now = this.#deps.clock.now()
    let soonest = Infinity
    // A lane that is served goes to the end of the set, where this loop meets it again.
    for (const lane of this.#waiting) {
      if (this.#inFlight >= this.#capacity) break
      if (lane.admits(now)) {
        this.#waiting.delete(lane)
        this.#waiting.add(lane)
        lane.queue.next()?.leave(this.#take(lane))
      } else if (lane.opensAt > now) soonest = Math.min(soonest, lane.opensAt)
    }
    this.#setAlarm(soonest)
  }

  #setAlarm(time: number): void {
    if (time === (this.#alarm?.time ?? Infinity)) return
    this.#alarm?.cancel()
    const ring = (): void => {
      this.#alarm = undefined
      this.#serve()
    }
    this.#alarm = time === Infinity ? undefined : { time, cancel: this.#deps.clock.at(time, ring) }
  }
}
