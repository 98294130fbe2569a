// The forms in which a request's body is sent.
import { type JsonObject, toText } from '../kernel/json.js'
import { essenceOf, isJsonType, isXmlType } from './media-type.js'

type Format = 'json' | 'form' | 'multipart' | 'xml' | 'other'

export function formatOf(contentType: string): Format {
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
