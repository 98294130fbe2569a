// Saying a simple regular expression in words, for a model that has to write or remove a match.

const CLASSES: Record<string, string> = {
  '.': 'character',
  '\\d': 'digit',
  '[0-9]': 'digit',
  '\\s': 'whitespace character',
  '\\S': 'visible character',
  '\\w': 'word character',
  '\\n': 'line break',
  '\\t': 'tab',
  '[^\\n]': 'same-line character',
  '\\p{L}': 'letter',
  '[A-Za-z]': 'letter',
  '[a-zA-Z]': 'letter',
  '\\p{Lu}': 'capital letter',
  '[A-Z]': 'capital letter',
  '\\p{Ll}': 'lower-case letter',
  '[a-z]': 'lower-case letter',
}
const REPEATS: Record<string, string> = { '*': 'any number of', '+': 'one or more', '?': 'at most one' }
const MOST_PARTS = 12

const LITERAL = String.raw`(?:[^\\^$.*+?()[\]{}|]|\\[^\p{L}\p{N}])`
const IS_CHOICE = new RegExp(String.raw`^${LITERAL}+(?:\|${LITERAL}+)*$`, 'u')
/** One thing to match, and its repeat. */
const PART = new RegExp(
  String.raw`(${LITERAL}|\\p\{\w+\}|\\\w|\[(?:\\.|[^\\[\]])+\]|\((?:\?:)?(?:\\.|[^\\()])+\)|[.^$])(?:([*+?]|\{\d+(?:,\d*)?\})\??)?`,
  'guy',
)

const unescaped = (literal: string): string => literal.replace(/\\(.)/gu, '$1')

/** `source` is one or more literal texts, with bars between them. */
function choiceOf(source: string): string | undefined {
  if (!IS_CHOICE.test(source)) return undefined
  return (source.match(/(?:\\.|[^\\|])+/gu) ?? []).map((each) => JSON.stringify(unescaped(each))).join(' or ')
}

function amountOf(repeat: string): string {
  return REPEATS[repeat] ?? repeat.slice(1, -1).replace(/,$/, ' or more').replace(',', ' to ')
}

function partInWords(atom: string, repeat: string | undefined, flags: string): string | undefined {
  const whole = flags.includes('m') ? 'a line' : 'the text'
  if (atom === '^' || atom === '$') return repeat ? undefined : `the ${atom === '^' ? 'start' : 'end'} of ${whole}`
  const cased = CLASSES[atom] ?? (atom.startsWith('[') ? `${atom} character` : undefined)
  const noun = flags.includes('i') ? cased?.replace(/^(?:capital|lower-case) /, '') : cased
  if (noun) return repeat ? `${amountOf(repeat)} ${noun}${/^(?:\?|\{1\})$/.test(repeat) ? '' : 's'}` : `a ${noun}`
  const choice = choiceOf(atom.replace(/^\((?:\?:)?(.*)\)$/, '$1'))
  return choice && repeat ? `${amountOf(repeat)} of ${choice}` : choice
}

/** Nothing for a pattern with nested groups or rare syntax, or too long for words to be clearer. */
export function patternInWords(source: string, flags: string): string | undefined {
  const choice = source.length > 1000 ? undefined : choiceOf(source)
  if (choice || source.length > 1000) return choice
  const parts: (string | undefined)[] = []
  let [length, literal] = [0, '']
  function endLiteral(): void {
    if (literal) parts.push(choiceOf(literal))
    literal = ''
  }
  for (const [whole, atom = '', repeat] of source.matchAll(PART)) {
    length += whole.length
    if (IS_CHOICE.test(whole)) literal += whole
    else if (atom !== '\\b') {
      endLiteral()
      parts.push(partInWords(atom, repeat, flags))
    }
  }
  endLiteral()
  const isSaid = length === source.length && parts.length <= MOST_PARTS && !parts.includes(undefined)
  return (isSaid && parts.join(', then ')) || undefined
}
