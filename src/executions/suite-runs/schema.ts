import Type, { type Static } from 'typebox'
import { Choice, Id, ModelId, Share, Strict, Time, Usage } from '../../kernel/shapes.js'
import { Budget } from '../../workflows/schema.js'
import { orNull, Revisions, Status, StepError } from '../schema.js'

export const RunRequest = Strict({
  variants: Type.Optional(
    Type.Array(
      Strict({
        name: Type.String({ minLength: 1, maxLength: 200 }),
        model: Type.Optional(ModelId),
        revisions: Type.Optional(Choice(['latest', 'released'], { description: '`latest` by default.' })),
      }),
      { minItems: 1, maxItems: 10, description: 'Each later one is compared with the first.' },
    ),
  ),
  repeat: Type.Optional(Type.Integer({ minimum: 1, maximum: 100, description: 'A case must pass each time.' })),
  budget: Type.Optional(Type.Omit(Budget, ['onExceeded'], { additionalProperties: false })),
})
export type RunRequest = Static<typeof RunRequest>

const VariantReport = Strict({
  name: Type.String(),
  model: Type.Optional(Type.String()),
  cases: Type.Integer(),
  endedCases: Type.Integer({ description: 'The rates are shares of these.' }),
  passedCases: Type.Integer(),
  passRate: Share,
  interval: Type.Array(Share, { minItems: 2, maxItems: 2, description: "Wilson's, at 95%." }),
  firstTryRate: Share,
  falsePasses: Type.Optional(Type.Integer()),
  falseFailures: Type.Optional(Type.Integer()),
  usage: Usage,
  revisions: Revisions,
})
export type VariantReport = Static<typeof VariantReport>

const Comparison = Strict({
  name: Type.String(),
  regressed: Type.Array(Type.String(), { description: 'The cases that the first variant passes, and this one fails.' }),
  fixed: Type.Array(Type.String()),
  pValue: Type.Number({ description: 'Of the exact one-sided sign test that it is worse.' }),
})
export type Comparison = Static<typeof Comparison>

export const RunReport = Strict({
  runId: Type.String(),
  suiteId: Id,
  revision: Type.Integer(),
  status: Status,
  passed: Type.Boolean({ description: 'It completed, and its last variant is good enough.' }),
  reasons: Type.Array(Type.String(), { description: 'Why a completed run has not passed.' }),
  error: orNull(StepError),
  startTime: Time,
  endTime: orNull(Time),
  repeat: Type.Integer(),
  usage: Usage,
  variants: Type.Array(VariantReport),
  comparisons: Type.Array(Comparison),
})
export type RunReport = Static<typeof RunReport>

export const CaseReport = Strict({
  caseId: Type.String(),
  variant: Type.String(),
  passed: Type.Boolean(),
  reasons: Type.Array(Type.String()),
  result: Type.Unknown({ description: "The final result, or in a gate's suite the evaluation." }),
  executionId: orNull(Type.String({ description: 'With `repeat`, that of the first try that failed.' })),
})
export type CaseReport = Static<typeof CaseReport>
