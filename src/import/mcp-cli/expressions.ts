// The settings that hold one expression: a condition, a list to go through, a transform.
import { quote } from '../../kernel/wording.js'
import type { Entry } from '../entry.js'
import { type Expression, parseExpression, pathOf, Unconvertible } from '../nunjucks/expression.js'
import { constant, operand, parsed, piped, plain, type Value } from '../nunjucks/liquid.js'
import { isTest, type Scope, toCondition, toValue, withoutTags } from '../nunjucks/translate.js'
import { declared } from './context.js'

const BRACED = /(["']?)\{\{((?:(?!\{\{|\}\})[^])*)\}\}\1|"[^"]*"|'[^']*'/g
const BARE_WORD =
  /("[^"]*"|'[^']*'|\{\{[^{}]*\}\})|(==|!=|\bcontains\b)\s*(?!(?:true|false|null)\b)(\p{L}[\p{L}\p{N}_-]*)(?![\p{L}\p{N}_.[-])/gu

function unbrace(whole: string, _mark?: string, inner?: string): string {
  if (inner !== undefined) return `(${inner})`
  if (whole.includes('{{')) throw new Unconvertible('A Liquid expression cannot fill a variable into a text.')
  return whole
}

/** Variables may be bare or in braces. Where they are in braces, a bare word to compare with is text. */
function parseSetting(text: string): Expression {
  const quoteWord = (whole: string, skipped?: string, sign?: string, word?: string): string =>
    skipped ? whole : `${sign} "${word}"`
  const source = text.includes('{{') ? text.replace(BARE_WORD, quoteWord).replace(BRACED, unbrace) : text
  return parseExpression(source)
}

/** Undefined when the setting is absent, or when Liquid cannot say it; `consequence` is then reported. */
function convertSetting<Result>(
  entry: Entry,
  consequence: string,
  write: (expression: Expression) => Result,
): Result | undefined {
  const text = entry.text()
  try {
    return text === undefined ? undefined : write(parseSetting(text))
  } catch (error) {
    if (!(error instanceof Unconvertible)) throw error
    return entry.leaveOut(`${entry.label} with ${quote(text ?? '')}`, `${error.message} ${consequence}`)
  }
}

const ALWAYS = 'The step now runs whatever the case.'

export function convertCondition(entry: Entry, scope: Scope): string | undefined {
  return convertSetting(entry, ALWAYS, (expression) => toCondition(expression, withoutTags(scope)))
}

/** An `if` is false when it renders empty, `false` or `0`. */
export function rendersTrue(value: Value): string {
  const text = operand(piped(value, ['strip']))
  return ['""', '"false"', '"0"'].map((falsehood) => `${text} != ${falsehood}`).join(' and ')
}

/** For an `if` that is exactly one `{{ … }}`. */
export function convertSoleIf(entry: Entry, scope: Scope): string | undefined {
  const translation = withoutTags(scope)
  return convertSetting(entry, ALWAYS, (expression) =>
    isTest(expression) ? toCondition(expression, translation) : rendersTrue(toValue(expression, translation)),
  )
}

export function convertList(entry: Entry, scope: Scope): Value | undefined {
  const written = Array.isArray(entry.value) ? JSON.stringify(entry.take()) : entry.value
  if (typeof written === 'string' && /^\s*\[/.test(written) && !written.includes('{{')) {
    entry.take()
    return parsed(plain(constant(written), 'text'))
  }
  return convertSetting(entry, 'The step has no list without it.', (expression) => {
    const value = toValue(expression, withoutTags(scope))
    // What a path finds in a text may be text again, or nothing.
    return parsed(value.kind === 'text' ? value : { ...value, kind: 'input' })
  })
}

/** In a filter's condition, every name is a key of the item. */
function toFilter(expression: Expression): string {
  const { left, right, sign } =
    expression.type === 'compare' ? expression : { left: undefined, right: undefined, sign: '' }
  const keys = left && pathOf(left)
  if (keys && keys[0] !== 'item' && right?.type === 'literal' && (sign === '==' || sign === '!='))
    return `${sign === '==' ? 'where' : 'reject'}: ${constant(keys.join('.'))}, ${constant(right.value)}`
  const scope: Scope = ([name]) => declared(plain('item'), name === 'item' ? 1 : 0)
  return `where_exp: "item", ${constant(toCondition(expression, withoutTags(scope)))}`
}

function convertOperation(operation: Entry): string | undefined {
  const type = operation.at('type').text() ?? ''
  const subject = `the operation ${quote(type)}`
  if (type === 'filter' && operation.has('condition'))
    return convertSetting(operation.at('condition'), 'No item is filtered out.', toFilter)
  const count = type === 'limit' ? operation.at('count').number(0, 1e9) : undefined
  if (count !== undefined) return `slice: 0, ${count}`
  const key = type === 'pluck' ? operation.at('key').text() : undefined
  if (key !== undefined) return `map: ${constant(key)}`
  return operation.leaveOut(subject, 'A transform can "filter" by a condition, "limit" to a count, and "pluck" a key.')
}

export function convertTransform(transform: Entry, scope: Scope): Value | undefined {
  const input = convertList(transform.at('input'), scope)
  return (
    input &&
    piped(
      input,
      transform
        .at('operations')
        .list()
        .flatMap((operation) => convertOperation(operation) ?? []),
    )
  )
}
