// Writes one expression as Liquid: for its value, or for its truth.
import { quote } from '../../kernel/wording.js'
import { type Expression, pathOf, Unconvertible } from './expression.js'
import { applyFilter, titleCase, withDefault } from './filters.js'
import { constant, keyed, operand, OR_NOTHING, parsed, piped, plain, spell, type Value } from './liquid.js'

export interface Binding {
  value: Value
  /** How many keys of the path it stands for, the name included; 1 by default. */
  length?: number
  isDeclared: boolean
}

/** What the start of a path means in the format at hand. */
export type Scope = (path: string[]) => Binding

export interface Translation {
  scope: Scope
  /** Under `{% if %}` a missing key is no error. */
  isLenient?: boolean
  /** Has `tags` run first, to fill a variable with what no Liquid expression can give, and gives that variable. */
  compute: (tags: (variable: string) => string) => Value
}

type Of<Type> = Expression & { type: Type }

function guarded(value: Value, { isLenient }: Translation): Value {
  if (isLenient) return value
  // Liquid forgives a missing key only when `default` is the first filter.
  return value.filters[0] === 'size'
    ? { ...value, filters: [OR_NOTHING, ...value.filters] }
    : piped(value, [OR_NOTHING])
}

/** `key` is a fixed key, or the value that gives one. */
function lookUp(holder: Value, key: string | number | Value): Value {
  const value = parsed(holder)
  if (key === 'length') return piped(value, ['size'], 'number')
  if (value.filters.length === 0)
    return plain(typeof key === 'object' ? `${value.start}[${operand(key)}]` : keyed(value.start, key))
  const isIndex = typeof key === 'object' ? key.kind === 'number' : typeof key === 'number'
  return piped(value, [
    `${isIndex ? 'slice' : 'map'}: ${typeof key === 'object' ? operand(key) : constant(key)}`,
    'first',
  ])
}

function reach(expression: Of<'name' | 'member'>, translation: Translation): { value: Value; isSure: boolean } {
  const path = pathOf(expression)
  if (path) {
    const { value, length = 1, isDeclared } = translation.scope(path.map(String))
    const keys = path.slice(length)
    // mcp-cli's names may hold hyphens, so a name is read whole before it is taken for a subtraction.
    const subtracts = (!isDeclared && String(path[0]).includes('-')) || keys.some((key) => /-\d*$/.test(String(key)))
    if (subtracts) throw new Unconvertible('There is no Liquid for its "-".')
    const isCounted = keys.length === 1 && keys[0] === 'length'
    return { value: keys.reduce(lookUp, value), isSure: keys.length === 0 || isCounted }
  }
  const { of, key } = expression as Of<'member'>
  const holder = of.type === 'member' ? reach(of, translation).value : toValue(of, translation)
  const isFixed = key.type === 'literal' && (typeof key.value === 'string' || typeof key.value === 'number')
  return { value: lookUp(holder, isFixed ? (key.value as string | number) : toOption(key, translation)), isSure: false }
}

/** Liquid is never lenient with a filter's options. */
function toOption(expression: Expression, translation: Translation): Value {
  return toValue(expression, { ...translation, isLenient: false })
}

/** Liquid has no list literals, but it can split a text. */
function toList(items: Expression[]): Value {
  const texts = items.flatMap((item) => (item.type === 'literal' && typeof item.value === 'string' && item.value) || [])
  const separator = [',', ';', '|', '\n'].find((each) => !texts.some((text) => text.includes(each)))
  if (texts.length < items.length || !separator)
    throw new Unconvertible('There is no Liquid for a list of more than plain texts.')
  return piped(plain(constant(texts.join(separator))), [`split: ${constant(separator)}`])
}

/** `each` writes the tags for one of the values to choose from. */
export function toBranches(
  { test, yes, no }: Of<'choice'>,
  translation: Translation,
  each: (branch: Expression) => string,
): string {
  const [condition, taken, otherwise] = [toCondition(test, { ...translation, isLenient: true }), each(yes), each(no)]
  return `{% if ${condition} %}${taken}${otherwise && `{% else %}${otherwise}`}{% endif %}`
}

function choose(choice: Of<'choice'>, translation: Translation): Value {
  return translation.compute((variable) =>
    toBranches(choice, translation, (branch) => `{% assign ${variable} = ${spell(toOption(branch, translation))} %}`),
  )
}

export function isTest(expression: Expression): boolean {
  if (expression.type === 'and' || expression.type === 'or') return isTest(expression.left) && isTest(expression.right)
  return expression.type === 'compare' || expression.type === 'not'
}

export function toValue(expression: Expression, translation: Translation): Value {
  if (isTest(expression)) return plain(toCondition(expression, translation), 'boolean')
  switch (expression.type) {
    case 'literal':
      return plain(constant(expression.value), typeof expression.value === 'number' ? 'number' : 'data')
    case 'list':
      return toList(expression.items)
    case 'name':
    case 'member': {
      const { value, isSure } = reach(expression, translation)
      return isSure ? value : guarded(value, translation)
    }
    case 'filter': {
      const { of, name, options } = expression
      if (name === 'title' && options.length === 0)
        return translation.compute(
          (variable) => `{% capture ${variable} %}${titleCase(toOption(of, translation))}{% endcapture %}`,
        )
      return applyFilter(
        toValue(of, translation),
        name,
        options.map((option) => toOption(option, translation)),
      )
    }
    case 'or':
      return withDefault(toValue(expression.left, translation), toOption(expression.right, translation))
    case 'and':
      return choose({ type: 'choice', test: expression.left, yes: expression.right, no: expression.left }, translation)
    case 'choice':
      return choose(expression, translation)
    default:
      throw new Error(`The expression ${quote(expression.type)} is a test`)
  }
}

function mayBeText({ kind }: Value): boolean {
  return kind === 'text' || kind === 'input'
}

/** Nunjucks reads "8" as a number here. So does `to_integer`, which keeps fractions; other text then compares false. */
function compareAsNumbers(a: Value, sign: string, b: Value): string {
  const asNumber = (value: Value): string => operand(value.kind === 'number' ? value : piped(value, ['to_integer']))
  const test = `${asNumber(a)} ${sign} ${asNumber(b)}`
  const unsure = [a, b].filter(({ kind }) => kind !== 'number').map(operand)
  return sign === '!='
    ? `(${[...unsure.map((side) => `${side} == blank`), test].join(' or ')})`
    : `(${[...unsure.map((side) => `${side} != blank`), test].join(' and ')})`
}

function toComparison({ sign, left, right }: Of<'compare'>, translation: Translation): string {
  const [a, b] = [toValue(left, translation), toValue(right, translation)]
  const isEquality = sign === '==' || sign === '!='
  // An optional argument or a skipped step is null here, where it was empty text.
  if (isEquality && spell(b) === '""') return `${operand(a)} ${sign} blank`
  if (isEquality && mayBeText(a) && ['true', 'false'].includes(spell(b)))
    return `${operand(piped(a, ['downcase']))} ${sign} "${spell(b)}"`

  const hasOneNumber = (a.kind === 'number') !== (b.kind === 'number')
  // As in `score > threshold`, where the one is an answer and the other an input.
  const ordersVariables = !isEquality && left.type !== 'literal' && right.type !== 'literal' && [a, b].some(mayBeText)
  return sign !== 'contains' && (hasOneNumber || ordersVariables)
    ? compareAsNumbers(a, sign, b)
    : `${operand(a)} ${sign} ${operand(b)}`
}

export function toCondition(expression: Expression, translation: Translation): string {
  switch (expression.type) {
    case 'and':
    case 'or': {
      const sides = [expression.left, expression.right].map((side) => {
        const condition = toCondition(side, translation)
        return (side.type === 'and' || side.type === 'or') && side.type !== expression.type
          ? `(${condition})`
          : condition
      })
      return sides.join(` ${expression.type} `)
    }
    case 'not':
      return ['and', 'or', 'not', 'compare'].includes(expression.of.type)
        ? `not (${toCondition(expression.of, translation)})`
        : toTruth(toValue(expression.of, translation), false)
    case 'compare':
      return toComparison(expression, translation)
    default:
      return toTruth(toValue(expression, translation), true)
  }
}

function toTruth(value: Value, isWanted: boolean): string {
  if (['true', 'false'].includes(spell(value))) return String(spell(value) === String(isWanted))
  return `${operand(value)} ${isWanted ? '!=' : '=='} ${value.kind === 'number' ? '0' : 'blank'}`
}

/** For an expression that stands alone, as a condition does, with no template around it to hold tags. */
export function withoutTags(scope: Scope): Translation {
  return {
    scope,
    compute() {
      throw new Unconvertible('In Liquid it would take tags, which have no place here.')
    },
  }
}
