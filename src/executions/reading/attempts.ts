import type { Evaluation } from '../../gates/schema.js'
import { isoTime } from '../../kernel/clock.js'
import type { JsonObject } from '../../kernel/json.js'
import type { Window } from '../../kernel/paging.js'
import type { Message } from '../../kernel/shapes.js'
import { CALLER } from '../../models/directory.js'
import type { Dispatchable } from '../../tools/toolbox.js'
import { isInternal } from '../../workflows/program.js'
import { messagesOf } from '../commands/conversation.js'
import { type Conversation, conversationOf } from '../core/bindings.js'
import type { Event, Path } from '../core/events.js'
import { askingOf, modelOf } from '../core/models.js'
import type { Ref } from '../core/refs.js'
import { addUsage, NO_USAGE, nodeOf, type Run, scopeAt, type State } from '../core/state.js'
import type { Attempt } from '../schema.js'
import type { ReadValues } from '../values.js'
import { describeFailure, describePlace, visibleRun } from './places.js'

export interface AttemptRecord {
  /** Counted from 1 over the whole execution. */
  number: number
  attempt: Omit<Attempt, 'messages' | 'answer' | 'toolCalls' | 'evaluations'>
  asked?: { conversation: Conversation; jsonSchema?: JsonObject }
  answer: Ref
  reports: Ref[]
  /** Each as its request and its reply. */
  toolCalls: Ref[]
}

function noteQuestion(state: State, run: Run, record: AttemptRecord, model: string): void {
  record.attempt.model = model
  record.asked = { conversation: conversationOf(state, run), jsonSchema: askingOf(state, run).jsonSchema }
}

function note(state: State, run: Run, record: AttemptRecord, event: Event): void {
  const { attempt } = record
  if (event.type === 'work.ordered' && event.work.kind === 'ask')
    noteQuestion(state, run, record, modelOf(state, run, event.work.call))
  if (event.type === 'task.created' && event.task.kind === 'prompt') noteQuestion(state, run, record, CALLER)
  if (event.type === 'step.answered') record.answer = event.answer ?? event.result
  if (event.type === 'step.completed') record.answer ??= event.result
  if (event.type === 'attempt.failed') record.answer = event.answer ?? record.answer
  if (event.type === 'gate.evaluated') record.reports.push(event.verdict.report)
  if ('failure' in event) attempt.error ??= describeFailure(event.failure)
  if (['step.completed', 'step.failed', 'step.cancelled', 'step.retrying'].includes(event.type))
    attempt.endTime ??= isoTime(event.at)
}

/** Follows a replay, and keeps the attempts of one execution that fall in a window. */
export class AttemptView {
  readonly records: AttemptRecord[] = []
  total = 0
  readonly #executionId: string
  readonly #window: Window<number>
  readonly #path?: string
  readonly #latest = new Map<Path, AttemptRecord>()

  /** With a `path`, only the attempts there count. */
  constructor(executionId: string, window: Window<number>, path?: string) {
    this.#path = path
    this.#executionId = executionId
    this.#window = window
  }

  /** `state` has just had `event` applied. */
  see(state: State, event: Event): void {
    const own = event.type.startsWith('execution.') ? undefined : state.runs[event.path]
    if (!own || scopeAt(state, own.scope).executionId !== this.#executionId) return
    if (event.type === 'step.opened' || event.type === 'step.reset') this.#latest.delete(own.path)
    if ((event.type === 'step.started' || event.type === 'attempt.started') && !isInternal(nodeOf(state, own)))
      this.#begin(state, own, event.at)
    const record = this.#latest.get(visibleRun(state, own).path)
    if (!record) return
    if ('usage' in event && event.usage) record.attempt.usage = addUsage(record.attempt.usage ?? NO_USAGE, event.usage)
    if (event.type === 'step.completed' && nodeOf(state, own).type === 'tool_call')
      record.toolCalls.push({ list: [own.prepared ?? null, event.result] })
    if (!isInternal(nodeOf(state, own))) note(state, own, record, event)
  }

  #begin(state: State, run: Run, time: number): void {
    const { after = 0, offset, limit } = this.#window
    if (this.#path !== undefined && run.path !== `${run.scope}/${this.#path}`) return
    const number = ++this.total
    this.#latest.delete(run.path)
    if (number <= after + offset || this.records.length >= limit) return
    const attempt = {
      ...describePlace(state, run, { path: run.scope }),
      attempt: run.attempts,
      startTime: isoTime(time),
      endTime: null,
      error: null,
    }
    const record = { number, attempt, answer: null, reports: [], toolCalls: [] }
    this.records.push(record)
    this.#latest.set(run.path, record)
  }
}

export async function describeAttempt({ attempt, asked, ...refs }: AttemptRecord, read: ReadValues): Promise<Attempt> {
  const [answer, ...evaluations] = await read([refs.answer, ...refs.reports])
  const messages = asked ? await messagesOf(asked.conversation, asked.jsonSchema, read) : []
  const toolCalls = ((await read(refs.toolCalls)) as [Dispatchable, Message][]).map(
    ([call, { content: result, isError = false }]) =>
      'refusal' in call
        ? { result, isError }
        : { server: call.server, tool: call.tool, arguments: call.arguments, result, isError },
  )
  return { ...attempt, messages, toolCalls, answer, evaluations: evaluations as Evaluation[] }
}
