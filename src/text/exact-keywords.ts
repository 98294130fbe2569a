// Keywords that Ajv gets wrong on users' data. Its equality calls an object's own `toString` and `valueOf`, and is
// quadratic for `uniqueItems`; its `multipleOf` refuses 654321.07 as a multiple of 0.01.
import type { ErrorObject, FuncKeywordDefinition, SchemaValidateFunction } from 'ajv'
import { canonicalJson, isLongInteger } from '../kernel/json.js'

/** `find` gives the error's particulars, or nothing when the value is fine. */
export function keyword<Setting, Value>(
  name: string,
  type: FuncKeywordDefinition['type'],
  find: (setting: Setting, value: Value) => Partial<ErrorObject> | false,
): FuncKeywordDefinition {
  const validate: SchemaValidateFunction = (setting: Setting, value: Value) => {
    const found = find(setting, value)
    validate.errors = found ? [{ keyword: name, params: {}, ...found }] : []
    return !found
  }
  return { keyword: name, ...(type && { type }), validate }
}

function isEqual(allowed: unknown, value: unknown): boolean {
  // A long integer is text when written in plain digits, and a number when written as 1e20.
  if (typeof allowed === 'number' && isLongInteger(value)) return allowed === Number(value)
  if (typeof value === 'number' && isLongInteger(allowed)) return value === Number(allowed)
  if (typeof allowed !== 'object' || typeof value !== 'object') return allowed === value
  return canonicalJson(allowed) === canonicalJson(value)
}

/** Our own keyword, for a schema with bounds and no `type`. A long integer is text, and would slip past the bounds. */
export const NO_LONG_INTEGER = '$noLongInteger'

export const EXACT_KEYWORDS = [
  keyword('const', undefined, (allowedValue, value) => !isEqual(allowedValue, value) && { params: { allowedValue } }),
  keyword(
    'enum',
    undefined,
    (allowedValues: unknown[], value) =>
      !allowedValues.some((each) => isEqual(each, value)) && { params: { allowedValues } },
  ),
  keyword('uniqueItems', 'array', (isUnique: boolean, items: unknown[]) => {
    const seen = new Set<string>()
    for (const [index, item] of isUnique ? items.entries() : []) {
      const text = canonicalJson(item)
      if (seen.has(text)) return { message: `must not repeat an item, as item ${index} does` }
      seen.add(text)
    }
    return false
  }),
  keyword('multipleOf', 'number', (unit: number, value: number) => {
    const times = value / unit
    const isOff = Number.isFinite(times)
      ? Math.abs(times - Math.round(times)) > Math.abs(times) * Number.EPSILON * 4
      : value % unit !== 0
    return isOff && { message: `must be a multiple of ${unit}` }
  }),
  keyword(
    NO_LONG_INTEGER,
    'string',
    (_isOn, text) => isLongInteger(text) && { keyword: 'type', params: { type: 'number' } },
  ),
]
