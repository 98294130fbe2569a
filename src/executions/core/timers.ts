import { nodeTypeOf } from '../steps/index.js'
import type { Changes, Decision } from './decision.js'
import { endScope } from './failing.js'
import { startRepair } from './repair.js'
import { attemptAgain } from './retries.js'
import { nodeOf, ROOT, type Run, runAt, scopeAt, type State } from './state.js'

/** When the execution's `timeout` runs out, if its clock is running. */
function deadlineOf({ setup: { timeoutMs }, clock, scopes }: State): number {
  if (timeoutMs === undefined || clock.since === undefined || scopes[ROOT]?.closing) return Infinity
  return clock.since + timeoutMs - clock.spentMs
}

/** When the execution next needs a `tick`. */
export function wakeTimeOf(state: State): number | undefined {
  const soonest = Math.min(state.timers[0]?.until ?? Infinity, deadlineOf(state))
  return Number.isFinite(soonest) ? soonest : undefined
}

function* timeUp(decision: Decision, run: Run): Changes {
  const { state } = decision
  const { path, work } = run
  const node = nodeOf(state, run)
  if (work?.kind === 'timer' && work.next === 'attempt') return yield* attemptAgain(decision, run)
  if (work?.kind === 'timer' && work.next === 'repair' && node.type === 'gate')
    return yield* startRepair(state, run, node.reach)
  yield work?.kind === 'task'
    ? { type: 'task.closed', path, task: work.task }
    : { type: 'work.finished', path, bytes: 0 }
  yield* nodeTypeOf(node).rules.timeUp?.(decision, run, node) ?? []
}

/** Fires the timer or the timeout that is due first. A `tick` repeats this until none is due. */
export function nextDue(decision: Decision): Changes | undefined {
  const { state, now } = decision
  const [timer] = state.timers
  if ((wakeTimeOf(state) ?? Infinity) > now) return undefined
  if (timer && timer.until <= deadlineOf(state)) return timeUp(decision, runAt(state, timer.path))
  const message = `The execution ran for longer than its timeout of ${state.setup.timeoutMs} ms.`
  return endScope(state, scopeAt(state, ROOT), { status: 'failed', failure: { kind: 'timeout', message } })
}
