// Waits on an execution for the caller who has just started it.
import type { Standstill } from '../drop-in/replies.js'
import { waitAtMost } from '../kernel/clock.js'
import type { Call } from '../kernel/operation.js'
import { ROOT, scopeAt, type State, statusOf } from './core/state.js'
import type { Snapshot, Started } from './driver.js'
import type { Readings } from './readings.js'
import type { ReadValues, Values } from './values.js'

/**
 * Gives what `take` makes of a new execution once it is no longer running, from its driver's memory. If that cannot be
 * had within `waitMs`, it gives nothing, and the log has to be read.
 */
export async function takeWhenStopped<Result>(
  { stopped }: Started,
  call: Pick<Call, 'signal'>,
  waitMs: number,
  take: (snapshot: Snapshot) => Result,
): Promise<Result | undefined> {
  // One that stopped in its first commit needs neither a timer nor the call's signal.
  let snapshot = await Promise.race([stopped, Promise.resolve(undefined)])
  if (stopped && !snapshot && waitMs > 0) snapshot = await waitAtMost(waitMs, stopped, { signal: call.signal })
  return snapshot && snapshot.state.counts.events === snapshot.committedEvents ? take(snapshot) : undefined
}

async function standstillOf(state: State, read: ReadValues): Promise<Standstill> {
  const { end, usage, startedAt } = scopeAt(state, ROOT)
  if (!end) return { status: 'attended', taskId: state.tasks.keys().next().value, pauseMessage: state.pause?.message }
  if (end.status !== 'completed') return { status: 'failed', failure: end.failure }
  const [result] = await read([end.result ?? null])
  return { status: 'completed', result, usage, startedAt }
}

/** A wait for a timer, a signal or a place in the queue needs nobody. */
function hasEndedOrNeedsPerson(state: State): boolean {
  const root = scopeAt(state, ROOT)
  const status = statusOf(state, root)
  return root.end !== undefined || status === 'paused' || (status === 'waiting' && state.tasks.size > 0)
}

/** Resolves once the execution has ended or needs a person, and with nothing if `signal` aborts first. */
export async function awaitAnswer(
  started: Started,
  signal: AbortSignal,
  { readings, values }: { readings: Readings; values: Values },
): Promise<Standstill | undefined> {
  const { executionId } = started
  const take = (state: State, read: ReadValues): Promise<Standstill> | undefined =>
    hasEndedOrNeedsPerson(state) ? standstillOf(state, read) : undefined
  const taken = await takeWhenStopped(started, { signal }, Infinity, ({ state, read }) => take(state, read))
  if (taken) return taken
  const follower = readings.follow(executionId)
  follower.closeOn(signal)
  try {
    while (!follower.isClosed) {
      const standstill = await follower.look(({ state }) => take(state, values.readerFor(executionId)))
      if (standstill) return standstill
      await follower.news()
    }
    return undefined
  } finally {
    follower.close()
  }
}
