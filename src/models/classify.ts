// Tells from a provider's reply what kind of failure it is. docs/models.md has the table.
import { Fault, type FaultKind, kindOfStatus } from '../kernel/faults.js'
import { isObject, type JsonObject } from '../kernel/json.js'
import { parseJson } from '../text/plain.js'
import { retryAfterMs } from '../tools/outbound.js'
import type { Provider } from './schema.js'

const OUT_OF_QUOTA = [
  // OpenAI
  /insufficient_quota|(?:spend|usage)_limit_exceeded|credit_balance_exhausted/,
  // Anthropic
  /enforced_spend_limit_reached|reached your (?:specified )?(?:workspace )?API usage limits|monthly spend|credit balance is too low/,
  // Gemini
  /"quotaId":"[^"]*PerDay/,
]

/** Inside a stream, OpenAI and Anthropic name an error without giving it a status. */
const STATUS_BY_NAME: Record<string, number> = {
  invalid_request_error: 400,
  context_length_exceeded: 400,
  authentication_error: 401,
  invalid_api_key: 401,
  billing_error: 402,
  permission_error: 403,
  not_found_error: 404,
  request_too_large: 413,
  rate_limit_error: 429,
  rate_limit_exceeded: 429,
  insufficient_quota: 429,
}

/** The `error` of a JSON body. Gemini wraps the body in a list, and Ollama's error is plain text. */
export function errorIn(body: unknown): JsonObject | undefined {
  const [first] = [body].flat()
  const error = isObject(first) ? first.error : undefined
  if (typeof error === 'string') return { message: error }
  return isObject(error) ? error : undefined
}

function kindOf(type: Provider['type'], status: number, error: JsonObject): FaultKind {
  const said = JSON.stringify(error)
  if (status === 402 || ([400, 429].includes(status) && OUT_OF_QUOTA.some((sign) => sign.test(said)))) return 'quota'
  if (type !== 'gemini') return status === 409 ? 'unavailable' : kindOfStatus(status)
  if (said.includes('API_KEY_INVALID')) return 'auth'
  return status === 501 || status > 504 ? 'bad_request' : kindOfStatus(status)
}

function retryDelayMsIn({ details }: JsonObject): number | undefined {
  const retryInfo = [details].flat().find((detail) => isObject(detail) && typeof detail.retryDelay === 'string')
  const seconds = isObject(retryInfo) ? parseFloat(String(retryInfo.retryDelay)) : NaN
  return Number.isNaN(seconds) ? undefined : Math.ceil(seconds * 1000)
}

function wordsOf(error: JsonObject): string {
  return typeof error.message === 'string' ? error.message : JSON.stringify(error)
}

export interface Refusal {
  status: number
  headers: Record<string, string>
  body: string
}

export function faultOfRefusal(type: Provider['type'], who: string, { status, headers, body }: Refusal): Fault {
  const error = errorIn(parseJson(body)?.value) ?? { message: body }
  const details = { raw: wordsOf(error), retryAfterMs: retryDelayMsIn(error) ?? retryAfterMs(headers, Date.now()) }
  return new Fault(kindOf(type, status, error), `${who} answered ${status}.`, details)
}

export function faultOfStreamedError(type: Provider['type'], who: string, error: JsonObject): Fault {
  const names = [error.code, error.type].map(String)
  const statuses = names.map((name) => (/^[45]\d\d$/.test(name) ? Number(name) : STATUS_BY_NAME[name]))
  const kind = kindOf(type, statuses.find((status) => typeof status === 'number') ?? 500, error)
  return new Fault(kind, `${who} broke off with an error.`, {
    raw: wordsOf(error),
    retryAfterMs: retryDelayMsIn(error),
  })
}
