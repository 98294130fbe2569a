// Users' JSON Schemas: draft-07 or 2020-12, with linear-time patterns and no remote references.
import { Ajv, MissingRefError, type Options, type ValidateFunction } from 'ajv'
import { Ajv2020 } from 'ajv/dist/2020.js'
import formats from 'ajv-formats'
import { ByteCache, MIB } from '../kernel/cache.js'
import type { Problem } from '../kernel/errors.js'
import { Fault } from '../kernel/faults.js'
import { isObject, type JsonObject, toPointer, weigh } from '../kernel/json.js'
import type { Limits } from '../kernel/limits.js'
import { canListAllProblems, toProblems } from '../kernel/problems.js'
import { checkStorable } from '../kernel/validation.js'
import { messageOf, nearest, quote, suggest } from '../kernel/wording.js'
import { EXACT_KEYWORDS } from './exact-keywords.js'
import { compilePattern, inspectPattern, matchesPattern } from './safe-pattern.js'

const DRAFTS = { '2020-12': Ajv2020, 'draft-07': Ajv }
type Draft = keyof typeof DRAFTS
const META_SCHEMAS = {
  '2020-12': 'https://json-schema.org/draft/2020-12/schema',
  'draft-07': 'http://json-schema.org/draft-07/schema',
}

const linearRegExp = Object.assign(
  (source: string) => {
    // A pattern that cannot be used fails the schema's compilation, and not its first check.
    compilePattern(source)
    // Ajv tells patterns apart by their text.
    return { test: (text: string) => matchesPattern(text, source), toString: () => source }
  },
  { code: 'linearRegExp' },
)
const OPTIONS: Options = {
  allErrors: true,
  verbose: true,
  strict: false,
  logger: false,
  ownProperties: true,
  // Both drafts define these, and ajv-formats has no check for them.
  formats: { 'idn-email': true, 'idn-hostname': true, iri: true, 'iri-reference': true },
}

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

function* subschemasOf(schema: unknown, path: string): Generator<[JsonObject, string]> {
  if (Array.isArray(schema)) for (const [index, each] of schema.entries()) yield* subschemasOf(each, `${path}/${index}`)
  if (!isObject(schema)) return
  yield [schema, path]
  for (const [keyword, value] of Object.entries(schema)) {
    if (SCHEMAS.has(keyword)) yield* subschemasOf(value, `${path}/${keyword}`)
    if (!NAMED_SCHEMAS.has(keyword) || !isObject(value)) continue
    for (const [name, each] of Object.entries(value)) yield* subschemasOf(each, path + toPointer([keyword, name]))
  }
}

function draftOf(schema: JsonObject): Draft | undefined {
  if (typeof schema.$schema === 'string') {
    const declared = schema.$schema
    return (['2020-12', 'draft-07'] as const).find((draft) => declared.includes(draft))
  }
  // A list under `items` is the one common form that 2020-12 dropped.
  return [...subschemasOf(schema, '')].some(([each]) => Array.isArray(each.items)) ? 'draft-07' : '2020-12'
}

const validators = new ByteCache<ValidateFunction>(64 * MIB)
/** A validator keeps its own Ajv alive, and its code is many times as long as its schema. */
const AJV_BYTES = 64_000
const BYTES_PER_CHARACTER = 40

function compile(schema: JsonObject, useDefaults: boolean, allErrors = true): ValidateFunction {
  const key = `${useDefaults}${allErrors}${JSON.stringify(schema)}`
  let validate = validators.get(key)
  if (!validate) {
    // An Ajv of its own for each schema, so that two may have the same $id.
    const options = { ...OPTIONS, useDefaults, allErrors, meta: false, validateSchema: false }
    const ajv = new DRAFTS[draftOf(schema) ?? '2020-12']({ ...options, code: { regExp: linearRegExp } })
    for (const each of EXACT_KEYWORDS) ajv.removeKeyword(String(each.keyword)).addKeyword(each)
    validate = formats.default(ajv).compile(schema)
    validators.set(key, validate, AJV_BYTES + BYTES_PER_CHARACTER * key.length)
  }
  return validate
}

const inspectors: Partial<Record<Draft, Ajv | Ajv2020>> = {}

function* slipsIn(schema: JsonObject, inspector: Ajv | Ajv2020): Generator<Problem> {
  // Ajv's own `id` and `$async` are not JSON Schema, and the latter would turn every verdict into a truthy promise.
  const keywords = [...Object.keys(inspector.RULES.keywords), '$anchor'].filter(
    (each) => !['id', '$async'].includes(each),
  )
  for (const [each, path] of subschemasOf(schema, '')) {
    for (const keyword of Object.keys(each)) {
      if (keyword.startsWith('x-') || keywords.includes(keyword)) continue
      const likely = nearest(keyword, keywords)
      const advice = likely ? `Did you mean ${quote(likely)}?` : 'Start a key of your own with "x-".'
      yield { path: path + toPointer([keyword]), message: `${quote(keyword)} is not a JSON Schema keyword. ${advice}` }
    }
    if (typeof each.format === 'string' && !Object.hasOwn(inspector.formats, each.format)) {
      const message = `Unknown format ${quote(each.format)}.${suggest(each.format, Object.keys(inspector.formats))}`
      yield { path: `${path}/format`, message }
    }
    if (typeof each.pattern === 'string') yield* inspectPattern(each.pattern, `${path}/pattern`)
    for (const source of Object.keys(isObject(each.patternProperties) ? each.patternProperties : {}))
      yield* inspectPattern(source, path + toPointer(['patternProperties', source]))
  }
}

/** Why a schema cannot be used. A misspelt keyword is a problem, since it would check nothing. */
export function inspectSchema(schema: JsonObject): Problem[] {
  const draft = draftOf(schema)
  if (!draft) return [{ path: '/$schema', message: `Must be ${Object.values(META_SCHEMAS).join(' or ')}.` }]
  const inspector = (inspectors[draft] ??= formats.default(new DRAFTS[draft](OPTIONS)))
  if (!inspector.validate(META_SCHEMAS[draft], schema)) {
    // The meta-schemas offer alternatives, each of which complains of the same slip.
    return toProblems(inspector.errors).filter(({ path }, index, all) => path !== all[index - 1]?.path)
  }
  const slips = [...slipsIn(schema, inspector)]
  try {
    if (slips.length === 0) compile(schema, false)(null)
    return slips
  } catch (error) {
    const cause = error instanceof RangeError ? 'it refers to itself without end' : messageOf(error)
    const advice = error instanceof MissingRefError ? ' A $ref may only point inside the schema.' : ''
    return [{ path: '', message: `The schema cannot be used: ${cause}.${advice}` }]
  }
}

/** With `fillDefaults`, `value` is changed in place. */
export function checkAgainst(schema: JsonObject, value: unknown, fillDefaults = false): Problem[] {
  const validate = compile(schema, fillDefaults, canListAllProblems(value))
  try {
    return validate(value) ? [] : toProblems(validate.errors)
  } catch (error) {
    if (!(error instanceof RangeError)) throw error
    throw new Fault(
      'limit_exceeded',
      'The value is nested too deeply to check, or its schema refers to itself without end.',
    )
  }
}

/** For a value just parsed from text, which no limit has been held against yet. */
export function checkParsed(schema: JsonObject, value: unknown, limits: Limits): Problem[] {
  const unstorable = checkStorable(value, limits)
  return unstorable.length > 0 ? unstorable : checkAgainst(schema, value)
}

/** References can make a small schema exponential, and the `url` format backtracks. */
export function isPlainSchema(schema: unknown): boolean {
  return !/"\$(?:ref|dynamicRef|recursiveRef)"|"format":"url"/.test(JSON.stringify(schema))
}

export function isQuickCheck(schema: JsonObject, value: unknown): boolean {
  return weigh(schema, 4096) <= 4096 && weigh(value, 16_384) <= 16_384 && isPlainSchema(schema)
}
