import { type CallToolResult, ProtocolError, ProtocolErrorCode, type Tool } from '@modelcontextprotocol/server'
import type { Execution, Output } from '../client/index.js'
import { type JsonObject, toText } from '../kernel/json.js'
import { isReadOnly, type Operation } from '../kernel/operation.js'
import { quote, suggest } from '../kernel/wording.js'
import { portable } from '../text/portable-schema.js'
import { filesOfTasks, withoutBase64 } from './task-files.js'
import { isExecution, whatNext } from './guidance.js'
import { inputSchemaOf } from './schemas.js'
import type { ToolEnvelope, Invoker } from './bridge.js'

/** A call waits no longer than this, since some clients give up at 30 s. */
const LONGEST_WAIT_MS = 25_000
const PROGRESS_EVERY_MS = 1000

export type ReportProgress = (progress: { progress: number; message: string }) => Promise<void>

type WorkflowRow = Output<'listWorkflows'>
type WorkflowTool = WorkflowRow & Required<Pick<WorkflowRow, 'tool'>>

function describe(operation: Operation): Tool {
  const { name, method, summary, description, mayDestroy = method === 'DELETE' } = operation
  const annotations = { readOnlyHint: isReadOnly(operation) && !operation.mayChange, destructiveHint: mayDestroy }
  return {
    name,
    description: [`${summary}.`, description].filter(Boolean).join(' '),
    inputSchema: inputSchemaOf(operation),
    annotations,
  }
}

/** A list's row is of the newest revision, and the tool is that of the live one. */
async function asLive(invoker: Invoker, row: WorkflowRow): Promise<WorkflowRow> {
  const { id, revision, released = revision } = row
  if (released === revision) return row
  const { data } = await invoker.invoke('get_workflow', { workflowId: id, revision: released })
  const { description, tool } = (data as Output<'getWorkflow'> | null)?.definition ?? {}
  return { ...row, revision: released, description, tool }
}

async function workflowTools(invoker: Invoker): Promise<WorkflowTool[]> {
  const rows = await Promise.all((await invoker.all<WorkflowRow>('list_workflows')).map((row) => asLive(invoker, row)))
  return rows.filter((row): row is WorkflowTool => row.tool !== undefined)
}

/** Undefined when the workflow was deleted since it was listed. */
async function describeWorkflow(
  invoker: Invoker,
  { id, revision, description, tool }: WorkflowTool,
): Promise<Tool | undefined> {
  const envelope = await invoker.invoke('get_workflow', { workflowId: id, revision })
  if (!envelope.success) return undefined
  return {
    name: tool.name,
    description: tool.description ?? description ?? `Runs the workflow ${id}.`,
    inputSchema: portable((envelope.data as Output<'getWorkflow'>).definition.inputSchema),
    // As `execute_workflow`, which it stands for.
    annotations: { readOnlyHint: false, destructiveHint: true },
  }
}

export async function listTools(invoker: Invoker): Promise<Tool[]> {
  const workflows = await Promise.all((await workflowTools(invoker)).map((each) => describeWorkflow(invoker, each)))
  return [...invoker.bridge.tools.map(describe), ...workflows.filter((tool) => tool !== undefined)]
}

function describeProgress({ progress: { completedSteps, totalSteps }, currentStep }: Execution): string {
  return `${completedSteps} of ${totalSteps} steps done${currentStep ? `; at ${currentStep}` : ''}`
}

/** For an operation that takes `wait`. A client that wants progress is waited for in stretches, with a word after each. */
async function invokeAndWait(
  invoker: Invoker,
  name: string,
  given: JsonObject,
  report?: ReportProgress,
): Promise<ToolEnvelope> {
  const { wait = LONGEST_WAIT_MS } = given
  // The operation's own check says what is wrong with it.
  if (typeof wait !== 'number' || wait < 0) return invoker.invoke(name, given)
  const waitMs = Math.min(wait, LONGEST_WAIT_MS)
  if (!report) return invoker.invoke(name, { ...given, wait: waitMs })

  const deadline = Date.now() + waitMs
  let envelope = await invoker.invoke(name, { ...given, wait: 0 })
  for (let count = 1; envelope.type === 'success' && isExecution(envelope.data); count++) {
    const { executionId, status } = envelope.data
    await report({ progress: count, message: describeProgress(envelope.data) })
    if (status !== 'running' || Date.now() >= deadline || invoker.signal.aborted) break
    const { data } = await invoker.invoke('get_execution', {
      executionId,
      wait: Math.max(Math.min(deadline - Date.now(), PROGRESS_EVERY_MS), 0),
    })
    if (!data) break
    envelope = { ...envelope, data }
  }
  return envelope
}

/** Its text is the envelope again, and for an execution then what to do next. The files of its tasks follow as files. */
export function toResult(envelope: ToolEnvelope): CallToolResult {
  const files = filesOfTasks(envelope.data)
  const json = JSON.stringify(envelope)
  const texts = [
    files.length > 0 ? withoutBase64(json) : json,
    ...(isExecution(envelope.data) ? [whatNext(envelope.data)] : []),
  ]
  return {
    content: [...texts.map((text) => ({ type: 'text' as const, text })), ...files],
    structuredContent: { ...envelope },
    isError: !envelope.success,
  }
}

async function callOperation(
  invoker: Invoker,
  { name, method, query }: Operation,
  given: JsonObject,
  report?: ReportProgress,
): Promise<CallToolResult> {
  // A read waits only when it is asked to.
  const waits = query?.properties.wait && (method !== 'GET' || given.wait !== undefined)
  return toResult(await (waits ? invokeAndWait(invoker, name, given, report) : invoker.invoke(name, given)))
}

async function callWorkflow(
  invoker: Invoker,
  workflowId: string,
  inputs: JsonObject,
  report?: ReportProgress,
): Promise<CallToolResult> {
  const envelope = await invokeAndWait(invoker, 'execute_workflow', { workflowId, inputs }, report)
  const result = toResult(envelope)
  if (!isExecution(envelope.data)) return result
  const { status, finalResult, resultUrl } = envelope.data
  if (status === 'completed' && !resultUrl) return { ...result, content: [{ type: 'text', text: toText(finalResult) }] }
  return { ...result, isError: status === 'failed' || status === 'cancelled' }
}

export async function callTool(
  invoker: Invoker,
  name: string,
  given: JsonObject,
  report?: ReportProgress,
): Promise<CallToolResult> {
  const operation = invoker.bridge.tools.find((each) => each.name === name)
  if (operation) return callOperation(invoker, operation, given, report)

  const workflows = await workflowTools(invoker)
  const workflow = workflows.find(({ tool }) => tool.name === name)
  if (workflow) return callWorkflow(invoker, workflow.id, given, report)

  const names = [...invoker.bridge.tools, ...workflows.map(({ tool }) => tool)].map((each) => each.name)
  throw new ProtocolError(ProtocolErrorCode.InvalidParams, `There is no tool ${quote(name)}.${suggest(name, names)}`)
}
