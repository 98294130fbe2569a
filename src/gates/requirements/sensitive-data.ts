import Type from 'typebox'
import { Choice, Strict } from '../../kernel/shapes.js'
import { plural } from '../../kernel/wording.js'
import { lineAt } from '../../text/plain.js'
import { DETECTORS, type SensitiveKind, withPlainSigns } from '../detectors.js'
import { fail, pass, requirementType } from './requirement-type.js'

const KINDS = Object.keys(DETECTORS) as SensitiveKind[]
const MOST_FINDINGS = 50

/** An allowed number is allowed however it is spaced, and any allowed value in any case. */
function plainForm(value: string): string {
  const plain = value.toLowerCase()
  return plain.includes('@') ? plain : plain.replace(/[\s()./+-]/g, '')
}

export const sensitiveData = requirementType({
  type: 'sensitive_data',
  isScored: false,
  criteria: Strict({
    kinds: Type.Optional(Type.Array(Choice(KINDS), { minItems: 1, description: 'All by default.' })),
    allow: Type.Optional(Type.Array(Type.String(), { description: 'Values that may appear.' })),
  }),

  check({ kinds = KINDS, allow = [] }, { unescaped }) {
    const prose = withPlainSigns(unescaped)
    const allowed = new Set(allow.map(withPlainSigns).map(plainForm))
    const found = [...new Set(kinds)]
      .flatMap((kind) => [...DETECTORS[kind].find(prose)].map((match) => ({ kind, ...match })))
      .filter(({ value }) => !allowed.has(plainForm(value)))
      .sort((a, b) => a.index - b.index)
    if (found.length === 0) return pass('No sensitive data was found.', { count: 0, findings: [] })

    let [line, countedTo] = [1, 0]
    const findings = found.slice(0, MOST_FINDINGS).map(({ kind, value, index }) => {
      // Counting on from the last finding, since a long text would be split again for each.
      line += lineAt(prose.slice(countedTo), index - countedTo) - 1
      countedTo = index
      return { kind, masked: DETECTORS[kind].mask(value), line }
    })
    const listed = findings
      .slice(0, 10)
      .map((each) => `the ${DETECTORS[each.kind].label} ${each.masked} on line ${each.line}`)
    const more = found.length > listed.length ? `, and ${found.length - listed.length} more` : ''
    const hint = `Remove ${listed.join(', ')}${more}. Write a placeholder such as [removed] where one is needed.`
    return fail(0, `Found ${plural(found.length, 'sensitive value')}.`, hint, { count: found.length, findings })
  },
})
