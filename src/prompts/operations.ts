import Type from 'typebox'
import { type Operation, operation } from '../kernel/operation.js'
import { RuntimeHeader, runtimeOf } from '../kernel/runtime.js'
import { Message, OpenObject, Reference, Runtime, Strict } from '../kernel/shapes.js'
import { SAMPLE_INPUTS, SUMMARY_PROMPT } from './examples.js'
import type { PromptService } from './service.js'

export const BY_PROMPT = {
  method: 'POST' as const,
  tag: 'Prompts',
  params: Strict({ promptId: Reference('The prompt.') }),
}

export function promptOperations(prompts: PromptService): Operation[] {
  const params = { promptId: SUMMARY_PROMPT.id }
  return [
    operation({
      ...BY_PROMPT,
      name: 'render_prompt',
      path: '/prompts/{promptId}/render',
      summary: 'See the messages that a prompt would send',
      role: 'runner',
      isReadOnly: true,
      headers: RuntimeHeader,
      body: Strict({ inputs: Type.Optional(OpenObject("The prompt's arguments.")), runtime: Type.Optional(Runtime) }),
      output: Strict({ messages: Type.Array(Message), tokenCount: Type.Integer() }),
      errors: ['NOT_FOUND', 'PROCESSING_FAILED'],
      example: { params, body: { inputs: SAMPLE_INPUTS } },
      async handle({ params: { promptId }, headers, body }, call) {
        const { warnings, ...data } = await prompts.render(
          promptId,
          body.inputs ?? {},
          runtimeOf(body.runtime, headers, call),
        )
        return { data, warnings }
      },
    }),
    operation({
      ...BY_PROMPT,
      name: 'migrate_prompt',
      path: '/prompts/{promptId}/migrate',
      summary: "Turn a prompt's chain into a workflow",
      description: 'Stores nothing: send the definition to `POST /workflows` to keep it.',
      role: 'viewer',
      isReadOnly: true,
      output: Strict({ definition: Type.Ref('Workflow') }),
      errors: ['NOT_FOUND'],
      example: { params },
      handle: async ({ params: { promptId } }) => ({ data: { definition: await prompts.migrate(promptId) } }),
    }),
  ]
}
