import type { Evaluation } from '../../gates/schema.js'
import { isoTime } from '../../kernel/clock.js'
import type { JsonObject } from '../../kernel/json.js'
import { addUsage, NO_USAGE } from '../../models/usage.js'
import { isInternal } from '../../workflows/program.js'
import { messagesOf, withoutOrigins } from '../commands/conversation.js'
import { type Conversation, conversationOf } from '../core/bindings.js'
import { askingOf } from '../core/models.js'
import { nodeOf, placeOf, type Run, type Scope, scopeAt, type State } from '../core/state.js'
import type { Event, Failure, Path, Ref, Reviewer } from '../core/stored.js'
import type { Attempt } from '../attempt-schema.js'
import type { ReadValues } from '../values.js'
import { type CallRecord, describeCalls, modelAskedBy, modelBehind, noteCalls } from './calls.js'
import { stepStatusOf } from './execution.js'
import { judgedBy, turnedDownBy } from './judged.js'
import { describeFailure, describePlace, visibleRun } from './places.js'
import { describeToolCalls, noteToolCalls, type ToolCallRecord } from './tool-calls.js'

interface AttemptRecord {
  attempt: Omit<
    Attempt,
    'messages' | 'answer' | 'reasoning' | 'toolCalls' | 'evaluations' | 'calls' | 'corrected' | 'judged'
  >
  correction?: { reviewer: Reviewer; result: Ref }
  /** For a gate step: the results that it judged, as they were when the attempt began. */
  judged: { stepId: string; result: Ref }[]
  asked?: { conversation: Conversation; jsonSchema?: JsonObject }
  answer: Ref
  /** One for each call of the model that thought. */
  thoughts: Ref[]
  reports: Ref[]
  calls: CallRecord[]
  toolCalls: ToolCallRecord[]
}

function noteQuestion(state: State, run: Run, record: AttemptRecord, model: string): void {
  record.attempt.model = model
  record.asked = { conversation: conversationOf(state, run), jsonSchema: askingOf(state, run).jsonSchema }
}

/** A loop fails with the kind of its item's failure, though nobody turned the loop itself down. */
function statusAfter({ kind }: Failure, { reports, attempt }: AttemptRecord): Attempt['status'] {
  if ((kind === 'gate_failed' && reports.length > 0) || attempt.review?.decision === 'reject') return 'rejected'
  return kind === 'expired' ? 'expired' : 'failed'
}

/** Nothing for an event that does not end an attempt. */
function endBy(event: Event, run: Run, record: AttemptRecord): Attempt['status'] | undefined {
  if (event.type === 'step.failed' || event.type === 'step.retrying') return statusAfter(event.failure, record)
  if (event.type === 'step.cancelled') return 'cancelled'
  return event.type === 'step.completed' ? (run.corrected ? 'corrected' : (run.outcome ?? 'completed')) : undefined
}

function note(state: State, run: Run, record: AttemptRecord, event: Event): void {
  const { attempt } = record
  const model = modelAskedBy(state, run, event)
  if (model !== undefined) noteQuestion(state, run, record, model)
  if (event.type === 'work.finished' && event.reasoning) record.thoughts.push(event.reasoning)
  if (event.type === 'step.answered') record.answer = event.answer ?? event.result
  if (event.type === 'step.completed') record.answer ??= event.result
  if (event.type === 'attempt.failed') record.answer = event.answer ?? record.answer
  if (event.type === 'gate.evaluated') record.reports.push(event.verdict.report)
  // A deferred call is made again within the attempt, which has not failed.
  if ('failure' in event && event.type !== 'work.deferred' && !attempt.error) {
    attempt.error = describeFailure(event.failure)
    attempt.model = modelBehind(record.calls, event.failure) ?? attempt.model
  }
  if (event.type === 'task.completed' && event.decision)
    attempt.review = { by: event.by, decision: event.decision, comment: event.comment }
  if (event.type === 'step.corrected' && run.corrected) {
    record.correction = { reviewer: run.corrected, result: event.result }
    attempt.status = 'corrected'
  }
  const status = attempt.endTime ? undefined : endBy(event, run, record)
  if (status) Object.assign(attempt, { status, endTime: isoTime(event.at) })
}

/** Follows a log from its start, and keeps the attempts of the root and of each child, oldest first. */
export class AttemptIndex {
  /** By execution id, and by execution id with a path. */
  readonly lists = new Map<string, AttemptRecord[]>()
  readonly #latest = new Map<Path, AttemptRecord>()

  /** `state` has just had `event` applied. */
  see(state: State, event: Event): void {
    const own = state.runs[event.path]
    // Of a child's own events, only a lent workflow's concern the attempt that started it.
    if (!own || (event.type.startsWith('execution.') && own.part !== 'guardedCall')) return
    if (event.type === 'step.opened' || event.type === 'step.reset') this.#latest.delete(own.path)
    if ((event.type === 'step.started' || event.type === 'attempt.started') && !isInternal(nodeOf(state, own)))
      this.#begin(state, own, event.at)
    const visible = visibleRun(state, own)
    // A child's final result is made under the path of its caller's step, and is no part of that step's attempt.
    const record = visible.scope === own.scope ? this.#latest.get(visible.path) : undefined
    if (!record) return
    if ('usage' in event && event.usage) record.attempt.usage = addUsage(record.attempt.usage ?? NO_USAGE, event.usage)
    noteCalls(record.calls, state, own, event)
    noteToolCalls(record.toolCalls, own, event)
    if (!isInternal(nodeOf(state, own))) note(state, own, record, event)
    if (nodeOf(state, own).type === 'gate') this.#passOnVerdict(state, own, event)
  }

  /** A gate step's verdict is on the attempts of other steps, which have ended. */
  #passOnVerdict(state: State, gateStep: Run, event: Event): void {
    const mark = (runs: Run[], from: Attempt['status'], to: Attempt['status']): void => {
      for (const { path } of runs) {
        const attempt = this.#latest.get(path)?.attempt
        if (attempt?.status === from) attempt.status = to
      }
    }
    if (event.type === 'step.retrying' && event.gates) mark(judgedBy(state, gateStep), 'completed', 'rejected')
    if (event.type === 'step.failed' || event.type === 'task.created')
      mark(turnedDownBy(state, gateStep), 'completed', 'rejected')
    if (event.type === 'task.completed' && event.task.kind === 'escalation' && event.decision === 'approve') {
      const overruled = judgedBy(state, gateStep).filter(({ outcome }) => !outcome)
      mark(overruled, 'rejected', 'completed')
    }
  }

  /** With a `path`, only the attempts there. */
  of({ executionId }: Scope, path: string | undefined): readonly AttemptRecord[] {
    return this.lists.get(path === undefined ? executionId : `${executionId}/${path}`) ?? []
  }

  #begin(state: State, run: Run, time: number): void {
    const attempt = {
      ...describePlace(state, run, { path: run.scope }),
      attempt: run.attempts,
      status: 'running' as const,
      startTime: isoTime(time),
      endTime: null,
      error: null,
    }
    const judged = judgedBy(state, run).map((each) => ({ stepId: placeOf(state, each).stepId, result: each.result }))
    const record = { attempt, judged, answer: null, thoughts: [], reports: [], calls: [], toolCalls: [] }
    this.#latest.set(run.path, record)
    const { executionId } = scopeAt(state, run.scope)
    for (const key of [executionId, `${executionId}/${attempt.path}`]) {
      const list = this.lists.get(key)
      if (list) list.push(record)
      else this.lists.set(key, [record])
    }
  }
}

export async function describeAttempt(
  record: AttemptRecord,
  { state, scope }: { state: State; scope: Scope },
  read: ReadValues,
): Promise<Attempt> {
  // Copied before the first wait, since the record of an attempt under way goes on changing.
  const [attempt, calls, { asked, correction, judged }] = [
    { ...record.attempt, calls: describeCalls(record.calls) },
    record.toolCalls.map((call) => ({ ...call })),
    record,
  ]
  if (!attempt.endTime && stepStatusOf(state, scope, state.runs[`${scope.path}/${attempt.path}`]) === 'waiting')
    attempt.status = 'waiting'
  const [answer, corrected, results, thoughts, ...evaluations] = await read([
    record.answer,
    correction?.result ?? null,
    { list: judged.map(({ result }) => result) },
    { list: [...record.thoughts] },
    ...record.reports,
  ])
  const reasoning = (thoughts as string[]).join('\n\n') || undefined
  const messages = asked ? withoutOrigins(await messagesOf(asked.conversation, asked.jsonSchema, read)) : []
  const toolCalls = await describeToolCalls(calls, read)
  return {
    ...attempt,
    messages,
    toolCalls,
    reasoning,
    answer,
    corrected: correction && { ...correction.reviewer, result: corrected },
    judged:
      judged.length > 0
        ? Object.fromEntries(judged.map(({ stepId }, index) => [stepId, (results as unknown[])[index]]))
        : undefined,
    evaluations: evaluations as Evaluation[],
  }
}
