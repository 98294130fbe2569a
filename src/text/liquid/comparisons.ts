// Liquid's own `<` and `>` answer "false" for a number against text, which would let a slip skip an approval.
import { type Context, defaultOperators, isTruthy, type Operators, toValue } from 'liquidjs'
import { describeValue } from '../../kernel/wording.js'
import { compareLong } from './decimals.js'
import { DeferredFault } from './deferred-fault.js'

/** The register that is set while text is rendered. There `{% if missing > 1 %}` is false, as `{% if missing %}` is. */
export const IN_TEXT = 'stepgate:in-text'

function incomparable(sign: string, culprits: unknown[], left: unknown, right: unknown): DeferredFault {
  return new DeferredFault(`"${sign}" cannot compare ${describeValue(left)} with ${describeValue(right)}`, culprits)
}

/** Excludes what a division by zero gives. NaN is neither above nor below anything, and so would read as false. */
function isNumber(value: unknown): value is number {
  return Number.isFinite(value)
}

/** NaN is what `to_integer` makes of text that is no number. */
function isAbsent(value: unknown): boolean {
  return value === null || Number.isNaN(value)
}

function ordering(sign: string, holds: (left: number | string, right: number | string) => boolean) {
  return (leftOperand: unknown, rightOperand: unknown, context: Context): unknown => {
    const [left, right]: unknown[] = [toValue(leftOperand), toValue(rightOperand)]
    if (context.getRegister(IN_TEXT) && (isAbsent(left) || isAbsent(right))) return false
    if (isNumber(left) && isNumber(right)) return holds(left, right)
    const order = compareLong(left, right)
    if (order !== undefined) return holds(order, 0)
    if (typeof left === 'string' && typeof right === 'string') return holds(left, right)
    const culprits = [left, right].filter((operand) => !isNumber(operand))
    return incomparable(sign, culprits, left, right)
  }
}

function junction(decidedBy: boolean) {
  return (left: unknown, right: unknown, context: Context): unknown => {
    if (left instanceof DeferredFault) return left
    if (isTruthy(toValue(left), context) === decidedBy) return decidedBy
    return right instanceof DeferredFault ? right : isTruthy(toValue(right), context)
  }
}

type Operator = (left: unknown, right: unknown, context: Context) => unknown
const builtIn = defaultOperators as Record<'==' | '!=' | 'contains', Operator>

function comparison(operator: Operator): Operator {
  return (left, right, context) => {
    // `where_exp` tests a whole list within one tag, where Liquid itself does not look at the time.
    context.renderLimit.check()
    if (left instanceof DeferredFault) return left
    return right instanceof DeferredFault ? right : operator(left, right, context)
  }
}

/** A number that was written as 1e18 equals the same one written in full, which is text. */
function equality(sign: '==' | '!='): Operator {
  return (left, right, context) => {
    const order = typeof left === typeof right ? undefined : compareLong(left, right)
    return order === undefined ? builtIn[sign](left, right, context) : (order === 0) === (sign === '==')
  }
}

function contains(left: unknown, right: unknown, context: Context): unknown {
  const holder: unknown = toValue(left) ?? ''
  return typeof holder === 'string' || Array.isArray(holder)
    ? builtIn.contains(left, right, context)
    : incomparable('contains', [holder], left, right)
}

export const operators = {
  '==': comparison(equality('==')),
  '!=': comparison(equality('!=')),
  contains: comparison(contains),
  '<': comparison(ordering('<', (left, right) => left < right)),
  '>': comparison(ordering('>', (left, right) => left > right)),
  '<=': comparison(ordering('<=', (left, right) => left <= right)),
  '>=': comparison(ordering('>=', (left, right) => left >= right)),
  and: junction(false),
  or: junction(true),
  not: (operand: unknown, context: Context) =>
    operand instanceof DeferredFault ? operand : !isTruthy(toValue(operand), context),
} as Operators
