import { isIPv4 } from 'node:net'
import Type from 'typebox'
import { Choice, Strict } from '../../kernel/shapes.js'
import { plural } from '../../kernel/wording.js'
import { foldCase, lineAt } from '../../text/plain.js'
import { DEFAULT_KINDS, DETECTORS, SENSITIVE_KINDS } from '../../text/sensitive/detectors.js'
import { findSensitive } from '../../text/sensitive/find.js'
import { withPlainSigns } from '../../text/sensitive/rewrite.js'
import { fail, pass, requirementType } from './requirement-type.js'

const MOST_FINDINGS = 50

/** An allowed number is allowed however it is spaced, and any allowed value in any case. */
function plainForm(value: string): string {
  const plain = foldCase(value)
  // The dots of an address matter: 1.11.1.1 is not 11.1.1.1.
  return plain.includes('@') || isIPv4(plain) ? plain : plain.replace(/[\s()./+-]/g, '')
}

export const sensitiveData = requirementType({
  type: 'sensitive_data',
  isScored: false,
  criteria: Strict({
    kinds: Type.Optional(
      Type.Array(Choice(SENSITIVE_KINDS), {
        minItems: 1,
        description: 'All but `us_ssn` and `ip_address` by default.',
      }),
    ),
    allow: Type.Optional(Type.Array(Type.String(), { description: 'Values that may appear.' })),
  }),

  check({ kinds = DEFAULT_KINDS, allow = [] }, { content }) {
    const allowed = new Set(allow.map((value) => plainForm(withPlainSigns(value).text)))
    const { source, findings: all } = findSensitive(content, kinds)
    const found = all.filter(({ value }) => !allowed.has(plainForm(value)))
    if (found.length === 0) return pass('No sensitive data was found.', { count: 0, findings: [] })

    let [line, countedTo] = [1, 0]
    const findings = found.slice(0, MOST_FINDINGS).map(({ kind, value, start }) => {
      // Counting on from the last finding, since a long text would be split again for each.
      line += lineAt(source.slice(countedTo), start - countedTo) - 1
      countedTo = start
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
