import Type, { type Static } from 'typebox'
import { Choice, Strict } from '../../kernel/shapes.js'
import { Filters } from '../search/schema.js'

export const MOST_DONE = 1000
export const MOST_FAILURES = 20

export const BulkRequest = Strict({
  action: Choice(['fork', 'cancel', 'erase']),
  filter: Strict(Filters.properties, { description: 'As for the list of executions. It may not be empty.' }),
  dryRun: Type.Optional(Type.Boolean({ description: 'Only count. What would be done is then `remaining`.' })),
})
export type BulkRequest = Static<typeof BulkRequest>

export const BulkOutcome = Strict({
  matched: Type.Integer({ description: 'The sum of the other three.' }),
  done: Type.Integer({ description: `At most ${MOST_DONE}.` }),
  skipped: Type.Integer({ description: 'The action does not apply to them, or failed.' }),
  remaining: Type.Integer({ description: 'Not tried yet. Send the request again for them.' }),
  failures: Type.Optional(
    Type.Array(Strict({ executionId: Type.String(), code: Type.String(), message: Type.String() }), {
      description: `The first ${MOST_FAILURES} for which the action was refused or failed.`,
    }),
  ),
})
export type BulkOutcome = Static<typeof BulkOutcome>
