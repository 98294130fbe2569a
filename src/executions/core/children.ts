// What a `workflow` step and a lent workflow's call do alike with their child.
import { quote } from '../../kernel/wording.js'
import { type Changes, order } from './decision.js'
import { fail, pastLimit } from './failing.js'
import { childIdOf } from './ids.js'
import { flowOf, ROOT, type Run, type Scope, scopeAt, type State } from './state.js'
import type { Failure, Ref } from './stored.js'

export function* startChild(state: State, run: Run, inputs: Ref): Changes {
  if (scopeAt(state, run.scope).depth >= state.limits.workflowDepth)
    return yield* fail(state, run, pastLimit(state, 'The workflows are nested deeper than', 'workflowDepth'))
  const executionId = childIdOf(scopeAt(state, ROOT).executionId, state.counts.children + 1)
  yield order(run, { kind: 'children' })
  yield { type: 'execution.started', path: run.path, executionId, inputs }
}

export function describeChildFailure(state: State, child: Scope, { kind, message, stepId }: Failure): string {
  const where = stepId === undefined ? '' : ` at its step ${quote(stepId)}`
  return `The workflow ${quote(flowOf(state, child).id)} failed${where} (${kind}). ${message}`
}
