// Waits on an execution for a caller who wants only its answer.
import type { Standstill } from '../drop-in/replies.js'
import { ROOT, scopeAt, type State, statusOf } from './core/state.js'
import type { Started } from './driver.js'
import type { Readings } from './readings.js'
import type { Values } from './values.js'

async function standstillOf(state: State, values: Values): Promise<Standstill> {
  const { executionId, end, usage, startedAt } = scopeAt(state, ROOT)
  if (!end) return { status: 'attended', taskId: Object.keys(state.tasks)[0], pauseMessage: state.pause?.message }
  if (end.status !== 'completed') return { status: 'failed', failure: end.failure }
  const [result] = await values.readerFor(executionId)([end.result ?? null])
  return { status: 'completed', result, usage, startedAt }
}

/** A wait for a timer, a signal or a place in the queue needs nobody. */
function hasEndedOrNeedsPerson(state: State): boolean {
  const root = scopeAt(state, ROOT)
  const status = statusOf(state, root)
  return root.end !== undefined || status === 'paused' || (status === 'waiting' && Object.keys(state.tasks).length > 0)
}

/** Resolves once the execution has ended or needs a person, and with nothing if `signal` aborts first. */
export async function awaitAnswer(
  { executionId, ended }: Started,
  signal: AbortSignal,
  { readings, values }: { readings: Readings; values: Values },
): Promise<Standstill | undefined> {
  if (ended) return standstillOf(ended, values)
  const follower = readings.follow(executionId)
  follower.closeOn(signal)
  try {
    while (!follower.isClosed) {
      const standstill = await follower.look(({ state }) =>
        hasEndedOrNeedsPerson(state) ? standstillOf(state, values) : undefined,
      )
      if (standstill) return standstill
      await follower.news()
    }
    return undefined
  } finally {
    follower.close()
  }
}
