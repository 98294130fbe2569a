// MCP on standard input and output. It always passes requests to the database's owner over HTTP, even when that is this
// very process, so the owner can change under a client without its noticing.
import { Client, ProtocolError, StreamableHTTPClientTransport } from '@modelcontextprotocol/client'
import type { Server } from '@modelcontextprotocol/server'
import { serveStdio } from '@modelcontextprotocol/server/stdio'
import { VERSION } from '../kernel/package.js'
import { messageOf } from '../kernel/wording.js'
import { announceChange, bareServer, type List, LISTS, reporterOf } from './server.js'

const CALL_TIMEOUT_MS = 600_000

export interface Upstream {
  url: string
  apiKey?: string
}

export class Relay {
  readonly #findOwner: () => Promise<Upstream>
  #upstream?: Promise<Client>
  #server?: Server
  #handle?: { close: () => Promise<void> }

  /** `findOwner` gives the address of a service that is ready, making one if need be. */
  constructor(findOwner: () => Promise<Upstream>) {
    this.#findOwner = findOwner
  }

  start(): void {
    this.#handle = serveStdio(() => {
      const server = bareServer()
      server.setRequestHandler('tools/list', () =>
        this.#forward('read', (client) => client.request({ method: 'tools/list' })),
      )
      server.setRequestHandler('prompts/list', () =>
        this.#forward('read', (client) => client.request({ method: 'prompts/list' })),
      )
      server.setRequestHandler('prompts/get', ({ params: { name, arguments: input } }) =>
        this.#forward('read', (client) => client.getPrompt({ name, arguments: input })),
      )
      server.setRequestHandler('tools/call', ({ params: { name, arguments: input } }, { mcpReq }) => {
        const report = reporterOf(mcpReq)
        const onprogress =
          report &&
          (({ progress, message = '' }: { progress: number; message?: string }) => void report({ progress, message }))
        const options = { signal: mcpReq.signal, timeout: CALL_TIMEOUT_MS, onprogress }
        return this.#forward('call', (client) =>
          client.request({ method: 'tools/call', params: { name, arguments: input } }, options),
        )
      })
      return (this.#server = server)
    })
  }

  /** For when the owner has changed. What its lists gained meanwhile is not known, so the client is told to look. */
  async reconnect(): Promise<void> {
    await this.#disconnect()
    await this.#connected()
    for (const list of LISTS) this.#announce(list)
  }

  async close(): Promise<void> {
    await Promise.all([this.#handle?.close(), this.#disconnect()])
  }

  /** A call that may have arrived is not sent twice, since it may have started an execution. */
  async #forward<Result>(kind: 'read' | 'call', send: (client: Client) => Promise<Result>): Promise<Result> {
    try {
      return await send(await this.#connected())
    } catch (error) {
      if (error instanceof ProtocolError) throw error
      if (/UNAUTHORIZED|INVALID_API_KEY|Unauthorized/.test(messageOf(error)))
        throw new Error('The service that owns the database wants a valid key in STEPGATE_API_KEY.', { cause: error })
      const neverArrived =
        (error as { cause?: { code?: string } }).cause?.code === 'ECONNREFUSED' || /is stopping/.test(messageOf(error))
      if (kind === 'call' && !neverArrived)
        throw new Error(
          `The call was cut off (${messageOf(error)}). See whether it took effect before you repeat it.`,
          { cause: error },
        )
      await this.#disconnect()
      return send(await this.#connected())
    }
  }

  #connected(): Promise<Client> {
    const connect = async (): Promise<Client> => {
      const client = new Client(
        { name: 'stepgate-relay', version: VERSION },
        { versionNegotiation: { mode: 'legacy' } },
      )
      for (const list of LISTS)
        client.setNotificationHandler(`notifications/${list}/list_changed`, () => this.#announce(list))
      const { url, apiKey } = await this.#findOwner()
      const requestInit = { headers: apiKey ? { authorization: `Bearer ${apiKey}` } : undefined }
      await client.connect(new StreamableHTTPClientTransport(new URL(`${url}/mcp`), { requestInit }))
      return client
    }
    return (this.#upstream ??= connect().catch((error: unknown) => {
      this.#upstream = undefined
      throw error
    }))
  }

  async #disconnect(): Promise<void> {
    const upstream = this.#upstream
    this.#upstream = undefined
    await upstream?.then((client) => client.close()).catch(() => {})
  }

  #announce(list: List): void {
    if (this.#server) announceChange(this.#server, list)
  }
}
