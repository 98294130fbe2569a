// Tells that a value fits one of our own schemas by reading the schema, which is far quicker than compiling it for one use.
import { isObject, type JsonObject, own } from './json.js'

type Schema = JsonObject | boolean
type Fits = (schema: unknown, value: unknown) => boolean
type Rule = (setting: never, value: unknown, schema: JsonObject, fits: Fits) => boolean

const TYPES: Record<string, (value: unknown) => boolean> = {
  string: (value) => typeof value === 'string',
  number: Number.isFinite,
  integer: Number.isInteger,
  boolean: (value) => typeof value === 'boolean',
  null: (value) => value === null,
  array: Array.isArray,
  object: isObject,
}

const patterns = new Map<string, RegExp>()

function matches(source: string, text: string): boolean {
  const pattern = patterns.get(source) ?? new RegExp(source, 'u')
  patterns.set(source, pattern)
  return pattern.test(text)
}

const RULES: Record<string, Rule> = {
  description: () => true,
  'x-form': () => true,
  format: (name: string) => name === 'date-time',
  type: (names: string | string[], value) => [names].flat().some((name) => own(TYPES, name)?.(value)),
  const: (only: unknown, value) => value === only,
  enum: (allowed: unknown[], value) => allowed.includes(value),
  minimum: (bound: number, value) => typeof value !== 'number' || value >= bound,
  exclusiveMinimum: (bound: number, value) => typeof value !== 'number' || value > bound,
  maximum: (bound: number, value) => typeof value !== 'number' || value <= bound,
  // JSON Schema counts code points, of which a text has between half its length and all of it.
  minLength: (bound: number, value) => typeof value !== 'string' || Math.ceil(value.length / 2) >= bound,
  maxLength: (bound: number, value) => typeof value !== 'string' || value.length <= bound,
  pattern: (source: string, value) => typeof value !== 'string' || matches(source, value),
  minItems: (bound: number, value) => !Array.isArray(value) || value.length >= bound,
  maxItems: (bound: number, value) => !Array.isArray(value) || value.length <= bound,
  items: (each: Schema, value, _schema, fits) =>
    !Array.isArray(value) || Array.from(value).every((item) => fits(each, item)),
  minProperties: (bound: number, value) => !isObject(value) || Object.keys(value).length >= bound,
  maxProperties: (bound: number, value) => !isObject(value) || Object.keys(value).length <= bound,
  required: (keys: string[], value) => !isObject(value) || keys.every((key) => own(value, key) !== undefined),
  propertyNames: (each: Schema, value, _schema, fits) =>
    !isObject(value) || Object.keys(value).every((key) => fits(each, key)),
  properties: (fields: Record<string, Schema>, value, _schema, fits) =>
    !isObject(value) || Object.entries(value).every(([key, member]) => fits(own(fields, key) ?? true, member)),
  additionalProperties: (others: Schema, value, { properties = {} }, fits) =>
    !isObject(value) ||
    Object.entries(value).every(([key, member]) => Object.hasOwn(properties as object, key) || fits(others, member)),
  anyOf: (variants: Schema[], value, _schema, fits) => variants.some((variant) => fits(variant, value)),
  discriminator: ({ propertyName }: { propertyName: string }) => propertyName === 'type',
  // `oneOf` is read only as `ByType` writes it. Any other needs proof that the other variants do not fit.
  oneOf: (variants: { properties: { type: JsonObject } }[], value, { discriminator }, fits) =>
    discriminator !== undefined &&
    isObject(value) &&
    fits(
      variants.find(({ properties }) => properties.type.const === value.type),
      value,
    ),
}

/** True only where Ajv would find no problem. False says nothing, and is also the answer to a keyword that is not listed above. */
export function surelyFits(root: unknown, whole: unknown, components: ReadonlyMap<string, unknown>): boolean {
  const fits: Fits = (schema, value) =>
    isObject(schema)
      ? Object.entries(schema).every(([keyword, setting]) =>
          keyword === '$ref'
            ? fits(components.get(setting as string), value)
            : own(RULES, keyword)?.(setting as never, value, schema, fits),
        )
      : schema === true
  return fits(root, whole)
}
