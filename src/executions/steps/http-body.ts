// How an `http` step's body is sent under each content type.
import mime from 'mime'
import { Fault } from '../../kernel/faults.js'
import { isObject, type JsonObject, toText } from '../../kernel/json.js'
import { describeValue, quote } from '../../kernel/wording.js'
import { type DataFile, parseDataUrl } from '../../text/data-url.js'
import { compile } from '../../text/liquid/compile.js'
import type { Renderer } from '../../text/liquid/render.js'
import { charsetOf, essenceOf, isJsonType, isXmlType } from '../../text/media-type.js'
import type { Payload } from '../../tools/services.js'
import type { RenderedRequest } from '../core/stored.js'

type Format = 'json' | 'form' | 'multipart' | 'xml' | 'other'

function formatOf(contentType: string): Format {
  if (isJsonType(contentType)) return 'json'
  if (isXmlType(contentType)) return 'xml'
  if (essenceOf(contentType) === 'application/x-www-form-urlencoded') return 'form'
  return essenceOf(contentType) === 'multipart/form-data' ? 'multipart' : 'other'
}

/** The fields of a query, a form or the headers. A list repeats its key, and null is left out. */
export function fieldsOf(object: JsonObject): [string, string][] {
  return Object.entries(object).flatMap(([name, values]) =>
    [values].flat().flatMap((value): [string, string][] => (value === null ? [] : [[name, toText(value)]])),
  )
}

export function whyWrongCharset(contentType: string): string | undefined {
  const charset = charsetOf(contentType) ?? 'utf-8'
  if (/^utf-?8$/i.test(charset)) return undefined
  return `A body is sent as UTF-8, so its content type cannot name the charset ${quote(charset)}.`
}

export function whyWrongBody(contentType: string, body: unknown): string | undefined {
  const format = formatOf(contentType)
  const under = `Under ${quote(essenceOf(contentType))}, \`body\` cannot be ${describeValue(body)}.`
  if (format === 'xml' && typeof body !== 'string') return `${under} Give the XML as text.`
  if ((format === 'form' || format === 'multipart') && !isObject(body))
    return `${under} Give an object, and its fields are encoded for you.`
  return undefined
}

/** Whether `template` is exactly one `{{ … }}`, which can give a value of any type. */
export function isOneValue(template: unknown): boolean {
  return typeof template === 'string' && template.startsWith('{{') && compile('template', template).sole !== undefined
}

/** A parser would read a bare carriage return as a line feed. */
const XML_ESCAPES: Record<string, string> = {
  '&': '&amp;',
  '<': '&lt;',
  '>': '&gt;',
  '"': '&quot;',
  "'": '&apos;',
  '\r': '&#13;',
}
/** What XML 1.0 does not allow, not even as a character reference. */
const NOT_IN_XML = /[^\t\n\r -\uD7FF\uE000-\uFFFD\u{10000}-\u{10FFFF}]/u

function escapeXml(text: string): string {
  const code = NOT_IN_XML.exec(text)?.[0].charCodeAt(0).toString(16).toUpperCase().padStart(4, '0')
  if (code) throw new Fault('template_error', `XML cannot hold the character U+${code}, which is in ${quote(text)}`)
  return text.replace(/[&<>"'\r]/g, (character) => XML_ESCAPES[character] ?? character)
}

export function renderBody(renderer: Renderer, template: unknown, contentType = 'application/json'): unknown {
  const isEscaped = formatOf(contentType) === 'xml' && typeof template === 'string' && !isOneValue(template)
  const body = isEscaped ? renderer.text(template, escapeXml) : renderer.value(template)
  const problem = whyWrongCharset(contentType) ?? whyWrongBody(contentType, body)
  if (problem) throw new Fault('template_error', problem)
  return body
}

function fileIn(text: string, subject: string): DataFile | undefined {
  try {
    return parseDataUrl(text)
  } catch {
    throw new Fault('template_error', `${subject} is a data URL whose base64 is not valid.`)
  }
}

function partOf(name: string, text: string): (string | Uint8Array)[] {
  const file = fileIn(text, `The field ${quote(name)} of \`body\``)
  // As browsers escape a field's name.
  const safeName = name.replace(/["\r\n]/g, encodeURIComponent)
  const disposition = `Content-Disposition: form-data; name="${safeName}"`
  if (!file) return [`${disposition}\r\n\r\n`, text]
  const filename = `${safeName}.${mime.getExtension(file.mediaType) ?? 'bin'}`
  return [`${disposition}; filename="${filename}"\r\nContent-Type: ${file.mediaType}\r\n\r\n`, file.bytes]
}

/** `FormData` would turn each line feed of a value into CRLF, and draw a new boundary for each attempt. */
function toMultipart(fields: [string, string][], boundary: string): Payload {
  const parts = fields.flatMap(([name, text]) => [`--${boundary}\r\n`, ...partOf(name, text), '\r\n'])
  return {
    contentType: `multipart/form-data; boundary=${boundary}`,
    body: Buffer.concat([...parts, `--${boundary}--\r\n`].map((part) => Buffer.from(part))),
  }
}

/** The boundary is a digest of the body, which the body therefore cannot hold. */
export function payloadOf({ contentType, body }: RenderedRequest, digest: (text: string) => string): Payload {
  if (body === undefined) return { contentType }
  const format = contentType === undefined ? 'json' : formatOf(contentType)
  if (format === 'json') return { contentType, body: JSON.stringify(body) }
  if (format === 'multipart') return toMultipart(fieldsOf(body as JsonObject), digest(JSON.stringify(body)))
  if (format === 'form') return { contentType, body: String(new URLSearchParams(fieldsOf(body as JsonObject))) }
  const text = toText(body)
  return { contentType, body: fileIn(text, '`body`')?.bytes ?? text }
}
