import { type Context, filters, Liquid, toValue } from 'liquidjs'
import { Fault } from '../../kernel/faults.js'
import { toText } from '../../kernel/json.js'
import { clip, describeValue } from '../../kernel/wording.js'
import { chunk } from '../chunk.js'
import { parseJson } from '../plain.js'
import { operators } from './comparisons.js'

interface FilterCall {
  context: Context
}
type Filter = (this: FilterCall, value: unknown, ...options: unknown[]) => unknown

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
// It would print an object as "[object Object]", and put unencoded text into a path.
Reflect.deleteProperty(liquid.filters, 'raw')

const builtIn = filters as Record<'default' | 'join' | 'append' | 'prepend', Filter>

const ourFilters: Record<string, Filter> = {
  parse_json(value) {
    if (typeof value !== 'string') return value
    this.context.memoryLimit.use(value.length)
    // Models like to fence their JSON.
    const parsed = parseJson(value.trim().replace(/^```\w*\s([^]*)```$/, '$1'))
    if (!parsed)
      throw new Fault('template_error', `parse_json was given ${JSON.stringify(clip(value, 60))}, which is not JSON`)
    return parsed.value
  },
  chunk(value, maxTokens) {
    if (typeof maxTokens !== 'number' || !Number.isInteger(maxTokens) || maxTokens < 1) {
      throw new Fault('template_error', `chunk needs a whole number of tokens above 0, not ${describeValue(maxTokens)}`)
    }
    const text = toText(toValue(value))
    this.context.memoryLimit.use(text.length)
    return chunk(text, maxTokens)
  },
  // `jsTruthy` would make 0 a missing value.
  default(value, ...options) {
    return value === 0 ? value : builtIn.default.call(this, value, ...options)
  },
  // These three would print "[object Object]".
  join(value, ...options) {
    return builtIn.join.call(this, Array.isArray(value) ? value.map(toText) : value, ...options)
  },
  append(value, suffix) {
    return builtIn.append.call(this, toText(toValue(value)), toText(toValue(suffix)))
  },
  prepend(value, prefix) {
    return builtIn.prepend.call(this, toText(toValue(value)), toText(toValue(prefix)))
  },
}
for (const [name, filter] of Object.entries(ourFilters)) liquid.registerFilter(name, filter)
