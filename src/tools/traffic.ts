import { Fault, isTransient, LONGEST_ASKED_DELAY_MS } from '../kernel/faults.js'
import type { Bounds, Caller } from './caller.js'
import type { Lane, Slot } from './lane.js'
import { type Destination, PeerSlots, type TrafficDependencies } from './peer-slots.js'

interface Failing {
  fault?: Fault
}

/** Every call to a model, a service or an MCP server goes through here, to be queued, paced and held. */
export class Traffic {
  readonly #deps: TrafficDependencies
  readonly #slotsByPeer = new Map<string, PeerSlots>()

  constructor(dependencies: TrafficDependencies) {
    this.#deps = dependencies
  }

  /** For a call that reports its failure as a `fault`. Rejects with a `Fault` when the call is not sent. */
  send<Result extends Failing>(destination: Destination, bounds: Bounds, call: () => Promise<Result>): Promise<Result> {
    const slots = this.#slotsOf(destination)
    return slots.withLane(destination, async (lane) => {
      const { successes } = lane
      const slot = await slots.acquire(lane, bounds)
      if (slot instanceof Fault) throw slot
      let outcome: { fault?: Fault; sentAt: number } | undefined
      let result: Result
      try {
        await bounds.caller?.beforeSend()
        slots.sent(lane, slot)
        bounds.onSent?.()
        const [sentAt, startedAt] = [this.#deps.clock.now(), performance.now()]
        result = await call()
        // A call that its own caller gave up on says nothing about the peer.
        if (bounds.signal.aborted) return result
        outcome = { fault: result.fault, sentAt }
        this.#deps.observer.called(destination.peer, result.fault, performance.now() - startedAt)
      } finally {
        slots.release(lane, slot, outcome)
      }
      if (result.fault && bounds.caller)
        result.fault.details.cost = await this.#costOf(result.fault, bounds.caller, { lane, slot, successes })
      return result
    })
  }

  /** For a call that rejects with its `Fault`. */
  async guard<Value>(destination: Destination, bounds: Bounds, call: () => Promise<Value>): Promise<Value> {
    const { value, fault } = await this.send<Failing & { value?: Value }>(destination, bounds, () =>
      call().then(
        (given) => ({ value: given }),
        (error: unknown) => (error instanceof Fault ? { fault: error } : Promise.reject(error)),
      ),
    )
    if (fault) throw fault
    return value as Value
  }

  /** Call it after the driver has withdrawn its steps' calls, which wait for the next start. */
  stop(): void {
    for (const slots of this.#slotsByPeer.values()) slots.stop()
  }

  #slotsOf(destination: Destination): PeerSlots {
    const key = `${destination.peer.kind}/${destination.peer.name}`
    const slots = this.#slotsByPeer.get(key) ?? new PeerSlots(destination, this.#deps)
    this.#slotsByPeer.set(key, slots)
    return slots
  }

  /** `successes` is the lane's count from when the call joined its queue. */
  async #costOf(
    { kind, details: { retryAfterMs = 0 } }: Fault,
    { patience, brokenSince, refusedSince, lastFailure, onHeld }: Caller,
    { lane, slot, successes }: { lane: Lane; slot: Slot; successes: number },
  ): Promise<Fault['details']['cost']> {
    const { clock, settings } = this.#deps
    const isOver = (since = Infinity): boolean => clock.now() >= since + settings.patience
    if (retryAfterMs > LONGEST_ASKED_DELAY_MS || !isTransient(kind)) return undefined
    if (kind !== 'rate_limit') {
      const wasFailedProbe = slot.probes.length > 0 && lane.breakers.some(({ isOpen }) => isOpen)
      if (!wasFailedProbe || patience === 'pace') return undefined
      return patience !== 'nothing' && isOver(brokenSince) ? 'final' : 'free'
    }
    if (isOver(refusedSince)) return undefined
    if (lane.successes > successes || lane.pace.lastSuccessAt > (lastFailure?.at ?? Infinity)) return 'free'
    if (patience === 'nothing' || lane.pace.inFlight === 0) return undefined
    // The call is no longer with the peer, so a stop or a crash from here on must not charge it.
    onHeld('rate_limit')
    return (await lane.acceptsOthers()) ? 'free' : undefined
  }
}
