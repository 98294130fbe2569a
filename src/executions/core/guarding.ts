// A guarded call's way: its gates, then its approval, then the tool or the lent workflow. It completes with what the
// model is told, whether or not it was made, and fails only to fail its step.
import { mayHaveArrived } from '../../kernel/faults.js'
import { nameLimit } from '../../kernel/limits.js'
import { at } from '../../workflows/graph.js'
import type { Common, GateCheck } from '../../workflows/program.js'
import type { Guard } from '../steps/guarded-call.js'
import { describeChildFailure, startChild } from './children.js'
import { type Changes, createTask, order, type StepRules } from './decision.js'
import { fail } from './failing.js'
import { actionOn, gateFailure, recordVerdicts } from './gating.js'
import { fieldOf, refusalsBy } from './guarded-calls.js'
import type { Answered, Failed } from './inputs.js'
import { bytesOf } from './refs.js'
import { type Run, scopeAt, type State } from './state.js'
import type { Change, Ref, Verdict } from './stored.js'
import { countToolTime } from './tool-rounds.js'

type GuardNode = Common & Guard

function tell({ path, prepared }: Run, content: Ref, isError?: true): Change {
  const fields: [string, Ref][] = [
    ['role', { value: 'tool' }],
    ['toolCallId', fieldOf(prepared, 'id')],
    ['content', content],
  ]
  if (isError) fields.push(['isError', { value: true }])
  const note = fieldOf(prepared, 'note')
  if (note) fields.push(['note', note])
  return { type: 'step.completed', path, result: { fields } }
}

const tellError = (run: Run, message: string): Change => tell(run, { value: message }, true)

function tellUnapproved(run: Run, why: string): Change {
  const lead = run.wasApproved
    ? 'The call was cut off, so it may have been made. It was not made again.'
    : 'The call was not made.'
  return tellError(run, `${lead} ${why}`)
}

/** Orders the rendering of the approval's message. The task opens in `prepared`. */
export const seekApproval = (run: Run): Change => order(run, { kind: 'prepare' })

function* make(state: State, run: Run, { child }: GuardNode): Changes {
  if (child === undefined) yield order(run, { kind: 'request' })
  else yield* startChild(state, run, fieldOf(run.prepared, 'arguments'))
}

function* afterGates(state: State, run: Run, node: GuardNode): Changes {
  if (node.when) yield order(run, { kind: 'test', condition: 'when' })
  else if (node.approval) yield seekApproval(run)
  else yield* make(state, run, node)
}

/** The failed verdicts of the gates that do more than warn. */
export function objectionsAmong(verdicts: Verdict[], gates: GateCheck[]): Verdict[] {
  return verdicts.filter(({ passed }, index) => !passed && at(gates, index).gate.definition.failureAction !== 'warn')
}

/** One approval sends a call once, so one that may have arrived goes back to a person. */
export function* callReturned(state: State, run: Run, { result, elapsedMs, isCutOff }: Answered): Changes {
  if (isCutOff && run.wasApproved) return yield seekApproval(run)
  yield* countToolTime(state, run, elapsedMs)
  yield { type: 'step.completed', path: run.path, result }
}

export function isApprovalSpent({ wasApproved }: Run, { failure }: Failed): boolean {
  return wasApproved === true && mayHaveArrived(failure.kind)
}

export const GUARDING: StepRules<GuardNode> = {
  *attempt({ state }, run, node) {
    if (node.gates.length > 0) yield order(run, { kind: 'check' })
    else yield* afterGates(state, run, node)
  },

  /** Of several gates that fail, the strictest decides: stop, then the model, then a person. */
  *judged({ state }, run, node, { verdicts }) {
    yield* recordVerdicts(run, verdicts)
    const actions = verdicts.map((verdict, index) =>
      verdict.passed ? 'warn' : actionOn(at(node.gates, index), refusalsBy(state, run, verdict)),
    )
    const objecting = verdicts.filter((_verdict, index) => actions[index] !== 'warn')
    // An undo or a `finally` step has nobody to escalate to.
    if (actions.includes('stop') || (run.closing && actions.includes('escalate')))
      return yield* fail(state, run, gateFailure(objecting, ['The tool was not called.']))
    if (!actions.includes('retry'))
      return actions.includes('escalate') ? yield seekApproval(run) : yield* afterGates(state, run, node)

    const gateIds = new Set(verdicts.flatMap(({ gateId }, index) => (actions[index] === 'retry' ? gateId : [])))
    const hints = objecting.flatMap((verdict) => verdict.hints.map((hint) => `\n- ${hint}`))
    yield { type: 'call.refused', path: run.path, gateIds: [...gateIds] }
    yield tellError(run, `The call was not made. Its arguments did not pass a check:${hints.join('')}`)
  },

  *tested({ state }, run, node, needsApproval) {
    if (needsApproval) yield seekApproval(run)
    else yield* make(state, run, node)
  },

  *prepared({ state, now }, run, { approval: { expiresIn } = {} }, { value: message }) {
    yield createTask(state, run, { kind: 'approval', message }, expiresIn === undefined ? undefined : now + expiresIn)
  },

  *answered({ state }, run, node, { by, decision, comment, change }) {
    if (decision === 'reject')
      return yield tellUnapproved(run, `It was rejected by ${by}${comment ? `: ${comment}` : '.'}`)
    yield { type: 'call.approved', path: run.path, arguments: change?.arguments, note: change?.note }
    yield* recordVerdicts(run, change?.verdicts ?? [])
    yield* make(state, run, node)
  },

  *timeUp(_decision, run, { approval }) {
    yield tellUnapproved(run, `Its approval expired: nobody answered within ${approval?.expiresIn} ms.`)
  },

  *childSettled({ state }, run) {
    const child = scopeAt(state, run.path)
    const { result = null, failure } = child.end ?? {}
    if (failure?.overrides === 'everything') return yield* fail(state, run, { ...failure, stepId: undefined })
    if (failure) return yield tellError(run, describeChildFailure(state, child, failure))
    if (bytesOf(result) <= state.limits.resultBytes) return yield tell(run, result)
    yield tellError(run, `The workflow completed, but gave more than ${nameLimit(state.limits, 'resultBytes')}.`)
  },
}
