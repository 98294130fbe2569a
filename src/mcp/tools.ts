import { type CallToolResult, ProtocolError, ProtocolErrorCode, type Tool } from '@modelcontextprotocol/server'
import { type JsonObject, toText } from '../kernel/json.js'
import { isReadOnly, type Operation } from '../kernel/operation.js'
import { quote, suggest } from '../kernel/wording.js'
import { isExecution, type Progress, whatNext } from './guidance.js'
import { inputSchemaOf, portable } from './schemas.js'
import type { Envelope, Session } from './session.js'

/** Some clients give up on a call at 30 s. */
const LONGEST_WAIT_MS = 25_000
const PROGRESS_EVERY_MS = 1000

export type Report = (progress: { progress: number; message: string }) => Promise<void>

interface WorkflowRow {
  id: string
  description?: string
  tool?: { name: string; description?: string }
}

function describe(operation: Operation): Tool {
  const { name, method, summary, description } = operation
  const annotations = {
    readOnlyHint: isReadOnly(operation),
    destructiveHint: method === 'DELETE' || name === 'cancel_execution',
  }
  return {
    name,
    description: [`${summary}.`, description].filter(Boolean).join(' '),
    inputSchema: inputSchemaOf(operation),
    annotations,
  }
}

async function workflowTools(session: Session): Promise<(WorkflowRow & Required<Pick<WorkflowRow, 'tool'>>)[]> {
  return (await session.all<WorkflowRow>('list_workflows')).flatMap((row) =>
    row.tool ? { ...row, tool: row.tool } : [],
  )
}

export async function listTools(session: Session): Promise<Tool[]> {
  const workflows = (await workflowTools(session)).map(async ({ id, description, tool }): Promise<Tool[]> => {
    const { data } = await session.invoke(session.named('get_workflow'), { workflowId: id })
    const { definition } = (data ?? {}) as { definition?: { inputSchema?: JsonObject } }
    const about = tool.description ?? description ?? `Runs the workflow ${id}.`
    return definition
      ? [
          {
            name: tool.name,
            description: about,
            inputSchema: portable(definition.inputSchema),
            annotations: { readOnlyHint: false },
          },
        ]
      : []
  })
  return [...session.bridge.tools.map(describe), ...(await Promise.all(workflows)).flat()]
}

function describeProgress({ progress: { completedSteps, totalSteps }, currentStep }: Progress): string {
  return `${completedSteps} of ${totalSteps} steps done${currentStep ? `; at ${currentStep}` : ''}`
}

/** An operation that takes `wait` is waited on in stretches, with a word to the client after each. */
async function invokeAndWait(
  session: Session,
  operation: Operation,
  given: JsonObject,
  report?: Report,
): Promise<Envelope> {
  const { wait = operation.method === 'GET' ? 0 : LONGEST_WAIT_MS } = given
  if (!operation.query?.properties.wait || typeof wait !== 'number') return session.invoke(operation, given)
  const waitMs = Math.min(wait, LONGEST_WAIT_MS)
  const deadline = Date.now() + waitMs
  let envelope = await session.invoke(operation, { ...given, wait: report ? Math.min(waitMs, 0) : waitMs })
  for (let count = 1; report && envelope.type === 'success' && isExecution(envelope.data); count++) {
    const { executionId, status } = envelope.data
    await report({ progress: count, message: describeProgress(envelope.data) })
    if (status !== 'running' || Date.now() >= deadline || session.signal.aborted) break
    const { data } = await session.invoke(session.named('get_execution'), {
      executionId,
      wait: Math.max(Math.min(deadline - Date.now(), PROGRESS_EVERY_MS), 0),
    })
    if (!data) break
    envelope = { ...envelope, data }
  }
  return envelope
}

function toResult(envelope: Envelope, texts: string[], isError = !envelope.success): CallToolResult {
  return { content: texts.map((text) => ({ type: 'text', text })), structuredContent: { ...envelope }, isError }
}

function withGuidance(envelope: Envelope): string[] {
  return [JSON.stringify(envelope), ...(isExecution(envelope.data) ? [whatNext(envelope.data)] : [])]
}

export async function callTool(
  session: Session,
  name: string,
  given: JsonObject,
  report?: Report,
): Promise<CallToolResult> {
  const operation = session.bridge.tools.find((each) => each.name === name)
  if (operation)
    return invokeAndWait(session, operation, given, report).then((envelope) =>
      toResult(envelope, withGuidance(envelope)),
    )

  const workflows = await workflowTools(session)
  const workflow = workflows.find(({ tool }) => tool.name === name)
  const names = [...session.bridge.tools, ...workflows.map(({ tool }) => tool)].map((each) => each.name)
  if (!workflow)
    throw new ProtocolError(ProtocolErrorCode.InvalidParams, `There is no tool ${quote(name)}.${suggest(name, names)}`)
  const envelope = await invokeAndWait(
    session,
    session.named('execute_workflow'),
    { workflowId: workflow.id, inputs: given },
    report,
  )
  const execution = isExecution(envelope.data) ? envelope.data : undefined
  if (execution?.status === 'completed' && !execution.resultUrl)
    return toResult(envelope, [toText(execution.finalResult)])
  return toResult(
    envelope,
    withGuidance(envelope),
    !execution || execution.status === 'failed' || execution.status === 'cancelled',
  )
}
