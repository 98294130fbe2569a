// Written out, and not as a JSON Schema, so that the client needs no validator and runs where `eval` is barred.
import { type ResponseEnvelope, STREAM_STATUSES } from './envelopes.js'

type Rule = [wanted: string, fits: (value: unknown) => boolean]

const isObject = (value: unknown): boolean => typeof value === 'object' && value !== null && !Array.isArray(value)
const oneOf = (...values: unknown[]): Rule => [
  values.map((value) => JSON.stringify(value)).join(' or '),
  (value) => values.includes(value),
]
const optional = ([wanted, fits]: Rule): Rule => [wanted, (value) => value === undefined || fits(value)]

const TEXT: Rule = ['text', (value) => typeof value === 'string' && value !== '']
const COUNT: Rule = ['a whole number from 0', (value) => Number.isInteger(value) && Number(value) >= 0]
const FLAG = oneOf(true, false)
const PRESENT: Rule = ['there', (value) => value !== undefined]

const RULES: Record<string, Record<string, Rule>> = {
  success: { success: oneOf(true), data: PRESENT },
  error: {
    success: oneOf(false),
    data: oneOf(null),
    error_id: TEXT,
    'error.code': TEXT,
    'error.message': TEXT,
    'error.type': TEXT,
    'error.retryable': FLAG,
    'error.retry_after_ms': optional(COUNT),
  },
  paginated: {
    success: oneOf(true),
    data: ['a list', Array.isArray],
    'pagination.page': ['a whole number from 1', (value) => Number.isInteger(value) && Number(value) >= 1],
    'pagination.per_page': COUNT,
    'pagination.total': COUNT,
    'pagination.total_pages': COUNT,
    'pagination.has_next': FLAG,
    'pagination.has_prev': FLAG,
    'pagination.next_cursor': optional(TEXT),
    'pagination.prev_cursor': optional(TEXT),
  },
  streaming: {
    success: oneOf(true),
    data: PRESENT,
    'stream.stream_id': TEXT,
    'stream.chunk_number': COUNT,
    'stream.total_chunks': optional(COUNT),
    'stream.is_final': FLAG,
    'stream.status': oneOf(...STREAM_STATUSES),
  },
}

const RULES_OF_ALL: Record<string, Rule> = {
  type: oneOf(...Object.keys(RULES)),
  meta: ['an object', isObject],
  timestamp: [
    'an ISO 8601 time',
    (value) => /^\d{4}-\d\d-\d\dT/.test(String(value)) && !isNaN(Date.parse(String(value))),
  ],
  request_id: TEXT,
  operation_id: optional(TEXT),
  api_version: TEXT,
}

/** Checks the envelope, and not what its `data` holds. */
export function validateEnvelope(envelope: unknown): { valid: boolean; errors: string[] } {
  if (!isObject(envelope)) return { valid: false, errors: ['An envelope must be an object.'] }
  const valueAt = (path: string): unknown =>
    path.split('.').reduce((holder, key) => (Object(holder) as Record<string, unknown>)[key], envelope)
  const errors = Object.entries({ ...RULES_OF_ALL, ...RULES[String(valueAt('type'))] })
    .filter(([path, [, fits]]) => !fits(valueAt(path)))
    .map(([path, [wanted]]) => `\`${path}\` must be ${wanted}.`)
  return { valid: errors.length === 0, errors }
}

/** Gives the envelope back, if it is sound and does not name another operation. An error envelope is sound too. */
export function validateOperationResponseOrThrow<Data = unknown>(
  envelope: unknown,
  operationId?: string,
): ResponseEnvelope<Data> {
  const { errors } = validateEnvelope(envelope)
  const { operation_id: named = operationId } = Object(envelope) as ResponseEnvelope
  if (operationId !== undefined && named !== operationId) errors.push(`It is a reply to ${named}.`)
  if (errors.length > 0)
    throw new TypeError(`Not a valid reply${operationId ? ` to ${operationId}` : ''}. ${errors.join(' ')}`)
  return envelope as ResponseEnvelope<Data>
}
