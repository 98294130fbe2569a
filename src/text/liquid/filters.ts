// Our two filters, and those of Liquid's that would otherwise turn a slip into a plausible value.
import { type Context, filters, toValue, toValueSync } from 'liquidjs'
import { Fault } from '../../kernel/faults.js'
import { isObject, toText } from '../../kernel/json.js'
import { describeValue, quote } from '../../kernel/wording.js'
import { chunk } from '../chunk.js'
import { countCodePoints, parseJson } from '../plain.js'
import { DeferredFault } from './deferred-fault.js'

export interface FilterCall {
  context: Context
}
type Filter = (this: FilterCall, value: unknown, ...options: unknown[]) => unknown

function builtIn(name: string, call: FilterCall, value: unknown, ...options: unknown[]): unknown {
  return toValueSync((filters[name] as Filter).call(call, value, ...options))
}

function misuse(message: string, operand: unknown): Fault {
  return new Fault('template_error', message, { operands: [operand] })
}

/** Liquid takes "1,200" and "$5" for 0. Null still counts as 0, as it does in a first round's `last | plus: 1`. */
function checkNumbers(name: string, operands: unknown[]): void {
  for (const given of operands) {
    const operand: unknown = toValue(given) ?? 0
    const isNumeric =
      typeof operand === 'number' ||
      (typeof operand === 'string' && operand.trim() !== '' && !Number.isNaN(Number(operand)))
    if (!isNumeric) throw misuse(`${name} needs numbers, and was given ${describeValue(operand)}`, operand)
  }
}

const asText = (value: unknown): unknown => (isObject(toValue(value)) || Array.isArray(value) ? toText(value) : value)

function wrapEach(names: string, wrap: (name: string) => Filter): Record<string, Filter> {
  return Object.fromEntries(names.split(/\s+/).map((name) => [name, wrap(name)]))
}

export const FILTERS: Record<string, Filter> = {
  parse_json(value) {
    if (typeof value !== 'string') return value
    this.context.memoryLimit.use(value.length)
    // Models like to fence their JSON.
    const parsed = parseJson(value.trim().replace(/^```\w*\s([^]*)```$/, '$1'))
    if (!parsed) throw misuse(`parse_json was given ${describeValue(value)}, which is not JSON`, value)
    return parsed.value
  },

  chunk(value, maxTokens) {
    if (typeof maxTokens !== 'number' || !Number.isInteger(maxTokens) || maxTokens < 1) {
      throw misuse(`chunk needs a whole number of tokens above 0, not ${describeValue(maxTokens)}`, maxTokens)
    }
    return chunk(toText(toValue(value)), maxTokens)
  },

  // `jsTruthy` would make 0 a missing value.
  default(value, ...options) {
    return value === 0 ? value : builtIn('default', this, value, ...options)
  },

  size(value) {
    if (typeof value === 'number' || typeof value === 'boolean')
      return new DeferredFault(`size needs text, a list or an object, and was given ${describeValue(value)}`, [value])
    if (isObject(toValue(value))) return Object.keys(value as object).length
    return typeof value === 'string' ? countCodePoints(value) : builtIn('size', this, value)
  },

  slice(value, ...options) {
    return builtIn('slice', this, Array.isArray(value) ? value : asText(value), ...options)
  },

  sum(value, property) {
    const terms = (property === undefined ? [value ?? []].flat() : builtIn('map', this, value, property)) as unknown[]
    if (terms.length > 0 && terms.every((term) => term === undefined))
      throw misuse(`sum found no item with ${quote(toText(property))}`, undefined)
    checkNumbers('sum', terms)
    return builtIn('sum', this, terms)
  },

  // Of text, these would give half of an emoji.
  ...wrapEach(
    'first last',
    (name) =>
      function (value) {
        return builtIn(name, this, typeof value === 'string' && value ? Array.from(value) : value)
      },
  ),

  ...wrapEach(
    'plus minus times divided_by modulo abs ceil floor round at_least at_most',
    (name) =>
      function (value, ...options) {
        checkNumbers(name, [value, options[0]])
        return builtIn(name, this, value, ...options)
      },
  ),

  // These two groups would work on "[object Object]".
  ...wrapEach(
    'join array_to_sentence_string',
    (name) =>
      function (value, ...options) {
        return builtIn(name, this, Array.isArray(value) ? value.map(toText) : asText(value), ...options)
      },
  ),
  ...wrapEach(
    `append prepend capitalize upcase downcase strip lstrip rstrip strip_newlines strip_html newline_to_br normalize_whitespace
     truncate truncatewords split replace replace_first replace_last remove remove_first remove_last
     escape escape_once xml_escape url_encode cgi_escape uri_escape base64_encode slugify number_of_words
     squish sha256 hmac_sha256`,
    (name) =>
      function (value, ...options) {
        return builtIn(name, this, asText(value), ...options.map(asText))
      },
  ),

  // An item without the property simply does not match.
  ...wrapEach(
    'where reject find find_index has group_by',
    (name) =>
      function (value, ...options) {
        const lenient = Object.assign(Object.create(this.context) as Context, { strictVariables: false })
        return builtIn(name, { ...this, context: lenient }, value, ...options)
      },
  ),
}
