// One connection to an MCP server: a process that Stepgate has started, or a remote server's session.
import type { Client, RequestOptions, Transport, VersionNegotiationMode } from '@modelcontextprotocol/client'
import type { Limits } from '../kernel/limits.js'
import { VERSION } from '../kernel/package.js'
import { exactReply, readExactly, skipOutputChecks } from './mcp-sdk.js'
import { type Fetch, retryAfterMs } from './outbound.js'
import type { McpServer } from './schema.js'

export const STDERR_TAIL = 400
const START_TIMEOUT_MS = 60_000
const PING_TIMEOUT_MS = 3000
/** A message that overflows the buffer ends the connection and every call on it, so one that is merely too large is read first. */
const BUFFER_FACTOR = 16
/** The first revision without `initialize`. */
const MODERN_REVISION = '2026-07-28'

/** What a stop has to close. */
export interface Transports {
  open: Set<Transport>
  isStopping: boolean
}

interface Dependencies {
  limits: Limits
  fetch: Fetch
  transports: Transports
}

/** The server no longer knows the session. It has not taken the call, which is safe to send again. */
export class SessionEnded extends Error {}

/** Revision 2026-07-28 has no `ping`, and its servers must all answer `server/discover`. */
export function askIfAlive(client: Client, options: RequestOptions): Promise<unknown> {
  return client.getProtocolEra() === 'modern' ? client.discover(options) : client.ping(options)
}

async function statusOf(error: unknown): Promise<number | undefined> {
  const { SdkHttpError } = await import('@modelcontextprotocol/client')
  return error instanceof SdkHttpError ? error.status : undefined
}

/** A server that is at its rate limit is alive too. */
function isAlive(client: Client): Promise<boolean> {
  return askIfAlive(client, { timeout: PING_TIMEOUT_MS }).then(
    () => true,
    async (error: unknown) => (await statusOf(error)) === 429,
  )
}

/** The protocol's sign is a 404. Many servers answer 400 instead, as they do for a call that is merely malformed. */
async function endsSession(error: unknown, client: Client): Promise<boolean> {
  if (client.transport?.sessionId === undefined) return false
  const status = await statusOf(error)
  return status === 404 || (status === 400 && !(await isAlive(client)))
}

export class Connection {
  stderr = ''
  /** The delay that a remote server's latest refusal asked for. The SDK's errors carry no headers. */
  retryAfterMs?: number
  isEstablished = false
  /** It takes no further call. */
  isOver = false
  /** A call has failed because it ended. */
  isLost = false
  /** Its command speaks only the modern revision. The next connection is told, and starts it only once. */
  refusesInitialize = false
  readonly #settings: McpServer
  readonly #deps: Dependencies
  readonly #client: Promise<Client>
  #calls = 0

  constructor(settings: McpServer, dependencies: Dependencies, isKnownAsModern = false) {
    this.#settings = settings
    this.#deps = dependencies
    this.#client = settings.url === undefined ? this.#start(isKnownAsModern) : this.#connect('auto')
    this.#client.catch(() => (this.isOver = true))
  }

  /** Waits for the connection until `signal` aborts. */
  async use<Result>(signal: AbortSignal, call: (client: Client) => Promise<Result>): Promise<Result> {
    signal.throwIfAborted()
    const givenUp = new Promise<never>((_resolve, reject) =>
      signal.addEventListener('abort', () => reject(new Error('Given up'))),
    )
    const client = await Promise.race([this.#client, givenUp])
    this.#calls++
    try {
      return await call(client)
    } catch (cause) {
      if (!(await endsSession(cause, client))) throw cause
      this.isOver = true
      throw new SessionEnded('The session has ended', { cause })
    } finally {
      // Closing at once would cut off the session's other calls, before they learn that they may be sent again.
      if (--this.#calls === 0 && this.isOver) void client.close().catch(() => {})
    }
  }

  /** One slow call must not end the others, but a server that has hung for good must be started again. */
  async endUnlessAlive(): Promise<void> {
    const client = await this.#client.catch(() => undefined)
    if (this.isOver || !client || (await isAlive(client))) return
    this.isOver = true
    await client.close().catch(() => {})
  }

  /**
   * Some older servers exit or fall silent at anything before `initialize`, so that comes first. A modern one refuses it
   * with an error of its own choosing, and is started again.
   */
  async #start(isKnownAsModern: boolean): Promise<Client> {
    const asModern = async (): Promise<Client> => {
      const client = await this.#connect({ pin: MODERN_REVISION })
      this.refusesInitialize = true
      return client
    }
    if (isKnownAsModern) return asModern()
    try {
      return await this.#connect('legacy')
    } catch (refusal) {
      const { ProtocolError } = await import('@modelcontextprotocol/client')
      if (!(refusal instanceof ProtocolError)) throw refusal
      return asModern().catch(() => Promise.reject(refusal))
    }
  }

  async #connect(mode: VersionNegotiationMode): Promise<Client> {
    const { Client } = await import('@modelcontextprotocol/client')
    const { transports, limits } = this.#deps
    const { url } = this.#settings
    const maxBytes = limits.resultBytes * BUFFER_FACTOR
    const transport = await (url === undefined ? this.#overStdio(maxBytes) : this.#overHttp(url, maxBytes))
    if (transports.isStopping) throw new Error('Stepgate is stopping')
    transports.open.add(transport)
    const client = new Client({ name: 'stepgate', version: VERSION }, { versionNegotiation: { mode } })
    skipOutputChecks(client)
    try {
      await client.connect(transport, { timeout: START_TIMEOUT_MS })
    } catch (error) {
      // The SDK has closed it.
      transports.open.delete(transport)
      throw error
    }
    this.isEstablished = true
    client.onclose = () => {
      transports.open.delete(transport)
      this.isOver = true
    }
    return client
  }

  async #overHttp(url: string, maxBytes: number): Promise<Transport> {
    const { StreamableHTTPClientTransport } = await import('@modelcontextprotocol/client')
    const noting = async (...request: Parameters<Fetch>): Promise<unknown> => {
      const response = await this.#deps.fetch(...request)
      // A server need not offer the stream that the SDK asks for with a GET.
      if (!response.ok && request[1]?.method === 'POST')
        this.retryAfterMs = retryAfterMs(Object.fromEntries(response.headers), Date.now())
      return exactReply(response, maxBytes)
    }
    return new StreamableHTTPClientTransport(new URL(url), {
      requestInit: { headers: this.#settings.headers },
      fetch: noting as unknown as typeof fetch,
    })
  }

  async #overStdio(maxBufferSize: number): Promise<Transport> {
    const { StdioClientTransport } = await import('@modelcontextprotocol/client/stdio')
    // With its own class the SDK asks for the revision on one more process. With a subclass it asks on this one.
    class SingleProcess extends StdioClientTransport {}
    const { command = '', args, env, cwd } = this.#settings
    const transport = new SingleProcess({ command, args, env, cwd, stderr: 'pipe', maxBufferSize })
    readExactly(transport, maxBufferSize)
    transport.stderr?.on('data', (bytes: Buffer) => {
      this.stderr = (this.stderr + bytes.toString()).slice(-4 * STDERR_TAIL)
    })
    return transport
  }
}
