// Our own filters, and those of Liquid's that would otherwise turn a slip into a plausible value.
import { toValue } from 'liquidjs'
import { isObject, toText } from '../../kernel/json.js'
import { describeValue, quote, suggest } from '../../kernel/wording.js'
import { chunk } from '../chunk.js'
import { countCodePoints, parseJson } from '../plain.js'
import { DEFAULT_KINDS, SENSITIVE_KINDS } from '../sensitive/detectors.js'
import { redact } from '../sensitive/find.js'
import { ARITHMETIC } from './arithmetic.js'
import { date } from './dates.js'
import { DeferredFault } from './deferred-fault.js'
import { builtIn, type Filter, misuse, wrapEach } from './filter.js'
import { KEYED } from './keys.js'

const asText = (value: unknown): unknown => (isObject(toValue(value)) || Array.isArray(value) ? toText(value) : value)

export const FILTERS: Record<string, Filter> = {
  ...ARITHMETIC,
  ...KEYED,
  date,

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

  redact(operand, ...names) {
    const kinds = names.flat().map((name) => {
      const kind = SENSITIVE_KINDS.find((each) => each === name)
      if (kind) return kind
      const advice = suggest(toText(name), SENSITIVE_KINDS).replace(/\.$/, '')
      throw misuse(`redact has no kind ${quote(toText(name))}.${advice}`, name)
    })
    const value: unknown = toValue(operand)
    const { memoryLimit, renderLimit } = this.context
    memoryLimit.use(toText(value).length)
    return redact(value, kinds.length > 0 ? kinds : DEFAULT_KINDS, () => renderLimit.check(performance.now()))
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

  // Liquid's own `first` and `last` would give half of an emoji.
  ...wrapEach(
    'first last',
    (name) =>
      function (value) {
        return builtIn(name, this, typeof value === 'string' && value ? Array.from(value) : value)
      },
  ),

  // Liquid holds `nil` as an object of its own, which in a list would be stored as `{}`.
  ...wrapEach(
    'push unshift',
    (name) =>
      function (value, item) {
        return builtIn(name, this, value, toValue(item))
      },
  ),

  // The filters of the next two groups get an object as JSON. Liquid's own would read it as "[object Object]".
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
}
