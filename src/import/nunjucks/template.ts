// Writes a Nunjucks template as Liquid. A tag that cannot be converted is kept as text, and reported.
import { DEFAULT_LIMITS, nameLimit } from '../../kernel/limits.js'
import { quote } from '../../kernel/wording.js'
import type { SourceText } from '../entry.js'
import type { Reporter } from '../report.js'
import { type Block, type Part, parseTemplate, type Token } from './blocks.js'
import { type Expression, parseExpression, Unconvertible } from './expression.js'
import { titleCase } from './filters.js'
import { asText, operand, output, parsed, plain, spell, type Value } from './liquid.js'
import { type Local, localName, Locals } from './locals.js'
import { type Binding, type Scope, toBranches, toCondition, toValue, type Translation } from './translate.js'

export interface TemplateContext {
  scope: Scope
  report: Reporter
  /** The template that `{{ref:id}}` means. */
  findTemplate?: (id: string) => SourceText | undefined
}

export interface Converted {
  liquid: string
  /** The variables that it needs from outside. */
  names: Set<string>
}

const NAME = String.raw`[\p{L}_][\p{L}\p{N}_]*`
const LOOP = new RegExp(String.raw`^\s*(${NAME})(?:\s*,\s*(${NAME}))?\s+in\s(.+)$`, 'su')
const ASSIGNMENT = new RegExp(String.raw`^\s*(${NAME})\s*(?:=(.+))?$`, 'su')

/** The variables that a `for` or a `macro` makes. */
function boundBy({ name, content }: Token): string[] {
  const [declaration = ''] = name === 'for' ? content.split(/\sin\s/) : name === 'macro' ? [content] : []
  return [...(declaration.match(new RegExp(NAME, 'gu')) ?? []), ...(name === 'for' ? ['loop'] : [])]
}

function print(expression: Expression, translation: Translation): string {
  if (expression.type === 'literal' && typeof expression.value === 'string') return asText(expression.value)
  if (expression.type === 'choice') return toBranches(expression, translation, (branch) => print(branch, translation))
  const isTitle = expression.type === 'filter' && expression.name === 'title' && expression.options.length === 0
  return isTitle ? titleCase(toValue(expression.of, translation)) : output(toValue(expression, translation))
}

class Writer {
  readonly names = new Set<string>()
  /** Tags that go before all else. */
  readonly opening: string[] = []
  readonly #context: TemplateContext
  readonly #locals = new Locals()
  /** The template being written, after those that inline it. */
  readonly #passages: SourceText[] = []
  #charactersRead = 0
  #computed = 0
  #depth = 0

  constructor(context: TemplateContext) {
    this.#context = context
  }

  passage(passage: SourceText): string {
    this.#charactersRead += passage.text.length
    if (this.#charactersRead > DEFAULT_LIMITS.bodyBytes)
      throw new Error(`With its references inlined it passes ${nameLimit(DEFAULT_LIMITS, 'bodyBytes')}.`)
    this.#passages.push(passage)
    const liquid = this.#parts(parseTemplate(passage.text))
    this.#passages.pop()
    return liquid
  }

  #parts(parts: Part[]): string {
    return parts
      .map((part, index) => (part.type === 'block' ? this.#block(part) : this.#token(part, parts[index - 1])))
      .join('')
  }

  #keep(token: Token, reason: string): string {
    const { file, line, isOneLine } = this.#passages.at(-1) as SourceText
    const place = { file, line: isOneLine ? line : line + token.breaks }
    this.#context.report(place, `Kept as text: ${quote(token.source)}. ${reason}`)
    return asText(token.source)
  }

  /** Undefined, after a report, when `write` meets what Liquid cannot say. Nothing of the attempt then remains. */
  #try(token: Token, write: (translation: Translation) => string, needsDeclared = false): string | undefined {
    const [names, before]: [string[], string[]] = [[], []]
    const scope = (path: string[]): Binding => {
      const local = this.#locals.bindingOf(path)
      if (local) return local
      const binding = this.#context.scope(path)
      if (needsDeclared && !binding.isDeclared)
        throw new Unconvertible(`It follows a "$", and ${quote(path[0] ?? '')} is not declared.`)
      names.push(path[0] ?? '')
      return binding
    }
    const compute = (tags: (variable: string) => string): Value => {
      const variable = `computed_${++this.#computed}`
      before.push(tags(variable))
      return plain(variable)
    }
    try {
      const liquid = write({ scope, compute })
      for (const name of names) this.names.add(name)
      return before.join('') + liquid
    } catch (error) {
      if (!(error instanceof Unconvertible)) throw error
      this.#keep(token, error.message)
      return undefined
    }
  }

  #token(token: Token, before: Part | undefined): string {
    const { type, name, content, source } = token
    if (type === 'text') return asText(content)
    if (type === 'comment') return `{% comment %}${asText(content)}{% endcomment %}`
    if (type === 'stray') return this.#keep(token, 'Nothing closes it.')
    if (name === 'set' && content.includes('=')) return this.#assignment(token)
    if (type === 'tag') return this.#keep(token, 'Liquid has no such tag, or it lacks its other half.')
    const reference = /^\s*ref:\s*(\S+)\s*$/.exec(content)?.[1]
    if (reference !== undefined) return this.#inline(token, reference)
    // `${{ … }}` is a price when the name is known, and otherwise another program's syntax.
    const followsDollar = before?.type === 'text' && before.content.endsWith('$')
    return (
      this.#try(token, (translation) => print(parseExpression(content), translation), followsDollar) ?? asText(source)
    )
  }

  #inline(token: Token, id: string): string {
    const passage = this.#context.findTemplate?.(id)
    if (!passage) return this.#keep(token, 'No prompt of this import has that id and a template.')
    return this.#passages.includes(passage)
      ? this.#keep(token, 'That prompt would include itself.')
      : this.passage(passage)
  }

  /** Gives the name in Liquid. A `set` within a block may never run, so the variable starts with its outer value. */
  #declare(name: string, kind: Value['kind']): string {
    const [variable, known] = [localName(name), this.#locals.get(name)]
    if (this.#depth > 0 && (known === undefined || known === 'kept')) {
      const outer = spell(this.#context.scope([name]).value)
      this.names.add(name)
      if (outer !== variable) this.opening.push(`{% assign ${variable} = ${outer} %}`)
    }
    this.#locals.set(name, plain(variable, kind === 'boolean' ? 'data' : kind))
    return variable
  }

  #assignment(token: Token): string {
    const [, name, source] = ASSIGNMENT.exec(token.content) ?? []
    if (name === undefined || source === undefined) return this.#keep(token, 'Liquid sets one variable at a time.')
    const liquid = this.#try(token, (translation) => {
      const value = toValue(parseExpression(source), translation)
      return `{% assign ${this.#declare(name, value.kind)} = ${spell(value)} %}`
    })
    const isKnown = this.#locals.get(name) !== undefined || this.#context.scope([name]).isDeclared
    if (liquid === undefined && !isKnown) this.#locals.set(name, 'kept')
    return liquid ?? asText(token.source)
  }

  #block(block: Block): string {
    const [{ tag, body }, ...others] = block.branches
    const elseAt = others.findIndex((branch) => branch.tag.name === 'else')
    const isWhole = block.end !== undefined && (elseAt === -1 || elseAt === others.length - 1)
    const [, captured] = (tag.name === 'set' && ASSIGNMENT.exec(tag.content)) || []
    if (isWhole && ['raw', 'verbatim'].includes(tag.name)) return this.#parts(body)
    if (isWhole && captured !== undefined && others.length === 0) {
      const liquid = this.#parts(body)
      return `{% capture ${this.#declare(captured, 'data')} %}${liquid}{% endcapture %}`
    }

    this.#depth++
    const hasOnlyElse = others.every((branch) => branch.tag.name === 'else')
    let liquid: string | undefined
    if (isWhole && tag.name === 'if') liquid = this.#conditional(block)
    else if (isWhole && tag.name === 'for' && hasOnlyElse) liquid = this.#loop(tag, body, others[0]?.body)
    else this.#keep(tag, isWhole ? 'Liquid has no such tag.' : 'Its `else` or its end tag is missing or out of place.')
    liquid ??= this.#locals.within(
      boundBy(tag).map((name) => [name, 'kept']),
      () =>
        block.branches.map((branch) => asText(branch.tag.source) + this.#parts(branch.body)).join('') +
        asText(block.end?.source ?? ''),
    )
    this.#depth--
    return liquid
  }

  #conditional({ branches }: Block): string | undefined {
    const tags: string[] = []
    let before = ''
    for (const { tag } of branches) {
      const computing = this.#try(tag, (translation) => {
        const condition =
          tag.name === 'else' ? '' : toCondition(parseExpression(tag.content), { ...translation, isLenient: true })
        tags.push(condition ? `{% ${tag.name === 'if' ? 'if' : 'elsif'} ${condition} %}` : '{% else %}')
        return ''
      })
      if (computing === undefined) return undefined
      before += computing
    }
    return `${before}${branches.map(({ body }, index) => `${tags[index]}${this.#parts(body)}`).join('')}{% endif %}`
  }

  #loop(tag: Token, body: Part[], otherwise: Part[] | undefined): string | undefined {
    const [, name, second, source] = LOOP.exec(tag.content) ?? []
    const bound: [string, Local][] = []
    const opening = this.#try(tag, (translation) => {
      if (name === undefined || source === undefined) throw new Unconvertible('Liquid has no such loop.')
      const items = toValue(parseExpression(source), translation)
      const variable = second === undefined ? localName(name) : `${name}_and_${second}`
      // The items of a step's answer may themselves be answers.
      if (second === undefined) bound.push([name, plain(variable, items.kind === 'text' ? 'text' : 'data')])
      else bound.push([name, plain(`${variable}[0]`)], [second, plain(`${variable}[1]`)])
      return `{% for ${variable} in ${operand(parsed(items))} %}`
    })
    if (opening === undefined) return undefined
    const rounds = this.#locals.withinLoop(bound, () => this.#parts(body))
    return `${opening}${rounds}${otherwise ? `{% else %}${this.#parts(otherwise)}` : ''}{% endfor %}`
  }
}

export function convertTemplate(passage: SourceText, context: TemplateContext): Converted {
  const writer = new Writer(context)
  const liquid = writer.passage(passage)
  return { liquid: writer.opening.join('') + liquid, names: writer.names }
}
