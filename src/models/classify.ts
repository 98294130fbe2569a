// Tells from a provider's reply what kind of failure it is. docs/models.md has the table.
import { Fault, type FaultKind, kindOfStatus } from '../kernel/faults.js'
import { isObject, type JsonObject, own, toText, valueAt } from '../kernel/json.js'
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

/** Most providers say in words alone that a prompt does not fit the model. */
const OVER_THE_WINDOW = [
  // OpenAI, DeepSeek, Mistral, OpenRouter and vLLM
  /maximum context length|exceeds the context window/i,
  // Anthropic, Bedrock and Ollama
  /(?:prompt|input) (?:is )?too long|exceed context limit/i,
  // Gemini
  /input token count.{0,20} exceeds the maximum/i,
  // xAI, Groq, llama.cpp and LM Studio
  /maximum prompt length|reduce the length of the messages|exceeds the available context|greater than the context length/i,
]

/** The codes that say more than their status. */
const KIND_BY_CODE: Record<string, FaultKind> = {
  context_length_exceeded: 'truncated',
  // Azure, and OpenAI or OpenRouter
  content_filter: 'refused',
  content_policy_violation: 'refused',
  // Groq checks what the model wrote, which may be right the next time.
  tool_use_failed: 'validation_error',
  json_validate_failed: 'validation_error',
}

/** Inside a stream, OpenAI and Anthropic name an error without giving it a status. */
const STATUS_BY_NAME: Record<string, number> = {
  invalid_request_error: 400,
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

/** OpenRouter passes on the error of the provider behind it, as text or as it came. */
function causeOf(error: JsonObject): string {
  return toText(valueAt(error, ['metadata', 'raw']))
}

function wordsOf(error: JsonObject): string {
  if (typeof error.message !== 'string') return JSON.stringify(error)
  const more = causeOf(error) || toText(error.failed_generation)
  return more ? `${error.message} (${more})` : error.message
}

function kindOfCode(error: JsonObject): FaultKind | undefined {
  if (valueAt(error, ['metadata', 'flagged_input']) !== undefined) return 'refused'
  const codes = [error.code, errorIn(parseJson(causeOf(error))?.value)?.code]
  return codes.map((code) => own(KIND_BY_CODE, toText(code))).find(Boolean)
}

function kindOf(type: Provider['type'], status: number, error: JsonObject): FaultKind {
  const named = kindOfCode(error)
  if (named) return named
  const said = JSON.stringify(error)
  if (status === 402 || ([400, 429].includes(status) && OUT_OF_QUOTA.some((sign) => sign.test(said)))) return 'quota'
  // A limit of tokens a minute asks for a shorter prompt too, though a wait would do.
  if (status !== 429 && OVER_THE_WINDOW.some((sign) => sign.test(wordsOf(error)))) return 'truncated'
  if (type !== 'gemini') return status === 409 ? 'unavailable' : kindOfStatus(status)
  if (said.includes('API_KEY_INVALID')) return 'auth'
  return status === 501 || status > 504 ? 'bad_request' : kindOfStatus(status)
}

function retryDelayMsIn({ details }: JsonObject): number | undefined {
  const retryInfo = [details].flat().find((detail) => isObject(detail) && typeof detail.retryDelay === 'string')
  const seconds = isObject(retryInfo) ? parseFloat(String(retryInfo.retryDelay)) : NaN
  return Number.isNaN(seconds) ? undefined : Math.ceil(seconds * 1000)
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
  const names = [error.code, error.status_code, error.type].map(String)
  const statuses = names.map((name) => (/^[45]\d\d$/.test(name) ? Number(name) : STATUS_BY_NAME[name]))
  const kind = kindOf(type, statuses.find((status) => typeof status === 'number') ?? 500, error)
  return new Fault(kind, `${who} broke off with an error.`, {
    raw: wordsOf(error),
    retryAfterMs: retryDelayMsIn(error),
  })
}
