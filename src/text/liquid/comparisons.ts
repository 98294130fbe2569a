// Liquid's own `<` and `>` answer "false" for a number against text, which would let a slip skip an approval.
import { type Context, defaultOperators, Drop, isTruthy, type Operators, toValue } from 'liquidjs'
import { Fault } from '../../kernel/faults.js'
import { describeValue } from '../../kernel/wording.js'

/** The register that is set while text is rendered. There `{% if missing > 1 %}` is false, as `{% if missing %}` is. */
export const IN_TEXT = 'stepgate:in-text'

/**
 * A comparison that cannot be made. Liquid evaluates both sides of `and` and `or`, so this fails only once its value
 * is needed: `score != null and score > 3` then guards as it reads.
 */
class Incomparable extends Drop {
  readonly #fault: () => Fault

  constructor(sign: string, operands: unknown[], left: unknown, right: unknown) {
    super()
    const message = `"${sign}" cannot compare ${describeValue(left)} with ${describeValue(right)}`
    this.#fault = () => new Fault('template_error', message, { operands })
  }

  override valueOf(): never {
    throw this.#fault()
  }
}

/** Not what a division by zero gives: NaN is neither above nor below anything, and so would read as false. */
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
    if (typeof left === 'string' && typeof right === 'string') return holds(left, right)
    const culprits = [left, right].filter((operand) => !isNumber(operand))
    return new Incomparable(sign, culprits, left, right)
  }
}

function junction(decidedBy: boolean) {
  return (left: unknown, right: unknown, context: Context): unknown => {
    if (left instanceof Incomparable) return left
    if (isTruthy(toValue(left), context) === decidedBy) return decidedBy
    return right instanceof Incomparable ? right : isTruthy(toValue(right), context)
  }
}

type Operator = (left: unknown, right: unknown, context: Context) => unknown
const builtIn = defaultOperators as Record<'==' | '!=' | 'contains', Operator>

/** `where_exp` tests a whole list within one tag, where Liquid itself does not look at the time. */
function timed(operator: Operator): Operator {
  return (left, right, context) => {
    context.renderLimit.check()
    return operator(left, right, context)
  }
}

function contains(left: unknown, right: unknown, context: Context): unknown {
  const holder: unknown = toValue(left) ?? ''
  return typeof holder === 'string' || Array.isArray(holder)
    ? builtIn.contains(left, right, context)
    : new Incomparable('contains', [holder], left, right)
}

export const operators = {
  '==': timed(builtIn['==']),
  '!=': timed(builtIn['!=']),
  contains: timed(contains),
  '<': timed(ordering('<', (left, right) => left < right)),
  '>': timed(ordering('>', (left, right) => left > right)),
  '<=': timed(ordering('<=', (left, right) => left <= right)),
  '>=': timed(ordering('>=', (left, right) => left >= right)),
  and: junction(false),
  or: junction(true),
  not: (operand: unknown, context: Context) =>
    operand instanceof Incomparable ? operand : !isTruthy(toValue(operand), context),
} as Operators
