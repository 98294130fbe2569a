// Keywords that Ajv gets wrong on users' data. Its equality calls an object's own `toString` and `valueOf`, and is
// quadratic for `uniqueItems`; its `multipleOf` refuses 654321.07 as a multiple of 0.01.
import type { FuncKeywordDefinition, SchemaValidateFunction } from 'ajv'
import { canonicalJson } from '../kernel/json.js'

/** `find` gives the error's particulars, or nothing when the value is fine. */
function keyword<Setting, Value>(
  name: string,
  type: FuncKeywordDefinition['type'],
  find: (setting: Setting, value: Value) => { message?: string; params?: object } | false,
): FuncKeywordDefinition {
  const validate: SchemaValidateFunction = (setting: Setting, value: Value) => {
    const found = find(setting, value)
    validate.errors = found ? [{ keyword: name, params: {}, ...found }] : []
    return !found
  }
  return { keyword: name, ...(type && { type }), validate }
}

function isEqual(a: unknown, b: unknown): boolean {
  return a === b || (typeof a === 'object' && typeof b === 'object' && canonicalJson(a) === canonicalJson(b))
}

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
    const isOff = Math.abs(times - Math.round(times)) > Math.abs(times) * Number.EPSILON * 4
    return isOff && { message: `must be a multiple of ${unit}` }
  }),
]
