// What a step, a prompt or a chat may ask of any model. Each wire format sends those that it has a form for.
// None has a default, since newer models refuse any temperature.
import Type, { type Static, type TObject } from 'typebox'
import { Choice, Either } from '../kernel/shapes.js'

export const Attachments = Either(Type.String(), Type.Array(Type.Unknown()), {
  description: 'A value template: a data URL or a list of them. PNG, JPEG, GIF, WebP, PDF or text.',
})

const Stop = Type.String({ minLength: 1 })

export const MODEL_OPTIONS = {
  temperature: Type.Optional(Type.Number({ minimum: 0, maximum: 2 })),
  maxTokens: Type.Optional(Type.Integer({ minimum: 1, maximum: 1e9 })),
  reasoningEffort: Type.Optional(Choice(['none', 'minimal', 'low', 'medium', 'high'])),
  topP: Type.Optional(Type.Number({ minimum: 0, maximum: 1 })),
  stop: Type.Optional(
    Either(Stop, Type.Array(Stop, { minItems: 1 }), { description: 'The answer ends before these.' }),
  ),
  seed: Type.Optional(Type.Integer()),
}
export type ModelOptions = Static<TObject<typeof MODEL_OPTIONS>>

/** Those that are set, each from the first of `sources` that has it. */
export function optionsIn(...sources: (ModelOptions | undefined)[]): ModelOptions {
  const names = Object.keys(MODEL_OPTIONS) as (keyof ModelOptions)[]
  const entries = names.map((name) => [name, sources.find((source) => source?.[name] !== undefined)?.[name]] as const)
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined))
}
