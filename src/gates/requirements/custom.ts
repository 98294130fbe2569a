import Type from 'typebox'
import { Strict } from '../../kernel/shapes.js'
import { inspectOverContent, readsIn, renderHint, testContent, valueOf } from '../content-templates.js'
import type { Subject } from '../subject.js'
import { fail, pass, requirementType } from './requirement-type.js'

/** The numbers that a bound is about. Those of an equation are left out, since one may be the expected answer. */
function figuresIn(expression: string, { json, metadata }: Subject): string {
  if (!/[<>]/.test(expression) || /[=!]=|<>|\bcontains\b/.test(expression)) return ''
  const figures = readsIn('condition', expression).flatMap((read) => {
    const value = valueOf(read, { json: json?.value, metadata })
    return typeof value === 'number' ? `${read.join('.')} is ${value}` : []
  })
  return figures.length > 0 ? `Now ${[...new Set(figures)].join(', and ')}. ` : ''
}

export const custom = requirementType({
  type: 'custom',
  isScored: true,
  criteria: Strict({
    expression: Type.String({ description: 'A condition over `content`, `json` and `metadata`.' }),
    message: Type.Optional(Type.String({ description: 'What to say when it fails: a template over the same.' })),
  }),

  inspect: ({ expression, message }) => [
    ...inspectOverContent('condition', expression, '/expression'),
    ...inspectOverContent('template', message, '/message'),
  ],

  check({ expression, message }, subject, { limits }) {
    const outcome = testContent(expression, subject, limits)
    const details = { expression }
    if ('value' in outcome && outcome.value) return pass('The condition holds.', details)
    const goal = `Change the content so that this holds: ${expression}`
    const own = renderHint(message, subject, limits)
    if ('flaw' in outcome) return fail(0, outcome.flaw, `${outcome.flaw} ${own ?? goal}`, details)
    return fail(0, own ?? 'The condition does not hold.', own ?? figuresIn(expression, subject) + goal, details)
  },
})
