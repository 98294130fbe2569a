import { Server } from '@modelcontextprotocol/server'
import { VERSION } from '../kernel/package.js'
import { readTraceparent } from '../kernel/traceparent.js'
import { INSTRUCTIONS } from './guidance.js'
import { getPrompt, listPrompts } from './prompts.js'
import { type Bridge, type Caller, Invoker } from './bridge.js'
import { callTool, listTools, type ReportProgress } from './tools.js'

export function bareServer(): Server {
  const capabilities = { tools: { listChanged: true }, prompts: { listChanged: true } }
  return new Server({ name: 'stepgate', version: VERSION }, { capabilities, instructions: INSTRUCTIONS })
}

export const LISTS = ['tools', 'prompts'] as const
export type List = (typeof LISTS)[number]

/** A client that has gone away is no reason to fail. */
export function announceChange(server: Server, list: List): void {
  const sending = list === 'tools' ? server.sendToolListChanged() : server.sendPromptListChanged()
  sending.catch(() => {})
}

interface McpRequest {
  signal: AbortSignal
  _meta?: { progressToken?: string | number; traceparent?: unknown }
  notify: (notification: { method: string; params: Record<string, unknown> }) => Promise<void>
}

/** Absent when the client did not ask for progress. One that has gone away is no reason to fail. */
export function reporterOf({ _meta, notify }: McpRequest): ReportProgress | undefined {
  const progressToken = _meta?.progressToken
  if (progressToken === undefined) return undefined
  return (progress) =>
    notify({ method: 'notifications/progress', params: { ...progress, progressToken } }).catch(() => {})
}

/** A server holds no state, so any request can have one of its own. `stopping` ends its waits. */
export function createServer(bridge: Bridge, caller: Caller, stopping: AbortSignal): Server {
  const server = bareServer()
  const invokerFor = ({ signal, _meta }: McpRequest): Invoker => {
    // One HTTP request can carry several calls, so a call's own parent goes before the header's.
    const traceparent = readTraceparent(_meta?.traceparent) ?? caller.traceparent
    return new Invoker(bridge, { ...caller, traceparent }, AbortSignal.any([signal, stopping]))
  }
  server.setRequestHandler('tools/list', async (_request, { mcpReq }) => ({
    tools: await listTools(invokerFor(mcpReq)),
  }))
  server.setRequestHandler('tools/call', ({ params }, { mcpReq }) =>
    callTool(invokerFor(mcpReq), params.name, params.arguments ?? {}, reporterOf(mcpReq)),
  )
  server.setRequestHandler('prompts/list', async (_request, { mcpReq }) => ({
    prompts: await listPrompts(invokerFor(mcpReq)),
  }))
  server.setRequestHandler('prompts/get', ({ params }, { mcpReq }) =>
    getPrompt(invokerFor(mcpReq), params.name, params.arguments ?? {}),
  )
  return server
}
