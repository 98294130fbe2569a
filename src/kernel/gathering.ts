import { setImmediate as nextTurn } from 'node:timers/promises'

let gathering: Promise<void> | undefined

/**
 * Resolves once the event loop has read all its sockets, for all who have asked by then. They go on side by side, one
 * `await` at a time, so that each piece of code runs for all of them while the processor has it cached.
 */
export function gatherWithOthers(): Promise<void> {
  return (gathering ??= nextTurn().then(() => (gathering = undefined)))
}
