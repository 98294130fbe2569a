// Walks a JSON Schema, and reads the whole numbers in it that arrived as text.
import { fromPointer, isLongInteger, isObject, type JsonObject, toPointer, valueAt } from '../kernel/json.js'

const NAMED_SCHEMAS = new Set([
  'properties',
  'patternProperties',
  '$defs',
  'definitions',
  'dependentSchemas',
  'dependencies',
])
const SCHEMAS = new Set(
  `items prefixItems additionalItems unevaluatedItems contains additionalProperties unevaluatedProperties
   propertyNames allOf anyOf oneOf not if then else contentSchema`.split(/\s+/),
)
/** The keywords that apply to numbers only. */
export const NUMBER_KEYWORDS = ['minimum', 'maximum', 'exclusiveMinimum', 'exclusiveMaximum', 'multipleOf']
const COUNT_KEYWORDS = ['Length', 'Items', 'Properties', 'Contains'].flatMap((what) => [`min${what}`, `max${what}`])

/** The schema and each schema inside it, with its pointer. */
export function* subschemasOf(schema: unknown, path = ''): Generator<[JsonObject, string]> {
  if (Array.isArray(schema)) for (const [index, each] of schema.entries()) yield* subschemasOf(each, `${path}/${index}`)
  if (!isObject(schema)) return
  yield [schema, path]
  for (const [keyword, value] of Object.entries(schema)) {
    if (SCHEMAS.has(keyword)) yield* subschemasOf(value, `${path}/${keyword}`)
    if (!NAMED_SCHEMAS.has(keyword) || !isObject(value)) continue
    for (const [name, each] of Object.entries(value)) yield* subschemasOf(each, path + toPointer([keyword, name]))
  }
}

/** What the `$ref` of `schema` leads to, when it is a pointer into `root`. */
export function referredBy({ $ref }: JsonObject, root: JsonObject): unknown {
  return typeof $ref === 'string' && /^#(?:\/|$)/.test($ref) ? valueAt(root, fromPointer($ref)) : undefined
}

/** Changes a copy of the schema, one subschema at a time. */
export function rewriteSchema(schema: JsonObject, change: (subschema: JsonObject) => void): JsonObject {
  const copy = structuredClone(schema)
  for (const [each] of subschemasOf(copy)) change(each)
  return copy
}

/** A long integer among the choices of a numeric type can only be given as text, so the type must allow that. */
function admitLongChoices(schema: JsonObject): void {
  const types = [schema.type].flat()
  const choices = [schema.enum, schema.const].flat()
  const isNumeric = types.includes('integer') || types.includes('number')
  const isLong = (choice: unknown): boolean =>
    isLongInteger(choice) || (typeof choice === 'number' && Math.abs(choice) > Number.MAX_SAFE_INTEGER)
  const hasWords = choices.some((choice) => typeof choice === 'string' && !isLong(choice))
  if (isNumeric && !types.includes('string') && choices.some(isLong) && !hasWords) schema.type = [...types, 'string']
}

/** `maximum: 9223372036854775807` arrives as text, as every long integer does. This makes it valid JSON Schema again. */
export function withNumericBounds(schema: JsonObject): JsonObject {
  return rewriteSchema(schema, (each) => {
    for (const keyword of [...NUMBER_KEYWORDS, ...COUNT_KEYWORDS])
      if (isLongInteger(each[keyword])) each[keyword] = Number(each[keyword])
    admitLongChoices(each)
  })
}
