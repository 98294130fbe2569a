import Type, { type Static } from 'typebox'
import { FAULT_KINDS } from '../../kernel/faults.js'
import { Choice, Form, Id, Strict } from '../../kernel/shapes.js'
import { LabelFilter, Status } from '../schema.js'

const Moment = (description: string): Type.TString =>
  Form(
    '^\\d{4}-\\d\\d-\\d\\d(?:T\\d\\d:\\d\\d(?::\\d\\d(?:\\.\\d{1,9})?)?(?:Z|[+-]\\d\\d:\\d\\d)?)?$',
    'a date or a time, such as 2026-05-01 or 2026-05-01T09:30:00Z. In a URL, write "+" as %2B',
    description,
  )

export const SPAN = {
  since: Type.Optional(Moment('Started at this date or time, or later. UTC, unless it has an offset.')),
  until: Type.Optional(Moment('Started before this date or time.')),
}

/** The filters of a workflow's own list. */
export const FILTERS = {
  status: Type.Optional(Status),
  label: Type.Optional(LabelFilter),
  ...SPAN,
  errorKind: Type.Optional(Choice(FAULT_KINDS, { description: 'Failed with this kind of error.' })),
  forked: Type.Optional(Type.Boolean({ description: 'Whether it ever had a fork, even one that has been erased.' })),
  queued: Type.Optional(Type.Boolean({ description: 'Whether it waits for its turn in the queue.' })),
  q: Type.Optional(
    Type.String({ maxLength: 1000, description: 'A text in the inputs, the labels or the final result, in any case.' }),
  ),
}

export const Filters = Strict({ workflowId: Type.Optional(Id), ...FILTERS })
export type Filters = Static<typeof Filters>
