// The configured MCP servers: started on first use, started again after they die, and ended with the service.
import type { Client, RequestOptions } from '@modelcontextprotocol/client'
import { Fault, isRefusal, kindOfStatus } from '../kernel/faults.js'
import { type JsonObject, own, weigh } from '../kernel/json.js'
import { type Limits, nameLimit } from '../kernel/limits.js'
import { traceFields } from '../kernel/traceparent.js'
import { checkStorable } from '../kernel/validation.js'
import { clip, quote, whyUnconfigured } from '../kernel/wording.js'
import { toDataUrl } from '../text/data-url.js'
import { withNumericBounds } from '../text/subschemas.js'
import type { Bounds } from './caller.js'
import { askIfAlive, Connection, SessionEnded, STDERR_TAIL, type Transports } from './mcp-connection.js'
import { callPlainTool } from './mcp-unsupported.js'
import { Deadline, type Fetch, LONGEST_TIMER_MS, rootCauseOf } from './outbound.js'
import type { McpServer, Tool } from './schema.js'
import type { Redact } from './secrets.js'
import { mentionFile, type ShowFile, textOf, valueOf } from './tool-result.js'
import type { Traffic } from './traffic.js'

type Use<Result> = (client: Client, options: RequestOptions) => Promise<Result>

interface Dependencies {
  servers: Record<string, McpServer>
  limits: Limits
  fetch: Fetch
  redact: Redact
  traffic: Traffic
}

/** Every method rejects with a `Fault`. */
export class McpServers {
  readonly #deps: Dependencies
  readonly #connections = new Map<string, Connection>()
  /** By server, as of its latest list. */
  readonly #destructive = new Map<string, string[]>()
  readonly #transports: Transports = { open: new Set(), isStopping: false }

  constructor(dependencies: Dependencies) {
    this.#deps = dependencies
  }

  get names(): string[] {
    return Object.keys(this.#deps.servers)
  }

  /** The tools marked `destructiveHint`, each as `server/tool`, of the servers that have been listed. */
  get destructiveTools(): string[] {
    return [...this.#destructive].flatMap(([server, names]) => names.map((name) => `${server}/${name}`))
  }

  whyUnknown(server: string): string | undefined {
    return whyUnconfigured('MCP server', server, this.names)
  }

  /** The SDK follows the pages. */
  list(server: string, bounds: Bounds): Promise<Tool[]> {
    return this.#use(server, bounds, async (client, options) => {
      const { tools } = await client.listTools({ _meta: traceFields(bounds.traceparent) }, options)
      const destructive = tools.flatMap(({ name, annotations }) => (annotations?.destructiveHint ? name : []))
      this.#destructive.set(server, this.#deps.redact.value(destructive) as string[])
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
    const params = { name, arguments: input, _meta: traceFields(bounds.traceparent) }
    return this.#use(server, bounds, async (client, options) => {
      const result = await callPlainTool(
        client,
        params,
        options,
        (why) => new Fault('tool_error', `${who} ${redact(why)}`),
      )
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
    this.#transports.isStopping = true
    await Promise.allSettled([...this.#transports.open].map((transport) => transport.close()))
  }

  #use<Result>(server: string, bounds: Bounds, use: Use<Result>): Promise<Result> {
    const peer = { kind: 'mcpServer' as const, name: server }
    // Any of the calls that were lost with a server may be the one that killed it, so they are retried one at a time.
    const isSuspect = bounds.caller?.lastFailure?.kind === 'network'
    return this.#deps.traffic.guard({ peer, isSuspect }, bounds, () => this.#exchange(server, bounds, use))
  }

  async #exchange<Result>(server: string, bounds: Bounds, use: Use<Result>): Promise<Result> {
    const { timeoutMs, signal, traceparent } = bounds
    const who = `The MCP server ${quote(server)}`
    const settings = own(this.#deps.servers, server)
    if (!settings) throw new Fault('bad_request', `${who} is not configured.`, { hadNoEffect: true })
    let connection = this.#connectionTo(server, settings)
    const deadline = new Deadline(signal, timeoutMs)
    // Without a `timeout` the SDK gives up at 60 s, whatever the step allows.
    const options = { signal: deadline.signal, timeout: LONGEST_TIMER_MS, headers: traceFields(traceparent) }
    const send = (): Promise<Result> => connection.use(deadline.signal, (client) => use(client, options))
    try {
      return await send().catch((error: unknown) => {
        if (!(error instanceof SessionEnded)) throw error
        connection = this.#connectionTo(server, settings)
        return send()
      })
    } catch (thrown) {
      if (thrown instanceof Fault) throw thrown
      const { ProtocolError, SdkHttpError } = await import('@modelcontextprotocol/client')
      const { redact } = this.#deps
      const error = thrown instanceof SessionEnded ? thrown.cause : thrown
      const cause = clip(redact(rootCauseOf(error)), 500)
      if (error instanceof ProtocolError) throw new Fault('tool_error', `${who} refused the call: ${cause}`)
      if (!(error instanceof SdkHttpError && error.status === 429)) void connection.endUnlessAlive()
      if (error instanceof SdkHttpError) {
        const kind = kindOfStatus(error.status)
        // A server that took the connection and then refuses a call may have been replaced, and take the next.
        const mayHaveChanged = connection.isEstablished && kind === 'bad_request'
        throw new Fault(mayHaveChanged ? 'network' : kind, `${who} answered ${error.status}: ${cause}`, {
          retryAfterMs: connection.retryAfterMs,
          hadNoEffect: isRefusal(error.status),
        })
      }
      const stderr =
        connection.stderr.trim() && ` Its stderr ends: ${redact(connection.stderr).slice(-STDERR_TAIL).trim()}`
      if (deadline.hasPassed) throw new Fault('timeout', `${who} did not answer within ${timeoutMs} ms.${stderr}`)
      const message = `${who} could not be started or reached, or went away: ${cause}.${stderr}`
      const isCollateral = connection.isEstablished && connection.isLost
      connection.isLost ||= !signal.aborted
      throw new Fault('network', message, { isCollateral, hadNoEffect: !connection.isEstablished })
    } finally {
      // Not `end`: to the SDK, an abort after the answer would still be a cancellation to send.
      deadline.release()
    }
  }

  #connectionTo(server: string, settings: McpServer): Connection {
    const last = this.#connections.get(server)
    if (last && !last.isOver) return last
    const { limits, fetch } = this.#deps
    const connection = new Connection(
      settings,
      { limits, fetch, transports: this.#transports },
      last?.refusesInitialize,
    )
    this.#connections.set(server, connection)
    return connection
  }
}
