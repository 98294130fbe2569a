// A remote MCP server whose tools have schemas, and a model that calls them.
import type { Test } from 'tap'
import type { Json } from './api.js'
import { startWire } from './wire.js'
import type { Actor, Cue, World } from './world.js'

interface Rpc {
  id?: number
  method: string
  params: { protocolVersion?: string; name: string; arguments: Json }
}

const TOOLS = [
  {
    name: 'refund',
    inputSchema: {
      type: 'object',
      required: ['amount'],
      properties: { amount: { type: 'number' }, customer: { type: 'string' } },
    },
    annotations: { destructiveHint: true },
  },
  { name: 'hours', inputSchema: { type: 'object', properties: {}, additionalProperties: false } },
]

export interface Shop {
  /** For the service's configuration, as the server `till`. */
  mcpServers: Json
  /** The arguments of each refund that arrived. */
  refunds: Json[]
  /** A refund is answered once what this gives has resolved, or with the HTTP status that it gives. */
  onRefund: (given: Json) => Promise<unknown> | number | void
}

export async function startShop(t: Test): Promise<Shop> {
  const wire = await startWire(t)
  const shop: Shop = { mcpServers: { till: { url: wire.url } }, refunds: [], onRefund: () => {} }
  async function resultOf({ method, params }: Rpc): Promise<Json | number> {
    if (method === 'initialize')
      return {
        protocolVersion: params.protocolVersion,
        capabilities: { tools: {} },
        serverInfo: { name: 'till', version: '1' },
      }
    if (method === 'tools/list') return { tools: TOOLS }
    if (method !== 'tools/call') return method === 'ping' ? {} : 400
    if (params.name === 'refund') shop.refunds.push(params.arguments)
    const status = params.name === 'refund' && (await shop.onRefund(params.arguments))
    const text = `${params.name} ${JSON.stringify(params.arguments)}`
    return typeof status === 'number' ? status : { content: [{ type: 'text', text }] }
  }
  wire.answers((response, bytes) => {
    if (bytes.length === 0) return response.writeHead(405).end()
    const rpc = JSON.parse(String(bytes)) as Rpc
    if (rpc.id === undefined) return response.writeHead(202).end()
    return resultOf(rpc).then((result) =>
      typeof result === 'number'
        ? response.writeHead(result).end()
        : response
            .writeHead(200, { 'content-type': 'application/json' })
            .end(JSON.stringify({ jsonrpc: '2.0', id: rpc.id, result })),
    )
  })
  return shop
}

export type Round = [tool: string, input: Json][]

export const refund = (amount: unknown, more?: Json): Round[number] => ['till__refund', { amount, ...more }]

/** A model that makes these rounds of calls, and then answers with all that the tools told it, a line for each. */
export function agentOf(world: World, ...rounds: Round[]): Actor {
  const cue: Cue = ({ messages }) => {
    const toolCalls = rounds[messages.filter(({ role }) => role === 'assistant').length]
    const told = messages.flatMap(({ role, content }) => (role === 'tool' ? content : []))
    return toolCalls ? { text: '', toolCalls } : told.join('\n')
  }
  return world.actor(cue)
}
