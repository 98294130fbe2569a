import type { Envelope } from '../../envelopes/schema.js'
import { toGateUse } from '../../gates/schema.js'
import { isObject, type JsonObject } from '../../kernel/json.js'
import { quote } from '../../kernel/wording.js'
import { CALLER, whyUnusable } from '../../models/directory.js'
import { optionsIn } from '../../models/options.js'
import type { PromptDefinition } from '../../prompts/schema.js'
import { toJsonSchema } from '../../templates/fields.js'
import type { ResponseSchema } from '../../templates/schema.js'
import { withNumericBounds } from '../../text/subschemas.js'
import { DEFAULT_TOOL_ROUNDS } from '../../tools/schema.js'
import type { Settings, Site } from '../../workflows/link-step.js'
import { linkTools } from '../../workflows/link-tools.js'
import type { Linker } from '../../workflows/linker.js'
import type { Config } from '../../workflows/step-schemas.js'
import type { Prompting } from './prompt.js'

export type PromptConfig = Config<'prompt'> & Pick<Prompting, 'relays'>

const DEFAULT_MAX_TURNS = 20

function withDefaults(own: PromptConfig, { prompt, promptId, ...defaults }: PromptConfig = {}): PromptConfig {
  // `prompt` and `promptId` are two ways to say one thing, so a step that has either takes neither.
  const hasWording = own.prompt !== undefined || own.promptId !== undefined
  return { ...defaults, ...(!hasWording && { prompt, promptId }), ...own }
}

function linkSchema(linker: Linker, schema: string | JsonObject | undefined, path: string): JsonObject | undefined {
  if (typeof schema !== 'string') return schema && withNumericBounds(schema)
  const found = linker.find<ResponseSchema>('schema', schema, path)
  return found && toJsonSchema(found.definition)
}

export function linkPrompt(own: PromptConfig, { linker, path, step, configPath, reads }: Site): Prompting & Settings {
  const { defaults } = linker.definition
  const config = withDefaults(own, defaults)
  /** Where a setting was written: in the step, in `defaults`, or else in the prompt that the step names. */
  function pathOf(key: keyof PromptConfig): string {
    if (own[key] !== undefined) return `${configPath}/${key}`
    if (config[key] !== undefined) return `/defaults/${key}`
    return key === 'promptId' ? configPath : pathOf('promptId')
  }
  if (config.prompt !== undefined && config.promptId !== undefined)
    linker.refuse(pathOf('prompt'), 'Give either `prompt` or `promptId`, not both.')
  if (config.relays) for (const name of ['messages', 'parameters', 'metadata']) reads.need(name)
  else if ((config.prompt ?? config.promptId ?? config.envelopeId ?? config.messages) === undefined) {
    linker.refuse(configPath, 'A prompt step needs `prompt`, `promptId`, `envelopeId` or `messages`.')
  }

  const prompt = linker.find<PromptDefinition>('prompt', config.promptId, pathOf('promptId'))?.definition
  const envelope = linker.find<Envelope>(
    'envelope',
    config.envelopeId ?? prompt?.envelopeId,
    pathOf('envelopeId'),
  )?.definition
  const wording = {
    template: config.prompt ?? prompt?.template,
    system: config.system ?? prompt?.system,
    arguments: prompt?.arguments,
    envelope,
    messages: config.messages,
    attachments: config.attachments,
  }

  reads.note(config.inputs, pathOf('inputs'))
  const argumentNames = prompt?.arguments?.map(({ name }) => name) ?? []
  reads.hide(Object.keys(config.inputs ?? {}))
  reads.note(config.conversation, pathOf('conversation'))
  for (const name of argumentNames) reads.need(name)
  for (const { name, type = 'string', required, default: preset } of prompt?.arguments ?? []) {
    const isOptional = !required || preset !== undefined
    reads.noteInput({ read: [name], path: pathOf('promptId'), position: '', isOptional, isJson: type !== 'string' })
  }
  reads.shadow(argumentNames)
  reads.note(wording.template, pathOf('prompt'))
  reads.note(wording.system, pathOf('system'))
  reads.note(wording.messages, pathOf('messages'))
  reads.note(wording.attachments, pathOf('attachments'))
  if (envelope) {
    if (wording.template !== undefined) reads.shadow(['prompt'])
    const uses = reads.noteBorrowed(
      Object.values(envelope.sections).map(({ content }) => content),
      pathOf('envelopeId'),
    )
    if (wording.template !== undefined && !uses.some(({ read }) => read[0] === 'prompt')) {
      const message = `No section of the envelope ${quote(envelope.metadata.id)} holds {{ prompt }}, so this step's prompt is not sent.`
      linker.report('advice', { path: pathOf('envelopeId'), message })
    }
  }

  if (isObject(config.responseSchema)) linker.inspectSchema(config.responseSchema, pathOf('responseSchema'))
  const jsonSchema = linkSchema(linker, config.responseSchema ?? prompt?.responseSchema, pathOf('responseSchema'))
  const models = [linker.variation?.model ?? config.model ?? prompt?.model ?? linker.linkage.model].flat()
  for (const message of models.map((model) => whyUnusable(model, linker.linkage.models.providers))) {
    if (message) linker.report('missing', { path: pathOf('model'), message })
  }

  const { tools: entries = [], inputs, maxToolRounds = DEFAULT_TOOL_ROUNDS } = config
  const tooling = linkTools(entries, { linker, reads, path: pathOf('tools'), inputs })
  if (entries.length > 0 && models.includes(CALLER)) {
    linker.report('missing', {
      path: pathOf('tools'),
      message: 'The `caller` cannot be handed tools. Give the step a model, or use `tool` steps.',
    })
  }

  const { conversation: key, maxTurns = DEFAULT_MAX_TURNS } = config
  const conversation = key === undefined ? undefined : { key, maxTurns }
  if (own.maxTurns !== undefined && !conversation)
    linker.refuse(pathOf('maxTurns'), '`maxTurns` bounds a `conversation`, and the step has none.')
  const rival = conversation ? 'conversation' : entries.length > 0 && 'tools'
  if (step.cache && rival) {
    const source = own[rival] === undefined ? ', which the step has from `defaults`' : ''
    linker.refuse(`${path}/cache`, `\`cache\` cannot be combined with \`${rival}\`${source}.`)
  }

  const { history = false, timeout: timeoutMs } = config
  const promptGates = prompt?.gates?.map(toGateUse)
  const asking = { models, jsonSchema, relays: config.relays, ...optionsIn(config, prompt) }
  return { wording, inputs, history, conversation, ...asking, ...tooling, maxToolRounds, timeoutMs, promptGates }
}
