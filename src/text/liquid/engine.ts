import { CaptureTag, type Context, Liquid, Tokenizer, toValue } from 'liquidjs'
import { Fault } from '../../kernel/faults.js'
import { isLongInteger, toText } from '../../kernel/json.js'
import { operators } from './comparisons.js'
import type { FilterCall } from './filter.js'
import { FILTERS } from './filters.js'

/** The register that holds a render's way of escaping what it interpolates. */
export const ESCAPE = 'stepgate:escape'
export type Escape = (text: string) => string

export function plainValue(operand: unknown): unknown {
  const value: unknown = toValue(operand)
  if (typeof value === 'number' && !Number.isFinite(value)) {
    throw new Fault('template_error', `the result is ${value}, not a number that JSON can hold`)
  }
  return value ?? null
}

function print(this: FilterCall, value: unknown): string {
  const text = toText(plainValue(value))
  // Liquid counts what filters allocate, but not what is printed.
  this.context.memoryLimit.use(text.length)
  return this.context.getRegister<Escape | undefined>(ESCAPE)?.(text) ?? text
}

export const liquid = new Liquid({
  templates: {},
  operators,
  outputEscape: print,
  groupedExpressions: true,
  strictVariables: true,
  strictFilters: true,
  lenientIf: true,
  jsTruthy: true,
  ownPropertyOnly: true,
  timezoneOffset: 0,
  locale: 'en-US',
  // Without this, an undefined variable named `size` reads as the number of globals.
  globals: { size: undefined },
})

for (const fileTag of ['include', 'render', 'layout', 'block']) Reflect.deleteProperty(liquid.tags, fileTag)
// The filter `raw` would print an object as "[object Object]", and put unencoded text into a path.
Reflect.deleteProperty(liquid.filters, 'raw')

/** Captured text is escaped where it is printed, so what is filled into it must not be escaped as well. */
class UnescapedCapture extends CaptureTag {
  override *render(context: Context): Generator<unknown, void, string> {
    const escape = context.getRegister<Escape | undefined>(ESCAPE)
    context.setRegister(ESCAPE, undefined)
    yield* super.render(context)
    context.setRegister(ESCAPE, escape)
  }
}
liquid.registerTag('capture', UnescapedCapture)

// A long integer in a template is text too. Liquid has no option for how it reads a number.
const readNumber: Tokenizer['readNumber'] = Reflect.get(Tokenizer.prototype, 'readNumber')
Tokenizer.prototype.readNumber = function () {
  const token = readNumber.call(this)
  return token && isLongInteger(token.getText()) ? Object.assign(token, { content: token.getText() }) : token
}

for (const [name, filter] of Object.entries(FILTERS)) liquid.registerFilter(name, filter)
