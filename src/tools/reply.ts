// Makes a value of the body that a service sends back.
import { isAscii } from 'node:buffer'
// Node 20's own decoder reads windows-1252 as ISO-8859-1, and so loses "€" and curly quotes.
import { getBOMEncoding, normalizeEncoding, TextDecoder } from '@exodus/bytes/encoding.js'
import type { Response } from 'undici'
import { Fault } from '../kernel/faults.js'
import { type Limits, nameLimit, tooDeep } from '../kernel/limits.js'
import { checkStorable } from '../kernel/validation.js'
import { clip, plural, quote } from '../kernel/wording.js'
import { toDataUrl } from '../text/data-url.js'
import { charsetOf, isBinaryType, isJsonType, isTextType } from '../text/media-type.js'
import type { Redact } from './secrets.js'

/** Control characters that text does not hold, by the MIME Sniffing Standard. */
// oxlint-disable-next-line no-control-regex
const BINARY_CHARACTER = /[\0-\x08\x0b\x0e-\x1a\x1c-\x1f]/
const EXCERPT_LENGTH = 500

export interface Reader {
  /** The subject of a message, such as `The service "crm"`. */
  who: string
  limits: Limits
  redact: Redact
  /** Gives the fault for an error of the connection. */
  explain: (error: unknown) => Fault
}

export interface ReplyBody {
  /** As much as could be kept. */
  value: unknown
  /** Why `value` is not what the reply was meant to give. */
  fault?: Fault
  /** What is amiss with a `value` that is usable all the same. */
  warning?: string
  /** The start of the reply, for a message. */
  excerpt: () => string
}

function tooLarge({ who, limits }: Reader, form = ''): Fault {
  return new Fault('limit_exceeded', `${who} sent more than ${nameLimit(limits, 'resultBytes')}${form}.`)
}

async function receive(response: Response, reader: Reader): Promise<{ bytes: Buffer; fault?: Fault }> {
  const chunks: Uint8Array[] = []
  let size = 0
  try {
    for await (const chunk of (response.body ?? []) as AsyncIterable<Uint8Array>) {
      chunks.push(chunk)
      size += chunk.length
      if (size > reader.limits.resultBytes) return { bytes: Buffer.concat(chunks), fault: tooLarge(reader) }
    }
    return { bytes: Buffer.concat(chunks) }
  } catch (error) {
    return { bytes: Buffer.concat(chunks), fault: reader.explain(error) }
  }
}

/** The parser's own message is left out, since it quotes a piece of the text that may be part of a secret. */
function readJson(text: string, { who, limits, redact }: Reader): Pick<ReplyBody, 'value' | 'fault'> {
  const keepText = (fault: Fault): Pick<ReplyBody, 'value' | 'fault'> => ({ value: redact(text), fault })
  const unstorable = (cause: string): Fault =>
    new Fault('limit_exceeded', `${who} sent JSON that cannot be stored. ${cause}`)
  try {
    const value = redact.parse(text)
    const [problem] = checkStorable(value, limits)
    return problem ? keepText(unstorable(problem.message)) : { value }
  } catch (error) {
    if (error instanceof RangeError) return keepText(unstorable(tooDeep(limits)))
    const raw = clip(redact(text).trim(), EXCERPT_LENGTH)
    return keepText(new Fault('validation_error', `${who} said that it sent JSON, but it does not parse.`, { raw }))
  }
}

function readFile(bytes: Buffer, mediaType: string, reader: Reader): Omit<ReplyBody, 'excerpt'> {
  const redacted = reader.redact.bytes(bytes)
  const value = toDataUrl({ mediaType, bytes: redacted })
  if (value.length > reader.limits.resultBytes) return { value: null, fault: tooLarge(reader, ', as a data URL') }
  if (redacted.equals(bytes)) return { value }
  return { value, warning: `${reader.who} sent a file that holds a secret, which was replaced.` }
}

/** Never rejects: whether a flawed body fails the call depends on the method and the status. */
export async function readBody(response: Response, reader: Reader): Promise<ReplyBody> {
  const { who, redact } = reader
  const { bytes, fault } = await receive(response, reader)
  const mediaType = redact(response.headers.get('content-type') ?? '')
  const charset = charsetOf(mediaType) ?? 'utf-8'
  const known = normalizeEncoding(charset)
  const isKnown = known !== null && known !== 'replacement'
  const byteOrder = known?.startsWith('utf-16') ? getBOMEncoding(bytes) : null
  const encoding = byteOrder ?? (isKnown ? known : 'utf-8')

  function excerpt(): string {
    if (isBinaryType(mediaType)) return `${plural(bytes.length, 'byte')} of ${mediaType}`
    // A reply that was cut off may end in the middle of a secret.
    let text = ''
    const decoded = new TextDecoder(encoding).decode(bytes)
    if (fault) redact.pieces((piece) => (text = piece))(decoded)
    return clip((fault ? text : redact(decoded)).trim(), EXCERPT_LENGTH)
  }

  function decode(): string | undefined {
    // JSON is UTF-8 by its standard, but other bytes in an unknown charset may be valid UTF-8 by chance.
    if (!isKnown && !isJsonType(mediaType) && !isAscii(bytes)) return undefined
    try {
      const text = new TextDecoder(encoding, { fatal: true }).decode(bytes)
      return isTextType(mediaType) || !BINARY_CHARACTER.test(text) ? text : undefined
    } catch {
      return undefined
    }
  }

  // A part of a body could pass for the whole, as "ord_12" for "ord_1234", so it is no result.
  if (fault || bytes.length === 0) return { value: null, fault, excerpt }
  if (isBinaryType(mediaType)) return { ...readFile(bytes, mediaType, reader), excerpt }
  const warning = isKnown ? undefined : `${who} named the charset ${quote(charset)}, which is unknown.`
  const text = decode()
  if (text && isJsonType(mediaType)) return { ...readJson(text, reader), warning, excerpt }
  if (text !== undefined) return { value: redact(text) || null, warning, excerpt }

  const notText = warning ?? `${who} sent bytes that are not valid ${encoding}.`
  const notJson = new Fault('validation_error', `${notText} So its JSON does not parse.`)
  const flaw = isJsonType(mediaType) ? { fault: notJson } : isTextType(mediaType) && { warning: notText }
  return { ...flaw, ...readFile(bytes, mediaType, reader), excerpt }
}
