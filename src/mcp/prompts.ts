import { type GetPromptResult, type Prompt, ProtocolError, ProtocolErrorCode } from '@modelcontextprotocol/server'
import { mapValues } from '../kernel/json.js'
import type { Message } from '../kernel/shapes.js'
import { parseJson } from '../text/plain.js'
import type { Envelope, Session } from './session.js'

interface PromptRow {
  id: string
  name?: string
  description?: string
  arguments?: { name: string; type?: string; description?: string; required?: boolean; default?: unknown }[]
}

export async function listPrompts(session: Session): Promise<Prompt[]> {
  return (await session.all<PromptRow>('list_prompts')).map((row) => ({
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

function dataOf(envelope: Envelope): unknown {
  if (envelope.type === 'error') throw new ProtocolError(ProtocolErrorCode.InvalidParams, envelope.error.message)
  return envelope.data
}

export async function getPrompt(
  session: Session,
  promptId: string,
  texts: Record<string, string>,
): Promise<GetPromptResult> {
  const { definition } = dataOf(await session.invoke(session.named('get_prompt'), { promptId })) as {
    definition: PromptRow
  }
  // The protocol carries every argument as text.
  const inputs = mapValues(texts, (text, name) => {
    const { type = 'string' } = definition.arguments?.find((argument) => argument.name === name) ?? {}
    return type === 'string' ? text : (parseJson(text)?.value ?? text)
  })
  const { messages } = dataOf(await session.invoke(session.named('render_prompt'), { promptId, inputs })) as {
    messages: Message[]
  }
  // And it has no system role.
  return {
    description: definition.description,
    messages: messages.map(({ content: text }) => ({ role: 'user', content: { type: 'text', text } })),
  }
}
