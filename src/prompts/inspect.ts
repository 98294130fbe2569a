import { mention, type Mention } from '../definitions/references.js'
import type { Envelope } from '../envelopes/schema.js'
import { toGateUse } from '../gates/schema.js'
import { type Problem, under } from '../kernel/errors.js'
import type { Job } from '../kernel/job.js'
import { isObject, weighsAtMost } from '../kernel/json.js'
import { quote } from '../kernel/wording.js'
import { inspectSchema } from '../text/inspect-schema.js'
import { inspect } from '../text/liquid/inspect.js'
import { whyMistyped } from './arguments.js'
import type { ExecutionMode, PromptDefinition } from './schema.js'

/** Each with the place that holds it. */
export function promptMentions(prompt: PromptDefinition): (Mention & { path: string })[] {
  const at = (path: string, mentions: Mention[]) => mentions.map((each) => ({ ...each, path }))
  return [
    ...at('/envelopeId', mention('envelope', prompt.envelopeId)),
    ...at('/responseSchema', mention('schema', prompt.responseSchema)),
    ...at('/workflowId', mention('workflow', prompt.workflowId)),
    ...(prompt.gates ?? []).flatMap((entry, index) => at(`/gates/${index}`, mention('gate', toGateUse(entry).gateId))),
    ...(prompt.chainSteps ?? []).flatMap(({ promptId }, index) =>
      at(`/chainSteps/${index}/promptId`, mention('prompt', promptId)),
    ),
  ]
}

export function whyModeUnusable(
  { id, chainSteps, workflowId }: PromptDefinition,
  mode: ExecutionMode | undefined,
): string | undefined {
  const lacks = (key: string) => `The mode "${mode}" needs \`${key}\`, which the prompt ${quote(id)} does not have.`
  if (mode === 'chain' && !chainSteps) return lacks('chainSteps')
  if (mode === 'workflow' && !workflowId) return lacks('workflowId')
  return undefined
}

function* inspectPrompt(prompt: PromptDefinition): Generator<Problem> {
  const { template, system, gates, responseSchema, executionMode } = prompt
  yield* inspect('template', { template, system, gates }, '').problems
  if (isObject(responseSchema)) yield* under('/responseSchema', inspectSchema(responseSchema))
  const unusable = whyModeUnusable(prompt, executionMode)
  if (unusable) yield { path: '/executionMode', message: unusable }

  const names = new Set<string>()
  for (const [index, argument] of prompt.arguments?.entries() ?? []) {
    if (names.has(argument.name))
      yield { path: `/arguments/${index}/name`, message: `Two arguments are named ${quote(argument.name)}.` }
    names.add(argument.name)
    const mistyped = whyMistyped(argument, argument.default)
    if (mistyped) yield { path: `/arguments/${index}/default`, message: mistyped }
  }
}

export const inspectPromptJob: Job<PromptDefinition, Problem[]> = {
  module: import.meta.url,
  name: 'Inspecting the prompt',
  timeLimit: 'checkMs',
  isSmall: (prompt) => weighsAtMost(prompt, 8192),
  run: (prompt) => [...inspectPrompt(prompt)],
}

/** Warns of an envelope that has no place for a prompt's template. */
export const inspectEnvelopeUseJob: Job<Envelope, Problem[]> = {
  module: import.meta.url,
  name: "Inspecting the prompt's envelope",
  timeLimit: 'checkMs',
  isSmall: (envelope) => weighsAtMost(envelope, 8192),
  run({ metadata, sections }) {
    const contents = Object.values(sections).map(({ content }) => content)
    if (inspect('template', contents, '').uses.some(({ read }) => read[0] === 'prompt')) return []
    const message = `No section of the envelope ${quote(metadata.id)} holds {{ prompt }}, so the template is not sent.`
    return [{ path: '/envelopeId', message }]
  },
}
