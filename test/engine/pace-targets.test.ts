// The real queue on a virtual clock, against modelled providers.
import { setImmediate as nextTurn } from 'node:timers/promises'
import t from 'tap'
import type { Clock } from '#src/kernel/clock.js'
import { Fault } from '#src/kernel/faults.js'
import type { Caller } from '#src/tools/caller.js'
import { Lane } from '#src/tools/lane.js'
import { Traffic } from '#src/tools/traffic.js'
import { Dice } from '../support/random.js'

const CALLS = 500
const RETRIES = 2
const RATE = 20

/** Jumps from one timer to the next. */
class VirtualClock implements Clock {
  #now = 1e12
  readonly #timers = new Set<{ time: number; callback: () => void }>()

  now(): number {
    return this.#now
  }

  at(time: number, callback: () => void): () => void {
    const timer = { time, callback }
    this.#timers.add(timer)
    return () => this.#timers.delete(timer)
  }

  sleep(milliseconds: number): Promise<void> {
    return new Promise((resolve) => this.at(this.#now + Math.ceil(milliseconds), resolve))
  }

  /** Until no timer is left. */
  async run(): Promise<void> {
    for (await nextTurn(); this.#timers.size > 0; await nextTurn()) {
      let soonest = Infinity
      for (const { time } of this.#timers) soonest = Math.min(soonest, time)
      this.#now = Math.max(this.#now, soonest)
      for (const timer of [...this.#timers]) if (timer.time <= this.#now && this.#timers.delete(timer)) timer.callback()
    }
  }
}

/** Gives nothing for a call that it accepts, and otherwise what its 429 says. */
type Provider = (now: number, inFlight: number) => { retryAfterMs?: number } | undefined

function windowOf(most: number, lengthMs: number, askFor: (leftMs: number) => number | undefined): Provider {
  let [current, used] = [0, 0]
  return (now) => {
    const index = Math.floor(now / lengthMs)
    if (index !== current) [current, used] = [index, 0]
    return used++ < most ? undefined : { retryAfterMs: askFor(lengthMs - (now % lengthMs)) }
  }
}

function bucket(): Provider {
  let [tokens, filledAt] = [RATE, 0]
  return (now) => {
    ;[tokens, filledAt] = [Math.min(RATE, tokens + ((now - filledAt) * RATE) / 1000), now]
    if (tokens < 1) return {}
    tokens--
    return undefined
  }
}

const TWENTY_A_SECOND: Record<string, () => Provider> = {
  'a window, with `retry-after: 1`': () => windowOf(RATE, 1000, () => 1000),
  'a window, with an exact delay': () => windowOf(RATE, 1000, (leftMs) => leftMs),
  'a token bucket, with no header': bucket,
}
const OTHERS: Record<string, () => Provider> = {
  'a window of a minute, with no header': () => windowOf(100, 60_000, () => undefined),
  'a limit on concurrency': () => (_now, inFlight) => (inFlight < 5 ? undefined : {}),
}

/** Each call is a step with the default retries, which treats a failure's `cost` as the engine does. */
async function simulate(provider: Provider, latencyMs: number, seed: number, count = CALLS) {
  const [clock, dice] = [new VirtualClock(), new Dice(seed)]
  const traffic = new Traffic({
    settings: { failures: 10, cooldown: 30_000, patience: 3_600_000 },
    observer: { called() {}, breakerChanged() {} },
    clock,
  })
  const destination = { peer: { kind: 'provider' as const, name: 'p' }, model: 'p/m', capacity: 64 }
  const [startedAt, phase] = [clock.now(), dice.below(60_000)]
  const tally = { answers: 0, calls: 0, tookMs: 0 }
  let inFlight = 0

  async function call(): Promise<{ fault?: Fault }> {
    tally.calls++
    const refusal = provider(clock.now() + phase, inFlight)
    if (!refusal) inFlight++
    await clock.sleep((refusal ? Math.min(latencyMs, 40) : latencyMs) * (0.8 + 0.4 * dice.next()))
    if (refusal) return { fault: new Fault('rate_limit', 'Too many.', refusal) }
    inFlight--
    return {}
  }

  async function step(index: number): Promise<void> {
    const caller: Caller = {
      workflowId: 'w',
      executionId: String(index),
      patience: 'recovery',
      onHeld() {},
      beforeSend: () => Promise.resolve(),
    }
    const bounds = { timeoutMs: 60_000, signal: new AbortController().signal, caller }
    for (let used = 0; used <= RETRIES;) {
      const { fault } = await traffic.send(destination, bounds, call)
      if (!fault) return void Object.assign(tally, { answers: tally.answers + 1, tookMs: clock.now() - startedAt })
      caller.lastFailure = { at: clock.now(), kind: fault.kind }
      const { cost, retryAfterMs = 0 } = fault.details
      if (cost !== 'free') await clock.sleep(Math.max(1000 * 2 ** used++, retryAfterMs))
    }
  }

  await Promise.all([clock.run(), ...Array.from({ length: count }, (_, index) => step(index))])
  return tally
}

const LATENCIES_MS = [2, 20, 200, 1000, 3000]
const SEEDS = Array.from({ length: Number(process.env.SEEDS ?? 2) }, (_, seed) => seed)

for (const [name, make] of Object.entries({ ...TWENTY_A_SECOND, ...OTHERS })) {
  t.test(name, async (t) => {
    for (const latencyMs of LATENCIES_MS)
      for (const seed of SEEDS) {
        const { answers, calls, tookMs } = await simulate(make(), latencyMs, seed)
        const isWithinTargets = tookMs <= (1.3 * CALLS * 1000) / RATE + latencyMs && calls <= 1.5 * CALLS
        t.ok(
          answers === CALLS && (isWithinTargets || name in OTHERS),
          `latency ${latencyMs} ms, seed ${seed}: ${answers} answers for ${calls} calls in ${tookMs} ms`,
        )
      }
  })
}

t.test('no step runs out of retries while the first answers are on their way', async (t) => {
  for (const [name, make] of Object.entries({ ...TWENTY_A_SECOND, ...OTHERS }))
    t.equal((await simulate(make(), 60_000, 0, 30)).answers, 30, name)
})

t.test('a refusal does not go through the whole queue', async (t) => {
  const reviews = t.capture(Lane.prototype, 'review', Object.getOwnPropertyDescriptor(Lane.prototype, 'review')?.value)
  const { answers, calls } = await simulate(() => ({ retryAfterMs: 0 }), 2, 0)
  t.strictSame([answers, calls], [0, CALLS * (RETRIES + 1)])
  t.ok(reviews.calls.length < 5 * calls, `${reviews.calls.length} reviews`)
})
