import {
  AssignTag,
  CaseTag,
  type Context,
  ForTag,
  Output,
  ParseError,
  type Template,
  type Token,
  toValueSync,
  TypeGuards,
  Value,
} from 'liquidjs'
import { ByteCache, MIB } from '../../kernel/cache.js'
import { Fault } from '../../kernel/faults.js'
import { messageOf, quote } from '../../kernel/wording.js'
import { positionsIn } from '../position.js'
import { liquid } from './engine.js'
import {
  checkAlternatives,
  parseExpression,
  type Read,
  readsOf,
  readsOfFiltered,
  tokenizerOf,
  unknownFilter,
} from './expressions.js'

interface Compiled {
  nodes: Template[]
  /** A condition's expression, or that of a template which is exactly one `{{ … }}`. */
  sole?: Value
  reads: Read[]
  /** Names that the template assigns or loops over itself. */
  locals: string[]
  /** For each of a template's `reads`: where its expression starts, and whether a loop goes over it as it is. */
  places: { offset: number; isLooped: boolean }[]
}

/** Runs `check`, and says of its error where `token` is. Liquid's own position would count from the start of the tag. */
function checkAt(token: Token, check: () => void): void {
  try {
    check()
  } catch (error) {
    if (error instanceof RangeError) throw error
    const message = messageOf(error).replace(/, line:\d+, col:\d+/, '')
    throw new Error(message + positionsIn(token.input)(token.begin), { cause: error })
  }
}

function checkLoopOptions({ hash, token }: ForTag): void {
  const unknown = Object.keys(hash.hash).find((option) => !['limit', 'offset', 'reversed'].includes(option))
  if (unknown !== undefined) throw new Error(`a loop takes limit, offset and reversed, and not ${quote(unknown)}`)
  const leftover = token.tokenizer.remaining().trim()
  if (leftover) throw new Error(`${quote(leftover)} is left over; to filter a loop's list, put it in parentheses`)
}

function survey(nodes: Iterable<Template>, found: Compiled): void {
  for (const node of nodes) {
    for (const argument of node.arguments?.() ?? []) {
      const first = argument instanceof Value ? argument.initial.postfix[0] : argument
      const token = first?.input === node.token.input ? first : node.token
      const isLooped = node instanceof ForTag && argument === node.collection && TypeGuards.isPropertyAccessToken(first)
      checkAt(token, () => {
        for (const read of readsOf(argument)) {
          found.reads.push(read)
          found.places.push({ offset: token.begin, isLooped })
        }
      })
    }
    for (const name of node.localScope?.() ?? []) found.locals.push(name.content)
    for (const name of node.blockScope?.() ?? []) found.locals.push(name)
    if (node.children) survey(toValueSync(node.children(false, true)), found)
    if (node instanceof ForTag) checkAt(node.token, () => checkLoopOptions(node))
    if (node instanceof AssignTag || node instanceof CaseTag) {
      // `lenientIf` would excuse an undefined variable in these tags too.
      const [value] = node.arguments() as Iterable<Value>
      if (value) value.value = (context: Context) => Value.prototype.value.call(value, context, false)
    }
  }
}

const EXPRESSION_TAGS = ['if', 'unless', 'case', 'echo']

/** Liquid stops reading at a stray comma or parenthesis, and ignores the rest. */
function checkLeftovers(tokens: Token[]): void {
  let isInComment = false
  for (const token of tokens) {
    if (TypeGuards.isOutputToken(token) && !isInComment) checkAt(token, () => parseExpression(token.content))
    if (!TypeGuards.isTagToken(token)) continue
    const { name, args } = token
    if (isInComment || name === 'comment') isInComment = name !== 'endcomment'
    else if (name === 'elsif') checkAt(token, () => new Value(parseExpression(args), liquid))
    else if (EXPRESSION_TAGS.includes(name)) checkAt(token, () => parseExpression(args))
    else if (name === 'assign') checkAt(token, () => parseExpression(args.slice(args.indexOf('=') + 1)))
    else if (name === 'when') checkAt(token, () => checkAlternatives(args))
    else if (name === 'liquid')
      checkLeftovers(
        tokenizerOf(token.input, [token.contentRange[1] - args.length, token.contentRange[1]]).readLiquidTagTokens(
          liquid.options,
        ),
      )
  }
}

function parseNodes(source: string): Template[] {
  const checkTokens = (): void => checkLeftovers(tokenizerOf(source).readTopLevelTokens(liquid.options))
  let nodes: Template[]
  try {
    nodes = liquid.parse(source)
  } catch (error) {
    // Liquid blames an `if` for an unknown filter in its `elsif`.
    if (error instanceof ParseError && error.message.startsWith('undefined filter')) checkTokens()
    throw error
  }
  checkTokens()
  return nodes
}

function parseTemplate(source: string): Compiled {
  const compiled: Compiled = { nodes: parseNodes(source), reads: [], locals: [], places: [] }
  survey(compiled.nodes, compiled)
  const [first] = compiled.nodes
  const isSole = first instanceof Output && first.token.getText() === source
  return isSole ? { ...compiled, sole: parseCondition(first.token.content).sole } : compiled
}

function parseCondition(source: string): Compiled {
  if (/^\s*\{[{%]/.test(source)) throw new Error('a condition is written without {{ }}')
  const expression = parseExpression(source)
  const reads = [...readsOfFiltered(expression)]
  return { nodes: [], sole: new Value(expression, liquid), reads, locals: [], places: [] }
}

const LEFT_OVER =
  'something is left over; the operators are ==, !=, <, >, <=, >=, contains, and, or and not, text takes straight quotation marks, and a filtered value needs parentheses before an operator'
const AFTER_FILTER =
  'something is left over after a filter; its arguments follow a colon, as in `join: ", "`, and it needs parentheses before an operator, as in `(list | size) > 1`'

function explain(error: unknown): string {
  if (error instanceof RangeError) return 'it is nested too deeply'
  return messageOf(error)
    .replace(/undefined filter: ([^,\s]+)/, (_whole, name: string) => unknownFilter(name).message)
    .replace(/expected "\|" before filter|unexpected character (?:(?! \(line \d)[^,])*/, LEFT_OVER)
    .replace('expected ":" after filter name', AFTER_FILTER)
    .replace(/, line:(\d+), col:(\d+)/, ' (line $1, column $2)')
}

const caches = { template: new ByteCache<Compiled>(48 * MIB), condition: new ByteCache<Compiled>(16 * MIB) }
const TAG_BYTES = 800
const BYTES_PER_CHARACTER_OF_CODE = 80

/** Plain text stays a part of its source, and code becomes several objects a word. */
function bytesOfCompiled(syntax: Syntax, source: string): number {
  const code = syntax === 'condition' ? [source] : (source.match(/\{[{%].*?[%}]\}/gs) ?? [])
  return code.reduce((sum, { length }) => sum + TAG_BYTES + BYTES_PER_CHARACTER_OF_CODE * length, TAG_BYTES)
}

export type Syntax = 'template' | 'condition'

/** Throws a `template_error` for whatever can be known to be wrong before there is any data. */
export function compile(syntax: Syntax, source: string): Compiled {
  const cached = caches[syntax].get(source)
  if (cached) return cached
  try {
    const compiled = syntax === 'template' ? parseTemplate(source) : parseCondition(source)
    caches[syntax].set(source, compiled, bytesOfCompiled(syntax, source))
    return compiled
  } catch (error) {
    const cause = explain(error)
    throw new Fault('template_error', `Not a valid ${syntax}: ${cause}${cause.endsWith('?') ? '' : '.'}`)
  }
}

/** `chunk` needs the tokenizer, and is by far the slowest filter. */
export function usesChunk(templates: unknown): boolean {
  if (typeof templates === 'string') return /\|\s*chunk\b/.test(templates)
  return typeof templates === 'object' && templates !== null && Object.values(templates).some(usesChunk)
}

export function hasMarkup(text: string): boolean {
  return text.includes('{{') || text.includes('{%')
}
