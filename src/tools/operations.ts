import Type from 'typebox'
import { type ErrorCode, ServiceError } from '../kernel/errors.js'
import { Fault } from '../kernel/faults.js'
import type { JsonObject } from '../kernel/json.js'
import { type Call, type Operation, operation } from '../kernel/operation.js'
import { PageQuery, paginateAll } from '../kernel/paging.js'
import { Id, OpenObject, Strict } from '../kernel/shapes.js'
import type { Bounds } from './caller.js'
import { DIRECT_TIMEOUT_MS } from './direct-retries.js'
import type { McpServers } from './mcp-servers.js'
import { Tool } from './schema.js'
import { whyUnlisted } from './toolbox.js'

const errors: ErrorCode[] = ['NOT_FOUND', 'EXTERNAL_SERVICE_ERROR', 'TIMEOUT']
const DIRECT = { tag: 'Models and tools', role: 'editor' as const, callsOutside: true, errors }

export function toolOperations(servers: McpServers): Operation[] {
  const boundsOf = ({ signal, traceparent }: Call): Bounds => ({ signal, traceparent, timeoutMs: DIRECT_TIMEOUT_MS })
  function known(server: string): string {
    const unknown = servers.whyUnknown(server)
    if (unknown) throw new ServiceError('NOT_FOUND', unknown)
    return server
  }

  /** Servers differ in how they refuse a tool that they lack, so after a refusal their list is asked. */
  async function callTool(server: string, tool: string, input: JsonObject, bounds: Bounds): Promise<unknown> {
    try {
      return await servers.call(known(server), tool, input, bounds)
    } catch (error) {
      if (!(error instanceof Fault && error.kind === 'tool_error')) throw error
      const tools = await servers.list(server, bounds).catch(() => undefined)
      const unlisted = tools && whyUnlisted(`${server}/${tool}`, tools)
      throw unlisted ? new ServiceError('NOT_FOUND', unlisted) : error
    }
  }

  return [
    operation({
      ...DIRECT,
      name: 'list_tools',
      method: 'GET',
      path: '/tools',
      summary: "List the configured MCP servers' tools",
      description: 'A server that does not answer is named in `meta.warnings`, and the others are listed.',
      query: PageQuery,
      replies: 'page',
      output: Tool,
      example: {},
      async handle({ query }, call) {
        const lists = await Promise.allSettled(servers.names.map((server) => servers.list(server, boundsOf(call))))
        const tools = lists.flatMap((list) => (list.status === 'fulfilled' ? list.value : []))
        return {
          page: await paginateAll(query, tools),
          warnings: lists.flatMap((list) => (list.status === 'rejected' ? (list.reason as Error).message : [])),
        }
      },
    }),
    operation({
      ...DIRECT,
      name: 'call_tool',
      method: 'POST',
      path: '/tools/{server}/{tool}/call',
      summary: 'Call a tool',
      mayDestroy: true,
      params: Strict({ server: Id, tool: Type.String() }),
      body: Strict({ arguments: Type.Optional(OpenObject("The tool's input.")) }),
      output: Strict({ result: Type.Unknown({ description: 'Its structured content, else its text.' }) }),
      example: { params: { server: 'files', tool: 'list_allowed_directories' }, body: { arguments: {} } },
      handle: async ({ params, body }, call) => ({
        data: { result: await callTool(params.server, params.tool, body.arguments ?? {}, boundsOf(call)) },
      }),
    }),
    operation({
      ...DIRECT,
      name: 'ping_tool_server',
      method: 'POST',
      path: '/tools/{server}/ping',
      summary: 'See that an MCP server answers, starting it if need be',
      isReadOnly: true,
      params: Strict({ server: Id }),
      output: Strict({ server: Id, latency: Type.Integer() }),
      example: { params: { server: 'files' } },
      async handle({ params: { server } }, call) {
        const start = performance.now()
        await servers.ping(known(server), boundsOf(call))
        return { data: { server, latency: Math.round(performance.now() - start) } }
      },
    }),
  ]
}
