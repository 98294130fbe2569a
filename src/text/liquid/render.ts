import { Context, isTruthy, LiquidError, toValueSync } from 'liquidjs'
import { Fault } from '../../kernel/faults.js'
import { isObject, type JsonObject, mapValues, valueAt, weighsAtMost } from '../../kernel/json.js'
import { type Limits, nameLimit } from '../../kernel/limits.js'
import { messageOf, nearest, quote } from '../../kernel/wording.js'
import { countCodePoints } from '../plain.js'
import { loadTokenizer } from '../tokens.js'
import { REFUSES_NULL } from './arithmetic.js'
import { IN_TEXT } from './comparisons.js'
import { compile, hasMarkup, usesChunk } from './compile.js'
import { ESCAPE, type Escape, liquid, plainValue } from './engine.js'

/** A chain of filters copies its text once for each, so a render may allocate several times what it gives. */
const ALLOCATION_FACTOR = 8

/** Loads what the filters in `templates` need. */
export function loadFilters(templates: unknown): Promise<unknown> | undefined {
  return usesChunk(templates) ? loadTokenizer() : undefined
}

/** Lengths count code points here too. */
class CountingContext extends Context {
  override readProperty(...[holder, key]: Parameters<Context['readProperty']>): unknown {
    const value: unknown = holder
    const isLengthOfText = typeof value === 'string' && (key === 'size' || key === 'length')
    return isLengthOfText ? countCodePoints(value) : super.readProperty(holder, key)
  }
}

/** Renders templates over one set of variables, within one allowance of time and memory. */
export class Renderer {
  readonly #variables: JsonObject
  readonly #limits: Limits
  readonly #refusesNull: boolean
  #allowance?: Pick<Context, 'memoryLimit' | 'renderLimit'>

  /** With `refusesNull`, arithmetic does not take null or a missing value for 0. */
  constructor(variables: JsonObject, limits: Limits, { refusesNull = false } = {}) {
    this.#refusesNull = refusesNull
    this.#variables = variables
    this.#limits = limits
  }

  text(source: string, escape?: Escape): string {
    if (!hasMarkup(source)) return source
    const { nodes } = compile('template', source)
    // With a copy of the variables, since the tag `increment` writes to them.
    return this.#within(
      (context) => {
        context.setRegister(ESCAPE, escape)
        context.setRegister(IN_TEXT, true)
        return toValueSync(liquid.renderer.renderTemplates(nodes, context)) as string
      },
      { ...this.#variables },
    )
  }

  /** A value template: any JSON whose strings are templates. A string that is one `{{ … }}` keeps its value's type. */
  value(template: unknown): unknown {
    const render = (part: unknown): unknown => {
      if (Array.isArray(part)) return part.map(render)
      if (isObject(part)) return mapValues(part, render)
      if (typeof part !== 'string' || !hasMarkup(part)) return part
      const { sole } = compile('template', part)
      return sole ? this.#within((context) => plainValue(toValueSync(sole.value(context)))) : this.text(part)
    }
    return this.#bounded(render(template))
  }

  /** As `value`, but a list of more than `most` items is only counted, so that it is neither weighed nor copied. */
  list(template: unknown, most: number): { value: unknown } | { count: number } {
    const { sole } = typeof template === 'string' && hasMarkup(template) ? compile('template', template) : {}
    if (!sole) return { value: this.value(template) }
    let count = 0
    const value = this.#within((context) => {
      const found = plainValue(toValueSync(sole.value(context)))
      if (Array.isArray(found)) count = found.length
      return count > most ? null : found
    })
    return count > most ? { count } : { value }
  }

  holds(condition: string): boolean {
    const { sole } = compile('condition', condition)
    return this.#within((context) => isTruthy(plainValue(toValueSync(sole?.value(context))), context))
  }

  #within<Value>(render: (context: Context) => Value, variables = this.#variables): Value {
    const { renderMs, resultBytes } = this.#limits
    const options = { sync: true, renderLimit: renderMs, memoryLimit: resultBytes * ALLOCATION_FACTOR }
    const context = new CountingContext(variables, liquid.options, options, { liquid, ...this.#allowance })
    if (this.#refusesNull) context.setRegister(REFUSES_NULL, true)
    if (!this.#allowance) {
      const { memoryLimit, renderLimit } = context
      const use = memoryLimit.use.bind(memoryLimit)
      // Nothing larger than a result is ever allocated at once: a huge range would take the process down.
      memoryLimit.use = (count) => use(count > resultBytes ? Infinity : count)
      this.#allowance = { memoryLimit, renderLimit }
    }
    try {
      return this.#bounded(render(context))
    } catch (error) {
      throw this.#toFault(error)
    }
  }

  #bounded<Value>(value: Value): Value {
    if (!weighsAtMost(value, this.#limits.resultBytes)) throw this.#tooLarge()
    return value
  }

  #tooLarge(): Fault {
    return new Fault('limit_exceeded', `A template grew past ${nameLimit(this.#limits, 'resultBytes')}.`)
  }

  #toFault(error: unknown): Fault {
    const cause = error instanceof LiquidError ? (error.originalError ?? error) : error
    if (cause instanceof Fault && cause.kind === 'limit_exceeded') return cause
    const message = messageOf(cause)
    if (message.startsWith('template render limit')) {
      const tooSlow = `Rendering took more milliseconds than ${nameLimit(this.#limits, 'renderMs')}.`
      return new Fault('limit_exceeded', tooSlow, { tooSlow: true })
    }
    if (message.startsWith('memory alloc limit') || cause instanceof RangeError) return this.#tooLarge()
    const variable = /^undefined variable: (.*)/s.exec(message)?.[1]
    const details = cause instanceof Fault ? cause.details : {}
    if (variable === undefined)
      return new Fault('template_error', `A template failed: ${message}${message.endsWith('?') ? '' : '.'}`, details)
    return new Fault('template_error', `The variable ${quote(variable)} is not defined.${this.#advise(variable)}`, {
      variable,
    })
  }

  #advise(variable: string): string {
    const path = variable.split('.')
    const name = path.pop() ?? ''
    const parent = valueAt(this.#variables, path)
    const others = isObject(parent) ? Object.keys(parent).filter((key) => key !== name) : []
    const likely = nearest(name, others)
    return likely === undefined ? '' : ` Did you mean ${quote([...path, likely].join('.'))}?`
  }
}
