import Type, { type Static, type TObject, type TProperties, type TSchema } from 'typebox'
import { GATE_USE, GateUses } from '../gates/schema.js'
import {
  ByType,
  Choice,
  Duration,
  Either,
  Form,
  Id,
  LONGEST_DURATION_MS,
  OpenObject,
  Reference,
  Share,
  Strict,
  VariableName,
} from '../kernel/shapes.js'
import { defineComponent } from '../kernel/validation.js'
import { AnswerSchema, Models } from '../prompts/schema.js'
import { AllowedTools } from '../tools/schema.js'

export const StepId = Form(
  '^[A-Za-z0-9][A-Za-z0-9_-]{0,127}$',
  '1 to 128 of A-Z, a-z, 0-9, "_" and "-", starting with a letter or digit',
)

/** A value that is written out, or a template that gives one. */
function OrTemplate<Schema extends TSchema>(schema: Schema, description: string) {
  return Either(schema, Form('\\{\\{', `${description}, or a template that gives one`), { description })
}

const timeout = Type.Optional(Duration('For one attempt; 120000 by default.', 1))
const expiresIn = Type.Optional(Duration('How long to wait, by the wall clock; for ever by default.', 1))
const FailOrContinue = Choice(['fail', 'continue'], { description: '`fail` by default.' })
const innerStep = Type.Unsafe<object>(Type.Ref('InnerStep'))

export const PromptConfig = Strict({
  promptId: Type.Optional(Reference('A registered prompt, in place of `prompt`.')),
  prompt: Type.Optional(Type.String({ description: 'A template.' })),
  system: Type.Optional(Type.String({ description: 'A template.' })),
  inputs: Type.Optional(OpenObject("This step's own variables: value templates.")),
  model: Type.Optional(Models),
  temperature: Type.Optional(Type.Number({ minimum: 0, maximum: 2 })),
  maxTokens: Type.Optional(Type.Integer({ minimum: 1, maximum: 1e9 })),
  envelopeId: Type.Optional(Reference('An envelope, which gets the rendered prompt as `prompt`.')),
  responseSchema: Type.Optional(AnswerSchema),
  history: Type.Optional(Type.Boolean({ description: "Send the ancestors' prompts and answers first." })),
  tools: Type.Optional(AllowedTools),
  maxToolRounds: Type.Optional(Type.Integer({ minimum: 1, maximum: 1000, description: '10 by default.' })),
  timeout,
})

const CONFIGS = {
  prompt: PromptConfig,
  gate: Strict({
    ...GATE_USE,
    passThreshold: Type.Optional(OrTemplate(Share, 'a number from 0 to 1')),
    repair: Type.Optional(
      Type.Array(StepId, { description: 'By default the prompt steps that `previous` is made of.' }),
    ),
    timeout,
  }),
  transform: Strict({ value: Type.Unknown({ description: 'A value template.' }) }),
  tool: Strict({
    server: Id,
    tool: Type.String({ minLength: 1 }),
    arguments: Type.Optional(OrTemplate(OpenObject(''), 'an object')),
    timeout,
  }),
  http: Strict({
    service: Id,
    method: Type.Optional(Choice(['GET', 'HEAD', 'POST', 'PUT', 'PATCH', 'DELETE'])),
    path: Type.Optional(
      Form(
        '^/[^#]*$',
        'a path that starts with "/" and has no "#"',
        'A template. What it fills in is percent-encoded.',
      ),
    ),
    query: Type.Optional(OrTemplate(OpenObject(''), 'an object')),
    body: Type.Optional(Type.Unknown({ description: 'A value template, sent as JSON.' })),
    idempotencyKey: Type.Optional(Type.String({ description: "A template, in place of the call's own key." })),
    acceptStatus: Type.Optional(
      Type.Array(Type.Integer({ minimum: 200, maximum: 599 }), { description: 'Besides 2xx.' }),
    ),
    timeout,
  }),
  approval: Strict({
    message: Type.Optional(Type.String({ description: 'A template.' })),
    schema: Type.Optional(OpenObject("A JSON Schema for the answer's `data`.")),
    approvers: Type.Optional(Type.Array(Type.String(), { minItems: 1, description: 'The actors who may answer.' })),
    expiresIn,
    onReject: Type.Optional(FailOrContinue),
    onExpire: Type.Optional(FailOrContinue),
  }),
  signal: Strict({
    name: Type.Optional(Type.String({ minLength: 1, description: "A template; the step's id by default." })),
    expiresIn,
  }),
  wait: Strict({
    duration: OrTemplate(Type.Number({ minimum: 0, maximum: LONGEST_DURATION_MS }), 'a number of milliseconds'),
  }),
  workflow: Strict({
    workflowId: Reference('The child workflow.'),
    inputs: Type.Optional(OrTemplate(OpenObject(''), 'an object')),
  }),
  for_each: Strict({
    items: OrTemplate(Type.Array(Type.Unknown()), 'a list'),
    step: innerStep,
    as: Type.Optional(VariableName),
    concurrency: Type.Optional(Type.Integer({ minimum: 1, description: '8 by default.' })),
    maxFailures: Type.Optional(Type.Integer({ minimum: 0, description: '0 by default.' })),
  }),
  repeat: Strict({
    step: innerStep,
    until: Type.String({ description: 'A condition that also sees `result`.' }),
    maxIterations: Type.Optional(Type.Integer({ minimum: 1, description: '10 by default.' })),
    delay: Type.Optional(Duration('Between rounds.')),
  }),
}

type StepType = keyof typeof CONFIGS
export type Config<Kind extends StepType> = Static<(typeof CONFIGS)[Kind]>

const EVERY_STEP = {
  name: Type.Optional(Type.String()),
  description: Type.Optional(Type.String()),
  when: Type.Optional(Type.String({ description: 'A condition. The step is skipped when it is false.' })),
  retries: Type.Optional(Type.Integer({ minimum: 0, maximum: 1000, description: 'Attempts after the first.' })),
  gates: Type.Optional(GateUses),
  onError: Type.Optional(FailOrContinue),
}

/** What a step has unless it is inside a loop. */
const PLACED_STEP = {
  id: StepId,
  dependencies: Type.Optional(Type.Array(StepId, { description: 'By default the step written before it.' })),
  join: Type.Optional(
    Choice(['any', 'all', 'settled'], { description: 'Which dependencies must not have been skipped.' }),
  ),
  output: Type.Optional(VariableName),
}

type Typed = {
  [Kind in StepType]: { type: Kind } & (object extends Config<Kind>
    ? { config?: Config<Kind> }
    : { config: Config<Kind> })
}
export type InnerStep = Static<TObject<typeof EVERY_STEP>> & Typed[StepType]
export type Step = Static<TObject<typeof PLACED_STEP>> & InnerStep

function variantsWith(properties: TProperties): TSchema[] {
  return Object.entries<TObject>(CONFIGS).map(([type, config]) =>
    Strict({
      type: Type.Literal(type),
      ...properties,
      config: config.required ? config : Type.Optional(config),
      ...EVERY_STEP,
    }),
  )
}

export const Step = ByType<Step>(variantsWith(PLACED_STEP))
defineComponent('InnerStep', ByType(variantsWith({})))

function innerStepOf(step: InnerStep): InnerStep | undefined {
  return step.type === 'for_each' || step.type === 'repeat' ? (step.config.step as InnerStep) : undefined
}

export function ownTimeoutOf({ config }: InnerStep): number | undefined {
  return config && 'timeout' in config ? config.timeout : undefined
}

/** A step and those nested in it. */
export function withInnerSteps(step: InnerStep): InnerStep[] {
  const inner = innerStepOf(step)
  return inner ? [step, ...withInnerSteps(inner)] : [step]
}
