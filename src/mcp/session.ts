import type { Logger } from 'pino'
import { createResponseEnvelopeBuilder } from '../client/builder.js'
import type { ErrorEnvelope, PaginatedEnvelope, SuccessEnvelope } from '../client/envelopes.js'
import { toReportable } from '../kernel/errors.js'
import type { JsonObject } from '../kernel/json.js'
import type { Call, Dispatch, Operation } from '../kernel/operation.js'
import { envelopeOfError, type Standing } from '../kernel/response-envelope.js'
import { bodyFieldsOf } from './schemas.js'

export type Envelope = SuccessEnvelope | PaginatedEnvelope | ErrorEnvelope

export interface Bridge {
  operations: Operation[]
  dispatch: Dispatch
  /** The operations that are tools. */
  tools: Operation[]
  logger: Logger
}

/** Who is calling, as the transport knows it. */
export interface Caller extends Pick<Call, 'actor' | 'baseUrl' | 'traceparent'>, Standing {
  /** From the `X-Runtime` header. */
  runtime?: string
}

/** Calls operations for one MCP request, with their arguments side by side. */
export class Session {
  readonly bridge: Bridge
  readonly signal: AbortSignal
  readonly #caller: Caller

  constructor(bridge: Bridge, caller: Caller, signal: AbortSignal) {
    this.bridge = bridge
    this.signal = signal
    this.#caller = caller
  }

  named(name: string): Operation {
    const found = this.bridge.operations.find((operation) => operation.name === name)
    if (!found) throw new Error(`There is no operation ${name}`)
    return found
  }

  async invoke(
    operation: Operation,
    given: JsonObject,
    builder = createResponseEnvelopeBuilder(operation.name, Date.now(), this.#caller),
  ): Promise<Envelope> {
    const { actor, baseUrl, traceparent, runtime } = this.#caller
    const isIn =
      (part: 'params' | 'query') =>
      ([name]: [string, unknown]) =>
        Object.hasOwn(operation[part]?.properties ?? {}, name)
    const entries = Object.entries(given)
    const rest = Object.fromEntries(entries.filter((entry) => !isIn('params')(entry) && !isIn('query')(entry)))
    const input = {
      params: Object.fromEntries(entries.filter(isIn('params'))),
      query: { ...Object.fromEntries(entries.filter(isIn('query'))), ...(!operation.body && rest) },
      headers: runtime !== undefined && operation.headers?.properties['x-runtime'] ? { 'x-runtime': runtime } : {},
      body: operation.body && (bodyFieldsOf(operation) ? rest : rest.body),
    }
    try {
      const reply = await this.bridge.dispatch(operation, input, {
        actor,
        baseUrl,
        traceparent,
        signal: this.signal,
        wantsStream: false,
        isFromModel: true,
      })
      if ('page' in reply)
        return builder.createPaginatedEnvelope(reply.page.rows, reply.page.pagination, { warnings: reply.warnings })
      if ('data' in reply) return builder.createSuccessEnvelope(reply.data, { warnings: reply.warnings })
      throw new Error(`${operation.name} gives neither data nor a page`)
    } catch (thrown) {
      const error = toReportable(thrown)
      const envelope = envelopeOfError(builder, error)
      this.bridge.logger[error.status < 500 ? 'info' : 'error'](
        { errorId: envelope.error_id, code: error.code, tool: operation.name, err: error.cause },
        'An MCP call failed',
      )
      return envelope
    }
  }

  /** Every row of a list. */
  async all<Row>(name: string): Promise<Row[]> {
    const rows: Row[] = []
    for (let query: JsonObject | undefined = { per_page: 200 }; query;) {
      const envelope = await this.invoke(this.named(name), query)
      if (envelope.type !== 'paginated')
        throw new Error(envelope.type === 'error' ? envelope.error.message : `${name} is no list`)
      rows.push(...(envelope.data as Row[]))
      query = envelope.pagination.next_cursor ? { cursor: envelope.pagination.next_cursor } : undefined
    }
    return rows
  }
}
