// What an `http` step's body may be under each content type, and how it is rendered.
import { Fault } from '../../kernel/faults.js'
import { isObject } from '../../kernel/json.js'
import { describeValue, quote } from '../../kernel/wording.js'
import { formatOf } from '../../text/body-format.js'
import { compile } from '../../text/liquid/compile.js'
import type { Renderer } from '../../text/liquid/render.js'
import { charsetOf, essenceOf } from '../../text/media-type.js'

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
  if (code)
    throw new Fault('template_error', `XML cannot hold the character U+${code}, which is in ${quote(text)}`, {
      operands: [text],
    })
  return text.replace(/[&<>"'\r]/g, (character) => XML_ESCAPES[character] ?? character)
}

export function renderBody(renderer: Renderer, template: unknown, contentType = 'application/json'): unknown {
  const isEscaped = formatOf(contentType) === 'xml' && typeof template === 'string' && !isOneValue(template)
  const body = isEscaped ? renderer.text(template, escapeXml) : renderer.value(template)
  const problem = whyWrongCharset(contentType) ?? whyWrongBody(contentType, body)
  if (problem) throw new Fault('template_error', problem, { operands: [body] })
  return body
}
