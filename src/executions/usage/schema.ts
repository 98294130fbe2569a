import Type, { type Static } from 'typebox'
import { PAGE_QUERY } from '../../kernel/paging.js'
import { Form, Id, Strict } from '../../kernel/shapes.js'
import { orNull } from '../schema.js'
import { SPAN } from '../search/schema.js'

export const UsageQuery = Strict({
  groupBy: Type.Optional(
    Form(
      '^(?:model|workflow|day|label:[^:]{1,128})$',
      '"model", "workflow", "day" or "label:" with the name of a label',
      '`model` (the default), `workflow`, `day` or `label:<name>`.',
    ),
  ),
  workflowId: Type.Optional(Id),
  ...SPAN,
  ...PAGE_QUERY,
})
export type UsageQuery = Static<typeof UsageQuery>

export const UsageRow = Strict({
  key: { ...orNull(Type.String()), description: 'Null for the executions that lack the label.' },
  inputTokens: Type.Integer(),
  outputTokens: Type.Integer(),
  cost: Type.Number(),
})
export type UsageRow = Static<typeof UsageRow>
