import Type from 'typebox'
import { Form, Strict } from '../../kernel/shapes.js'
import { plural } from '../../kernel/wording.js'
import { patternInWords } from '../../text/pattern-in-words.js'
import { lineAt } from '../../text/plain.js'
import { compilePattern, inspectPattern, matchesPattern } from '../../text/safe-pattern.js'
import { fail, pass, requirementType } from './requirement-type.js'

const Patterns = Type.Optional(Type.Array(Type.String({ minLength: 1 }), { description: 'In RE2 syntax.' }))

export const Flags = Type.Optional(Form('^[imsu]*$', 'any of the letters i, m, s and u'))

/** The time is the text's length by the pattern's, and a counted repeat multiplies the pattern's. */
export function canPatternsBeSlow(patterns: string[]): boolean {
  const sources = patterns.join('')
  return sources.length > 100 || /\d\d,?\}|\}.*\}.*\}/.test(sources)
}

/** What a hint calls a match: in words where the pattern is simple enough, and always with the pattern itself. */
export function describePattern(source: string, flags = ''): string {
  const expression = `the regular expression /${source}/${flags}`
  const words = patternInWords(source, flags)
  return words ? `${words} (${expression})` : `text that matches ${expression}`
}

export const pattern = requirementType({
  type: 'pattern',
  isScored: false,
  criteria: Strict({
    mustMatch: Patterns,
    mustNotMatch: Patterns,
    flags: Flags,
  }),

  *inspect({ mustMatch = [], mustNotMatch = [], flags }) {
    if (mustMatch.length + mustNotMatch.length === 0)
      yield { path: '', message: 'Give `mustMatch`, `mustNotMatch` or both.' }
    for (const [key, sources] of Object.entries({ mustMatch, mustNotMatch })) {
      for (const [index, source] of sources.entries()) {
        const path = `/${key}/${index}`
        if (key === 'mustNotMatch' && mustMatch.includes(source))
          yield { path, message: 'It is in `mustMatch` too, so nothing could pass.' }
        yield* inspectPattern(source, path, flags)
      }
    }
  },

  canBeSlow: ({ mustMatch = [], mustNotMatch = [] }) => canPatternsBeSlow([...mustMatch, ...mustNotMatch]),

  check({ mustMatch = [], mustNotMatch = [], flags = '' }, { prose }) {
    const isFound = (source: string): boolean => matchesPattern(prose, source.normalize('NFC'), flags)
    const unmatched = mustMatch.filter((source) => !isFound(source))
    const matched = mustNotMatch.filter((source) => isFound(source))
    const total = mustMatch.length + mustNotMatch.length
    const satisfied = total - unmatched.length - matched.length
    const message = `Satisfied ${satisfied} of ${plural(total, 'pattern')}.`
    const details = { unmatched, matched }
    if (satisfied === total) return pass(message, details)

    // By its line, not its text: a forbidden pattern often describes a secret.
    function lineOf(source: string): number {
      const matcher = compilePattern(source.normalize('NFC'), flags).matcher(prose)
      matcher.find()
      return lineAt(prose, matcher.start())
    }
    const hints = [
      ...unmatched.map((source) => `Include ${describePattern(source, flags)}.`),
      ...matched.map(
        (source) => `Remove every use of ${describePattern(source, flags)}, first found on line ${lineOf(source)}.`,
      ),
    ]
    return fail(satisfied / total, message, hints.join(' '), details)
  },
})
