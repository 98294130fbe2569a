// Nunjucks' filters in Liquid's.
import { quote } from '../../kernel/wording.js'
import { Unconvertible } from './expression.js'
import { OR_NOTHING, operand, parsed, piped, type Value } from './liquid.js'

const RENAMED = new Map(
  Object.entries({ upper: 'upcase', lower: 'downcase', capitalize: 'capitalize', trim: 'strip', dump: 'json' }),
)

export function withDefault(value: Value, fallback: Value, { keepsFalse = false } = {}): Value {
  const filters = value.filters.at(-1) === OR_NOTHING ? value.filters.slice(0, -1) : value.filters
  return { ...value, filters: [...filters, `default: ${operand(fallback)}${keepsFalse ? ', allow_false: true' : ''}`] }
}

/** Liquid has no filter for title case, so this writes a loop. */
export function titleCase(value: Value): string {
  const words = operand(piped(value, ['split: " "']))
  return `{% for word in ${words} %}{{ word | capitalize }}{% unless forloop.last %} {% endunless %}{% endfor %}`
}

export function applyFilter(value: Value, name: string, options: Value[]): Value {
  const [first, second] = options
  const listed = options.map(operand).join(', ')
  const renamed = RENAMED.get(name)
  if (renamed && !first) return piped(value, [renamed])
  if (name === 'dump' && !second) return piped(value, [`json: ${listed}`])
  if (name === 'length' && !first) return piped(parsed(value), ['size'], 'number')
  // Only its second option makes Nunjucks' `default` replace `false`.
  if ((name === 'default' || name === 'd') && first)
    return withDefault(value, first, { keepsFalse: second?.start !== 'true' })
  if (name === 'replace' && options.length === 2) return piped(value, [`replace: ${listed}`])
  if (name === 'split' && options.length === 1) return piped(value, [`split: ${listed}`])
  if (name === 'join' && options.length <= 2) {
    const plucking = second ? [`map: ${operand(second)}`] : []
    // With no separator Liquid would put a space.
    return piped(parsed(value), [...plucking, `join: ${first ? operand(first) : '""'}`])
  }
  throw new Unconvertible(`There is no Liquid for the filter ${quote(name)}${first ? ' with these options' : ''}.`)
}
