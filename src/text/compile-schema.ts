// Compiles users' JSON Schemas with Ajv: draft-07 or 2020-12, with no remote references.
import { Ajv, type ErrorObject, type Options, type ValidateFunction } from 'ajv'
import { Ajv2020 } from 'ajv/dist/2020.js'
import formats from 'ajv-formats'
import { ByteCache, MIB } from '../kernel/cache.js'
import { isObject, type JsonObject, own } from '../kernel/json.js'
import { EXACT_KEYWORDS, NO_LONG_INTEGER } from './exact-keywords.js'
import { FILE_KEYWORDS, IS_DATA_URL } from './file-keywords.js'
import { schemaPatternOf } from './safe-pattern.js'
import { NUMBER_KEYWORDS, rewriteSchema, subschemasOf, withNumericBounds } from './subschemas.js'
import { FilledDefaults, NOTE_DEFAULTS, trackBranches } from './union-keywords.js'

const DRAFTS = { '2020-12': Ajv2020, 'draft-07': Ajv }
export type Draft = keyof typeof DRAFTS

const OPTIONS: Options = {
  allErrors: true,
  verbose: true,
  strict: false,
  logger: false,
  ownProperties: true,
  // Both drafts define the first four, and ajv-formats has no check for them. A keyword checks `data-url`.
  formats: { 'idn-email': true, 'idn-hostname': true, iri: true, 'iri-reference': true, 'data-url': true },
}

/** Ajv tells patterns apart by their text. */
const regExp = Object.assign((source: string) => ({ test: schemaPatternOf(source), toString: () => source }), {
  code: 'schemaPattern',
})

export function draftOf(schema: JsonObject): Draft | undefined {
  if (typeof schema.$schema === 'string') {
    const declared = schema.$schema
    return (['2020-12', 'draft-07'] as const).find((draft) => declared.includes(draft))
  }
  // A list under `items` is the one common form that 2020-12 dropped.
  return [...subschemasOf(schema)].some(([each]) => Array.isArray(each.items)) ? 'draft-07' : '2020-12'
}

export function createAjv(draft: Draft, options?: Options): Ajv {
  return formats.default(new DRAFTS[draft]({ ...OPTIONS, ...options }))
}

/** Besides `type`, the keywords that can refuse null. */
const ANY_TYPE_KEYWORDS = ['$ref', 'enum', 'const', 'allOf', 'anyOf', 'oneOf', 'not', 'if', 'then', 'else']

/** OpenAPI's `nullable` allows null whatever else the schema says. Ajv takes it only as an addition to `type`. */
function spellOutNullable(schema: JsonObject): void {
  const { nullable } = schema
  delete schema.nullable
  if (nullable !== true) return
  if (schema.type !== undefined) schema.type = [...new Set([schema.type, 'null'].flat())]
  const refusing = ANY_TYPE_KEYWORDS.filter((keyword) => keyword in schema)
  if (refusing.length === 0) return
  const otherwise = Object.fromEntries(refusing.map((keyword) => [keyword, schema[keyword]]))
  for (const keyword of refusing) delete schema[keyword]
  Object.assign(schema, { if: { type: 'null' }, else: otherwise })
}

function forAjv(schema: JsonObject, ajv: Ajv): JsonObject {
  return rewriteSchema(withNumericBounds(schema), (each) => {
    spellOutNullable(each)
    if (typeof each.format === 'string' && !Object.hasOwn(ajv.formats, each.format)) delete each.format
    if (each.format === 'data-url') each[IS_DATA_URL] = true
    if (each.type === undefined && NUMBER_KEYWORDS.some((keyword) => keyword in each)) each[NO_LONG_INTEGER] = true
    if (!isObject(each.properties)) return
    // Ajv passes over a property of this name, but not over a pattern that matches it.
    const hidden = own(each.properties, '__proto__')
    if (hidden !== undefined) each.patternProperties = { '^__proto__$': hidden, ...(each.patternProperties as object) }
    const defaulted = Object.entries(each.properties).filter(([, field]) => isObject(field) && 'default' in field)
    if (ajv.opts.useDefaults && defaulted.length > 0) each[NOTE_DEFAULTS] = defaulted.map(([name]) => name)
  })
}

const validators = new ByteCache<ValidateFunction>(64 * MIB)
/** A validator keeps its own Ajv alive, and its code is many times as long as its schema. */
const AJV_BYTES = 64_000
const BYTES_PER_CHARACTER = 40

interface Choices {
  useDefaults: boolean
  allErrors: boolean
}

function compile(schema: JsonObject, { useDefaults, allErrors }: Choices): ValidateFunction {
  const key = `${useDefaults}${allErrors}${JSON.stringify(schema)}`
  let validate = validators.get(key)
  if (!validate) {
    // An Ajv of its own for each schema, so that two may have the same $id.
    const options = { useDefaults, allErrors, passContext: true, meta: false, validateSchema: false, code: { regExp } }
    const ajv = createAjv(draftOf(schema) ?? '2020-12', options)
    for (const each of [...EXACT_KEYWORDS, ...FILE_KEYWORDS]) ajv.removeKeyword(String(each.keyword)).addKeyword(each)
    trackBranches(ajv)
    validate = ajv.compile(forAjv(schema, ajv))
    validators.set(key, validate, AJV_BYTES + BYTES_PER_CHARACTER * key.length)
  }
  return validate
}

/** Throws when the schema cannot be compiled. With `useDefaults`, `value` is changed in place. */
export function errorsOf(schema: JsonObject, value: unknown, choices: Choices): ErrorObject[] {
  const validate = compile(schema, choices)
  return validate.call(new FilledDefaults(), value) ? [] : (validate.errors ?? [])
}
