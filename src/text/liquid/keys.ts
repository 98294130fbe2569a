// Filters that take the key of a list's items. An item may lack the key, so a misspelt one would match nothing.
import { distance } from 'fastest-levenshtein'
import { type Context, Tokenizer, toValue, TypeGuards } from 'liquidjs'
import { type JsonObject, own, toText } from '../../kernel/json.js'
import { quote } from '../../kernel/wording.js'
import { compareLong, isLongNumber } from './decimals.js'
import { builtIn, type Filter, type FilterCall, misuse, wrapEach } from './filter.js'

/** Shorter keys, such as `min` and `max` or `lat` and `lot`, differ by a letter without any slip. */
const SHORTEST_WITH_A_SLIP = 4

const folded = (key: string): string => key.toLowerCase().replace(/[\s_-]/g, '')
const withoutDigits = (key: string): string => key.replace(/\d/g, '')

function hasSwappedLetters(typed: string, key: string): boolean {
  const at = typed.split('').findIndex((letter, index) => letter !== key[index])
  return key === typed.slice(0, at) + typed.charAt(at + 1) + typed.charAt(at) + typed.slice(at + 2)
}

function isSlipFor(typed: string, key: string): boolean {
  if (typed === key) return true
  // `line1` and `line2`, or `address` and `address2`, are two keys.
  if (Math.abs(typed.length - key.length) > 1 || withoutDigits(typed) === withoutDigits(key)) return false
  if (typed.length > 2 && hasSwappedLetters(typed, key)) return true
  return Math.max(typed.length, key.length) >= SHORTEST_WITH_A_SLIP && distance(typed, key) === 1
}

const isHolder = (value: unknown): value is JsonObject => typeof value === 'object' && value !== null

/** Throws when no item has the key, and some item has one that was probably meant. */
export function checkKey(filter: string, items: unknown, path: string[]): void {
  let holders = [toValue(items) as unknown].flat().filter(isHolder)
  for (const key of path) {
    if (holders.some((holder) => Object.hasOwn(holder, key))) {
      if (path.length > 1) holders = holders.map((holder) => own(holder, key)).filter(isHolder)
      continue
    }
    const typed = folded(key.slice(0, 130))
    const keys = new Set(holders.flatMap((holder) => (Array.isArray(holder) ? [] : Object.keys(holder))))
    const meant = [...keys].find((each) => isSlipFor(typed, folded(each)))
    if (meant === undefined) return
    throw misuse(`${filter} found no item with the key ${quote(key)}. Did you mean ${quote(meant)}?`, items, {
      flaw: `No item has the key ${quote(key)}, though one has ${quote(meant)}`,
    })
  }
}

/** Liquid reads the key of these as a variable, and would stop at the space of "unit price". */
function matching(name: string): Filter {
  return function (items, key, ...options) {
    const typed = toText(key)
    const isPath = /^[^\s]*$|\[/.test(typed.trim())
    const variable = isPath ? typed : `[${JSON.stringify(typed)}]`
    const token = new Tokenizer(variable).readScopeValue()
    const parts = TypeGuards.isPropertyAccessToken(token) ? token.props : []
    checkKey(
      name,
      items,
      parts.map((part) => ('content' in part ? toText(part.content) : '')),
    )
    // An item without the key simply does not match.
    const lenient = Object.assign(Object.create(this.context) as Context, { strictVariables: false })
    return builtIn(name, { ...this, context: lenient }, items, variable, ...options)
  }
}

/** Nothing unless the keys are numbers and one is long, which Liquid would sort as text. Null goes last, as in Liquid. */
function sortLong(call: FilterCall, items: unknown[], key: unknown): unknown[] | undefined {
  const keys = key === undefined ? items : (builtIn('map', call, items, key) as unknown[])
  const numbers = keys.map((each) => each ?? Infinity)
  if (!numbers.some(isLongNumber) || !numbers.every((each) => typeof each === 'number' || isLongNumber(each)))
    return undefined
  // Two numbers that round to different doubles are in the order of those.
  const rough = numbers.map(Number)
  const order = [...keys.keys()].sort(
    (a, b) => Number(rough[a]) - Number(rough[b]) || (compareLong(keys[a], keys[b]) ?? 0),
  )
  return order.map((index) => items[index])
}

export const KEYED: Record<string, Filter> = {
  ...wrapEach('where reject find find_index has group_by', matching),
  ...wrapEach(
    'map sort sort_natural',
    (name) =>
      function (items, key) {
        if (key !== undefined) checkKey(name, items, toText(key).split('.'))
        const sorted = name !== 'map' && Array.isArray(items) ? sortLong(this, items, key) : undefined
        return sorted ?? builtIn(name, this, items, key)
      },
  ),
}
