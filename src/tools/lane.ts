// The calls to one model, service or MCP server: who waits, whether one may go, and how each result changes the pace and the breakers.
import type { Clock } from '../kernel/clock.js'
import { Fault, isTransient, LONGEST_ASKED_DELAY_MS } from '../kernel/faults.js'
import type { Hold } from '../kernel/holds.js'
import type { Breaker } from './breaker.js'
import type { Caller } from './caller.js'
import { FairQueue } from './fair-queue.js'
import { Pace } from './pace.js'
import type { BreakerSettings } from './schema.js'

/** The longest that an open request waits for a rate limit, and that a call with no patience waits for a probe. */
export const LONGEST_DIRECT_WAIT_MS = 10_000
/** For this long after a 429, the queue is said to wait for the rate limit. */
const PACED_FOR_MS = 60_000
/** For this long after a success, a timeout is taken to be the step's own. */
const SUCCEEDING_FOR_MS = 10_000
/** A call that is still in flight this long after another was refused has been accepted. */
const REFUSED_WITHIN_MS = 1000

export interface Waiter {
  workflowId: string
  executionId: string
  caller?: Caller
  heldFor?: Hold
  cancelTimer?: () => void
  /** Takes it out of the queue, with a slot or a reason to have none. */
  leave: (outcome: Slot | Fault) => void
}

export interface Slot {
  /** The open breakers that the call tests. */
  probes: Breaker[]
  isLastOfWave: boolean
  /** How many slots the lane had given before this one. */
  serial: number
}

interface LaneSetup {
  /** The subject of a message, such as `The model "openai/gpt-5"`. */
  who: string
  most: number
  /** A model's own. */
  breaker?: Breaker
  peerBreaker: Breaker
  settings: BreakerSettings
  clock: Clock
}

/** Groups the waiters for which `review` gives the same result. */
const kindOf = ({ caller, heldFor }: Waiter): string => `${caller?.patience} ${heldFor}`

/** What being turned away by an open breaker does to the caller's retries. */
function costOfBreaker(caller: Caller | undefined): Fault['details']['cost'] {
  return caller?.patience === 'nothing' ? 'free' : caller?.isExcused ? 'final' : undefined
}

export class Lane {
  readonly queue = new FairQueue<Waiter>()
  readonly pace: Pace
  readonly breakers: Breaker[]
  successes = 0
  readonly #setup: LaneSetup
  /** Callbacks of refused calls, which wait to learn whether the calls still in flight succeed. */
  readonly #listeners = new Set<() => void>()
  readonly #waitersByKind = new Map<string, Set<Waiter>>()
  /** Those that are taken, the oldest first. */
  readonly #slots = new Set<Slot>()
  #slotsGiven = 0

  constructor(setup: LaneSetup) {
    this.#setup = setup
    this.pace = new Pace(setup.most)
    this.breakers = setup.breaker ? [setup.breaker, setup.peerBreaker] : [setup.peerBreaker]
  }

  get #isBroken(): boolean {
    return this.breakers.some(({ isOpen }) => isOpen)
  }

  get #cooledAt(): number {
    return Math.max(...this.breakers.map(({ openUntil = 0 }) => openUntil))
  }

  /** When it may next admit a call, unless one ends before. */
  get opensAt(): number {
    return Math.max(this.pace.opensAt, this.#cooledAt)
  }

  admits(now: number): boolean {
    return this.breakers.every((breaker) => breaker.admits(now)) && this.pace.admits(now)
  }

  take(): Slot {
    const probes = this.breakers.filter(({ isOpen }) => isOpen)
    for (const breaker of probes) breaker.isProbing = true
    const slot = { probes, isLastOfWave: this.pace.began(), serial: this.#slotsGiven++ }
    this.#slots.add(slot)
    return slot
  }

  /** Call `learn` first, if the call was sent. */
  giveBack(slot: Slot): void {
    this.#slots.delete(slot)
    for (const breaker of slot.probes) breaker.isProbing = false
    if (slot.isLastOfWave) this.pace.waveSent(this.#setup.clock.now(), true)
    if (--this.pace.inFlight === 0) this.#tellListeners()
  }

  learn({ probes }: Slot, fault: Fault | undefined, sentAt: number): void {
    const { clock, breaker: own, peerBreaker } = this.#setup
    const now = clock.now()
    if (!fault) {
      this.successes++
      this.pace.succeeded(now)
      this.#tellListeners()
    }
    if (fault?.kind === 'rate_limit') {
      const { retryAfterMs } = fault.details
      // A longer delay is a quota, which fails the step.
      if ((retryAfterMs ?? 0) <= LONGEST_ASKED_DELAY_MS) this.pace.refused(now, retryAfterMs)
    } else if (!fault || !isTransient(fault.kind)) {
      for (const breaker of this.breakers) breaker.answered(probes.includes(breaker))
    } else if (!fault.details.isCollateral && !(fault.kind === 'timeout' && this.#isSucceeding(now, sentAt))) {
      const blamed = own && !fault.details.isUnreachable ? own : peerBreaker
      blamed.failed(now, fault.kind, probes.includes(blamed))
      if (blamed !== peerBreaker) peerBreaker.answered(probes.includes(peerBreaker))
      // The model's breaker starts a new cooldown too, so that its probes do not follow each other without a pause.
      else if (own && probes.includes(own)) own.failed(now, fault.kind, true)
    }
  }

  /**
   * For a call that has just been refused: whether the model takes others. A refusal comes sooner than an answer, so
   * this waits until one succeeds, none is in flight, or the hold is over and one of them has still not been refused.
   */
  async acceptsOthers(): Promise<boolean> {
    const { clock } = this.#setup
    const [successes, slotsGiven] = [this.successes, this.#slotsGiven]
    await new Promise<void>((resolve) => {
      const cancel = clock.at(Math.max(this.pace.heldUntil, clock.now() + REFUSED_WITHIN_MS), () => heard())
      const heard = (): void => {
        cancel()
        this.#listeners.delete(heard)
        resolve()
      }
      this.#listeners.add(heard)
    })
    const [oldest] = this.#slots
    return this.successes > successes || (oldest !== undefined && oldest.serial < slotsGiven)
  }

  remove(waiter: Waiter): void {
    waiter.cancelTimer?.()
    this.queue.delete(waiter)
    this.#waitersByKind.get(kindOf(waiter))?.delete(waiter)
  }

  /**
   * Turns a waiter away if it will not wait for what holds the lane, and otherwise tells it what that is. Gives whether
   * anything changed for it.
   */
  review(waiter: Waiter): boolean {
    const now = this.#setup.clock.now()
    const refusal = this.#refusalOf(waiter, now)
    const isPaced = now < Math.max(this.pace.heldUntil, this.pace.lastRefusalAt + PACED_FOR_MS)
    const reason = this.#isBroken ? 'breaker' : isPaced ? 'rate_limit' : 'queue'
    if (refusal) waiter.leave(refusal)
    else if (reason === waiter.heldFor) return false
    else this.#hold(waiter, reason, now)
    return true
  }

  /** Costs nothing for the waiters that are not affected, so a long queue is not gone through at each refusal. */
  reviewAll(): void {
    for (const alike of this.#waitersByKind.values()) for (const waiter of alike) if (!this.review(waiter)) break
  }

  #hold(waiter: Waiter, reason: Hold, now: number): void {
    this.#waitersByKind.get(kindOf(waiter))?.delete(waiter)
    waiter.heldFor = reason
    const kind = kindOf(waiter)
    this.#waitersByKind.set(kind, (this.#waitersByKind.get(kind) ?? new Set<Waiter>()).add(waiter))
    waiter.cancelTimer?.()
    if (reason === 'breaker') this.#limitWait(waiter, now)
    waiter.caller?.onHeld(reason)
  }

  #isSucceeding(now: number, sentAt: number): boolean {
    return this.pace.lastSuccessAt >= Math.min(sentAt, now - SUCCEEDING_FOR_MS)
  }

  #tellListeners(): void {
    for (const heard of this.#listeners) heard()
  }

  #refusalOf({ caller }: Waiter, now: number): Fault | undefined {
    const patience = caller?.patience ?? 'pace'
    const hasOtherModel = patience === 'nothing'
    const { who } = this.#setup
    const coolsInMs = this.#cooledAt - now
    if (hasOtherModel ? this.breakers.some((each) => !each.admits(now)) : patience === 'pace' && coolsInMs > 0) {
      const retryAfterMs = Math.max(coolsInMs, 1)
      const message = `${who} keeps failing, so its breaker is open. It is not called for another ${retryAfterMs} ms.`
      return new Fault('unavailable', message, { retryAfterMs, cost: costOfBreaker(caller) })
    }
    const retryAfterMs = this.pace.heldUntil - now
    if (retryAfterMs <= (hasOtherModel ? 0 : caller ? Infinity : LONGEST_DIRECT_WAIT_MS)) return undefined
    const message = `${who} is at its rate limit. It is not called for another ${retryAfterMs} ms.`
    return new Fault('rate_limit', message, { retryAfterMs, cost: hasOtherModel ? 'free' : undefined })
  }

  #limitWait(waiter: Waiter, now: number): void {
    const { who, settings, clock } = this.#setup
    const { patience = 'pace', brokenSince = now } = waiter.caller ?? {}
    const leaveAt = (time: number, why: string, cost?: Fault['details']['cost'], retryAfterMs?: number): void => {
      const leave = (): void =>
        waiter.leave(new Fault('unavailable', `${who} keeps failing, ${why}.`, { cost, retryAfterMs }))
      waiter.cancelTimer = clock.at(time, leave)
    }
    // The cooldown is over, or the call would have been refused. The probe may close the breaker, but it may also hang.
    if (patience === 'nothing' || patience === 'pace')
      return leaveAt(
        now + LONGEST_DIRECT_WAIT_MS,
        'so its breaker is open',
        costOfBreaker(waiter.caller),
        settings.cooldown,
      )
    const lastAt = brokenSince + settings.patience
    // The probe is chosen when the cooldown ends, and this call should have its chance to be the one.
    const lookAgainAt = Math.max(this.#cooledAt, now) + settings.cooldown / 2
    if (patience === 'cooldown' && lookAgainAt < lastAt) return leaveAt(lookAgainAt, 'so its breaker is open', 'free')
    leaveAt(lastAt, `and its breaker stayed open for all of \`breaker.patience\` (${settings.patience} ms)`, 'final')
  }
}
