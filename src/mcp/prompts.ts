import { type GetPromptResult, type Prompt, ProtocolError, ProtocolErrorCode } from '@modelcontextprotocol/server'
import type { Output } from '../client/index.js'
import { parseJson } from '../text/plain.js'
import type { ToolEnvelope, Invoker } from './bridge.js'

type Described = Pick<Output<'listPrompts'>, 'id' | 'name' | 'description' | 'arguments'>

/** `newest` is what a list or a read without a revision gives. */
async function asLive(invoker: Invoker, newest: Described, revision: number, released = revision): Promise<Described> {
  if (released === revision) return newest
  const envelope = await invoker.invoke('get_prompt', { promptId: newest.id, revision: released })
  return envelope.success ? (envelope.data as Output<'getPrompt'>).definition : newest
}

export async function listPrompts(invoker: Invoker): Promise<Prompt[]> {
  const rows = await invoker.all<Output<'listPrompts'>>('list_prompts')
  return (await Promise.all(rows.map((row) => asLive(invoker, row, row.revision, row.released)))).map((row) => ({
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
  const newest = dataOf(await invoker.invoke('get_prompt', { promptId })) as Output<'getPrompt'>
  const definition = await asLive(invoker, newest.definition, newest.revision, newest.released)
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
