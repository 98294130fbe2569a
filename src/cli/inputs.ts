import { isObject, type JsonObject, own } from '../kernel/json.js'
import { quote } from '../kernel/wording.js'
import { parseJson } from '../text/plain.js'
import { wrongUsage } from './outcome.js'

/** What is typed is text, unless its schema takes no text. Then it is read as JSON, and left for the service to refuse if it is none. */
export function typedAs(schema: unknown, typed: string): unknown {
  const { type, enum: choices } = isObject(schema) ? schema : {}
  const takesText = Array.isArray(choices)
    ? choices.includes(typed)
    : type === undefined || [type].flat().includes('string')
  return takesText ? typed : (parseJson(typed) ?? { value: typed }).value
}

export function splitPair(option: string, pair: string): [name: string, value: string] {
  const equals = pair.indexOf('=')
  if (equals < 1) throw wrongUsage(`${option} takes name=value, not ${quote(pair)}.`)
  return [pair.slice(0, equals), pair.slice(equals + 1)]
}

export function typeInputs(pairs: [string, string][], inputSchema: JsonObject | undefined): JsonObject {
  const properties = isObject(inputSchema?.properties) ? inputSchema.properties : {}
  return Object.fromEntries(pairs.map(([name, typed]) => [name, typedAs(own(properties, name), typed)]))
}
