import Type, { type Static } from 'typebox'
import { Evaluation } from '../gates/schema.js'
import { FAULT_KINDS } from '../kernel/faults.js'
import { HOLDS } from '../kernel/holds.js'
import {
  Choice,
  Dictionary,
  Duration,
  Form,
  Id,
  Labels,
  Message,
  ModelId,
  OpenObject,
  Runtime,
  Share,
  Strict,
  Time,
  Usage,
} from '../kernel/shapes.js'
import { defineComponent } from '../kernel/validation.js'
import { TemplateResponse } from '../templates/schema.js'
import { Triggering } from '../triggers/schema.js'
import { Budget } from '../workflows/schema.js'

export const orNull = <Schema extends Type.TSchema>(schema: Schema): Type.TUnion<[Schema, Type.TNull]> =>
  Type.Union([schema, Type.Null()])

export const ExecutionOptions = Strict({
  stepConfirmation: Type.Optional(
    Type.Boolean({ description: 'Ask before each step. By default only in the runtime `cli`.' }),
  ),
  gateValidation: Type.Optional(
    Type.Boolean({ description: 'When false, gates are not evaluated and hold nothing back.' }),
  ),
  timeout: Type.Optional(Duration('For the whole execution, not counting time spent waiting or paused.', 1)),
  cache: Type.Optional(Type.Boolean({ description: 'When false, no step takes its answer from the cache.' })),
  runtime: Type.Optional(Runtime),
  model: Type.Optional(ModelId),
  budget: Type.Optional(Budget),
  releaseKey: Type.Optional(Type.String({ description: 'One key stays on one side of a canary.' })),
})
export type ExecutionOptions = Static<typeof ExecutionOptions>

export const EXECUTE_REQUEST = {
  inputs: Type.Optional(OpenObject("What the workflow's templates read.")),
  labels: Type.Optional(Labels),
  executionOptions: Type.Optional(ExecutionOptions),
}
export const ExecuteRequest = Strict(EXECUTE_REQUEST)
export type ExecuteRequest = Static<typeof ExecuteRequest>

export const LabelFilter = Type.Array(Form('^[^:]+:', 'a label, as name:value'), {
  maxItems: 16,
  description: 'As `name:value`. With several, an execution must have all.',
})

export const Status = Choice(['running', 'waiting', 'paused', 'completed', 'failed', 'cancelled'])
const ERROR = { kind: Choice(FAULT_KINDS), message: Type.String() }
export const StepError = Strict(ERROR)

/** Where something happened. */
export const PLACE = {
  stepId: Type.String(),
  path: Type.String({
    description: "The step's id, with the child workflows and loop items that lead to it: `each/3`.",
  }),
  index: Type.Optional(Type.Integer({ description: 'Of the item or round, inside a loop.' })),
}

export const TaskKind = Choice(['approval', 'confirmation', 'escalation', 'prompt'])

export const Task = Strict({
  taskId: Type.String(),
  kind: TaskKind,
  executionId: Type.String({ description: "The root execution's." }),
  workflowId: Id,
  ...PLACE,
  url: Type.String({ description: 'The console page that answers it.' }),
  createdAt: Time,
  expiresAt: Type.Optional(Time),
  message: Type.Optional(Type.String()),
  schema: Type.Optional(OpenObject("What an approval's `data` must fit.")),
  approvers: Type.Optional(Type.Array(Type.String())),
  toolCall: Type.Optional(
    Strict(
      { tool: Type.String({ description: "`server/tool`, or a lent workflow's name." }), arguments: OpenObject('') },
      { description: "The model's call that approving makes." },
    ),
  ),
  argumentsSchema: Type.Optional(OpenObject("What a tool call's `arguments` must fit.")),
  fixedArguments: Type.Optional(Type.Array(Type.String(), { description: 'Those that an answer cannot change.' })),
  mayHaveBeenMade: Type.Optional(Type.Boolean({ description: 'The call was approved before, and was cut off.' })),
  step: Type.Optional(Strict({ id: Type.String(), type: Type.String() }, { description: 'The step to confirm.' })),
  messages: Type.Optional(Type.Array(Message, { description: 'The conversation to answer.' })),
  attachments: Type.Optional(Type.Array(Type.String(), { description: 'The files of its messages, as data URLs.' })),
  jsonSchema: Type.Optional(OpenObject('What `result` must fit.')),
  hints: Type.Optional(Type.Array(Type.String())),
  result: Type.Optional(
    Type.Unknown({ description: 'The result of `correctableStepId`, which a correction replaces.' }),
  ),
  evaluations: Type.Optional(Type.Array(Evaluation, { description: "One for each of the step's gates, in order." })),
  content: Type.Optional(Type.Unknown({ description: 'What the first gate that escalated has judged.' })),
  evaluation: Type.Optional(Evaluation),
  abridged: Type.Optional(
    Type.Boolean({
      description: 'Its long parts are left out of a reply that has too many. Read the task on its own.',
    }),
  ),
  correctableStepId: Type.Optional(Type.String({ description: 'The step whose result a `result` would replace.' })),
})
export type Task = Static<typeof Task>

export const TaskAnswer = Strict({
  decision: Type.Optional(Choice(['approve', 'reject'], { description: 'For every kind but `prompt`.' })),
  comment: Type.Optional(Type.String({ maxLength: 10_000 })),
  data: Type.Optional(Type.Unknown({ description: 'For an approval: what its `schema` asks for.' })),
  arguments: Type.Optional(OpenObject("For a tool call's approval: those to make it with, in place of the model's.")),
  rest: Type.Optional(Type.Boolean({ description: 'For a confirmation: confirm all later steps too.' })),
  result: Type.Optional(
    Type.Unknown({ description: 'The answer to a prompt, or the correction of an escalated result.' }),
  ),
})
export type TaskAnswer = Static<typeof TaskAnswer>

const ResultUrl = Type.Optional(Type.String({ description: 'Where to get a result that is too large to be here.' }))

export const StepStatus = Choice(['pending', 'running', 'waiting', 'completed', 'failed', 'skipped', 'cancelled'])
export const REVIEWER = { by: Type.String(), comment: Type.Optional(Type.String()) }

export const StepResult = Strict({
  status: StepStatus,
  outcome: Type.Optional(
    Choice(['rejected', 'expired'], {
      description: 'It is `completed`, but a person or a gate step said no, or nobody answered.',
    }),
  ),
  retry: Type.Optional(
    Strict(
      { attempt: Type.Integer(), reason: Choice(['error', 'repair']), error: StepError, time: Time },
      { description: 'The retry or repair that is under way or awaited: its cause, and when it is due or began.' },
    ),
  ),
  corrected: Type.Optional(Strict(REVIEWER, { description: 'A person replaced its result, after an escalation.' })),
  items: Type.Optional(
    Strict(
      { total: Type.Integer(), ended: Type.Integer(), failed: Type.Integer() },
      { description: "A loop's items, or its rounds so far." },
    ),
  ),
  waitingFor: Type.Optional(Choice([...HOLDS, 'retry'], { description: 'Why a step that is `running` is held.' })),
  result: Type.Unknown(),
  resultUrl: ResultUrl,
  duration: Type.Integer(),
  timestamp: orNull(Time),
  attempts: Type.Integer(),
  gateResults: Type.Optional(
    Dictionary(Strict({ passed: Type.Boolean(), score: Share, message: Type.String(), details: OpenObject('') })),
  ),
  usage: Type.Optional(Usage),
  error: Type.Optional(StepError),
  errors: Type.Optional(
    Type.Array(Strict({ index: Type.Integer(), ...ERROR }), { description: "A loop's failed items." }),
  ),
  executionId: Type.Optional(Type.String({ description: "A workflow step's child." })),
  copied: Type.Optional(Type.Boolean({ description: 'Kept from the execution that this one is a fork of.' })),
  cached: Type.Optional(Type.Boolean({ description: 'Its answer came from the cache, and no model was asked.' })),
  cachedFrom: Type.Optional(Type.String({ description: 'The root execution that got that answer.' })),
  conversation: Type.Optional(Type.String({ description: 'The key of its conversation.' })),
  edited: Type.Optional(Strict({ by: Type.String() }, { description: 'Its result was given in a fork, unjudged.' })),
  undo: Type.Optional(
    Strict(
      {
        status: Choice(['pending', 'running', 'completed', 'failed', 'unknown', 'skipped'], {
          description: '`unknown` if nobody knows whether anything still stands, and `skipped` after `undo: false`.',
        }),
        error: Type.Optional(StepError),
      },
      { description: "Its undo, taken together with those of its items and of its child's steps." },
    ),
  ),
})
export type StepResult = Static<typeof StepResult>

const SUMMARY = {
  executionId: Type.String(),
  workflowId: Id,
  revision: Type.Integer(),
  status: Status,
  queued: Type.Optional(Type.Boolean({ description: 'It waits for its turn, and no step has begun.' })),
  concurrencyKey: Type.Optional(Type.String()),
  trigger: Type.Optional(Triggering),
  pauseReason: Type.Optional(Choice(['request', 'budget'])),
  pauseMessage: Type.Optional(Type.String({ description: 'What the budget lacks.' })),
  closingAs: Type.Optional(
    Choice(['completed', 'failed', 'cancelled'], {
      description: 'The status that it will have once its undos and `finally` steps are over.',
    }),
  ),
  undoFailed: Type.Optional(Type.Boolean({ description: 'Something that it did could not be undone.' })),
  currentStep: orNull(Type.String()),
  progress: Strict({ completedSteps: Type.Integer(), totalSteps: Type.Integer(), percentage: Type.Integer() }),
  startTime: Time,
  estimatedCompletion: Type.Optional(Time),
  endTime: orNull(Time),
  labels: Dictionary(Type.String()),
  error: orNull(
    Strict({
      ...ERROR,
      stepId: Type.Optional(Type.String()),
      hints: Type.Optional(Type.Array(Type.String(), { description: "Of a gate's last verdict." })),
    }),
  ),
  usage: Usage,
  budget: Type.Optional(Budget),
  forkedFrom: Type.Optional(Type.String()),
  hasEdits: Type.Optional(Type.Boolean({ description: 'It is a fork in which a step was given its result.' })),
  suiteId: Type.Optional(Type.String({ description: 'It is a run of this suite, or a part of one.' })),
  parentExecutionId: Type.Optional(Type.String()),
}
const SummaryShape = Strict(SUMMARY)
export type ExecutionSummary = Static<typeof SummaryShape>
defineComponent('ExecutionSummary', SummaryShape)
export const ExecutionSummary = Type.Unsafe<ExecutionSummary>(Type.Ref('ExecutionSummary'))

const ById = Dictionary(Type.Integer())
export const Revisions = Strict(
  { workflows: ById, prompts: ById, gates: ById, envelopes: ById, schemas: ById },
  { description: "The revision of each definition that it uses, by id. A child shows its root's." },
)

const ExecutionShape = Strict({
  ...SUMMARY,
  forks: Type.Optional(Type.Array(Type.String(), { description: 'The ids of its latest 1000 forks, oldest first.' })),
  revisions: Revisions,
  inputs: OpenObject(''),
  stepResults: Dictionary(StepResult),
  finalResult: Type.Unknown(),
  resultUrl: ResultUrl,
  templateResponse: Type.Optional(TemplateResponse),
  tasks: Type.Array(Task, { description: 'Those that are open.' }),
  signals: Type.Optional(Type.Array(Type.String(), { description: 'The names that steps wait for, up to 100.' })),
})
export type Execution = Static<typeof ExecutionShape>
defineComponent('Execution', ExecutionShape)
export const Execution = Type.Unsafe<Execution>(Type.Ref('Execution'))

export const ExecutionGraph = Strict({
  steps: Type.Array(
    Strict({
      stepId: Type.String(),
      type: Type.String(),
      dependencies: Type.Array(Type.String()),
      finally: Type.Optional(Type.Boolean()),
    }),
    {
      description: 'Each after its dependencies.',
    },
  ),
})
export type ExecutionGraph = Static<typeof ExecutionGraph>

export const LoopItem = Strict({
  path: PLACE.path,
  index: Type.Integer(),
  type: Type.String(),
  ...Type.Omit(StepResult, ['result', 'resultUrl', 'gateResults']).properties,
  result: Type.Optional(Type.Unknown({ description: 'Only for an item that is asked for by `item`.' })),
})
export type LoopItem = Static<typeof LoopItem>

export const ExecutionEvent = Type.Object(
  {
    sequence: Type.Optional(Type.Integer({ description: 'From 1, without gaps. A `step.delta` has none.' })),
    type: Type.String(),
    time: Time,
    stepId: Type.Optional(PLACE.stepId),
    path: Type.Optional(PLACE.path),
    index: PLACE.index,
  },
  { additionalProperties: true },
)
export type ExecutionEvent = Static<typeof ExecutionEvent> & Record<string, unknown>
