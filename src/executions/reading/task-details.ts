// What surrounds a task, and how it was closed. Both are read from the log, so a closed task needs no row.
import { isoTime } from '../../kernel/clock.js'
import { type JsonObject, valueAt } from '../../kernel/json.js'
import { messagesOf, withoutOrigins } from '../commands/conversation.js'
import { type Conversation, conversationOf } from '../core/bindings.js'
import { sourcesOfPrevious } from '../core/previous.js'
import { bytesOf } from '../core/refs.js'
import {
  flowOf,
  lineageOf,
  nodeOf,
  openTask,
  placeOf,
  resultOf,
  type Run,
  runAt,
  scopeAt,
  type State,
  stepAt,
} from '../core/state.js'
import type { Event, Ref, Setup } from '../core/stored.js'
import type { Closing, TaskDetails } from '../task-schema.js'
import type { ReadValues } from '../values.js'
import { MOST_RESULT_BYTES_IN_A_REPLY } from './execution.js'
import { describeTask, recordTask, type TaskRecord } from './tasks.js'

/** `TaskDetails` with its values as references. */
export interface DetailsRecord {
  record: TaskRecord
  /** The workflow that the step is in. It comes with its definition if that is not a registered one. */
  workflow: Setup['workflow']
  labels: Record<string, string>
  inputs: Ref
  item?: { list: Ref; index: number }
  previous: { stepId: string; result?: Ref }[]
  prompt?: Conversation
  closedBy?: Event<'task.completed' | 'task.closed'>
  /** What the answer gave its step: a prompt's result, an approval's, a correction, or a call's arguments. */
  given?: Ref
}

function itemOf(state: State, run: Run): DetailsRecord['item'] {
  const item = lineageOf(state, run).find(
    ({ part, parent }) => part === 'item' && nodeOf(state, runAt(state, parent)).type === 'for_each',
  )
  return item && { list: runAt(state, item.parent).prepared ?? null, index: item.index ?? 0 }
}

function previousOf(state: State, run: Run): DetailsRecord['previous'] {
  const scope = scopeAt(state, run.scope)
  let room = MOST_RESULT_BYTES_IN_A_REPLY
  return sourcesOfPrevious(state, scope, nodeOf(state, run).position)
    .flatMap((position) => stepAt(state, scope, position) ?? [])
    .map((step) => {
      const result = resultOf(step)
      room -= bytesOf(result)
      return { stepId: placeOf(state, step).stepId, result: room < 0 ? undefined : result }
    })
}

/** Gives nothing unless the task is open. */
export function recordDetails(state: State, taskId: string): DetailsRecord | undefined {
  const [open, record] = [openTask(state, taskId), recordTask(state, taskId)]
  if (!open || !record) return undefined
  const { run, work } = open
  const scope = scopeAt(state, run.scope)
  const { id, revision } = flowOf(state, scope)
  const target = work.task.kind === 'escalation' && work.task.target ? runAt(state, work.task.target) : undefined
  return {
    record,
    workflow: scope.depth === 0 ? state.setup.workflow : { id, revision },
    labels: state.setup.labels,
    inputs: scope.inputs,
    item: itemOf(state, run),
    previous: previousOf(state, run),
    prompt: target?.prepared && nodeOf(state, target).type === 'prompt' ? conversationOf(state, target) : undefined,
  }
}

/** `next` is the event after the one that closed the task. */
function givenBy(closedBy: Event<'task.completed' | 'task.closed'>, next: Event): Ref | undefined {
  if (closedBy.type === 'task.closed' || closedBy.task.kind === 'confirmation') return undefined
  if (next.type === 'call.approved') return next.arguments
  if (closedBy.task.kind === 'escalation') return next.type === 'step.corrected' ? next.result : undefined
  return next.type === 'step.answered' || next.type === 'step.completed' ? next.result : undefined
}

/** Follows a log from its start, and keeps one task as it was asked, with how it was closed. */
export class TaskTracker {
  details?: DetailsRecord
  readonly #taskId: string
  #last?: Event

  constructor(taskId: string) {
    this.#taskId = taskId
  }

  readonly see = (state: State, event: Event): void => {
    const { details } = this
    if (details?.closedBy && details.closedBy === this.#last) details.given = givenBy(details.closedBy, event)
    this.#last = event
    if (!('task' in event) || event.task.taskId !== this.#taskId) return
    if (event.type === 'task.created') this.details = recordDetails(state, this.#taskId)
    else if (details) details.closedBy = event
  }
}

async function describeClosing(
  { record, closedBy, given }: DetailsRecord,
  read: ReadValues,
): Promise<Closing | undefined> {
  if (!closedBy) return undefined
  const { kind, expiresAt } = record.task
  const time = isoTime(closedBy.at)
  if (closedBy.type === 'task.closed')
    return { reason: expiresAt && Date.parse(expiresAt) <= closedBy.at ? 'expired' : 'cancelled', time }
  const { by, decision, comment, rest } = closedBy
  const [value] = given === undefined ? [] : await read([given])
  if (record.call) {
    const changed = decision === 'approve' ? (value as JsonObject | undefined) : undefined
    return { reason: 'answered', time, by, answer: { decision, comment, arguments: changed } }
  }
  const sent = kind === 'approval' ? { data: valueAt(value, ['data']) ?? undefined } : { result: value }
  return { reason: 'answered', time, by, answer: { decision, comment, rest, ...sent } }
}

export async function describeDetails(details: DetailsRecord, read: ReadValues, baseUrl: string): Promise<TaskDetails> {
  const { record, labels, item, previous, prompt } = details
  const [inputs, items, ...results] = await read([
    details.inputs,
    item?.list ?? null,
    ...previous.map(({ result }) => result ?? null),
  ])
  return {
    task: await describeTask(record, read, baseUrl),
    labels,
    inputs: inputs as JsonObject,
    item: item && (items as unknown[])[item.index],
    previous: previous.map(({ stepId, result }, index) =>
      result === undefined ? { stepId } : { stepId, result: results[index] },
    ),
    prompt: prompt && withoutOrigins(await messagesOf(prompt, record.task.jsonSchema, read)),
    closing: await describeClosing(details, read),
  }
}
