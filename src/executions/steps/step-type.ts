// What a type of step must say about itself. Each file beside this one says it for one type, and list.ts lists them.
import type { Static, TObject } from 'typebox'
import type { Mention } from '../../definitions/references.js'
import type { JsonObject } from '../../kernel/json.js'
import type { Bounds } from '../../tools/caller.js'
import type { Site, Settings } from '../../workflows/link-step.js'
import type { Common, Traits } from '../../workflows/program.js'
import type { Context } from '../commands/context.js'
import type { StepRules } from '../core/decision.js'
import type { Answered, Prepared } from '../core/inputs.js'
import type { Command } from '../core/pending.js'
import type { Ref } from '../core/stored.js'

/** What a step's templates are rendered with. */
export interface Preparation extends Context {
  stepId: string
  command: Command<'prepare'>
  variables: JsonObject
  render: (template: unknown) => Promise<unknown>
  /** Stashes a value that a template made, and refuses one that cannot be stored. */
  store: (value: unknown) => Ref
  /** Gives what a fork knows each of a loop's items by. */
  identify: (items: unknown[]) => string[]
}

/** A call to a service or a tool, about to be made. */
export interface Sending extends Context {
  /** What `prepare` stored. */
  request: unknown
  /** The same for every attempt of one call, and different for any two calls. */
  idempotencyKey: string
  bounds: Bounds
}

/** Something that the engine runs: a step, or a part that the linker adds to one. `Own` is what its nodes hold. */
export interface NodeType<Type extends string = string, Own = object> {
  type: Type
  traits: Traits
  /** Renders the templates, when the rules order a `prepare`. */
  prepare: ((node: Common & Own, preparation: Preparation) => Promise<Prepared>) | null
  /** Makes the call, when the rules order a `request`. */
  send: ((node: Common & Own, sending: Sending) => Promise<Answered>) | null
  rules: StepRules<Common & Own>
}

export type ConfigOf<Schema extends () => TObject> = Static<ReturnType<Schema>>

/** A type of step that authors can write. */
export interface StepType<
  Type extends string = string,
  Schema extends () => TObject = () => TObject,
  Own = ConfigOf<Schema>,
> extends NodeType<Type, Own> {
  config: Schema
  /** The definitions that the config refers to, which are pinned with the workflow. */
  mentions: ((config: ConfigOf<Schema>) => Mention[]) | null
  /** Checks the config, notes what its templates read, and gives the node's own fields with every default applied. */
  link: (config: ConfigOf<Schema>, site: Site) => Own & Settings
}
