// Timing, and the verdict on each figure.
export const misses = []

export function quantile(values, share) {
  return values.toSorted((a, b) => a - b)[Math.round(share * (values.length - 1))]
}
export const median = (values) => quantile(values, 0.5)
export const short = (value) => Number(value.toPrecision(3)).toLocaleString('en', { maximumFractionDigits: 3 })

/** The median, and the least and the most. */
export const spread = (values) =>
  `${short(median(values))} (${short(Math.min(...values))} to ${short(Math.max(...values))})`

/** Does `work` `rounds` times, `inFlight` at once. Gives each one's milliseconds, and those of the whole. */
export async function time(rounds, inFlight, work) {
  const times = []
  let next = 0
  async function worker() {
    while (next < rounds) {
      const start = performance.now()
      await work(next++)
      times.push(performance.now() - start)
    }
  }
  const start = performance.now()
  await Promise.all(Array.from({ length: inFlight }, worker))
  return { times, elapsedMs: performance.now() - start }
}

export function show(name, figure) {
  console.log(`  ${name.padEnd(48)} ${figure}`)
}

export function judge(name, value, { atLeast = -Infinity, atMost = Infinity }) {
  const holds = value >= atLeast && value <= atMost
  if (!holds) misses.push(name)
  show(
    name,
    `${short(value)}, and must be ${atMost === Infinity ? `at least ${atLeast}` : `at most ${atMost}`}${holds ? '' : '  MISSED'}`,
  )
}
