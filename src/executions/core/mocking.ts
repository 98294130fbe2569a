// Keeps a suite's run from acting on the world. Every change that its rules make passes through here, so no type of
// step needs to know of suites: an order that would call, ask or wait becomes a mock's, or the case's failure.
import { quote } from '../../kernel/wording.js'
import { mockOf } from '../../suites/cases.js'
import type { Node } from '../../workflows/program.js'
import { itemAround, keyOfStep, trialAt, usesOf } from './cases.js'
import { type Decision, order } from './decision.js'
import { nodeOf, type Run, runAt, type State } from './state.js'
import type { Change, Failure, Task, Work } from './stored.js'

/** The failure for a missing mock. No `onError` or loop excuses it, so it fails its case. */
const unmocked = (message: string): Failure => ({ kind: 'aborted', message, overrides: 'everything' })
export const isUnmocked = ({ kind, overrides }: Failure): boolean => kind === 'aborted' && overrides === 'everything'

function failFor({ path }: Run, message: string): Change {
  return { type: 'step.failed', path, failure: unmocked(message), isExcused: false }
}

/** Orders the first of `keys` that the run's case has a mock for. */
function orderMock(state: State, run: Run, keys: string[], task?: Task): Change | undefined {
  const { suite, given } = trialAt(state.program, itemAround(state, run)?.index ?? 0)
  const key = keys.find((each) => mockOf(suite, given, each))
  if (key === undefined) return undefined
  const made = run.turns.filter(({ kind }) => kind === 'tools').length
  const round = mockOf(suite, given, key)?.toolCalls?.[made] ? made : undefined
  return order(run, { kind: 'mock', key, serial: usesOf(state, run, key), task, round })
}

function insteadOfCall(state: State, run: Run, change: Change): Change {
  const node = nodeOf(state, run)
  const step = keyOfStep(state, run)
  const tool = node.type === 'tool' ? `${node.server}/${node.tool}` : run.callee
  const isOfModel = run.part === 'toolCall' || run.part === 'guardedCall'
  if (node.type === 'check') {
    // A gate's check is part of the test, so it is made unless it has a mock.
    const gate = `${step}/${node.gateId}`
    return orderMock(state, run, [`${gate}/${node.requirementId}`, gate]) ?? change
  }
  // A model's call of a tool that does not exist goes nowhere.
  if (isOfModel && tool === undefined) return change
  const keys = [...(isOfModel ? [] : [step]), ...(tool === undefined ? [] : [tool])]
  const mock = run.closing === 'undo' ? undefined : orderMock(state, run, keys)
  if (mock ?? run.closing) return mock ?? order(run, { kind: 'mock', serial: 0 })

  const { live = [] } = state.program.suite?.definition ?? {}
  if (live.some((each) => each === tool || `${step}/`.startsWith(`${each}/`))) return change
  const subject = isOfModel
    ? `The model of ${quote(step)} called ${quote(tool ?? '')}, which`
    : `The step ${quote(step)}`
  return failFor(run, `${subject} has no mock, so no call was made. Give it one, or list it under \`live\`.`)
}

/** The id of any step but an approval or a gate is taken by the mock of its own answer. */
export function keyOfTask(step: string, { type }: Node, { kind }: Task): string {
  return type === (kind === 'approval' ? 'approval' : 'gate') ? step : `${step}/${kind}`
}

function insteadOfTask(state: State, run: Run, task: Task): Change {
  if (run.part === 'judge') return failFor(run, 'It has no model. Give it a `model`, or configure a `defaultModel`.')
  const step = keyOfStep(state, run)
  if (task.kind === 'prompt')
    return orderMock(state, run, [step]) ?? failFor(run, `The step ${quote(step)} has no model and no mock.`)
  const key = keyOfTask(step, nodeOf(state, run), task)
  const message = `The ${task.kind} of the step ${quote(step)} has no mock. Give it one under ${quote(key)}.`
  return orderMock(state, run, [key], task) ?? failFor(run, message)
}

function insteadOfWork({ state, now }: Decision, run: Run, work: Work, change: Change): Change {
  const { type } = nodeOf(state, run)
  const ownMock = (): Change | undefined =>
    run.closing === 'undo' ? undefined : orderMock(state, run, [keyOfStep(state, run)])
  switch (work.kind) {
    case 'timer':
      return order(run, { ...work, until: now })
    case 'request':
      return insteadOfCall(state, run, change)
    case 'signal':
      return ownMock() ?? failFor(run, `The step ${quote(keyOfStep(state, run))} waits for a signal, and has no mock.`)
    case 'measure':
    case 'ask':
      return (type === 'prompt' && ownMock()) || change
    case 'prepare':
      return ((type === 'workflow' || type === 'transform') && ownMock()) || change
    default:
      return change
  }
}

export function underMocks(decision: Decision, change: Change): Change {
  const { state } = decision
  if (change.type === 'task.created') return insteadOfTask(state, runAt(state, change.path), change.task)
  return change.type === 'work.ordered'
    ? insteadOfWork(decision, runAt(state, change.path), change.work, change)
    : change
}

/** A loop whose items take their answers from a list must take them in order. */
export function takesMocksInTurn(state: State, loop: Run): boolean {
  const item = state.program.suite && itemAround(state, loop)
  if (!item) return false
  const { suite, given } = trialAt(state.program, item.index ?? 0)
  return [suite, given].some(({ mocks = {} }) => Object.values(mocks).some(({ results }) => results))
}
