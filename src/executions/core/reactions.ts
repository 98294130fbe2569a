// What follows from an event. Each reaction runs after the rule that made the event has finished, and looks at the
// state as it is by then. That keeps rules from calling each other, and a long chain of skips off the call stack.
import { nodeTypeOf } from '../steps/index.js'
import { goOnClosing, isWindingDown } from './closing.js'
import { consultantSettled } from './consulting.js'
import type { Changes, Decision } from './decision.js'
import { drain, endScope } from './failing.js'
import { consider, openReady } from './ordering.js'
import { flowOf, isDone, nodeOf, placeOf, type Run, runAt, scopeAt } from './state.js'
import type { Change, PartKind } from './stored.js'
import { toolSettled } from './tool-rounds.js'

function* startSteps(decision: Decision, path: string): Changes {
  const scope = scopeAt(decision.state, path)
  yield* openReady(decision, scope, flowOf(decision.state, scope).places.keys())
}

/** Takes a run on from `status`, unless something else has happened to it meanwhile. */
function* goOn(decision: Decision, run: Run, status: Run['status']): Changes {
  if (run.status !== status || run.work) return
  const node = nodeOf(decision.state, run)
  yield* status === 'opened' ? consider(decision, run) : nodeTypeOf(node).rules.attempt(decision, run, node)
}

function* tellParent(decision: Decision, parent: Run | undefined): Changes {
  if (parent?.work?.kind !== 'children') return yield* drain(decision.state, parent)
  const node = nodeOf(decision.state, parent)
  yield* nodeTypeOf(node).rules.childSettled?.(decision, parent, node) ?? []
}

/** What a step does when one of its parts has settled. */
const PART_SETTLED: Record<Exclude<PartKind, 'undo'>, (decision: Decision, owner: Run, part: Run) => Changes> = {
  item: tellParent,
  judge: consultantSettled,
  check: consultantSettled,
  toolCall: toolSettled,
  guardedCall: toolSettled,
}

function* afterSettling(decision: Decision, run: Run): Changes {
  const { state } = decision
  const { type } = nodeOf(state, run)
  const scope = scopeAt(state, run.scope)
  // A repair may have reset the run since it settled.
  if (state.runs[run.path] !== run) return
  if (run.part === 'undo' || isWindingDown(state, run)) {
    yield* drain(state, state.runs[run.parent])
    return yield* goOnClosing(state, run.scope)
  }
  if (scope.end || run.status === 'cancelled') return
  if (run.part) return yield* PART_SETTLED[run.part](decision, runAt(state, run.parent), run)

  const place = placeOf(state, run)
  if (run.failure && !isDone(run)) {
    const failure = type === 'result' ? run.failure : { ...run.failure, stepId: place.stepId }
    yield* endScope(state, scope, { status: 'failed', failure })
  } else if (type === 'result') {
    yield* endScope(state, scope, { status: 'completed', result: run.result, response: run.response })
  } else {
    yield* openReady(decision, scope, place.unblocks)
  }
}

export function reactionTo(decision: Decision, { type, path }: Change): Changes | undefined {
  const { state } = decision
  switch (type) {
    case 'execution.started':
    case 'execution.admitted':
      return state.isQueued ? undefined : startSteps(decision, path)
    case 'execution.closing':
      return goOnClosing(state, path)
    case 'undo.unknown':
      return goOnClosing(state, runAt(state, path).scope)
    case 'execution.completed':
    case 'execution.failed':
    case 'execution.cancelled':
      return tellParent(decision, state.runs[path])
    case 'step.opened':
      return goOn(decision, runAt(state, path), 'opened')
    case 'step.started':
    case 'attempt.started':
      return goOn(decision, runAt(state, path), 'running')
    case 'step.completed':
    case 'step.copied':
    case 'step.edited':
    case 'step.failed':
    case 'step.skipped':
    case 'step.cancelled':
      return afterSettling(decision, runAt(state, path))
    case 'step.reset': {
      const run = runAt(state, path)
      return openReady(decision, scopeAt(state, run.scope), [nodeOf(state, run).position])
    }
    default:
      return undefined
  }
}
