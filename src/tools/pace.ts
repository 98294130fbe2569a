// How many calls may go to one model, service or server, learnt from its 429s.
//
// A 429 holds everything for the delay that it asks for. Then a wave goes out: as many calls as were accepted since the
// hold before, and two more to find the limit again. After the wave, each success allows one more call at a time.

const FIRST_HOLD_MS = 500
const LONGEST_HOLD_MS = 16_000
/** A refusal comes quickly. Calls sent before the last of a wave could be refused would all be refused with it. */
const WAVE_ANSWERED_MS = 100
/** A wave has two extra calls. With only one, a token bucket often accepts a whole wave, and then refuses most of the larger round that follows. */
const EXTRA_IN_WAVE = 2
const LOWERED_TO = 0.75
/** With no success for this long there is no rate to find, and the steps should use up their retries soon. */
const GIVE_UP_PACING_MS = 120_000
const SMALLEST_HOPELESS_WAVE = 8

export class Pace {
  inFlight = 0
  /** Nothing is sent before this time. */
  heldUntil = 0
  lastRefusalAt = -Infinity
  lastSuccessAt = -Infinity
  readonly #most: number
  #limit: number
  /** Since the last hold ended: the calls that were not refused, and the most that were in flight. */
  #accepted = 0
  #peak = 0
  #isHeld = false
  #holdsSinceSuccess = 0
  #leftInWave = Infinity
  #waveAnsweredAt = 0

  constructor(most: number) {
    this.#most = this.#limit = most
  }

  /** When it may next admit a call, unless one ends before. */
  get opensAt(): number {
    return this.#isHeld ? this.heldUntil : this.#waveAnsweredAt
  }

  admits(now: number): boolean {
    if (now < this.opensAt) return false
    if (this.#isHeld) this.#beginWave(now)
    return this.inFlight < this.#limit
  }

  /** Tells whether the call is the last of a wave. */
  began(): boolean {
    this.#accepted++
    this.#peak = Math.max(this.#peak, ++this.inFlight)
    if (--this.#leftInWave > 0) return false
    this.#leftInWave = this.#waveAnsweredAt = Infinity
    return true
  }

  /** The last call of a wave has been sent, or with `hasEnded` is over. */
  waveSent(now: number, hasEnded: boolean): void {
    this.#waveAnsweredAt = Math.min(this.#waveAnsweredAt, hasEnded ? now : now + WAVE_ANSWERED_MS)
  }

  succeeded(now: number): void {
    this.lastSuccessAt = now
    this.#holdsSinceSuccess = 0
    this.#limit = Math.min(this.#limit + 1, this.#most)
  }

  refused(now: number, askedMs: number | undefined): void {
    if (!this.#isHeld) this.#holdsSinceSuccess = this.#isHopeless(now) ? 1 : this.#holdsSinceSuccess + 1
    const ownDelayMs = Math.min(FIRST_HOLD_MS * 2 ** Math.max(this.#holdsSinceSuccess - 1, 0), LONGEST_HOLD_MS)
    this.heldUntil = Math.max(this.heldUntil, now + (askedMs ?? ownDelayMs))
    this.lastRefusalAt = now
    this.#isHeld = true
    this.#accepted--
  }

  #isHopeless(now: number): boolean {
    return now - this.lastSuccessAt > GIVE_UP_PACING_MS
  }

  #beginWave(now: number): void {
    const lowered = Math.ceil(Math.min(this.#limit, 2 * this.#peak) * LOWERED_TO)
    const isAllRefused = this.#accepted <= 0 && this.inFlight === 0 && this.#isHopeless(now)
    const hopedFor = this.#accepted > 0 ? this.#accepted + EXTRA_IN_WAVE : 1
    const wave = isAllRefused ? Math.max(lowered, SMALLEST_HOPELESS_WAVE) : Math.min(hopedFor, lowered)
    this.#leftInWave = Math.max(wave, 1)
    this.#limit = Math.min(this.inFlight + this.#leftInWave, this.#most)
    this.#isHeld = false
    this.#accepted = this.#peak = this.#waveAnsweredAt = 0
  }
}
