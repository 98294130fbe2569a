// Schemas as a model should read them, and as real clients accept them: short, with no `$ref`, and an object at the root.
import { fromPointer, isObject, type JsonObject, mapValues, own } from '../kernel/json.js'
import type { Operation } from '../kernel/operation.js'
import { namedComponents } from '../kernel/validation.js'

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
const NOT_AT_THE_ROOT = ['oneOf', 'anyOf', 'allOf', 'not', 'enum', '$schema', '$id', '$defs', 'definitions']
/** References that are followed inside one another before the rest is left open. */
const MOST_NESTED_REFERENCES = 3

function without(schema: JsonObject, keys: string[]): JsonObject {
  return Object.fromEntries(Object.entries(schema).filter(([key]) => !keys.includes(key)))
}

function propertiesOf(schema: unknown): Record<string, JsonObject> {
  return (isObject(schema) && schema.properties ? schema.properties : {}) as Record<string, JsonObject>
}

/** `{a*, b: x|y}`, with a star on what is required. */
function outline(schema: JsonObject | undefined): string {
  const required = (schema?.required ?? []) as string[]
  const keys = Object.entries(propertiesOf(schema)).map(([key, { enum: choices, items }]) => {
    const values = (choices ?? (items as JsonObject | undefined)?.enum) as string[] | undefined
    return `${key}${required.includes(key) ? '*' : ''}${values ? `: ${items ? `[${values.join('|')}]` : values.join('|')}` : ''}`
  })
  return `{${keys.join(', ')}}`
}

/** Ten variants that differ in one key become one object, and a line for each. */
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

/** The path, query and body fields side by side. */
export function inputSchemaOf(operation: Operation): JsonObject & { type: 'object' } {
  const parts = [
    operation.params,
    operation.query,
    bodyFieldsOf(operation) ?? { properties: { body: operation.body } },
  ] as (JsonObject | undefined)[]
  const properties = Object.fromEntries(parts.flatMap((part) => Object.entries(propertiesOf(part))))
  const required = parts.flatMap((part) => (part?.required ?? []) as string[])
  return { type: 'object', properties: mapValues(properties, shorten), ...(required.length > 0 && { required }) }
}

/** A workflow's own `inputSchema`. The original still does the checking. */
export function portable(root: JsonObject = {}): JsonObject & { type: 'object' } {
  function inline(part: unknown, depth: number): unknown {
    if (Array.isArray(part)) return part.map((each) => inline(each, depth))
    if (!isObject(part)) return part
    if (typeof part.$ref !== 'string')
      return mapValues(part.type === 'array' ? { items: {}, ...part } : part, (each) => inline(each, depth))
    const target = fromPointer(part.$ref).reduce<unknown>(
      (holder, key) => (isObject(holder) ? own(holder, key) : undefined),
      root,
    )
    const isFollowed = isObject(target) && depth < MOST_NESTED_REFERENCES
    return inline(
      { ...(isFollowed && without(target, ['$defs', 'definitions', '$schema', '$id'])), ...without(part, ['$ref']) },
      depth + 1,
    )
  }
  return {
    properties: {},
    ...without(inline(without(root, ['$defs', 'definitions']), 0) as JsonObject, NOT_AT_THE_ROOT),
    type: 'object',
  }
}
