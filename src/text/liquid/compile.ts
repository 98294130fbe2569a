import {
  AssignTag,
  CaseTag,
  type Context,
  ForTag,
  Output,
  type Template,
  Tokenizer,
  toValueSync,
  TypeGuards,
  Value,
} from 'liquidjs'
import { LRUCache } from 'lru-cache'
import { Fault } from '../../kernel/faults.js'
import { messageOf, quote } from '../../kernel/wording.js'
import { liquid } from './engine.js'
import { parseExpression, type Read, readsOf, readsOfFiltered, unknownFilter } from './expressions.js'

export interface Compiled {
  nodes: Template[]
  /** A condition's expression, or that of a template which is exactly one `{{ … }}`. */
  sole?: Value
  reads: Read[]
  /** Names that the template assigns or loops over itself. */
  locals: string[]
}

function checkLoopOptions({ hash, token }: ForTag): void {
  const unknown = Object.keys(hash.hash).find((option) => !['limit', 'offset', 'reversed'].includes(option))
  if (unknown !== undefined) throw new Error(`a loop takes limit, offset and reversed, and not ${quote(unknown)}`)
  if (!token.tokenizer.remaining().trim()) return
  throw new Error(
    `${quote(token.tokenizer.remaining().trim())} is left over; to filter a loop's list, put it in parentheses`,
  )
}

function survey(nodes: Iterable<Template>, found: Compiled): void {
  for (const node of nodes) {
    for (const argument of node.arguments?.() ?? []) for (const read of readsOf(argument)) found.reads.push(read)
    for (const name of node.localScope?.() ?? []) found.locals.push(name.content)
    for (const name of node.blockScope?.() ?? []) found.locals.push(name)
    if (node.children) survey(toValueSync(node.children(false, true)), found)
    if (node instanceof ForTag) checkLoopOptions(node)
    if (node instanceof AssignTag || node instanceof CaseTag) {
      // `lenientIf` would excuse an undefined variable in these tags too.
      const [value] = node.arguments() as Iterable<Value>
      if (value) value.value = (context: Context) => Value.prototype.value.call(value, context, false)
    }
  }
}

/** Liquid stops reading at a stray comma or parenthesis, and ignores the rest. */
function checkLeftovers(source: string): void {
  let isComment = false
  for (const token of new Tokenizer(source, liquid.options.operators).readTopLevelTokens(liquid.options)) {
    const tag = TypeGuards.isTagToken(token) ? token : undefined
    if (tag?.name.endsWith('comment')) isComment = tag.name === 'comment'
    if (isComment) continue
    if (TypeGuards.isOutputToken(token)) parseExpression(token.content)
    if (tag && ['if', 'elsif', 'unless'].includes(tag.name)) parseExpression(tag.args)
  }
}

function parseTemplate(source: string): Compiled {
  const compiled: Compiled = { nodes: liquid.parse(source), reads: [], locals: [] }
  checkLeftovers(source)
  survey(compiled.nodes, compiled)
  const [first] = compiled.nodes
  const isSole = first instanceof Output && first.token.getText() === source
  return isSole ? { ...compiled, sole: parseCondition(first.token.content).sole } : compiled
}

function parseCondition(source: string): Compiled {
  if (/^\s*\{[{%]/.test(source)) throw new Error('a condition is written without {{ }}')
  const expression = parseExpression(source)
  const reads = [...readsOfFiltered(expression)]
  return { nodes: [], sole: new Value(expression, liquid), reads, locals: [] }
}

function explain(error: unknown): string {
  if (error instanceof RangeError) return 'it is nested too deeply'
  return messageOf(error)
    .replace(/undefined filter: ([^,\s]+)/, (_whole, name: string) => unknownFilter(name).message)
    .replace(
      /expected "\|" before filter|expected ":" after filter name|unexpected character [^,]*/,
      'something is left over; the operators are ==, !=, <, >, <=, >=, contains, and, or and not, and a filtered value needs parentheses before one',
    )
    .replace(/, line:(\d+), col:(\d+)/, ' (line $1, column $2)')
}

const newCache = (): LRUCache<string, Compiled> =>
  new LRUCache({ maxSize: 6_000_000, sizeCalculation: (_value, key) => key.length + 200 })
const caches = { template: newCache(), condition: newCache() }

export type Syntax = 'template' | 'condition'

/** Throws a `template_error` for whatever can be known to be wrong before there is any data. */
export function compile(syntax: Syntax, source: string): Compiled {
  const cache = caches[syntax]
  let compiled = cache.get(source)
  try {
    if (!compiled)
      cache.set(source, (compiled = syntax === 'template' ? parseTemplate(source) : parseCondition(source)))
  } catch (error) {
    throw new Fault('template_error', `Not a valid ${syntax}: ${explain(error).replace(/(?<!\?)$/, '.')}`)
  }
  return compiled
}

/** `chunk` needs the tokenizer, and is by far the slowest filter. */
export function usesChunk(templates: unknown): boolean {
  if (typeof templates === 'string') return /\|\s*chunk\b/.test(templates)
  return typeof templates === 'object' && templates !== null && Object.values(templates).some(usesChunk)
}

export function hasMarkup(text: string): boolean {
  return text.includes('{{') || text.includes('{%')
}
