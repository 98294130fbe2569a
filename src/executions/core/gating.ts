// Between a step's answer and its completion stand its gates.
import { nameLimit } from '../../kernel/limits.js'
import { quote } from '../../kernel/wording.js'
import { at } from '../../workflows/graph.js'
import type { GateCheck } from '../../workflows/program.js'
import { type Changes, createTask, type Decision, order } from './decision.js'
import { fail } from './failing.js'
import type { Answered, Judged, TaskAnswer } from './inputs.js'
import { bytesOf, isAssembled } from './refs.js'
import { correctionTarget, rejectionOf, repairTargets, startRepair, whyUnrepaired } from './repair.js'
import { attemptAfter } from './retries.js'
import { nodeOf, type Run, type State } from './state.js'
import type { Failure, Task, Verdict } from './stored.js'

const DEFAULT_REPAIRS = 2

/** The step has a result. It is the step's only once its gates agree. */
export function* offer(state: State, run: Run, { result, answer, response }: Answered): Changes {
  const { path } = run
  const node = nodeOf(state, run)
  // A result that is put together from others, as a loop's is, stores nothing new. `executionBytes` has bounded them.
  if (node.type !== 'result' && !isAssembled(result) && bytesOf(result) > state.limits.resultBytes) {
    const message = `The result has ${bytesOf(result)} bytes, more than ${nameLimit(state.limits, 'resultBytes')}.`
    return yield* fail(state, run, { kind: 'limit_exceeded', message })
  }
  const isGated = node.gates.length > 0
  if (isGated || 'models' in node || response) yield { type: 'step.answered', path, result, answer, response }
  yield isGated ? order(run, { kind: 'check' }) : { type: 'step.completed', path, result }
}

export function describeVerdict({ gateId, passed, overallScore }: Verdict): string {
  return `The gate ${quote(gateId)} ${passed ? 'passed' : 'failed'}, with a score of ${Number(overallScore.toFixed(3))}.`
}

export function gateFailure(verdicts: Verdict[], notes: string[] = []): Failure {
  const sentences = verdicts.map((verdict) => `${describeVerdict(verdict)} ${verdict.hints.join(' ')}`)
  const hints = verdicts.flatMap((verdict) => verdict.hints)
  return { kind: 'gate_failed', message: [...sentences, ...notes].join(' '), hints }
}

function canRepair(state: State, run: Run): boolean {
  const node = nodeOf(state, run)
  return node.type === 'gate' ? repairTargets(state, run, node.reach).length > 0 : node.type === 'prompt'
}

type Action = 'stop' | 'warn' | 'escalate' | 'retry'

/** What follows when the gate fails, after it has asked for `retriesUsed` retries. */
export function actionOn({ gate }: GateCheck, retriesUsed: number): Action {
  const { failureAction = 'stop', retryPolicy, onExhausted = 'stop' } = gate.definition
  if (failureAction !== 'retry') return failureAction
  return retriesUsed < (retryPolicy?.maxRetries ?? DEFAULT_REPAIRS) ? 'retry' : onExhausted
}

function actionOf(state: State, run: Run, index: number): Action {
  return actionOn(at(nodeOf(state, run).gates, index), canRepair(state, run) ? (run.repairsUsed[index] ?? 0) : Infinity)
}

function* repair(decision: Decision, run: Run, gates: number[], failed: Verdict[]): Changes {
  const { state, now } = decision
  const node = nodeOf(state, run)
  const delayMs = Math.max(...gates.map((index) => at(node.gates, index).gate.definition.retryPolicy?.retryDelay ?? 0))
  const retrying = { type: 'step.retrying', path: run.path, failure: gateFailure(failed), delayMs, gates } as const
  if (node.type === 'gate') {
    yield retrying
    if (delayMs > 0) yield order(run, { kind: 'timer', until: now + delayMs, next: 'repair' })
    else yield* startRepair(state, run, node.reach)
    return
  }
  yield { ...retrying, rejection: rejectionOf(run, failed) }
  yield* attemptAfter(decision, run, delayMs)
}

export function* recordVerdicts({ path }: Run, verdicts: Verdict[]): Changes {
  for (const [index, verdict] of verdicts.entries()) yield { type: 'gate.evaluated', path, index, verdict }
}

/** Of several gates that fail, the strictest decides: stop, then repair, then a person. */
export function* applyVerdicts(decision: Decision, run: Run, { verdicts, contents, summary }: Judged): Changes {
  const { state } = decision
  const { path } = run
  const node = nodeOf(state, run)
  if (summary !== undefined) yield { type: 'step.answered', path, result: summary }
  yield* recordVerdicts(run, verdicts)

  // A gate that passes holds nothing back, just as one that only warns.
  const actions = verdicts.map(({ passed }, index) => (passed ? 'warn' : actionOf(state, run, index)))
  const gatesThat = (action: string): number[] => actions.flatMap((each, index) => (each === action ? index : []))
  const objecting = verdicts.filter((_verdict, index) => actions[index] !== 'warn')
  const [escalating] = gatesThat('escalate')
  if (actions.includes('stop')) return yield* fail(state, run, gateFailure(objecting, whyUnrepaired(state, run)))
  if (actions.includes('retry')) return yield* repair(decision, run, gatesThat('retry'), objecting)
  if (escalating === undefined) return yield { type: 'step.completed', path, result: run.result }

  const target = node.type === 'gate' ? correctionTarget(state, run, node.reach)?.path : path
  const shown = { content: contents[escalating] ?? run.result, report: at(verdicts, escalating).report }
  yield createTask(state, run, { kind: 'escalation', ...shown, hints: objecting.flatMap(({ hints }) => hints), target })
}

/** A person's word is final: what they approve or correct is not judged again. */
export function* escalationApproved(
  run: Run,
  { target }: Task & { kind: 'escalation' },
  { result }: TaskAnswer,
): Changes {
  if (target !== undefined && result !== undefined) yield { type: 'step.corrected', path: target, result }
  yield { type: 'step.completed', path: run.path, result: run.result }
}
