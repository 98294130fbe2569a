// A tool's schema as MCP clients and providers accept it: an object at the root, no `$ref`, and `items` for every list.
import { canonicalJson, fromPointer, isObject, type JsonObject, mapValues, valueAt } from '../kernel/json.js'
import { withNumericBounds } from './subschemas.js'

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

export function without(schema: JsonObject, keys: string[]): JsonObject {
  return Object.fromEntries(Object.entries(schema).filter(([key]) => !keys.includes(key)))
}

export function propertiesOf(schema: unknown): Record<string, JsonObject> {
  return (isObject(schema) && schema.properties ? schema.properties : {}) as Record<string, JsonObject>
}

export function requiredOf(schema: unknown): string[] {
  return isObject(schema) && Array.isArray(schema.required) ? (schema.required as string[]) : []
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

/** A property that branches define differently, such as the one that tells them apart, may take any of its forms. */
function propertiesOfBranches(schema: JsonObject): JsonObject {
  const forms = new Map<string, Map<string, JsonObject>>()
  for (const [name, form] of withBranches(schema, COMBINERS).flatMap((each) => Object.entries(propertiesOf(each))))
    forms.set(name, (forms.get(name) ?? new Map<string, JsonObject>()).set(canonicalJson(form), form))
  const merged = mapValues(Object.fromEntries(forms), (each) => {
    const anyOf = [...each.values()]
    return anyOf.length > 1 ? { anyOf } : anyOf[0]
  })
  return { ...merged, ...propertiesOf(schema) }
}

/** The properties of all branches go side by side. The original still does the checking. */
export function portable(root: JsonObject = {}): JsonObject & { type: 'object' } {
  const whole = inline(withNumericBounds(root))
  const required = [...new Set(withBranches(whole, ['allOf']).flatMap(requiredOf))]
  return {
    ...without(whole, [...COMBINERS, 'not', 'enum']),
    type: 'object',
    properties: propertiesOfBranches(whole),
    ...(required.length > 0 && { required }),
  }
}
