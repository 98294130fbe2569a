import { isObject } from '../kernel/json.js'
import { parseExact, quoteLongIntegers } from '../text/exact-json.js'

export interface Redact {
  (text: string): string
  /** The value of a JSON text. A number that spells a secret, or that a double would round, becomes text. */
  parse: (json: string) => unknown
  /** A copy of a value that has been parsed already. */
  value: (value: unknown) => unknown
  bytes: (bytes: Buffer) => Buffer
  /** For text that comes in pieces, which may cut a secret in two. Call the result with nothing after the last piece. */
  pieces: (onText: (text: string) => void) => (piece?: string) => void
}

/** A placeholder such as Ollama's "ollama" is no secret, and would blot out ordinary words. */
const SHORTEST_SECRET = 8
const MARK = '[redacted]'
const SECRET_NAME = /auth|key|token|secret|cookie|signature|password|passwd|credential/i
/** The form of the keys that Stepgate makes, which it knows only by their hashes. */
const OWN_KEY = /\bsg_[\w-]{43}(?![\w-])/g
/** Some writers of JSON escape "/" or "+", which would hide a secret from a search of the text. */
const ESCAPED_ASCII = /\\(?:\/|u00[2-7])/

interface Credentials {
  apiKey?: string
  headers?: Record<string, string>
  env?: Record<string, string>
  query?: Record<string, string>
}

function secretsOf({ apiKey, headers, env, query }: Credentials): string[] {
  const named = [headers, env, query].flatMap((each) => Object.entries(each ?? {}))
  const values = named.flatMap(([name, value]) => (SECRET_NAME.test(name) ? value : []))
  return [apiKey ?? '', ...values].map((value) => value.trim().replace(/^(?:Bearer|Basic|Token) +/i, ''))
}

/** As it is, inside a JSON string, and inside a URL's query. */
function spellingsOf(secret: string): string[] {
  return [secret, JSON.stringify(secret).slice(1, -1), String(new URLSearchParams({ '': secret })).slice(1)]
}

/** Blots out configured credentials in what the outside sends back, since some servers quote the key they refuse. */
export function createRedact(holders: Credentials[]): Redact {
  const secrets = holders.flatMap(secretsOf).filter((secret) => secret.length >= SHORTEST_SECRET)
  const spellings = [...new Set(secrets.flatMap(spellingsOf))]
  spellings.sort((a, b) => b.length - a.length)
  const blotOut = (text: string, hidden: string[]): string =>
    hidden.reduce((redacted, secret) => redacted.replaceAll(secret, MARK), text).replace(OWN_KEY, MARK)
  const redact = (text: string): string => blotOut(text, spellings)

  // Latin-1 gives each byte back as it was.
  const byteSpellings = spellings.map((secret) => Buffer.from(secret).toString('latin1'))
  const bytes = (given: Buffer): Buffer => Buffer.from(blotOut(given.toString('latin1'), byteSpellings), 'latin1')

  function redactMember(_key: string, value: unknown): unknown {
    if (isObject(value)) return Object.fromEntries(Object.entries(value).map(([key, each]) => [redact(key), each]))
    if (typeof value !== 'string' && typeof value !== 'number') return value
    const redacted = redact(String(value))
    return redacted === String(value) ? value : redacted
  }

  /** Member by member, since a mark in the middle of the text could leave it no JSON. */
  function parse(json: string): unknown {
    const mayHoldSecret = redact(json) !== json || ESCAPED_ASCII.test(json)
    return mayHoldSecret ? JSON.parse(quoteLongIntegers(json), redactMember) : parseExact(json)
  }

  function redactValue(given: unknown): unknown {
    const json = JSON.stringify(given)
    return JSON.parse(json, redact(json) === json ? undefined : redactMember)
  }

  /** Where an end of `text` begins that the next piece could make into a secret. */
  function startOfDoubt(text: string): number {
    for (let start = Math.max(text.length - (spellings[0]?.length ?? 0), 0); start < text.length; start++)
      if (spellings.some((secret) => secret[0] === text[start] && secret.startsWith(text.slice(start)))) return start
    return text.length
  }

  function pieces(onText: (text: string) => void): (piece?: string) => void {
    let held = ''
    return (piece) => {
      const text = redact(held + (piece ?? ''))
      const end = piece === undefined ? text.length : startOfDoubt(text)
      held = text.slice(end)
      if (end > 0) onText(text.slice(0, end))
    }
  }
  return Object.assign(redact, { parse, value: redactValue, bytes, pieces })
}
