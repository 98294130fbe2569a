import type { NodeOf } from '../../workflows/program.js'
import { type Changes, order, prepareFirst, type StepRules } from '../core/decision.js'
import type { Change, Path } from '../core/events.js'
import { fail } from '../core/failing.js'
import { offer } from '../core/gating.js'
import type { Request } from '../core/inputs.js'
import { ROOT, type Run, runAt, type State } from '../core/state.js'

/**
 * The first of `others` that is the execution `scope` itself, else the first that is above or below it, else -1.
 * Children side by side never share a signal: in a loop they all listen under one name, each for its own.
 */
function indexOfNearest(scope: Path, others: Path[]): number {
  if (others.includes(scope)) return others.indexOf(scope)
  return others.findIndex((other) => other.startsWith(`${scope}/`) || scope.startsWith(`${other}/`))
}

/** Gives the step a signal that has been kept, and tells whether there was one for it. */
function* takeSignal(state: State, run: Run, name: string): Generator<Change, boolean, void> {
  const kept = state.signals[`/${name}`] ?? []
  const addresses = kept.map(({ to = ROOT }) => to)
  const index = indexOfNearest(run.scope, addresses)
  const taken = kept[index]
  if (!taken) return false
  yield { type: 'signal.taken', path: run.path, name, index: index || undefined }
  yield* offer(state, run, { result: taken.value })
  return true
}

export function* receiveSignal(state: State, { name, value, to, bytes }: Request & { type: 'signal' }): Changes {
  yield { type: 'signal.received', path: ROOT, name, value, to, bytes }
  const listeners = (state.listeners[`/${name}`] ?? []).map((path) => runAt(state, path))
  const scopes = listeners.map(({ scope }) => scope)
  const listener = listeners[indexOfNearest(to ?? ROOT, scopes)]
  if (listener) yield* takeSignal(state, listener, name)
}

export const signal: StepRules<NodeOf<'signal'>> = {
  attempt: prepareFirst,

  *prepared({ state, now }, run, { expiresIn }, { name = '' }) {
    const cameEarly = yield* takeSignal(state, run, name)
    if (!cameEarly)
      yield order(run, { kind: 'signal', name, until: expiresIn === undefined ? undefined : now + expiresIn })
  },

  *timeUp({ state }, run, { expiresIn }) {
    yield* fail(state, run, { kind: 'expired', message: `No signal came within ${expiresIn} ms.` })
  },
}
