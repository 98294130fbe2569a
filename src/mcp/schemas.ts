// Schemas as a model should read them, and as real clients accept them: short, with no `$ref`, and an object at the root.
import { fromPointer, isObject, type JsonObject, mapValues, valueAt } from '../kernel/json.js'
import type { Operation } from '../kernel/operation.js'
import { namedComponents } from '../kernel/validation.js'
import { withNumericBounds } from '../text/subschemas.js'

const NOISE = [
  'pattern',
  'x-form',
  'discriminator',
  'propertyNames',
  'maximum',
  'maxLength',
  'maxProperties',
  'minLength',
  'minItems',
  'minProperties',
]
const COMBINERS = ['oneOf', 'anyOf', 'allOf']
/** What makes a schema a document of its own, or points into one. */
const DOCUMENT_KEYS = ['$schema', '$id', '$defs', 'definitions', 'discriminator']
/** References that are followed inside one another before the rest is left open. */
const MOST_NESTED_REFERENCES = 3
/** In all: a schema that refers to itself many times would otherwise grow with a power of their number. */
const MOST_REFERENCES = 500
/** Keywords that hold data, and keywords that hold a schema for each name. */
const DATA_KEYS = ['default', 'const', 'enum', 'example', 'examples']
const MAP_KEYS = ['properties', 'patternProperties', 'dependentSchemas']

function without(schema: JsonObject, keys: string[]): JsonObject {
  return Object.fromEntries(Object.entries(schema).filter(([key]) => !keys.includes(key)))
}

function propertiesOf(schema: unknown): Record<string, JsonObject> {
  return (isObject(schema) && schema.properties ? schema.properties : {}) as Record<string, JsonObject>
}

function requiredOf(schema: unknown): string[] {
  return isObject(schema) && Array.isArray(schema.required) ? (schema.required as string[]) : []
}

function choicesOf(schema: JsonObject): string | undefined {
  if (Array.isArray(schema.enum)) return schema.enum.join('|')
  const ofItems = isObject(schema.items) ? choicesOf(schema.items) : undefined
  return ofItems && `[${ofItems}]`
}

/** `{a*, b: x|y}`, with a star on what is required. */
function outline(schema: JsonObject | undefined): string {
  const keys = Object.entries(propertiesOf(schema)).map(([key, property]) => {
    const name = requiredOf(schema).includes(key) ? `${key}*` : key
    const choices = choicesOf(property)
    return choices ? `${name}: ${choices}` : name
  })
  return `{${keys.join(', ')}}`
}

/** The types of step, or of requirement, differ in one key. They become one object, and a line for each. */
function merge(variants: JsonObject[]): JsonObject {
  const shared = propertiesOf(variants[0])
  const varying = 'config' in shared ? 'config' : 'criteria'
  const types = variants.map((variant) => String(propertiesOf(variant).type?.const))
  const lines = variants.map((variant, index) => `${types[index]} ${outline(propertiesOf(variant)[varying])}`)
  const properties = {
    ...shared,
    type: { type: 'string', enum: types },
    [varying]: { type: 'object', description: `By type, with * for required: ${lines.join('; ')}` },
  }
  return { type: 'object', required: 'config' in shared ? ['id', 'type'] : ['type'], properties }
}

function shorten(schema: unknown): unknown {
  if (!isObject(schema)) return schema
  if (typeof schema.$ref === 'string') return shorten(namedComponents().get(schema.$ref))
  const whole = Array.isArray(schema.oneOf) ? merge(schema.oneOf as JsonObject[]) : schema
  const short = without(whole, [
    ...NOISE,
    ...(whole.description === '' ? ['description'] : []),
    ...(isObject(whole.additionalProperties) ? [] : ['additionalProperties']),
  ])
  if (whole.properties) short.properties = mapValues(propertiesOf(whole), shorten)
  for (const key of ['items', 'additionalProperties']) if (short[key]) short[key] = shorten(short[key])
  return short
}

/** A body that may be any JSON has no fields to spread, and is the argument `body`. */
export function bodyFieldsOf({ body }: Operation): JsonObject | undefined {
  const schema = body as JsonObject | undefined
  return schema && !schema.properties ? undefined : (schema ?? {})
}

/** A tool call has no headers, so an operation's `Idempotency-Key` is an argument. */
export function keyArgumentOf({ headers }: Operation): JsonObject {
  const key = headers?.properties['idempotency-key']
  return key ? { idempotencyKey: key } : {}
}

/** The path, query and body fields side by side. */
export function inputSchemaOf(operation: Operation): JsonObject & { type: 'object' } {
  const parts = [
    operation.params,
    operation.query,
    { properties: keyArgumentOf(operation) },
    bodyFieldsOf(operation) ?? { properties: { body: operation.body } },
  ] as (JsonObject | undefined)[]
  const properties = Object.fromEntries(parts.flatMap((part) => Object.entries(propertiesOf(part))))
  const required = parts.flatMap(requiredOf)
  return { type: 'object', properties: mapValues(properties, shorten), ...(required.length > 0 && { required }) }
}

/** Older clients refuse the whole list of tools when a property's schema is `true` or `false`. */
function asObjectSchema(schema: unknown): unknown {
  if (typeof schema !== 'boolean') return schema
  return schema ? {} : { not: {} }
}

/** With no `$ref`, and with `items` for every list. A reference that is not followed allows anything. */
function inline(root: JsonObject): JsonObject {
  let followedCount = 0
  function follow(reference: string, depth: number): JsonObject {
    if (depth >= MOST_NESTED_REFERENCES || followedCount >= MOST_REFERENCES || !/^#(?:\/|$)/.test(reference)) return {}
    followedCount++
    const target = valueAt(root, fromPointer(reference))
    return isObject(target) ? target : {}
  }

  function visit(part: unknown, depth: number): unknown {
    if (Array.isArray(part)) return part.map((each) => visit(each, depth))
    if (!isObject(part)) return part
    if (typeof part.$ref === 'string')
      return visit({ ...follow(part.$ref, depth), ...without(part, ['$ref']) }, depth + 1)
    const schema = [part.type].flat().includes('array') ? { items: {}, ...part } : part
    return mapValues(without(schema, DOCUMENT_KEYS), (value, key) => {
      if (DATA_KEYS.includes(key)) return value
      if (MAP_KEYS.includes(key) && isObject(value))
        return mapValues(value, (each) => visit(asObjectSchema(each), depth))
      return visit(value, depth)
    })
  }
  return visit(root, 0) as JsonObject
}

/** The schema, and those that it combines by these keywords, however deep. */
function withBranches(schema: unknown, keywords: string[]): unknown[] {
  if (!isObject(schema)) return []
  const branches = keywords.flatMap((keyword) => schema[keyword] ?? [])
  return [...branches.flatMap((branch) => withBranches(branch, keywords)), schema]
}

/** A workflow's own `inputSchema`, with the inputs of all its branches side by side. The original still does the checking. */
export function portable(root: JsonObject = {}): JsonObject & { type: 'object' } {
  const whole = inline(withNumericBounds(root))
  const properties = withBranches(whole, COMBINERS).flatMap((branch) => Object.entries(propertiesOf(branch)))
  const required = [...new Set(withBranches(whole, ['allOf']).flatMap(requiredOf))]
  return {
    ...without(whole, [...COMBINERS, 'not', 'enum']),
    type: 'object',
    properties: Object.fromEntries(properties),
    ...(required.length > 0 && { required }),
  }
}
