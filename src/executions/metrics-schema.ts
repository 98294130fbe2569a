// The figures that are kept over many executions.
import Type, { type Static } from 'typebox'
import { Dictionary, Id, Strict, Time, Usage } from '../kernel/shapes.js'

const StepMetrics = Strict({
  completed: Type.Integer(),
  failed: Type.Integer(),
  skipped: Type.Integer(),
  retries: Type.Integer({ description: 'Attempts after the first, repairs included.' }),
  meanDuration: Type.Number(),
  usage: Usage,
})

export const WorkflowMetrics = Strict({
  executions: Type.Integer(),
  completed: Type.Integer(),
  failed: Type.Integer(),
  cancelled: Type.Integer(),
  successRate: Type.Number({ description: 'Of those that completed or failed.' }),
  duration: Strict(
    { p50: Type.Number(), p95: Type.Number() },
    { description: 'Of those that completed or failed, to within 1%.' },
  ),
  usage: Usage,
  steps: Dictionary(StepMetrics),
})
export type WorkflowMetrics = Static<typeof WorkflowMetrics>

export const Overview = Strict({
  periods: Type.Array(
    Strict({
      start: Time,
      completed: Type.Integer(),
      failed: Type.Integer(),
      cancelled: Type.Integer(),
      meanDuration: Type.Integer({ description: 'Of those that completed or failed.' }),
      cost: Type.Number({ description: 'With that of chats, and of gates evaluated on their own.' }),
    }),
    { description: 'The root executions that ended in each, oldest first.' },
  ),
  requirements: Type.Array(
    Strict({ gateId: Id, requirementId: Type.String(), failed: Type.Integer(), evaluations: Type.Integer() }),
    { description: 'The ten that have failed most often in those periods.' },
  ),
})
export type Overview = Static<typeof Overview>
