// Errors in OpenAI's shape: a refused request, and an execution that gave no answer.
import type { Failure } from '../executions/core/stored.js'
import type { ServiceError } from '../kernel/errors.js'
import type { FaultKind } from '../kernel/faults.js'
import { fromPointer } from '../kernel/json.js'
import type { ChatError } from './schema.js'

export interface ErrorReply {
  status: number
  headers: Record<string, string>
  json: ChatError
}

type Cause = Omit<ChatError['error'], 'type' | 'param'> & { param?: string }

const TYPES: Record<number, string> = { 401: 'authentication_error', 403: 'permission_error', 429: 'rate_limit_error' }
const STATUSES: Partial<Record<FaultKind, number>> = {
  gate_failed: 422,
  bad_request: 400,
  rate_limit: 429,
  quota: 429,
  timeout: 504,
}
/** The provider's words about these concern the request. About any other failure they may quote an unjudged answer. */
const QUOTED_KINDS: FaultKind[] = ['bad_request', 'rate_limit', 'quota']
const SERVED =
  'Only POST /chat/completions and GET /models are served here, and not the Responses or Anthropic formats.'

export function isDropInPath(path: string): boolean {
  return /^(?:\/gates\/[^/]+)?\/v1(?:\/|$)/.test(path)
}

/** The SDKs obey `x-should-retry`, and would otherwise repeat every 409, 429 and 5xx twice. */
export function errorReply(status: number, { message, code, param, ...more }: Cause, mayRetry = false): ErrorReply {
  const type = TYPES[status] ?? (status < 500 ? 'invalid_request_error' : 'server_error')
  return {
    status,
    headers: mayRetry ? {} : { 'x-should-retry': 'false' },
    json: { error: { message, type, code, param: param ?? null, ...more } },
  }
}

/** `/messages/0/role` is `messages[0].role`. A workflow's inputs are named by the keys that they came from. */
function paramAt(pointer: string): string | undefined {
  const [first = '', ...rest] = fromPointer(
    pointer.replace(/^\/inputs\/(?:content(?:\/.*)?|messages)(?=\/|$)/, '/messages'),
  )
  if (first === '' || first === 'executionOptions') return undefined
  const tail = rest.map((key) => (/^\d+$/.test(key) ? `[${key}]` : `.${key}`))
  return (first === 'inputs' ? 'metadata' : first) + tail.join('')
}

export function refusalReply(
  { status, code, message, details: [problem], retryable }: ServiceError,
  { isRouted = true, errorId }: { isRouted?: boolean; errorId?: string } = {},
): ErrorReply {
  if (code === 'NOT_FOUND')
    return errorReply(
      status,
      isRouted ? { message, code: 'model_not_found' } : { message: SERVED, code: 'unknown_url' },
    )
  const cause = { message, code: code.toLowerCase(), param: problem && paramAt(problem.path) }
  return errorReply(status, status === 500 ? { ...cause, error_id: errorId } : cause, retryable)
}

function messageOf({ kind, message }: Failure): string {
  // The message of a `validation_error` quotes the answer, which no gate has passed.
  if (kind === 'validation_error') return 'The answer does not fit its schema. The execution has the details.'
  // A child's own message, which follows its kind in brackets, may do the same.
  if (kind === 'child_failed') return message.replace(/(?<=\(\w+\)\.) .*/s, '')
  return QUOTED_KINDS.includes(kind) ? message : message.replace(/ It said: .*/s, '')
}

/** Without a `failure`, the execution was cancelled. */
export function failureReply(failure: Failure | undefined): ErrorReply {
  if (!failure) return errorReply(502, { message: 'The execution was cancelled.', code: 'cancelled' })
  const { hints } = failure
  // Only a gate's failure has hints, in a child workflow too.
  const kind = hints ? 'gate_failed' : failure.kind
  return errorReply(STATUSES[kind] ?? 502, { message: messageOf(failure), code: kind, hints })
}
