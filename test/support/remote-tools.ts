// A remote MCP server without the SDK, whose tool `echo` answers with the JSON-RPC fields in its argument `reply`.
import type { IncomingHttpHeaders } from 'node:http'
import type { Test } from 'tap'
import type { Json } from './api.js'
import { startWire } from './wire.js'

interface Rpc {
  id?: number | string
  method: string
  params?: { protocolVersion?: string; arguments?: { reply?: Json }; _meta?: Json }
}

export interface RemoteTools {
  url: string
  /** The requests that it took. */
  taken: (Rpc & { headers: IncomingHttpHeaders })[]
  sessionsOpened: number
  /** Ends the current session. */
  restart: () => void
  /** Its answer to a session that it does not know. */
  refusal: number
  /** Its answer to every call, whatever the session. */
  callStatus?: number
}

/** A `legacy` one has sessions, and a `modern` one speaks revision 2026-07-28. */
export async function startRemoteTools(t: Test, era: 'legacy' | 'modern'): Promise<RemoteTools> {
  const wire = await startWire(t)
  let session = ''
  const remote: RemoteTools = {
    url: wire.url,
    taken: [],
    sessionsOpened: 0,
    refusal: 404,
    restart: () => (session = ''),
  }
  const capabilities = { tools: {} }
  const complete = (result: Json): Json => ({
    result: { ...(era === 'modern' && { resultType: 'complete', ttlMs: 0, cacheScope: 'private' }), ...result },
  })
  function replyTo({ method, params }: Rpc): Json {
    if (method === 'initialize') {
      session = `session-${++remote.sessionsOpened}`
      const serverInfo = { name: 'remote', version: '1' }
      return complete({ protocolVersion: params?.protocolVersion, capabilities, serverInfo })
    }
    if (method === 'server/discover') return complete({ supportedVersions: ['2026-07-28'], capabilities })
    if (method === 'tools/list') return complete({ tools: [{ name: 'echo', inputSchema: { type: 'object' } }] })
    if (method !== 'tools/call') return complete({})
    return params?.arguments?.reply ?? complete({ content: [{ type: 'text', text: 'echoed' }] })
  }
  wire.answers((response, bytes) => {
    if (bytes.length === 0) return response.writeHead(405).end()
    const [rpc, { headers }] = [JSON.parse(String(bytes)) as Rpc, response.req]
    const given = headers['mcp-session-id']
    if (era === 'legacy' && rpc.method !== 'initialize' && given !== session)
      return response.writeHead(given ? remote.refusal : 400).end('No such session')
    if (rpc.id === undefined) return response.writeHead(202).end()
    if (rpc.method === 'tools/call' && remote.callStatus) return response.writeHead(remote.callStatus).end()
    remote.taken.push({ ...rpc, headers })
    const body = JSON.stringify({ jsonrpc: '2.0', id: rpc.id, ...replyTo(rpc) })
    return response
      .writeHead(200, { 'content-type': 'application/json', ...(session && { 'mcp-session-id': session }) })
      .end(body)
  })
  return remote
}
