// MCP on standard input and output. It always passes requests to the database's owner over HTTP, even when that is this
// very process, so the owner can change under a client without its noticing.
import { Duplex } from 'node:stream'
import { Client, ProtocolError, SdkHttpError, StreamableHTTPClientTransport } from '@modelcontextprotocol/client'
import type { Server } from '@modelcontextprotocol/server'
import { serveStdio, StdioServerTransport } from '@modelcontextprotocol/server/stdio'
import { StepgateError } from '../client/errors.js'
import { isErrorEnvelope } from '../client/guards.js'
import { VERSION } from '../kernel/package.js'
import { readTraceparent, traceFields } from '../kernel/traceparent.js'
import { messageOf } from '../kernel/wording.js'
import { exactStream } from '../text/exact-lines.js'
import { parseJson } from '../text/plain.js'
import { announceChange, bareServer, type List, LISTS, reporterOf } from './server.js'
import { toResult } from './tools.js'

const CALL_TIMEOUT_MS = 600_000

export interface Upstream {
  url: string
  apiKey?: string
}

/** What the owner answered before MCP saw the request, as it does for a wrong key or a body that is too large. */
function refusalIn(error: unknown): StepgateError | undefined {
  if (!(error instanceof SdkHttpError)) return undefined
  const envelope = parseJson(String(error.data.text))?.value
  return isErrorEnvelope(envelope) ? new StepgateError(error.status, envelope) : undefined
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
    // Past its own limit the transport would stop reading for good. The owner's `limits.bodyBytes` refuses one message.
    const input = process.stdin.pipe(Duplex.fromWeb(exactStream(Infinity)))
    const transport = new StdioServerTransport(input, process.stdout, { maxBufferSize: Infinity })
    this.#handle = serveStdio(() => (this.#server = this.#createServer()), { transport })
  }

  /** For when the owner has changed. What its lists gained meanwhile is not known, so the client is told to look. */
  async reconnect(): Promise<void> {
    await this.#disconnect()
    await this.#connected()
    for (const list of LISTS) this.#announce(list)
  }

  async close(): Promise<void> {
    // Reading would keep the process alive.
    process.stdin.unpipe().pause()
    await Promise.all([this.#handle?.close(), this.#disconnect()])
  }

  #createServer(): Server {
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
    server.setRequestHandler('tools/call', async ({ params: { name, arguments: input } }, { mcpReq }) => {
      const report = reporterOf(mcpReq)
      const onprogress =
        report &&
        (({ progress, message = '' }: { progress: number; message?: string }) => void report({ progress, message }))
      const options = { signal: mcpReq.signal, timeout: CALL_TIMEOUT_MS, onprogress }
      const _meta = traceFields(readTraceparent(mcpReq._meta?.traceparent))
      try {
        return await this.#forward('call', (client) =>
          client.request({ method: 'tools/call', params: { name, arguments: input, _meta } }, options),
        )
      } catch (error) {
        if (error instanceof StepgateError) return toResult(error.envelope)
        throw error
      }
    })
    return server
  }

  /** A call that may have arrived is not sent twice, since it may have started an execution. */
  async #forward<Result>(kind: 'read' | 'call', send: (client: Client) => Promise<Result>): Promise<Result> {
    try {
      return await send(await this.#connected())
    } catch (error) {
      if (error instanceof ProtocolError) throw error
      const refusal = refusalIn(error)
      if (refusal?.status === 401)
        throw new Error('The service that owns the database wants a valid key in STEPGATE_API_KEY.', { cause: error })
      // An owner that is stopping is soon followed by another.
      if (refusal && refusal.code !== 'UNAVAILABLE') throw refusal
      const neverArrived = refusal || (error as { cause?: { code?: string } }).cause?.code === 'ECONNREFUSED'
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
