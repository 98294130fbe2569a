// The tool calls of one attempt: what each asked, what its guard made of that, and what the model was told.
import type { Evaluation } from '../../gates/schema.js'
import { type JsonObject, toText } from '../../kernel/json.js'
import type { Message } from '../../kernel/shapes.js'
import type { AttemptToolCall } from '../attempt-schema.js'
import { fieldOf } from '../core/guarded-calls.js'
import type { Run } from '../core/state.js'
import type { Dispatchable, Event, Path, Ref } from '../core/stored.js'
import type { ReadValues } from '../values.js'

export interface ToolCallRecord {
  call: Ref
  reply: Ref
  /** Only a guarded call has the rest. */
  facts?: Pick<AttemptToolCall, 'status' | 'review' | 'mayHaveBeenMade' | 'executionId'>
  path?: Path
  reports?: Ref[]
  proposed?: Ref
}

function statusAfter(event: Event, status: AttemptToolCall['status']): AttemptToolCall['status'] {
  switch (event.type) {
    case 'task.created':
      return 'waiting'
    case 'task.completed':
      return event.decision === 'reject' ? 'rejected' : 'running'
    case 'task.closed':
      return 'expired'
    case 'call.refused':
      return 'refused'
    case 'step.completed':
      return status === 'running' ? 'made' : status
    case 'step.failed':
      return event.failure.kind === 'gate_failed' ? 'refused' : 'failed'
    case 'step.cancelled':
      return 'cancelled'
    default:
      return status
  }
}

function follow(record: ToolCallRecord, run: Run, event: Event): void {
  const facts = { ...record.facts, status: statusAfter(event, record.facts?.status), executionId: run.childId }
  if (event.type === 'task.created') Object.assign(facts, { review: undefined, mayHaveBeenMade: run.wasApproved })
  if (event.type === 'task.completed' && event.decision)
    facts.review = { by: event.by, decision: event.decision, comment: event.comment }
  if (event.type === 'call.approved' && event.arguments) record.proposed ??= fieldOf(record.call, 'arguments')
  if (event.type === 'gate.evaluated') record.reports = [...(record.reports ?? []), event.verdict.report]
  if (event.type === 'step.completed') record.reply = event.result
  if (event.type === 'step.failed') record.reply = { value: { content: event.failure.message, isError: true } }
  Object.assign(record, { facts, call: run.prepared })
}

/** Takes each event of an attempt's parts, once it has been applied. */
export function noteToolCalls(records: ToolCallRecord[], run: Run, event: Event): void {
  const { part, path, prepared: call = null } = run
  if (part === 'toolCall' && event.type === 'step.completed') records.push({ call, reply: event.result })
  if (part !== 'guardedCall') return
  if (event.type === 'step.opened') records.push({ call, reply: null, path, facts: { status: 'running' } })
  const record = records.findLast((each) => each.path === path)
  if (record) follow(record, run, event)
}

export async function describeToolCalls(records: ToolCallRecord[], read: ReadValues): Promise<AttemptToolCall[]> {
  const refs = records.map(({ call, reply, reports, proposed = null }) => ({
    list: [call, reply, reports ? { list: reports } : null, proposed],
  }))
  const values = (await read(refs)) as [Dispatchable, Message | null, Evaluation[] | null, JsonObject | null][]
  return values.map(([call, reply, evaluations, proposed], index) => ({
    ...('tool' in call && { server: call.server || undefined, tool: call.tool, arguments: call.arguments }),
    result: toText(reply?.content),
    isError: reply?.isError ?? false,
    ...records[index]?.facts,
    evaluations: evaluations ?? undefined,
    proposedArguments: proposed ?? undefined,
  }))
}
