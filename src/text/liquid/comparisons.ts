// Liquid's own `<` and `>` answer "false" for a number against text, which would let a slip skip an approval.
import { type Context, defaultOperators, Drop, isTruthy, type Operators, toValue } from 'liquidjs'
import { Fault } from '../../kernel/faults.js'
import { describeValue } from '../../kernel/wording.js'

/**
 * A comparison that cannot be made. Liquid evaluates both sides of `and` and `or`, so this fails only once its value
 * is needed: `score != null and score > 3` then guards as it reads.
 */
class Incomparable extends Drop {
  readonly #fault: () => Fault

  constructor(sign: string, left: unknown, right: unknown) {
    super()
    const message = `"${sign}" cannot compare ${describeValue(left)} with ${describeValue(right)}`
    const operands = [left, right].filter((operand) => typeof operand !== 'number')
    this.#fault = () => new Fault('template_error', message, { operands })
  }

  override valueOf(): never {
    throw this.#fault()
  }
}

function ordering(sign: string, holds: (left: number | string, right: number | string) => boolean) {
  return (leftOperand: unknown, rightOperand: unknown): unknown => {
    const [left, right]: unknown[] = [toValue(leftOperand), toValue(rightOperand)]
    // Only under {% if %} does an undefined variable get this far.
    if (left === undefined || right === undefined) return false
    if (typeof left === 'number' && typeof right === 'number') return holds(left, right)
    if (typeof left === 'string' && typeof right === 'string') return holds(left, right)
    return new Incomparable(sign, left, right)
  }
}

function junction(decidedBy: boolean) {
  return (left: unknown, right: unknown, context: Context): unknown => {
    if (left instanceof Incomparable) return left
    if (isTruthy(toValue(left), context) === decidedBy) return decidedBy
    return right instanceof Incomparable ? right : isTruthy(toValue(right), context)
  }
}

export const operators = {
  ...defaultOperators,
  '<': ordering('<', (left, right) => left < right),
  '>': ordering('>', (left, right) => left > right),
  '<=': ordering('<=', (left, right) => left <= right),
  '>=': ordering('>=', (left, right) => left >= right),
  and: junction(false),
  or: junction(true),
  not: (operand: unknown, context: Context) =>
    operand instanceof Incomparable ? operand : !isTruthy(toValue(operand), context),
} as Operators
