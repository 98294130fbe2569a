// How MCP reaches the operations: by name, with their arguments side by side.
import type { Logger } from 'pino'
import { createResponseEnvelopeBuilder } from '../client/builder.js'
import type { ErrorEnvelope, PaginatedEnvelope, SuccessEnvelope } from '../client/envelopes.js'
import { toReportable } from '../kernel/errors.js'
import { type JsonObject, own } from '../kernel/json.js'
import type { Call, Dispatch, Operation, RawInput } from '../kernel/operation.js'
import { envelopeOfError, envelopeOfReply, type CallerContext } from '../kernel/response-envelope.js'
import { bodyFieldsOf, keyArgumentOf } from './schemas.js'

export type ToolEnvelope = SuccessEnvelope | PaginatedEnvelope | ErrorEnvelope

export interface Bridge {
  operations: Operation[]
  dispatch: Dispatch
  /** The operations that are tools. */
  tools: Operation[]
  logger: Logger
}

/** Who is calling, as the transport knows it. */
export interface Caller extends Pick<Call, 'actor' | 'baseUrl' | 'traceparent'>, CallerContext {
  /** From the `X-Runtime` header. */
  runtime?: string
}

type Part = 'params' | 'query' | 'headers' | 'rest'

function partOf(operation: Operation, name: string): Part {
  const { params, query } = operation
  if (own(keyArgumentOf(operation), name)) return 'headers'
  if (own(params?.properties, name)) return 'params'
  return own(query?.properties, name) ? 'query' : 'rest'
}

/** Sorts arguments into the parts of a request. One that fits no part goes along, so that the check can name it. */
function toInput(operation: Operation, given: JsonObject, runtime: string | undefined): RawInput {
  const fieldsOf = (part: Part): JsonObject =>
    Object.fromEntries(Object.entries(given).filter(([name]) => partOf(operation, name) === part))
  const rest = fieldsOf('rest')
  const { idempotencyKey } = fieldsOf('headers')
  return {
    params: fieldsOf('params'),
    query: { ...fieldsOf('query'), ...(!operation.body && rest) },
    headers: {
      ...(runtime !== undefined && operation.headers?.properties['x-runtime'] && { 'x-runtime': runtime }),
      ...(idempotencyKey !== undefined && { 'idempotency-key': idempotencyKey }),
    },
    body: operation.body && (bodyFieldsOf(operation) ? rest : rest.body),
  }
}

/** Calls operations for one MCP request. */
export class Invoker {
  readonly bridge: Bridge
  readonly signal: AbortSignal
  readonly #caller: Caller

  constructor(bridge: Bridge, caller: Caller, signal: AbortSignal) {
    this.bridge = bridge
    this.signal = signal
    this.#caller = caller
  }

  /** Never rejects: a failure is an error envelope. */
  async invoke(name: string, given: JsonObject): Promise<ToolEnvelope> {
    const { actor, baseUrl, traceparent, runtime } = this.#caller
    const builder = createResponseEnvelopeBuilder(name, Date.now(), this.#caller)
    try {
      const operation = this.bridge.operations.find((each) => each.name === name)
      if (!operation) throw new Error(`There is no operation ${name}`)
      const reply = await this.bridge.dispatch(operation, toInput(operation, given, runtime), {
        actor,
        baseUrl,
        traceparent,
        signal: this.signal,
        wantsStream: false,
        isFromModel: true,
      })
      if ('page' in reply || 'data' in reply) return envelopeOfReply(builder, reply)
      throw new Error(`${name} gives neither data nor a page`)
    } catch (thrown) {
      const error = toReportable(thrown)
      const envelope = envelopeOfError(builder, error)
      this.bridge.logger[error.status < 500 ? 'info' : 'error'](
        { errorId: envelope.error_id, code: error.code, tool: name, err: error.cause },
        'An MCP call failed',
      )
      return envelope
    }
  }

  /** Every row of a list. */
  async all<Row>(name: string): Promise<Row[]> {
    const rows: Row[] = []
    for (let query: JsonObject | undefined = { per_page: 200 }; query;) {
      const envelope = await this.invoke(name, query)
      if (envelope.type !== 'paginated')
        throw new Error(envelope.type === 'error' ? envelope.error.message : `${name} is no list`)
      rows.push(...(envelope.data as Row[]))
      query = envelope.pagination.next_cursor ? { cursor: envelope.pagination.next_cursor } : undefined
    }
    return rows
  }
}
