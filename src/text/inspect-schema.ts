// Finds what is wrong with a user's JSON Schema, before any value is checked against it.
import { type Ajv, MissingRefError } from 'ajv'
import type { Problem } from '../kernel/errors.js'
import { isObject, type JsonObject, toPointer } from '../kernel/json.js'
import { toProblems } from '../kernel/problems.js'
import { messageOf, nearest, quote } from '../kernel/wording.js'
import { createAjv, type Draft, draftOf, errorsOf } from './compile-schema.js'
import { inspectSchemaPattern } from './safe-pattern.js'
import { referredBy, subschemasOf, withNumericBounds } from './subschemas.js'

const META_SCHEMAS = {
  '2020-12': 'https://json-schema.org/draft/2020-12/schema',
  'draft-07': 'http://json-schema.org/draft-07/schema',
}
const OPENAPI_KEYWORDS = ['discriminator', 'nullable', 'example']
/** The keywords whose schemas apply to the same list as the schema that holds them. */
const IN_PLACE_KEYWORDS = ['allOf', 'anyOf', 'oneOf', 'if', 'then', 'else']

function isDiscriminator(value: unknown): boolean {
  return isObject(value) && typeof value.propertyName === 'string' && isObject(value.mapping ?? {})
}

function* slipsIn(schema: JsonObject, path: string, keywords: string[]): Generator<Problem> {
  for (const keyword of Object.keys(schema)) {
    if (keyword.startsWith('x-') || keywords.includes(keyword)) continue
    const likely = nearest(keyword, keywords)
    const advice = likely ? `Did you mean ${quote(likely)}?` : 'Start a key of your own with "x-".'
    yield { path: path + toPointer([keyword]), message: `${quote(keyword)} is not a JSON Schema keyword. ${advice}` }
  }
  if ('nullable' in schema && typeof schema.nullable !== 'boolean')
    yield { path: `${path}/nullable`, message: 'Must be true or false.' }
  if ('discriminator' in schema && !isDiscriminator(schema.discriminator))
    yield { path: `${path}/discriminator`, message: 'Must be an object with a `propertyName`, and maybe a `mapping`.' }
  if (typeof schema.pattern === 'string') yield* inspectSchemaPattern(schema.pattern, `${path}/pattern`)
  for (const source of Object.keys(isObject(schema.patternProperties) ? schema.patternProperties : {}))
    yield* inspectSchemaPattern(source, path + toPointer(['patternProperties', source]))
}

/** Whether a `contains` applies to the same list as `schema`. A `$ref` that is no pointer is taken to lead to one. */
function reachesContains(schema: JsonObject, root: JsonObject): boolean {
  // The loop also visits what is added to the set meanwhile, and a cycle adds nothing.
  const parts = new Set([schema])
  for (const part of parts) {
    const referred = referredBy(part, root)
    if ('contains' in part || ('$ref' in part && referred === undefined)) return true
    for (const next of [referred, ...IN_PLACE_KEYWORDS.flatMap((keyword) => part[keyword])])
      if (isObject(next)) parts.add(next)
  }
  return false
}

/** What the schema says that will not be checked, or that Ajv is known to check wrongly. */
function* caveatsOf(root: JsonObject, formats: string[]): Generator<Problem> {
  const subschemas = [...subschemasOf(root)]
  const hasContains = subschemas.some(([schema]) => 'contains' in schema)
  for (const [schema, path] of subschemas) {
    const { format, unevaluatedItems = true } = schema
    if (typeof format === 'string' && !formats.includes(format)) {
      const likely = nearest(format, formats)
      const advice = likely ? ` Did you mean ${quote(likely)}?` : ''
      const message = `Unknown format ${quote(format)}, which is not checked.${advice}`
      yield { path: `${path}/format`, message, caveat: 'warning' }
    }
    if ('$dynamicRef' in schema) {
      const message = '`$dynamicRef` cannot be checked reliably. Use `$ref`.'
      yield { path: `${path}/$dynamicRef`, message, caveat: 'refusedIfNew' }
    }
    if (hasContains && unevaluatedItems !== true && reachesContains(schema, root)) {
      const message = '`unevaluatedItems` cannot be checked reliably beside `contains`. Use `items`.'
      yield { path: `${path}/unevaluatedItems`, message, caveat: 'refusedIfNew' }
    }
  }
}

function whyNotCompiled(schema: JsonObject): Problem[] {
  try {
    errorsOf(schema, null, { useDefaults: false, allErrors: true })
    return []
  } catch (error) {
    const cause = error instanceof RangeError ? 'it refers to itself without end' : messageOf(error)
    const advice = error instanceof MissingRefError ? ' A $ref may only point inside the schema.' : ''
    return [{ path: '', message: `The schema cannot be used: ${cause}.${advice}` }]
  }
}

const inspectors: Partial<Record<Draft, Ajv>> = {}

/**
 * Why a schema cannot be used, or else its caveats. A misspelt keyword is a problem, since it would check nothing.
 * No pattern is run, not even on a `default`, so that this is safe outside the thread pool.
 */
export function inspectSchema(written: JsonObject): Problem[] {
  const schema = withNumericBounds(written)
  const draft = draftOf(schema)
  if (!draft) return [{ path: '/$schema', message: `Must be ${Object.values(META_SCHEMAS).join(' or ')}.` }]
  const inspector = (inspectors[draft] ??= createAjv(draft))
  if (!inspector.validate(META_SCHEMAS[draft], schema)) {
    // The meta-schemas offer alternatives, each of which complains of the same slip.
    return toProblems(inspector.errors).filter(({ path }, index, all) => path !== all[index - 1]?.path)
  }
  // Ajv's own `id` and `$async` are not JSON Schema, and the latter would turn every verdict into a truthy promise.
  const keywords = [...Object.keys(inspector.RULES.keywords), '$anchor', ...OPENAPI_KEYWORDS].filter(
    (each) => !['id', '$async'].includes(each),
  )
  const slips = [...subschemasOf(schema)].flatMap(([each, path]) => [...slipsIn(each, path, keywords)])
  const problems = slips.length > 0 ? slips : whyNotCompiled(written)
  return problems.length > 0 ? problems : [...caveatsOf(schema, Object.keys(inspector.formats))]
}
