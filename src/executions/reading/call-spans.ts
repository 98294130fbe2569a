// What the span of a call to the outside is named and holds, after OpenTelemetry's conventions.
import type { Span } from '../../kernel/span.js'
import { splitModelId } from '../../models/directory.js'
import { modelOf } from '../core/models.js'
import { nodeOf, type Run, type State } from '../core/state.js'
import type { Work } from '../core/stored.js'

type Description = Pick<Span, 'name' | 'attributes'>

function describeChat(modelId: string): Description {
  const { provider, name } = splitModelId(modelId)
  const attributes = { 'gen_ai.operation.name': 'chat', 'stepgate.provider': provider, 'gen_ai.request.model': name }
  return { name: `chat ${name}`, attributes }
}

function describeTool(name: string | undefined): Description {
  return {
    name: name === undefined ? 'execute_tool' : `execute_tool ${name}`,
    attributes: { 'gen_ai.operation.name': 'execute_tool', 'gen_ai.tool.name': name },
  }
}

/** Undefined for work that sends nothing. Any other is the parent in the `traceparent` that it sends. */
export function describeCall(state: State, run: Run, work: Work, calledTool?: string): Description | undefined {
  if (work.kind === 'ask') return describeChat(modelOf(state, run, work.call))
  const node = nodeOf(state, run)
  if (work.kind === 'measure' && node.type === 'prompt' && node.tools.length > 0)
    return { name: 'tools/list', attributes: { 'mcp.method.name': 'tools/list' } }
  if (work.kind !== 'request') return undefined
  const callee = node.type === 'check' ? node.callee : node.type === 'http' || node.type === 'tool' ? node : undefined
  if (!callee || 'tool' in callee) return describeTool(callee?.tool ?? calledTool)
  const { method = 'GET', service } = callee
  return { name: `${method} ${service}`, attributes: { 'http.request.method': method, 'stepgate.service': service } }
}
