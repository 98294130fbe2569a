// MCP over HTTP. Streamable HTTP is served without sessions, so a restart costs a client nothing.
import { addAbortListener } from 'node:events'
import type { IncomingMessage, ServerResponse } from 'node:http'
import { NodeStreamableHTTPServerTransport, toNodeHandler } from '@modelcontextprotocol/node'
import { createMcpHandler, type Server, type Transport } from '@modelcontextprotocol/server'
import { SSEServerTransport } from '@modelcontextprotocol/server-legacy/sse'
import { announceChange, createServer, type List } from './server.js'
import type { Bridge, Caller } from './bridge.js'

const HEARTBEAT_MS = 15_000

interface Exchange {
  request: IncomingMessage
  response: ServerResponse
  body?: unknown
  caller: Caller
  /** Aborts when the client hangs up or the service stops. */
  signal: AbortSignal
}

type Context = Pick<Exchange, 'caller' | 'signal'>

export class McpEndpoints {
  readonly #bridge: Bridge
  readonly #handler
  /** The servers with a stream open, on which an older client hears of changes. */
  readonly #listeners = new Set<Server>()
  readonly #sseSessions = new Map<string, { transport: SSEServerTransport; caller: Caller }>()

  constructor(bridge: Bridge) {
    this.#bridge = bridge
    this.#handler = createMcpHandler(({ authInfo }) => {
      const { caller, signal } = (authInfo?.extra ?? {}) as Context
      return createServer(bridge, caller, signal)
    })
  }

  async streamable(exchange: Exchange): Promise<void> {
    const { request, response, body, caller, signal } = exchange
    if (request.method === 'GET') {
      const transport = new NodeStreamableHTTPServerTransport({ sessionIdGenerator: undefined })
      await this.#listen(transport, exchange)
      return transport.handleRequest(request, response)
    }
    // The SDK hands `auth` to the server that it makes for this request.
    const auth = { token: '', clientId: caller.actor.name, scopes: [], extra: { caller, signal } }
    await toNodeHandler(this.#handler)(Object.assign(request, { auth }), response, body)
  }

  async openSse(exchange: Exchange): Promise<void> {
    const { response, caller, signal } = exchange
    const transport = new SSEServerTransport(`${new URL(caller.baseUrl).pathname.replace(/\/$/, '')}/sse`, response)
    this.#sseSessions.set(transport.sessionId, { transport, caller })
    const heartbeat = setInterval(() => response.write(': heartbeat\n\n'), HEARTBEAT_MS)
    addAbortListener(signal, () => {
      clearInterval(heartbeat)
      this.#sseSessions.delete(transport.sessionId)
    })
    await this.#listen(transport, exchange)
  }

  async postSse({ request, response, body, caller }: Exchange): Promise<void> {
    const session = this.#sseSessions.get(
      new URL(request.url ?? '', 'http://localhost').searchParams.get('sessionId') ?? '',
    )
    // A session's id is in a URL, and so in gateways' logs. It must not lend its opener's rights to anyone else.
    if (session?.caller.actor.credentialId === caller.actor.credentialId) {
      Object.assign(session.caller, caller, { runtime: caller.runtime ?? session.caller.runtime })
      return session.transport.handlePostMessage(request, response, body)
    }
    response
      .writeHead(404, { 'content-type': 'text/plain' })
      .end('There is no such session. Open one with GET /sse, or use /mcp.')
  }

  announce(list: List): void {
    this.#handler.notify[`${list}Changed`]()
    for (const server of this.#listeners) announceChange(server, list)
  }

  close(): Promise<void> {
    return this.#handler.close()
  }

  async #listen(transport: Transport, { caller, signal }: Exchange): Promise<void> {
    const server = createServer(this.#bridge, caller, signal)
    await server.connect(transport)
    this.#listeners.add(server)
    // This also runs for a client that has hung up already.
    addAbortListener(signal, () => {
      this.#listeners.delete(server)
      server.close().catch(() => {})
    })
  }
}
