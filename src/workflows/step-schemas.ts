// What every step has, around the config that its type describes.
import Type, { type Static, type TObject, type TProperties, type TSchema } from 'typebox'
import { type ListedType, STEP_TYPES, stepTypeOf } from '../executions/steps/index.js'
import { FailOrContinue, StepId } from '../executions/steps/settings.js'
import type { ConfigOf, StepType } from '../executions/steps/step-type.js'
import { GateUses } from '../gates/schema.js'
import { ByType, Choice, Duration, Strict, VariableName } from '../kernel/shapes.js'
import { defineComponent } from '../kernel/validation.js'

export { StepId }

type Configs = { [Each in ListedType as Each['type']]: ConfigOf<Each['config']> }
export type Config<Kind extends keyof Configs> = Configs[Kind]

const CONFIGS = STEP_TYPES.map(({ type, config }) => ({ type, config: config() }))
const Retries = Type.Optional(Type.Integer({ minimum: 0, maximum: 1000, description: 'Attempts after the first.' }))

const UNDOING_TYPES = ['http', 'tool', 'workflow'] as const
type Undo = Typed[(typeof UNDOING_TYPES)[number]] & { retries?: number }
defineComponent(
  'Undo',
  ByType(
    CONFIGS.filter(({ type }) => UNDOING_TYPES.some((each) => each === type)).map(({ type, config }) =>
      Strict({ type: Type.Literal(type), config, retries: Retries }),
    ),
    { description: 'Takes the step back if the execution fails or is cancelled. It also sees `result`.' },
  ),
)

const EVERY_STEP = {
  name: Type.Optional(Type.String()),
  description: Type.Optional(Type.String()),
  when: Type.Optional(Type.String({ description: 'A condition. The step is skipped when it is false.' })),
  retries: Retries,
  gates: Type.Optional(GateUses),
  cache: Type.Optional(
    Strict(
      { ttl: Duration('How old an answer may be.', 1) },
      { description: 'For a prompt step: reuse an answer that passed the same gates for the same request.' },
    ),
  ),
  onError: FailOrContinue,
  undo: Type.Optional(Type.Unsafe<Undo>(Type.Ref('Undo'))),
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
  [Kind in keyof Configs]: { type: Kind } & (object extends Config<Kind>
    ? { config?: Config<Kind> }
    : { config: Config<Kind> })
}
export type InnerStep = Static<TObject<typeof EVERY_STEP>> & Typed[keyof Configs]
export type Step = Static<TObject<typeof PLACED_STEP>> & InnerStep

function variantsWith(properties: TProperties): TSchema[] {
  return CONFIGS.map(({ type, config }) =>
    Strict({
      type: Type.Literal(type),
      ...properties,
      config: config.required ? config : Type.Optional(config),
      ...EVERY_STEP,
    }),
  )
}

export const Step = Type.Unsafe<Step>(Type.Ref(defineComponent('Step', ByType(variantsWith(PLACED_STEP)))))
defineComponent('InnerStep', ByType(variantsWith({})))

export const traitsOf = (step: InnerStep): StepType['traits'] => stepTypeOf(step).traits

export function ownTimeoutOf({ config }: InnerStep): number | undefined {
  return config && 'timeout' in config ? config.timeout : undefined
}

/** A step, those nested in it, and their undos. */
export function withInnerSteps(step: InnerStep): InnerStep[] {
  const { config, undo } = step
  const own = undo ? [step, undo] : [step]
  return config && 'step' in config ? [...own, ...withInnerSteps(config.step as InnerStep)] : own
}

/** All that a workflow may run itself. */
export function everyStepOf(definition: { steps: Step[]; finally?: Step[] }): InnerStep[] {
  return [...definition.steps, ...(definition.finally ?? [])].flatMap(withInnerSteps)
}
