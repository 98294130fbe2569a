import Type from 'typebox'
import { Strict } from '../../kernel/shapes.js'
import { plural, quoteAll } from '../../kernel/wording.js'
import { type Heading, headingsOf } from '../../text/markdown.js'
import { foldCase } from '../../text/plain.js'
import { evenOut } from '../../text/words.js'
import { blanksIn, Phrases } from './phrases.js'
import { fail, pass, requirementType } from './requirement-type.js'

/** A section may be given as it is typed in Markdown, after hashes. Its level is not checked. */
function keyOf(heading: string): string {
  return foldCase(evenOut(heading)).replace(/^#{1,6} /, '')
}

/** A section whose name is itself markup, such as `__init__` or `List<T>`, is found as it was typed. */
function keyAmong(wanted: string[], { text, source }: Heading): string {
  const typed = keyOf(source)
  return text === source || wanted.includes(typed) ? typed : keyOf(text)
}

/** The most of `wanted` that appear among `headings` in that order: their longest common subsequence. */
function longestInOrder(wanted: string[], headings: string[]): number {
  const lengths = wanted.map(() => 0)
  for (const heading of headings) {
    let [diagonal, left] = [0, 0]
    for (const [index, key] of wanted.entries()) {
      const above = lengths[index] ?? 0
      left = key === heading ? diagonal + 1 : Math.max(above, left)
      lengths[index] = left
      diagonal = above
    }
  }
  return lengths.at(-1) ?? 0
}

export const sectionValidation = requirementType({
  type: 'section_validation',
  isScored: true,
  criteria: Strict({ sections: Phrases('Heading texts, in any case.'), ordered: Type.Optional(Type.Boolean()) }),

  inspect: ({ sections }) => blanksIn(sections, '/sections'),

  check({ sections, ordered = false }, { markdown }) {
    const wanted = sections.map(keyOf)
    const headings = headingsOf(markdown).map((heading) => keyAmong(wanted, heading))
    const present = new Set(headings)
    const foundSections = sections.filter((section) => present.has(keyOf(section)))
    const missingSections = sections.filter((section) => !present.has(keyOf(section)))
    const counted = ordered ? longestInOrder(wanted, headings) : foundSections.length
    const details = { foundSections, missingSections, ...(ordered && { inOrder: counted === foundSections.length }) }
    const message = `Found ${counted} of ${plural(sections.length, 'section')}${ordered ? ' in order' : ''}.`
    if (counted === sections.length) return pass(message, details)

    const hints = [
      missingSections.length > 0 &&
        `Add a Markdown heading, with exactly that text, for ${quoteAll(missingSections, 50)}.`,
      ordered && sections.length > 1 && `Put the sections in this order: ${quoteAll(sections, 50)}.`,
    ]
    return fail(counted / sections.length, message, hints.filter(Boolean).join(' '), details)
  },
})
