// A delivery's body: JSON, or a form.
import { invalid } from '../kernel/errors.js'
import type { JsonObject } from '../kernel/json.js'
import { type Limits, tooManyValues } from '../kernel/limits.js'
import type { SignedRequest } from '../kernel/operation.js'
import { decodeBody, FORM_TYPE, isJsonType, mediaTypeOf, parseJsonBody, unsupportedType } from '../text/json-body.js'

/** A field that is given several times becomes a list. */
function parseForm(text: string, limits: Limits): JsonObject {
  if (text.split('&', limits.jsonValues + 1).length > limits.jsonValues)
    throw invalid([{ path: '', message: tooManyValues(limits) }])
  const fields = new Map<string, string[]>()
  for (const [name, value] of new URLSearchParams(text)) {
    const values = fields.get(name) ?? []
    values.push(value)
    fields.set(name, values)
  }
  return Object.fromEntries([...fields].map(([name, values]) => [name, values.length > 1 ? values : values[0]]))
}

/** `jsonField` is where a form may hold the whole body. An empty body is an empty object. */
export function parseDelivery({ headers, bytes }: SignedRequest, limits: Limits, jsonField?: string): unknown {
  const mediaType = mediaTypeOf(headers['content-type'])
  const text = decodeBody(bytes)
  if (!text.trim()) return {}
  // Some senders call their JSON plain text, and curl calls whatever it sends a form.
  if (isJsonType(mediaType) || /^\s*[[{]/.test(text)) return parseJsonBody(bytes, limits)
  if (mediaType !== FORM_TYPE) throw unsupportedType(mediaType, FORM_TYPE)
  const form = parseForm(text, limits)
  const json = jsonField && form[jsonField]
  return typeof json === 'string' ? parseJsonBody(Buffer.from(json), limits) : form
}
