import { type GetPromptResult, type Prompt, ProtocolError, ProtocolErrorCode } from '@modelcontextprotocol/server'
import type { Output } from '../client/index.js'
import { parseJson } from '../text/plain.js'
import type { ToolEnvelope, Invoker } from './bridge.js'

export async function listPrompts(invoker: Invoker): Promise<Prompt[]> {
  return (await invoker.all<Output<'listPrompts'>>('list_prompts')).map((row) => ({
    name: row.id,
    title: row.name,
    description: row.description,
    arguments: row.arguments?.map(({ name, description, required = false, default: fallback }) => ({
      name,
      description,
      required: required && fallback === undefined,
    })),
  }))
}

function dataOf(envelope: ToolEnvelope): unknown {
  if (envelope.type === 'error') throw new ProtocolError(ProtocolErrorCode.InvalidParams, envelope.error.message)
  return envelope.data
}

export async function getPrompt(
  invoker: Invoker,
  promptId: string,
  texts: Record<string, string>,
): Promise<GetPromptResult> {
  const { definition } = dataOf(await invoker.invoke('get_prompt', { promptId })) as Output<'getPrompt'>
  // The protocol carries every argument as text, and a client's form sends a field that was left alone as empty text.
  const inputs = Object.fromEntries(
    Object.entries(texts).flatMap(([name, text]) => {
      const { type = 'string' } = definition.arguments?.find((argument) => argument.name === name) ?? {}
      if (type === 'string') return [[name, text]]
      return text === '' ? [] : [[name, parseJson(text)?.value ?? text]]
    }),
  )
  const { messages } = dataOf(await invoker.invoke('render_prompt', { promptId, inputs })) as Output<'renderPrompt'>
  // The protocol has no system role.
  return {
    description: definition.description,
    messages: messages.map(({ content: text }) => ({ role: 'user', content: { type: 'text', text } })),
  }
}
