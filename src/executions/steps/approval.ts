import type { NodeOf } from '../../workflows/program.js'
import { createTask, prepareFirst, type StepRules } from '../core/decision.js'
import { fail } from '../core/failing.js'
import { offer } from '../core/gating.js'

const EXPIRED = { decision: 'expired', comment: null, data: null, by: null }

export const approval: StepRules<NodeOf<'approval'>> = {
  attempt: prepareFirst,

  *prepared({ state, now }, run, { expiresIn }, { value }) {
    yield { type: 'step.prepared', path: run.path, prepared: value }
    yield createTask(state, run, { kind: 'approval' }, expiresIn === undefined ? undefined : now + expiresIn)
  },

  *answered({ state }, run, _node, { result = null }) {
    yield* offer(state, run, { result })
  },

  *timeUp({ state }, run, { onExpire, expiresIn }) {
    if (onExpire === 'continue') yield* offer(state, run, { result: { value: EXPIRED } })
    else yield* fail(state, run, { kind: 'expired', message: `Nobody answered within ${expiresIn} ms.` })
  },
}
