import type { NodeOf } from '../../workflows/program.js'
import { type Changes, order, prepareFirst, type StepRules } from '../core/decision.js'
import { fail } from '../core/failing.js'
import { offer } from '../core/gating.js'
import type { Run, State } from '../core/state.js'

/** Gives the step the oldest signal of that name. */
export function* takeSignal(state: State, run: Run, name: string): Changes {
  const [result = null] = state.signals[`/${name}`] ?? []
  yield { type: 'signal.taken', path: run.path, name }
  yield* offer(state, run, { result })
}

export const signal: StepRules<NodeOf<'signal'>> = {
  attempt: prepareFirst,

  *prepared({ state, now }, run, { expiresIn }, { name = '' }) {
    if (state.signals[`/${name}`]?.length) yield* takeSignal(state, run, name)
    else yield order(run, { kind: 'signal', name, until: expiresIn === undefined ? undefined : now + expiresIn })
  },

  *timeUp({ state }, run, { expiresIn }) {
    yield* fail(state, run, { kind: 'expired', message: `No signal came within ${expiresIn} ms.` })
  },
}
