import Type from 'typebox'
import { mention } from '../../definitions/references.js'
import type { JsonObject } from '../../kernel/json.js'
import { OpenObject, Reference, Strict } from '../../kernel/shapes.js'
import { Attachments, MODEL_OPTIONS } from '../../models/options.js'
import { readRelayedJob, type Relayed } from '../../models/relayed.js'
import { composeJob, type Wording } from '../../prompts/compose.js'
import { AnswerSchema, Models } from '../../prompts/schema.js'
import type { Asking } from '../../workflows/program.js'
import { ToolEntries, toolMentions } from '../../workflows/tool-entries.js'
import { ask } from '../core/asking.js'
import { order, type StepRules } from '../core/decision.js'
import { offer } from '../core/gating.js'
import { linkPrompt } from './link-prompt.js'
import { Timeout } from './settings.js'
import type { NodeType, StepType } from './step-type.js'

/** The inputs of an execution whose prompt step `relays`. They are data, and nothing in them is rendered. */
export type RelayInputs = Pick<Relayed, 'messages' | 'parameters'> & { metadata: JsonObject }

export interface Prompting extends Asking {
  /**
   * It sends the `RelayInputs` in place of a wording, and its model's tool calls are its result. Only the workflow
   * that is made for a drop-in call says so: the key is not in the schema of a step.
   */
  relays?: boolean
  wording: Wording
  inputs?: JsonObject
  history: boolean
  /** `key` is a template. */
  conversation?: { key: string; maxTurns: number }
  tools: string[]
  maxToolRounds: number
}

const config = () =>
  Strict({
    promptId: Type.Optional(Reference('A registered prompt, in place of `prompt`.')),
    prompt: Type.Optional(Type.String({ description: 'A template.' })),
    system: Type.Optional(Type.String({ description: 'A template.' })),
    messages: Type.Optional(
      Type.Unknown({ description: 'A value template: a list of `{ role, content }`, sent before `prompt`.' }),
    ),
    attachments: Type.Optional(Attachments),
    inputs: Type.Optional(OpenObject("This step's own variables: value templates.")),
    model: Type.Optional(Models),
    ...MODEL_OPTIONS,
    envelopeId: Type.Optional(Reference('An envelope, which gets the rendered prompt as `prompt`.')),
    responseSchema: Type.Optional(AnswerSchema),
    history: Type.Optional(Type.Boolean({ description: "Send the ancestors' prompts and answers first." })),
    conversation: Type.Optional(
      Type.String({ minLength: 1, description: 'A template for a key. The turns kept under it are sent first.' }),
    ),
    maxTurns: Type.Optional(
      Type.Integer({ minimum: 1, maximum: 1000, description: 'How many of those turns at most; 20 by default.' }),
    ),
    tools: Type.Optional(ToolEntries),
    maxToolRounds: Type.Optional(Type.Integer({ minimum: 1, maximum: 1000, description: '10 by default.' })),
    timeout: Timeout,
  })

const rules: StepRules<unknown> = {
  *attempt(decision, run) {
    if (run.prepared) yield* ask(decision, run)
    else yield order(run, { kind: 'prepare' })
  },

  *prepared(decision, run, _node, { value, recalled }) {
    yield { type: 'step.prepared', path: run.path, prepared: value }
    if (recalled) yield { type: 'step.recalled', path: run.path, ...recalled }
    const hit = recalled?.cache?.hit
    yield* hit ? offer(decision.state, run, hit) : ask(decision, run)
  },

  *answered({ state }, run, _node, { result = null, answer }) {
    yield* offer(state, run, { result, answer })
  },
}

export const prompt: StepType<'prompt', typeof config, Prompting> = {
  type: 'prompt',
  config,
  traits: { isRetried: true, hasEffects: false, isTransparent: false, isFree: false, facts: [] },
  mentions: ({ promptId, envelopeId, responseSchema, tools }) => [
    ...mention('prompt', promptId),
    ...mention('envelope', envelopeId),
    ...mention('schema', responseSchema),
    ...toolMentions(tools),
  ],
  link: (own, site) => linkPrompt(own, site),
  async prepare({ wording, relays }, { run, stash, variables, command: { runtime } }) {
    const messages = relays
      ? await run(readRelayedJob, (variables as RelayInputs).messages)
      : await run(composeJob, { wording, variables, runtime })
    return { value: stash.putMessages(messages, variables) }
  },
  send: null,
  rules,
}

/** A gate's `llm_judge`. It is asked as a prompt step is, with its messages already prepared. */
export const judge: NodeType<'judge', Asking> = {
  type: 'judge',
  traits: { isInternal: true, isRetried: true, hasEffects: false, isTransparent: false, isFree: false, facts: [] },
  prepare: null,
  send: null,
  rules,
}
