// Which step a signal goes to.
import { byValue } from './by-value.js'
import type { Changes } from './decision.js'
import { offer } from './gating.js'
import type { Request } from './inputs.js'
import { ROOT, type Run, runAt, type State } from './state.js'
import type { Change, Path } from './stored.js'

/**
 * The first of `others` that is in the execution `scope` itself, else the first that is above or below it, else -1.
 * Children side by side never share a signal: in a loop they all listen under one name, each for its own.
 */
function indexOfNearest<Other>(scope: Path, others: Other[], scopeOf: (other: Other) => Path): number {
  const own = others.findIndex((other) => scopeOf(other) === scope)
  if (own !== -1) return own
  return others.findIndex((other) => scopeOf(other).startsWith(`${scope}/`) || scope.startsWith(`${scopeOf(other)}/`))
}

/** Gives the step a signal that has been kept, and tells whether there was one for it. */
export function* takeSignal(state: State, run: Run, name: string): Generator<Change, boolean, void> {
  const kept = state.signals[`/${name}`] ?? []
  // One that a fork took over was sent to an item's child, and follows that item to its new position.
  const named = (path: Path): Path => (state.setup.fork ? byValue(state, path) : path)
  const index = indexOfNearest(named(run.scope), kept, ({ to = ROOT }) => named(to))
  const taken = kept[index]
  if (!taken) return false
  yield { type: 'signal.taken', path: run.path, name, index: index || undefined }
  yield* offer(state, run, { result: taken.value })
  return true
}

export function* receiveSignal(state: State, request: Request & { type: 'signal' }): Changes {
  const { name, value, to, bytes, idempotency } = request
  yield { type: 'signal.received', path: ROOT, name, value, to, bytes, idempotency }
  const listeners = state.listeners[`/${name}`] ?? []
  const listener = listeners[indexOfNearest(to ?? ROOT, listeners, (path) => runAt(state, path).scope)]
  if (listener) yield* takeSignal(state, runAt(state, listener), name)
}
