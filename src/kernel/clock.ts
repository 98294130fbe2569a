export interface Clock {
  now(): number
  /** Calls back at `time` or later, never earlier. Returns a function that cancels. */
  at(time: number, callback: () => void): () => void
}

// Node's timers overflow after 24 days and ignore the wall clock, so a long wait is taken in short stretches.
const LONGEST_STRETCH_MS = 60_000

export const systemClock: Clock = {
  now: () => Date.now(),
  at(time, callback) {
    const arm = (): NodeJS.Timeout => setTimeout(check, Math.min(Math.max(time - Date.now(), 0), LONGEST_STRETCH_MS))
    let timer = arm()
    function check(): void {
      if (Date.now() >= time) callback()
      else timer = arm()
    }
    return () => clearTimeout(timer)
  },
}

/** Caches the texts of the last second and millisecond, since many events share them and formatting a date is slow. */
const last = { second: NaN, opening: '', time: NaN, text: '' }

export function isoTime(time: number): string {
  if (time === last.time) return last.text
  const second = Math.floor(time / 1000)
  if (second !== last.second) [last.opening, last.second] = [new Date(second * 1000).toISOString().slice(0, -4), second]
  last.time = time
  return (last.text = `${last.opening}${String(Math.floor(time) - second * 1000).padStart(3, '0')}Z`)
}

/** Gives nothing if `waitMs` pass, or `signal` aborts, before `promise` settles. The work behind it goes on. */
export async function waitAtMost<Value>(
  waitMs: number,
  promise: Promise<Value> | undefined,
  { clock = systemClock, signal }: { clock?: Clock; signal?: AbortSignal } = {},
): Promise<Value | undefined> {
  let giveUp = (): void => {}
  const givenUp = new Promise<undefined>((resolve) => (giveUp = () => resolve(undefined)))
  const cancel = waitMs === Infinity ? undefined : clock.at(clock.now() + waitMs, giveUp)
  if (signal?.aborted) giveUp()
  signal?.addEventListener('abort', giveUp)
  try {
    return await Promise.race([promise, givenUp])
  } finally {
    cancel?.()
    signal?.removeEventListener('abort', giveUp)
  }
}
