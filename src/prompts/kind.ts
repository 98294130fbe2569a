import type { Kind } from '../definitions/kind.js'
import { keyOf, notRegistered } from '../definitions/references.js'
import type { RunJob } from '../kernel/job.js'
import { type ModelDirectory, whyUnusable } from '../models/directory.js'
import { SCRATCH_PROMPT, SUMMARY_PROMPT } from './examples.js'
import { inspectPromptJob, promptMentions } from './inspect.js'
import { PromptDefinition } from './schema.js'

export function promptKind(run: RunJob, { providers }: ModelDirectory): Kind<PromptDefinition> {
  return {
    name: 'prompt',
    collection: '/prompts',
    folder: 'prompts',
    bodyKey: 'definition',
    createdBy: 'register_prompt',
    component: 'Prompt',
    findings: {},
    identityPath: [],
    partIds: [],
    examples: { created: SUMMARY_PROMPT, scratch: SCRATCH_PROMPT },
    listed: {
      shape: { arguments: PromptDefinition.properties.arguments },
      from: (prompt) => ({ arguments: prompt.arguments }),
    },
    mentions: promptMentions,
    async review(prompt, resolved) {
      const unregistered = promptMentions(prompt).filter((each) => !resolved[keyOf(each)])
      const unusable = [prompt.model ?? []].flat().flatMap((model) => whyUnusable(model, providers) ?? [])
      return {
        problems: await run(inspectPromptJob, prompt),
        warnings: [
          ...unregistered.map((each) => ({ path: each.path, message: notRegistered(each) })),
          ...unusable.map((message) => ({ path: '/model', message })),
        ],
      }
    },
  }
}
