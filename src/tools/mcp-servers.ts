// The configured MCP servers: started on first use, started again after they die, and ended with the service.
import type { Client, RequestOptions, Transport } from '@modelcontextprotocol/client'
import { Fault, kindOfStatus } from '../kernel/faults.js'
import { type JsonObject, own, weigh } from '../kernel/json.js'
import { type Limits, nameLimit } from '../kernel/limits.js'
import { VERSION } from '../kernel/package.js'
import { checkStorable } from '../kernel/validation.js'
import { clip, quote, suggest } from '../kernel/wording.js'
import { toDataUrl } from '../text/data-url.js'
import type { Bounds } from './caller.js'
import { exactReply, readExactly, skipOutputChecks, withNumericBounds } from './mcp-sdk.js'
import { Deadline, type Fetch, LONGEST_TIMER_MS, retryAfterMs, rootCauseOf } from './outbound.js'
import type { McpServer, Tool } from './schema.js'
import type { Redact } from './secrets.js'
import { mentionFile, type ShowFile, textOf, valueOf } from './tool-result.js'
import type { Traffic } from './traffic.js'

const STDERR_TAIL = 400
const START_TIMEOUT_MS = 60_000
const PING_TIMEOUT_MS = 3000
/** A message that overflows the buffer ends the connection and every call on it, so one that is merely too large is read first. */
const BUFFER_FACTOR = 16

type Use<Result> = (client: Client, options: RequestOptions) => Promise<Result>

interface Connection {
  client: Promise<Client>
  stderr: string
  /** A call has failed because it ended. */
  isLost?: boolean
  /** The delay that a remote server's latest refusal asked for. The SDK's errors carry no headers. */
  retryAfterMs?: number
}

interface Dependencies {
  servers: Record<string, McpServer>
  limits: Limits
  fetch: Fetch
  redact: Redact
  traffic: Traffic
}

/** Revision 2026-07-28 has no `ping`, and its servers must all answer `server/discover`. */
function askIfAlive(client: Client, options: RequestOptions): Promise<unknown> {
  return client.getProtocolEra() === 'modern' ? client.discover(options) : client.ping(options)
}

/** A server that is at its rate limit is alive too. */
async function isAlive(client: Client): Promise<boolean> {
  const { SdkHttpError } = await import('@modelcontextprotocol/client')
  return askIfAlive(client, { timeout: PING_TIMEOUT_MS }).then(
    () => true,
    (error: unknown) => error instanceof SdkHttpError && error.status === 429,
  )
}

/** Every method rejects with a `Fault`. */
export class McpServers {
  readonly #deps: Dependencies
  readonly #connections = new Map<string, Connection>()
  readonly #transports = new Set<Transport>()
  #isClosed = false

  constructor(dependencies: Dependencies) {
    this.#deps = dependencies
  }

  get names(): string[] {
    return Object.keys(this.#deps.servers)
  }

  whyUnknown(server: string): string | undefined {
    if (this.names.includes(server)) return undefined
    return `The MCP server ${quote(server)} is not configured.${suggest(server, this.names)}`
  }

  /** The SDK follows the pages. */
  list(server: string, bounds: Bounds): Promise<Tool[]> {
    return this.#use(server, bounds, async (client, options) => {
      const { tools } = await client.listTools(undefined, options)
      const listed = tools.map(({ name, description = '', inputSchema }) => ({
        server,
        name,
        description,
        inputSchema: withNumericBounds(inputSchema),
      }))
      return this.#deps.redact.value(listed) as Tool[]
    })
  }

  /** Gives the tool's structured content, else its text. A file in it is a data URL, or with `files` goes in there. */
  call(server: string, name: string, input: JsonObject, bounds: Bounds, files?: string[]): Promise<unknown> {
    const { limits, redact } = this.#deps
    const showFile: ShowFile = (file) => {
      const dataUrl = toDataUrl({ ...file, bytes: redact.bytes(file.bytes) })
      files?.push(dataUrl)
      return files ? mentionFile(file) : dataUrl
    }
    const who = `The tool ${quote(name)} of the server ${quote(server)}`
    return this.#use(server, bounds, async (client, options) => {
      const result = await client.callTool({ name, arguments: input }, options)
      if (result.isError)
        throw new Fault('tool_error', `${who} failed: ${clip(redact(textOf(result, mentionFile)), 2000)}`)
      const [unstorable] = checkStorable(result.structuredContent, limits)
      if (unstorable) throw new Fault('limit_exceeded', `${who} gave what cannot be stored. ${unstorable.message}`)
      const value = valueOf(result, showFile)
      if (JSON.stringify(value).length + weigh(files ?? '', Infinity) > limits.resultBytes)
        throw new Fault('limit_exceeded', `${who} gave more than ${nameLimit(limits, 'resultBytes')}.`)
      return redact.value(value)
    })
  }

  async ping(server: string, bounds: Bounds): Promise<void> {
    await this.#use(server, bounds, askIfAlive)
  }

  async close(): Promise<void> {
    this.#isClosed = true
    await Promise.allSettled([...this.#transports].map((transport) => transport.close()))
  }

  #use<Result>(server: string, bounds: Bounds, use: Use<Result>): Promise<Result> {
    const peer = { kind: 'mcpServer' as const, name: server }
    // Any of the calls that were lost with a server may be the one that killed it, so they are retried one at a time.
    const isSuspect = bounds.caller?.lastFailure?.kind === 'network'
    return this.#deps.traffic.guard({ peer, isSuspect }, bounds, () => this.#exchange(server, bounds, use))
  }

  async #exchange<Result>(server: string, { timeoutMs, signal }: Bounds, use: Use<Result>): Promise<Result> {
    const who = `The MCP server ${quote(server)}`
    const settings = own(this.#deps.servers, server)
    if (!settings) throw new Fault('bad_request', `${who} is not configured.`)
    const connection = this.#connections.get(server) ?? this.#open(server, settings)
    const deadline = new Deadline(signal, timeoutMs)
    let client: Client | undefined
    try {
      const givenUp = new Promise<never>((_resolve, reject) =>
        deadline.signal.addEventListener('abort', () => reject(new Error('Given up'))),
      )
      client = await Promise.race([connection.client, givenUp])
      // Or the SDK gives up at 60 s, whatever the step allows.
      return await use(client, { signal: deadline.signal, timeout: LONGEST_TIMER_MS })
    } catch (error) {
      if (error instanceof Fault) throw error
      const { ProtocolError, SdkHttpError } = await import('@modelcontextprotocol/client')
      const { redact } = this.#deps
      const cause = clip(redact(rootCauseOf(error)), 500)
      if (error instanceof ProtocolError) throw new Fault('tool_error', `${who} refused the call: ${cause}`)
      if (!(error instanceof SdkHttpError && error.status === 429)) void this.#dropUnlessAlive(server, connection)
      if (error instanceof SdkHttpError) {
        const kind = kindOfStatus(error.status)
        // A server that has restarted refuses the old session with a 400 or a 404, and takes a new one.
        const isSessionLost = client !== undefined && kind === 'bad_request'
        throw new Fault(isSessionLost ? 'network' : kind, `${who} answered ${error.status}: ${cause}`, {
          retryAfterMs: connection.retryAfterMs,
        })
      }
      const stderr =
        connection.stderr.trim() && ` Its stderr ends: ${redact(connection.stderr).slice(-STDERR_TAIL).trim()}`
      if (deadline.hasPassed) throw new Fault('timeout', `${who} did not answer within ${timeoutMs} ms.${stderr}`)
      const message = `${who} could not be started or reached, or went away: ${cause}.${stderr}`
      const isCollateral = client !== undefined && connection.isLost
      connection.isLost ||= !signal.aborted
      throw new Fault('network', message, { isCollateral })
    } finally {
      // Not `end`: to the SDK, an abort after the answer would still be a cancellation to send.
      deadline.release()
    }
  }

  /** One slow call must not end the others, but a server that has hung for good must be started again. */
  async #dropUnlessAlive(server: string, connection: Connection): Promise<void> {
    const client = await connection.client.catch(() => undefined)
    if (client && (await isAlive(client))) return
    this.#forget(server, connection)
    await client?.close().catch(() => {})
  }

  #forget(server: string, connection: Connection): void {
    if (this.#connections.get(server) === connection) this.#connections.delete(server)
  }

  #open(server: string, settings: McpServer): Connection {
    const connect = async (): Promise<Client> => {
      const { Client } = await import('@modelcontextprotocol/client')
      const transport = await this.#transportFor(settings, connection)
      if (this.#isClosed) throw new Error('Stepgate is stopping')
      this.#transports.add(transport)
      // Negotiating the newest revision would start a stdio server twice.
      const client = new Client(
        { name: 'stepgate', version: VERSION },
        { versionNegotiation: { mode: settings.url ? 'auto' : 'legacy' } },
      )
      skipOutputChecks(client)
      client.onclose = () => {
        this.#transports.delete(transport)
        this.#forget(server, connection)
      }
      await client.connect(transport, { timeout: START_TIMEOUT_MS })
      return client
    }
    const connection: Connection = { client: connect(), stderr: '' }
    connection.client.catch(() => this.#forget(server, connection))
    this.#connections.set(server, connection)
    return connection
  }

  async #transportFor(
    { url, headers, command = '', args, env, cwd }: McpServer,
    connection: Connection,
  ): Promise<Transport> {
    const maxBufferSize = this.#deps.limits.resultBytes * BUFFER_FACTOR
    if (url !== undefined) {
      const { StreamableHTTPClientTransport } = await import('@modelcontextprotocol/client')
      const noting = async (...request: Parameters<Fetch>): Promise<unknown> => {
        const response = await this.#deps.fetch(...request)
        // A server need not offer the stream that the SDK asks for with a GET.
        if (!response.ok && request[1]?.method === 'POST')
          connection.retryAfterMs = retryAfterMs(Object.fromEntries(response.headers), Date.now())
        return exactReply(response, maxBufferSize)
      }
      return new StreamableHTTPClientTransport(new URL(url), {
        requestInit: { headers },
        fetch: noting as unknown as typeof fetch,
      })
    }
    const { StdioClientTransport } = await import('@modelcontextprotocol/client/stdio')
    const transport = new StdioClientTransport({
      command,
      args,
      env,
      cwd,
      stderr: 'pipe',
      maxBufferSize,
    })
    readExactly(transport, maxBufferSize)
    transport.stderr?.on('data', (bytes: Buffer) => {
      connection.stderr = (connection.stderr + bytes.toString()).slice(-4 * STDERR_TAIL)
    })
    return transport
  }
}
