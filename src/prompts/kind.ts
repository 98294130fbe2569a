import type { Kind, KindOfFile } from '../definitions/kind.js'
import { keyOf, notRegistered } from '../definitions/references.js'
import type { Envelope } from '../envelopes/schema.js'
import type { RunJob } from '../kernel/job.js'
import { defineComponent } from '../kernel/validation.js'
import { type ModelDirectory, whyUnusable } from '../models/directory.js'
import type { LinkDefinition } from '../workflows/link.js'
import type { WorkflowDefinition } from '../workflows/schema.js'
import { SCRATCH_PROMPT, SUMMARY_PROMPT } from './examples.js'
import { inspectEnvelopeUseJob, inspectPromptJob, promptMentions } from './inspect.js'
import { PromptDefinition } from './schema.js'
import { workflowOf } from './to-workflow.js'

export const PROMPT_FILES: KindOfFile<PromptDefinition> = {
  name: 'prompt',
  folder: 'prompts',
  component: defineComponent('Prompt', PromptDefinition),
  identityPath: [],
  partIds: [],
  mentions: promptMentions,
}

export function promptKind(run: RunJob, { providers }: ModelDirectory, link: LinkDefinition): Kind<PromptDefinition> {
  return {
    ...PROMPT_FILES,
    collection: '/prompts',
    bodyKey: 'definition',
    createdBy: 'register_prompt',
    findings: {},
    examples: { created: SUMMARY_PROMPT, scratch: SCRATCH_PROMPT },
    listed: {
      shape: { arguments: PromptDefinition.properties.arguments },
      from: (prompt) => ({ arguments: prompt.arguments }),
    },
    async inputsOf(found, resolved) {
      const workflow = workflowOf(found, found.definition.executionMode ?? 'auto')
      const definition =
        typeof workflow === 'string' ? resolved[keyOf({ kind: 'workflow', reference: workflow })]?.definition : workflow
      return definition ? (await link(definition as WorkflowDefinition, resolved)).inputs : []
    },
    async review(prompt, resolved) {
      const unregistered = promptMentions(prompt).filter((each) => !resolved[keyOf(each)])
      const unusable = [prompt.model ?? []].flat().flatMap((model) => whyUnusable(model, providers) ?? [])
      const envelope = prompt.envelopeId && resolved[keyOf({ kind: 'envelope', reference: prompt.envelopeId })]
      return {
        problems: await run(inspectPromptJob, prompt),
        warnings: [
          ...(envelope ? await run(inspectEnvelopeUseJob, envelope.definition as Envelope) : []),
          ...unregistered.map((each) => ({ path: each.path, message: notRegistered(each) })),
          ...unusable.map((message) => ({ path: '/model', message })),
        ],
      }
    },
  }
}
