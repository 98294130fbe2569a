// Liquid accepts much that it then misreads. This refuses those slips, and notes which variables are read.
import { type Expression, type Token, Tokenizer, TypeGuards, Value } from 'liquidjs'
import { nearest, quote } from '../../kernel/wording.js'
import { liquid } from './engine.js'

/** The fixed start of a variable's path. It is empty when even the name is computed. */
export type Read = string[]

type Filtered = ReturnType<Tokenizer['readFilteredValue']>
type FilterArgument = Filtered['filters'][number]['args'][number]

export function tokenizerOf(source: string, range?: [number, number]): Tokenizer {
  const hasGroups = true
  return new Tokenizer(source, liquid.options.operators, undefined, range, hasGroups)
}

function checkEnded(tokenizer: Tokenizer): void {
  tokenizer.skipBlank()
  if (!tokenizer.end()) throw new Error(`${quote(tokenizer.remaining())} is left over`)
}

export function parseExpression(source: string): Filtered {
  const tokenizer = tokenizerOf(source)
  const expression = tokenizer.readFilteredValue()
  checkEnded(tokenizer)
  return expression
}

/** The values of a `{% when %}`, where Liquid skips whatever stands between a value and the next comma or "or". */
export function checkAlternatives(source: string): void {
  const tokenizer = tokenizerOf(source)
  while (tokenizer.readValue()) {
    const separator = /^\s*(?:,|or\b)/.exec(tokenizer.remaining())
    if (!separator) break
    tokenizer.advance(separator[0].length)
  }
  checkEnded(tokenizer)
}

export function unknownFilter(name: string): Error {
  const likely = nearest(name, Object.keys(liquid.filters))
  return new Error(`there is no filter ${quote(name)}${likely ? `; did you mean ${quote(likely)}?` : ''}`)
}

function checkOrder({ postfix }: Expression): void {
  const junctions = new Set<string>()
  let needsOperand = true
  let comparison: string | undefined
  for (const token of postfix.toSorted((a, b) => a.begin - b.begin)) {
    const operator = TypeGuards.isOperatorToken(token) ? token.operator : undefined
    const isInfix = operator !== undefined && operator !== 'not'
    if (isInfix === needsOperand) {
      throw new Error(`${isInfix ? 'a value' : 'an operator'} is missing before ${quote(token.getText())}`)
    }
    needsOperand = operator !== undefined
    if (operator === 'and' || operator === 'or') {
      junctions.add(operator)
      comparison = undefined
    } else if (isInfix) {
      if (comparison) throw new Error(`"${comparison}" and "${operator}" are chained; join two comparisons with "and"`)
      comparison = operator
    }
  }
  if (needsOperand) throw new Error('a value is missing at the end')
  if (junctions.size > 1) throw new Error('"and" and "or" are mixed; add parentheses to say which binds first')
}

/** Liquid takes these for variables, and under `{% if %}` an undefined one is quietly null. */
function checkNotLiteral(text: string): void {
  if (/^[‘’]/.test(text)) throw new Error(`text needs straight quotation marks, not those of ${quote(text)}`)
  if (/^(?:True|False|None)$/.test(text)) throw new Error(`${quote(text)} is no value; write true, false or null`)
  if (/^[-+]?\.?\d[\d_.e+-]*$/.test(text))
    throw new Error(`${quote(text)} is no number; write one in full, as 1000 or 0.5`)
}

/** `where_exp` and its kin take a name for the item, and a condition as text. A computed one may read anything. */
function readsOfItemCondition([item, condition]: (Token | undefined)[]): Read[] {
  if (!condition) return []
  if (!TypeGuards.isQuotedToken(item) || !TypeGuards.isQuotedToken(condition)) return [[]]
  return [...readsOfFiltered(parseExpression(condition.content))].filter(([name]) => name !== item.content)
}

function* readsOfFilters(filters: { name: string; args: FilterArgument[] }[]): Generator<Read> {
  for (const { name, args } of filters) {
    const tokens = args.map((argument) => (Array.isArray(argument) ? argument[1] : argument))
    for (const token of tokens) if (token) yield* readsOf(token)
    if (name.endsWith('_exp')) yield* readsOfItemCondition(tokens)
  }
}

export function* readsOfFiltered({ initial, filters }: Filtered | Value): Generator<Read> {
  checkOrder(initial)
  for (const token of initial.postfix) yield* readsOf(token)
  yield* readsOfFilters(filters)
}

/** Throws on the first slip. */
export function* readsOf(node: Token | Value): Generator<Read> {
  if (node instanceof Value) {
    yield* readsOfFiltered(node)
  } else if (TypeGuards.isFilteredValueToken(node)) {
    // Liquid takes a `not` that opens a group for a variable, and drops the rest.
    if (/^\(\s*not[\s(]/.test(node.getText())) {
      const { initial, filters } = parseExpression(node.getText().slice(1, -1))
      Object.assign(node, { initial, filters })
    }
    // Inside parentheses Liquid looks for a filter only when it renders.
    for (const { name } of node.filters) if (!liquid.filters[name]) throw unknownFilter(name)
    yield* readsOfFiltered(node)
  } else if (TypeGuards.isQuotedToken(node)) {
    // Liquid closes it at the end of the expression, so `x == 'a` would quietly be false.
    if (!/^(["'])(?:\\[^]|[^\\])*\1$/.test(node.getText()))
      throw new Error(`the quotation mark of ${node.getText().slice(0, 40)} is never closed`)
  } else if (TypeGuards.isRangeToken(node)) {
    yield* readsOf(node.lhs)
    yield* readsOf(node.rhs)
  } else if (TypeGuards.isPropertyAccessToken(node)) {
    if (node.getText().trimEnd().endsWith('.'))
      throw new Error(`a name is missing after ${quote(node.getText().trim())}`)
    checkNotLiteral(node.getText().trim())
    for (const part of [node.variable, ...node.props]) if (part) yield* readsOf(part)
    if (node.variable) return
    const computedAt = node.props.findIndex((part) => !('content' in part))
    const fixed = computedAt === -1 ? node.props : node.props.slice(0, computedAt)
    yield fixed.map((part) => String((part as { content: string | number }).content))
  }
}
