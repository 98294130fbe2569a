// Numbers as templates compute with them: in decimal, and with every digit of those that are kept as text.
import Big from 'big.js'
import { isLongInteger } from '../../kernel/json.js'

/** Multiplying and dividing take time that grows with the square of the digits. */
export const MOST_DIGITS = 400
const PLAIN_DIGITS = /^-?\d+(?:\.\d+)?$/
/** More than a double holds, so that a quotient is rounded only once in effect. */
const QUOTIENT_DIGITS = 25

const Decimal = Big()

/** A long integer, or what arithmetic gave for one, which may have a fraction. */
export function isLongNumber(value: unknown): value is string {
  return typeof value === 'string' && PLAIN_DIGITS.test(value) && isLongInteger(value.split('.')[0])
}

/** Nothing for NaN and the infinities. */
export function toDecimal(operand: number | string): Big | undefined {
  const digits = typeof operand === 'string' && operand.trim()
  if (digits && PLAIN_DIGITS.test(digits)) return new Decimal(digits)
  return Number.isFinite(Number(operand)) ? new Decimal(Number(operand)) : undefined
}

/** Past 2^53 a result is text, unless an operand was a number as large, such as 6.02e23, which was never exact. */
export function fromDecimal(result: Big, operands: unknown[]): number | string {
  const isRough = (operand: unknown): boolean =>
    typeof operand === 'number' && Math.abs(operand) > Number.MAX_SAFE_INTEGER
  // Adding 0 turns -0 into 0.
  const nearest = result.toNumber() + 0
  return Math.abs(nearest) <= Number.MAX_SAFE_INTEGER || operands.some(isRough) ? nearest : result.toFixed()
}

export function divide(dividend: Big, divisor: Big): Big {
  Decimal.DP = Math.max(QUOTIENT_DIGITS - dividend.e + divisor.e, 10)
  return dividend.div(divisor)
}

/** Below, at or above 0, when one of two numbers is long. Nothing for any other pair. */
export function compareLong(left: unknown, right: unknown): number | undefined {
  if (!isLongNumber(left) && !isLongNumber(right)) return undefined
  const [first, second] = [left, right].map((operand) =>
    typeof operand === 'number' || (typeof operand === 'string' && PLAIN_DIGITS.test(operand))
      ? toDecimal(operand)
      : undefined,
  )
  return first && second && first.cmp(second)
}
