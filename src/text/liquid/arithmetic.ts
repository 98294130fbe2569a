// Liquid's filters for numbers, in decimal.
import Big from 'big.js'
import { toValue } from 'liquidjs'
import { toText } from '../../kernel/json.js'
import { describeValue, quote } from '../../kernel/wording.js'
import { divide, fromDecimal, isLongNumber, MOST_DIGITS, toDecimal } from './decimals.js'
import { builtIn, type Filter, type FilterCall, misuse, wrapEach } from './filter.js'
import { checkKey } from './keys.js'

/** The register that is set where null must not count as 0. */
export const REFUSES_NULL = 'stepgate:refuses-null'

/** Liquid takes "1,200" and "$5" for 0. Null counts as 0, as it must in a first round's `last | plus: 1`. */
function numberIn({ context }: FilterCall, name: string, given: unknown): number | string {
  const operand: unknown = toValue(given) ?? null
  if (operand === null && !context.getRegister(REFUSES_NULL)) return 0
  if (typeof operand === 'number') return operand
  if (typeof operand !== 'string' || operand.trim() === '' || Number.isNaN(Number(operand)))
    throw misuse(`${name} needs numbers, and was given ${describeValue(operand)}`, operand, {
      isNull: operand === null,
    })
  if (operand.length > MOST_DIGITS) throw misuse(`${name} takes numbers of at most ${MOST_DIGITS} digits`, operand)
  return operand
}

/** With the sign of the divisor, as in Liquid. */
function modulo(dividend: Big, divisor: Big): Big {
  const rest = dividend.mod(divisor)
  return rest.eq(0) || rest.s === divisor.s ? rest : rest.plus(divisor)
}

const floor = (value: Big): Big => value.round(0, value.s < 0 ? Big.roundUp : Big.roundDown)

/** Each gives nothing where there is no result. */
const OPERATIONS: Record<string, (value: Big, other: Big, isWhole: unknown) => Big | undefined> = {
  plus: (value, other) => value.plus(other),
  minus: (value, other) => value.minus(other),
  times: (value, other) => value.times(other),
  divided_by: (value, other, isWhole) =>
    other.eq(0) ? undefined : divide(isWhole ? value.minus(modulo(value, other)) : value, other),
  modulo: (value, other) => (other.eq(0) ? undefined : modulo(value, other)),
  round: (value, places) =>
    value.round(Math.trunc(Math.max(-MOST_DIGITS, Math.min(places.toNumber(), MOST_DIGITS))), Big.roundHalfUp),
  floor,
  ceil: (value) => floor(value.neg()).neg(),
  abs: (value) => value.abs(),
  at_least: (value, least) => (value.lt(least) ? least : value),
  at_most: (value, most) => (value.gt(most) ? most : value),
}

const ON_WHOLE_NUMBERS: Record<string, (value: number, other: number) => number> = {
  plus: (value, other) => value + other,
  minus: (value, other) => value - other,
}

/** Counting is most of the arithmetic in templates, and needs no decimals while a double holds it exactly. */
function countWith(name: string, [value, other]: unknown[]): number | undefined {
  if (!Number.isSafeInteger(value) || !Number.isSafeInteger(other)) return undefined
  const result = ON_WHOLE_NUMBERS[name]?.(value as number, other as number)
  return Number.isSafeInteger(result) ? result : undefined
}

function checkTerms(call: FilterCall, terms: unknown[], items: unknown, key: unknown): void {
  const wanted = key === undefined ? 'a number' : quote(toText(key))
  if (terms.length > 0 && terms.every((term) => term === undefined))
    throw misuse(`sum found no item with ${wanted}`, undefined)
  const gapAt = call.context.getRegister(REFUSES_NULL) ? terms.findIndex((term) => (term ?? null) === null) : -1
  if (gapAt < 0) return
  const flaw = `Item ${gapAt + 1} lacks ${wanted}, and so cannot be added up`
  throw misuse(flaw, items, { flaw, isNull: true })
}

export const ARITHMETIC: Record<string, Filter> = {
  ...wrapEach(
    Object.keys(OPERATIONS).join(' '),
    (name) =>
      function (value, ...options) {
        const operands = [value, options.length > 0 ? options[0] : 0].map((given) => numberIn(this, name, given))
        const counted = countWith(name, operands)
        if (counted !== undefined) return counted
        const [left, right] = operands.map(toDecimal)
        const result = left && right && OPERATIONS[name]?.(left, right, options[1])
        // Liquid's own filter gives NaN or an infinity, which fails wherever it is used.
        return result ? fromDecimal(result, operands) : builtIn(name, this, value, ...options)
      },
  ),

  sum(items, key) {
    if ((toValue(items) ?? null) === null) return numberIn(this, 'sum', items)
    if (key !== undefined) checkKey('sum', items, toText(key).split('.'))
    const terms = (key === undefined ? [items].flat() : builtIn('map', this, items, key)) as unknown[]
    checkTerms(this, terms, items, key)
    const operands = terms.map((term) => numberIn(this, 'sum', term))
    let total = toDecimal(0)
    for (const operand of operands) {
      this.context.renderLimit.check()
      const term = toDecimal(operand)
      total = term && total?.plus(term)
    }
    return total ? fromDecimal(total, operands) : NaN
  },

  to_integer(value) {
    return isLongNumber(value) ? value : builtIn('to_integer', this, value)
  },
}
