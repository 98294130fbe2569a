import type { Evaluation } from '../../gates/schema.js'
import { isoTime } from '../../kernel/clock.js'
import { merged, toText } from '../../kernel/json.js'
import type { Message } from '../../kernel/shapes.js'
import { nameOfCall } from '../../tools/toolbox.js'
import type { NodeOf } from '../../workflows/program.js'
import { messagesOf, refOfTurn, withoutOrigins } from '../commands/conversation.js'
import { type Conversation, conversationOf } from '../core/bindings.js'
import { objectionsAmong } from '../core/guarding.js'
import { bytesOf } from '../core/refs.js'
import { flowOf, nodeOf, openTask, placeOf, ROOT, type Run, runAt, scopeAt, type State } from '../core/state.js'
import type { GuardedCall, Ref } from '../core/stored.js'
import type { Task } from '../schema.js'
import type { ReadValues } from '../values.js'
import { describePlace, visibleRun } from './places.js'

const CUT_OFF = 'This call was approved and then cut off, so it may have been made. Approving makes it again.\n\n'

/** A task with its large parts as references, so that it can be listed and answered without replaying its execution. */
export interface TaskRecord {
  task: Omit<Task, 'url'>
  message?: Ref
  content?: Ref
  report?: Ref
  /** An escalation that release 1.0.0 stored has neither. */
  result?: Ref
  reports?: Ref
  conversation?: Conversation
  /** Refers to a `GuardedCall`. */
  call?: Ref
}

export function parseTaskRecord(body: string): TaskRecord {
  const record = JSON.parse(body) as TaskRecord
  // Release 1.0.0 stored a turn without its kind.
  for (const turn of record.conversation?.turns ?? []) turn.kind ??= 'hints' in turn ? 'rejection' : 'tools'
  return record
}

function jsonSchemaOf(state: State, run: Run): Task['jsonSchema'] {
  const node = nodeOf(state, run)
  return node.type === 'prompt' ? node.jsonSchema : undefined
}

function recordCall(
  task: TaskRecord['task'],
  message: Ref | undefined,
  run: Run,
  node: NodeOf<'guarded_call'>,
): TaskRecord {
  const { prepared: call, verdicts, wasApproved: mayHaveBeenMade } = run
  const objections = objectionsAmong(verdicts, node.gates)
  const hints = objections.length > 0 ? objections.flatMap((verdict) => verdict.hints) : undefined
  const reports = verdicts.length > 0 ? { list: verdicts.map(({ report }) => report) } : null
  return { task: { ...task, approvers: node.approval?.approvers, hints, mayHaveBeenMade }, message, call, reports }
}

export function recordTask(state: State, taskId: string): TaskRecord | undefined {
  const { run, work } = openTask(state, taskId) ?? {}
  if (!run || !work) return undefined
  const { task: open, until, since } = work
  const node = nodeOf(state, run)
  const root = scopeAt(state, ROOT)
  const place = describePlace(state, visibleRun(state, run), root)
  const owner = { executionId: root.executionId, workflowId: flowOf(state, root).id }
  const task = {
    taskId,
    kind: open.kind,
    ...owner,
    ...place,
    createdAt: isoTime(since),
    expiresAt: until === undefined ? undefined : isoTime(until),
  }
  switch (open.kind) {
    case 'confirmation':
      return { task: { ...task, step: { id: place.stepId, type: node.type } } }
    case 'approval':
      if (node.type === 'guarded_call') return recordCall(task, open.message, run, node)
      return {
        task: node.type === 'approval' ? merged(task, { schema: node.schema, approvers: node.approvers }) : task,
        message: run.prepared,
      }
    case 'prompt':
      return {
        task: {
          ...task,
          jsonSchema: jsonSchemaOf(state, run),
          hints: run.turns.findLast((turn) => turn.kind === 'rejection')?.hints,
        },
        conversation: conversationOf(state, run),
      }
    case 'escalation': {
      const { content, report, hints } = open
      const target = open.target === undefined ? undefined : runAt(state, open.target)
      const correction = target && {
        correctableStepId: placeOf(state, target).stepId,
        jsonSchema: jsonSchemaOf(state, target),
      }
      const reports = { list: run.verdicts.map((verdict) => verdict.report) }
      return { task: { ...task, hints, ...correction }, content, report, result: target?.result, reports }
    }
  }
}

export function bytesOfTask({ task: _task, conversation, ...refs }: TaskRecord): number {
  const turns = conversation
    ? [
        conversation.messages,
        ...(conversation.earlier ?? []),
        ...conversation.history.flat(),
        ...conversation.turns.map(refOfTurn),
      ]
    : []
  return bytesOf({ list: [...Object.values(refs), ...turns] })
}

function withFilesApart(messages: Message[]): Pick<Task, 'messages' | 'attachments'> {
  const attachments = messages.flatMap((message) => message.attachments ?? [])
  if (attachments.length === 0) return { messages }
  return { messages: messages.map(({ attachments: _files, ...message }) => message), attachments }
}

function describeCall(call: GuardedCall): Pick<Task, 'toolCall' | 'argumentsSchema' | 'fixedArguments'> {
  const toolCall = { tool: nameOfCall(call), arguments: call.arguments }
  return { toolCall, argumentsSchema: call.schema, fixedArguments: call.fixed }
}

export async function describeTask(
  { task, conversation, ...refs }: TaskRecord,
  read: ReadValues,
  baseUrl: string,
): Promise<Task> {
  const [message, content, evaluation, result, evaluations, call] = await read(
    [refs.message, refs.content, refs.report, refs.result, refs.reports, refs.call].map((ref) => ref ?? null),
  )
  return merged(task, {
    url: `${baseUrl}/console/tasks/${task.taskId}`,
    ...(refs.message && { message: (task.mayHaveBeenMade ? CUT_OFF : '') + toText(message) }),
    ...(refs.call && describeCall(call as GuardedCall)),
    ...(refs.report && { content, evaluation: evaluation as Evaluation }),
    ...(refs.result !== undefined && { result }),
    ...(refs.reports && { evaluations: evaluations as Evaluation[] }),
    ...(conversation && withFilesApart(withoutOrigins(await messagesOf(conversation, task.jsonSchema, read)))),
  })
}
