// Parses the Nunjucks expressions that Liquid can say too. mcp-cli's files mix in `contains`, `OR` and `| f: x`.
import { quote } from '../../kernel/wording.js'
import { VARIABLE_NAME } from '../names.js'

export type Expression =
  | { type: 'literal'; value: string | number | boolean | null }
  | { type: 'list'; items: Expression[] }
  | { type: 'name'; name: string }
  | { type: 'member'; of: Expression; key: Expression }
  | { type: 'filter'; of: Expression; name: string; options: Expression[] }
  | { type: 'not'; of: Expression }
  | { type: 'and' | 'or'; left: Expression; right: Expression }
  | { type: 'compare'; sign: string; left: Expression; right: Expression }
  | { type: 'choice'; test: Expression; yes: Expression; no: Expression }

/** Its message is a sentence that says what stands in the way. */
export class Unconvertible extends Error {}

const WORD =
  /"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|(?<![\w.])-?\d+\.\d+|-?\d+|[\p{L}_][\p{L}\p{N}_-]*|[=!]==?|[<>]=?|&&|\|\||\S/gsu
/** Those with a capital are Jinja's. To Nunjucks they are undefined variables, which no author means. */
const CONSTANTS = new Map(
  Object.entries({ true: true, false: false, none: null, null: null, True: true, False: false, None: null }),
)
/** `else` and `this` are Handlebars', whose blocks are kept as text. */
const KEYWORDS = ['and', 'or', 'not', 'in', 'is', 'if', 'else', 'this']
const ESCAPES: Record<string, string> = { n: '\n', t: '\t', r: '\r' }

const literal = (value: string | number | boolean | null): Expression => ({ type: 'literal', value })

class Parser {
  readonly #words: string[]
  #at = 0

  constructor(source: string) {
    this.#words = source.match(WORD) ?? []
  }

  whole(): Expression {
    const expression = this.#choice()
    if (this.#at < this.#words.length) throw this.#stuck()
    return expression
  }

  #stuck(): Unconvertible {
    const word = this.#words[this.#at]
    return new Unconvertible(word === undefined ? 'It is incomplete.' : `There is no Liquid for its ${quote(word)}.`)
  }

  #accept(...choices: string[]): string | undefined {
    const word = this.#words[this.#at]
    if (word === undefined || !choices.includes(word)) return undefined
    this.#at++
    return word
  }

  #expect(form: RegExp): string {
    const word = this.#words[this.#at]
    if (word === undefined || !form.test(word)) throw this.#stuck()
    this.#at++
    return word
  }

  #choice(): Expression {
    const yes = this.#or()
    if (!this.#accept('if')) return yes
    return { type: 'choice', test: this.#or(), yes, no: this.#accept('else') ? this.#choice() : literal('') }
  }

  #or(): Expression {
    let left = this.#and()
    while (this.#accept('or', 'OR', '||')) left = { type: 'or', left, right: this.#and() }
    return left
  }

  #and(): Expression {
    let left = this.#not()
    while (this.#accept('and', 'AND', '&&')) left = { type: 'and', left, right: this.#not() }
    return left
  }

  #not(): Expression {
    return this.#accept('not', 'NOT', '!') ? { type: 'not', of: this.#not() } : this.#comparison()
  }

  #comparison(): Expression {
    const left = this.#filtered()
    const sign = this.#accept('==', '===', '!=', '!==', '<', '>', '<=', '>=')
    if (sign) return { type: 'compare', sign: sign.slice(0, 2), left, right: this.#filtered() }
    const isNegated = this.#accept('not')
    const word = isNegated ? this.#expect(/^(?:in|contains)$/) : this.#accept('in', 'contains')
    if (!word) return left
    const right = this.#filtered()
    const sides = word === 'in' ? { left: right, right: left } : { left, right }
    const test: Expression = { type: 'compare', sign: 'contains', ...sides }
    return isNegated ? { type: 'not', of: test } : test
  }

  #filtered(): Expression {
    let of = this.#path()
    while (this.#accept('|')) {
      const name = this.#expect(VARIABLE_NAME)
      const options = this.#accept('(') ? this.#itemsUntil(')') : []
      if (options.length === 0 && this.#accept(':'))
        do options.push(this.#path())
        while (this.#accept(','))
      of = { type: 'filter', of, name, options }
    }
    return of
  }

  #path(): Expression {
    let of = this.#primary()
    for (let opener; (opener = this.#accept('.', '['));) {
      if (opener === '[') {
        of = { type: 'member', of, key: this.#choice() }
        this.#expect(/^\]$/)
        continue
      }
      const key = this.#expect(/^[\p{L}\d_]/u)
      if (key === 'split' && this.#accept('(')) of = { type: 'filter', of, name: key, options: this.#itemsUntil(')') }
      else of = { type: 'member', of, key: literal(/^\d+$/.test(key) ? Number(key) : key) }
    }
    return of
  }

  #itemsUntil(closer: string): Expression[] {
    const items: Expression[] = []
    while (!this.#accept(closer)) {
      items.push(this.#choice())
      if (this.#words[this.#at] !== closer) this.#expect(/^,$/)
    }
    return items
  }

  #primary(): Expression {
    if (this.#accept('[')) return { type: 'list', items: this.#itemsUntil(']') }
    if (this.#accept('(')) {
      const inner = this.#choice()
      this.#expect(/^\)$/)
      return inner
    }
    const word = this.#words[this.#at] ?? ''
    if (KEYWORDS.includes(word)) throw this.#stuck()
    const isQuoted = /^["']./s.test(word)
    const isNumber = /^-?\d/.test(word)
    if (!isQuoted && !isNumber && !VARIABLE_NAME.test(word)) throw this.#stuck()
    this.#at++
    if (isQuoted) return literal(word.slice(1, -1).replace(/\\(.)/gs, (_whole, sign: string) => ESCAPES[sign] ?? sign))
    if (isNumber) return literal(Number(word))
    const constant = CONSTANTS.get(word)
    return constant === undefined ? { type: 'name', name: word } : literal(constant)
  }
}

export function parseExpression(source: string): Expression {
  return new Parser(source).whole()
}

/** The name that an expression starts with and the fixed keys after it, when it is no more than that. */
export function pathOf(expression: Expression): (string | number)[] | undefined {
  if (expression.type === 'name') return [expression.name]
  if (expression.type !== 'member' || expression.key.type !== 'literal') return undefined
  const { value: key } = expression.key
  const start = pathOf(expression.of)
  return start && (typeof key === 'string' || typeof key === 'number') ? [...start, key] : undefined
}
