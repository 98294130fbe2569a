import Type, { type Static, type TObject } from 'typebox'
import { IDENTITY, Metadata } from '../definitions/kind.js'
import {
  ByType,
  Choice,
  Duration,
  Either,
  Id,
  OpenObject,
  Reference,
  Share,
  Strict,
  Time,
  Usage,
} from '../kernel/shapes.js'
import { REQUIREMENT_TYPES } from './requirements/index.js'

const REQUIREMENT = {
  id: Type.Optional(Id),
  weight: Type.Optional(Type.Number({ minimum: 0, maximum: 1e9, description: '1 by default.' })),
  required: Type.Optional(Type.Boolean({ description: 'Whether the gate fails with it, whatever the overall score.' })),
  hint: Type.Optional(
    Type.String({ description: 'Replaces the built-in hint: a template over `content`, `json` and `metadata`.' }),
  ),
}
export type Requirement = Static<TObject<typeof REQUIREMENT>> & { type: string; criteria?: object }

const Requirement = ByType<Requirement>(
  REQUIREMENT_TYPES.map(({ type, criteria }) =>
    Strict({
      type: Type.Literal(type),
      criteria: criteria.required ? criteria : Type.Optional(criteria),
      ...REQUIREMENT,
    }),
  ),
)

export const GateDefinition = Strict({
  ...IDENTITY,
  type: Type.Optional(Type.String({ description: 'A label of your own.' })),
  requirements: Type.Array(Requirement, { minItems: 1 }),
  passThreshold: Type.Optional(Share),
  failureAction: Type.Optional(Choice(['stop', 'retry', 'escalate', 'warn'], { description: '`stop` by default.' })),
  retryPolicy: Type.Optional(
    Strict({
      maxRetries: Type.Optional(Type.Integer({ minimum: 0, maximum: 1000, description: 'Repairs; 2 by default.' })),
      retryDelay: Type.Optional(Duration('Before each repair; 0 by default.')),
    }),
  ),
  onExhausted: Type.Optional(
    Choice(['stop', 'escalate'], { description: 'When no repair is left; `stop` by default.' }),
  ),
  metadata: Type.Optional(Metadata),
})
export type GateDefinition = Static<typeof GateDefinition>

export const GATE_USE = {
  gateId: Reference('The gate.'),
  content: Type.Optional(Type.Unknown({ description: 'What to judge: a value template.' })),
  metadata: Type.Optional(
    Either(OpenObject(''), Type.String(), { description: "For the gate's own templates: a value template." }),
  ),
}
export type GateUse = Static<TObject<typeof GATE_USE>>

/** The gates of a step or a prompt. Their templates also see `result`. */
export const GateUses = Type.Array(Either(Reference(''), Strict(GATE_USE)), {
  description: 'Gates that judge the result before anything else gets it.',
})

export function toGateUse(entry: string | GateUse): GateUse {
  return typeof entry === 'string' ? { gateId: entry } : entry
}

export const EvaluationContext = Strict({
  content: Type.Unknown({ description: 'Text, or any other JSON.' }),
  metadata: Type.Optional(
    OpenObject('Its `format` names the format of the content. The rest is for your own templates.'),
  ),
})

const SCORE = { requirementId: Type.String(), passed: Type.Boolean(), score: Share }
const VERDICT = {
  gateId: Id,
  revision: Type.Integer(),
  evaluationId: Type.String(),
  passed: Type.Boolean(),
  overallScore: Share,
  timestamp: Time,
}

export const RequirementResult = Strict({
  ...SCORE,
  message: Type.String(),
  weight: Type.Number(),
  required: Type.Boolean(),
  details: OpenObject("The figures behind the verdict; they depend on the requirement's type."),
})
export type RequirementResult = Static<typeof RequirementResult>

export const Evaluation = Strict({
  ...VERDICT,
  // Release 1.0.0 stored none.
  passThreshold: Type.Optional(Share),
  requirements: Type.Array(RequirementResult),
  hints: Type.Array(Type.String()),
  nextActions: Type.Array(Type.String()),
  // Only a direct evaluation has `usage`. In an execution, the attempt's `calls` have what the judges used.
  usage: Type.Optional(Usage),
})
export type Evaluation = Static<typeof Evaluation>

/** What is kept of an evaluation. Messages, details and hints are left out, since they may quote the content. */
export const PastEvaluation = Strict({
  ...VERDICT,
  requirements: Type.Array(Strict(SCORE)),
  executionId: Type.Optional(Type.String()),
  stepId: Type.Optional(Type.String()),
})
export type PastEvaluation = Static<typeof PastEvaluation>
