import {
  BrokenCircuitError,
  circuitBreaker,
  type CircuitBreakerPolicy,
  ConsecutiveBreaker,
  handleWhenResult,
} from 'cockatiel'
import { Fault, isTransient } from '../kernel/faults.js'
import { quote } from '../kernel/wording.js'
import type { BreakerSettings } from './schema.js'

export const PEER_LABELS = { provider: 'provider', service: 'service', mcpServer: 'MCP server' }

/** Something outside that Stepgate calls. */
export interface Peer {
  kind: keyof typeof PEER_LABELS
  name: string
}

export interface PeerObserver {
  called: (peer: Peer, fault: Fault | undefined, elapsedMs: number) => void
  breakerChanged: (peer: Peer, isOpen: boolean) => void
}

interface Breaker {
  policy: CircuitBreakerPolicy
  openUntil: number
}

/** A call that its own caller gave up on says nothing about the peer, and is thrown past the breaker. */
class Abandoned {
  readonly result: unknown

  constructor(result: unknown) {
    this.result = result
  }
}

export class Breakers {
  readonly #settings: BreakerSettings
  readonly #observer: PeerObserver
  readonly #breakers = new Map<string, Breaker>()

  constructor(settings: BreakerSettings, observer: PeerObserver) {
    this.#settings = settings
    this.#observer = observer
  }

  /** Why a call would fail at once. */
  refusalOf(peer: Peer): Fault | undefined {
    const retryAfterMs = this.#breakerOf(peer).openUntil - Date.now()
    return retryAfterMs > 0 ? this.#refusal(peer, retryAfterMs) : undefined
  }

  /** For a call that reports its failure as a `fault`. Rejects with a `Fault` only when the breaker is open. */
  async watch<Result extends { fault?: Fault }>(
    peer: Peer,
    signal: AbortSignal,
    call: () => Promise<Result>,
  ): Promise<Result> {
    const breaker = this.#breakerOf(peer)
    try {
      return await breaker.policy.execute(async () => {
        const startedAt = performance.now()
        const result = await call()
        if (signal.aborted) throw new Abandoned(result)
        this.#observer.called(peer, result.fault, performance.now() - startedAt)
        return result
      })
    } catch (error) {
      if (error instanceof Abandoned) return error.result as Result
      if (!(error instanceof BrokenCircuitError)) throw error
      throw this.#refusal(peer, Math.max(breaker.openUntil - Date.now(), 1))
    }
  }

  /** For a call that rejects with its `Fault`. */
  async guard<Value>(peer: Peer, signal: AbortSignal, call: () => Promise<Value>): Promise<Value> {
    const { value, fault } = await this.watch<{ value?: Value; fault?: Fault }>(peer, signal, () =>
      call().then(
        (given) => ({ value: given }),
        (error: unknown) => (error instanceof Fault ? { fault: error } : Promise.reject(error)),
      ),
    )
    if (fault) throw fault
    return value as Value
  }

  #refusal({ kind, name }: Peer, retryAfterMs: number): Fault {
    const who = `The ${PEER_LABELS[kind]} ${quote(name)}`
    const message = `${who} keeps failing, so its breaker is open. It is not called for another ${retryAfterMs} ms.`
    return new Fault('unavailable', message, { retryAfterMs })
  }

  #breakerOf(peer: Peer): Breaker {
    const key = `${peer.kind}/${peer.name}`
    const known = this.#breakers.get(key)
    if (known) return known
    const { failures, cooldown } = this.#settings
    const onTransientFaults = handleWhenResult((result) => {
      const { fault } = result as { fault?: Fault }
      return fault !== undefined && isTransient(fault.kind)
    })
    const options = { halfOpenAfter: cooldown, breaker: new ConsecutiveBreaker(failures) }
    const breaker = { policy: circuitBreaker(onTransientFaults, options), openUntil: 0 }
    breaker.policy.onBreak(() => {
      breaker.openUntil = Date.now() + cooldown
      this.#observer.breakerChanged(peer, true)
    })
    breaker.policy.onReset(() => this.#observer.breakerChanged(peer, false))
    this.#breakers.set(key, breaker)
    return breaker
  }
}
