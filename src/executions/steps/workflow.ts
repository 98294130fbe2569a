import { quote } from '../../kernel/wording.js'
import type { NodeOf } from '../../workflows/program.js'
import { order, prepareFirst, type StepRules } from '../core/decision.js'
import { fail, pastLimit } from '../core/failing.js'
import { offer } from '../core/gating.js'
import { childIdOf } from '../core/ids.js'
import { flowOf, ROOT, scopeAt } from '../core/state.js'

export const workflow: StepRules<NodeOf<'workflow'>> = {
  attempt: prepareFirst,

  *prepared({ state }, run, _node, { value: inputs }) {
    if (scopeAt(state, run.scope).depth >= state.limits.workflowDepth) {
      return yield* fail(state, run, pastLimit(state, 'The workflows are nested deeper than', 'workflowDepth'))
    }
    const executionId = childIdOf(scopeAt(state, ROOT).executionId, state.counts.children + 1)
    yield order(run, { kind: 'children' })
    yield { type: 'execution.started', path: run.path, executionId, inputs }
  },

  *childSettled({ state }, run) {
    const child = scopeAt(state, run.path)
    const { result = null, failure } = child.end ?? {}
    if (!failure) return yield* offer(state, run, { result })
    const { kind, message, stepId, overrides } = failure
    if (overrides === 'everything') return yield* fail(state, run, { kind, message, overrides })
    const place = `The workflow ${quote(flowOf(state, child).id)} failed${stepId === undefined ? '' : ` at its step ${quote(stepId)}`}`
    // A child's own budget is its own affair, but a person's refusal is not.
    yield* fail(state, run, {
      kind: 'child_failed',
      message: `${place} (${kind}). ${message}`,
      overrides: kind === 'limit_exceeded' ? undefined : overrides,
    })
  },
}
