// The heap that an execution holds in a cache.
import { heapBytesOf, heapBytesOfConstant } from '../kernel/cache.js'
import type { State } from './core/state.js'

const measured = new WeakMap<object, { events: number; bytes: number }>()

/**
 * Weighs something that grows with a log. It is walked each time the log has doubled, and scaled in between, so that
 * weighing it after every commit stays linear.
 */
export function bytesOfGrowing(holder: object, events: number, contents: () => unknown): number {
  let last = measured.get(holder)
  if (!last || events >= 2 * last.events)
    measured.set(holder, (last = { events: Math.max(events, 1), bytes: heapBytesOf(contents()) }))
  return last.bytes * Math.max(events / last.events, 1)
}

/** Counts the program and the setup too, since a cached state keeps them alive. */
export function bytesOfState(state: State): number {
  const { program, setup, limits: _limits, ...growing } = state
  return (
    heapBytesOfConstant(program) +
    heapBytesOfConstant(setup) +
    bytesOfGrowing(state, state.counts.events, () => growing)
  )
}

/** Only long logs are cached. A short one is replayed in a fraction of a millisecond, and would push the long ones out. */
export const isWorthKeeping = (events: number): boolean => events >= 200
