// What clients ask of an execution: answers, signals, pause, resume and cancel.
import type { ErrorCode } from '../../kernel/errors.js'
import { nameLimit } from '../../kernel/limits.js'
import { quote } from '../../kernel/wording.js'
import { actOnAnswer } from './answers.js'
import type { Changes, Decision } from './decision.js'
import { abort, CANCELLED, endScope } from './failing.js'
import { parseTaskId } from './ids.js'
import type { Request, TaskAnswer } from './inputs.js'
import { consider } from './ordering.js'
import { attemptAgain } from './retries.js'
import { receiveSignal } from './signals.js'
import { openPathsOf, openTask, ROOT, type Run, runAt, type Scope, scopeAt, type State } from './state.js'
import type { Task } from './stored.js'

export interface Refusal {
  code: ErrorCode
  message: string
}

export function whyClosed(state: State, taskId: string): Refusal {
  const { number } = parseTaskId(taskId)
  if (!(number >= 1 && number <= state.counts.tasks))
    return { code: 'NOT_FOUND', message: `There is no task ${quote(taskId)}.` }
  return {
    code: 'CONFLICT',
    message: `The task ${quote(taskId)} is no longer open: it was answered, it expired, or its step has ended.`,
  }
}

function whyEnded({ end, executionId }: Scope): Refusal | undefined {
  return (
    end && {
      code: 'INVALID_OPERATION',
      message: `The execution ${quote(executionId)} has already ended, as ${end.status}.`,
    }
  )
}

/** The digest of the body that was sent under the request's idempotency key before. */
function earlierBodyOf(state: State, request: Request): string | undefined {
  return request.type === 'signal' && request.idempotency ? state.signalKeys[request.idempotency.key] : undefined
}

/** Why the request cannot be taken. A repeat of one that was taken is not refused, and does nothing. */
export function refusalOf(state: State, request: Request): Refusal | undefined {
  if (request.type === 'answer' && !state.tasks.has(request.taskId)) return whyClosed(state, request.taskId)
  const earlier = earlierBodyOf(state, request)
  if (earlier && request.type === 'signal') {
    const message = 'This Idempotency-Key was sent with another body. Send that body, or a new key.'
    return earlier === request.idempotency?.request ? undefined : { code: 'CONFLICT', message }
  }
  const ended = whyEnded(scopeAt(state, (request.type === 'signal' && request.to) || ROOT))
  if (ended) return ended
  if (request.type === 'pause' && scopeAt(state, ROOT).closing) {
    const message = 'The execution is ending, and its undos and `finally` steps cannot be paused.'
    return { code: 'INVALID_OPERATION', message }
  }
  if ('bytes' in request && state.counts.bytes + request.bytes > state.limits.executionBytes) {
    return {
      code: 'VALIDATION_FAILED',
      message: `With this, the execution's bytes would pass ${nameLimit(state.limits, 'executionBytes')}.`,
    }
  }
  return undefined
}

function* closeTask(decision: Decision, run: Run, task: Task, answer: TaskAnswer, bytes: number): Changes {
  const { by, decision: ruling, comment, rest } = answer
  yield {
    type: 'task.completed',
    path: run.path,
    task,
    by,
    bytes,
    decision: ruling,
    comment,
    rest: ruling === 'approve' ? rest : undefined,
  }
  yield* actOnAnswer(decision, run, task, answer)
}

function* answerTask(decision: Decision, { taskId, answer, bytes }: Request & { type: 'answer' }): Changes {
  const { state } = decision
  const { by, decision: ruling, rest } = answer
  const others = rest && ruling === 'approve' ? [...state.tasks.keys()] : []
  const answered = openTask(state, taskId)
  if (answered) yield* closeTask(decision, answered.run, answered.work.task, answer, bytes)
  for (const otherId of others) {
    const other = openTask(state, otherId)
    if (other?.work.task.kind === 'confirmation')
      yield* closeTask(decision, other.run, other.work.task, { by, decision: ruling, rest }, 0)
  }
}

function* resume(decision: Decision): Changes {
  const { state } = decision
  yield { type: 'execution.resumed', path: ROOT }
  for (const path of openPathsOf(state)) {
    const run = runAt(state, path)
    if (run.work?.kind === 'resume')
      yield* run.status === 'opened' ? consider(decision, run) : attemptAgain(decision, run)
  }
}

export function* takeRequest(decision: Decision, request: Request): Changes {
  const { state } = decision
  if (refusalOf(state, request) ?? earlierBodyOf(state, request)) return
  const root = scopeAt(state, ROOT)
  switch (request.type) {
    case 'answer':
      return yield* answerTask(decision, request)
    case 'signal':
      return yield* receiveSignal(state, request)
    case 'admit':
      if (state.isQueued) yield { type: 'execution.admitted', path: ROOT }
      return
    case 'pause':
      if (!state.pause) yield { type: 'execution.paused', path: ROOT, reason: 'request' }
      return
    case 'resume':
      if (request.budget) yield { type: 'budget.changed', path: ROOT, budget: { ...root.budget, ...request.budget } }
      if (state.pause) yield* resume(decision)
      return
    case 'cancel':
      return yield* request.undo === false ? abort(state) : endScope(state, root, CANCELLED)
  }
}
