import { type JsonObject, toText } from '../../kernel/json.js'
import type { Message } from '../../kernel/shapes.js'
import { isCallsForCaller } from '../../models/relayed.js'
import { describeSchema } from '../../models/wire.js'
import type { Conversation } from '../core/bindings.js'
import type { Ref, Rejection, ToolReply, Turn } from '../core/stored.js'
import type { ReadValues } from '../values.js'

/** The log holds the hints and not these words, so new words need a new `cause`, or old attempts would be shown with them. */
function feedbackOf({ cause, hints, kept }: Rejection, jsonSchema: JsonObject | undefined): string {
  const listOf = (lines: string[]): string => lines.map((line) => `- ${line}`).join('\n')
  if (cause === 'schema') return `That answer cannot be used:\n${listOf(hints)}\n\n${describeSchema(jsonSchema ?? {})}`
  const reminder = kept ? `\n\nIt met these earlier hints, which must still be kept:\n${listOf(kept)}` : ''
  return `That answer did not pass a quality check:\n${listOf(hints)}${reminder}\n\nGive the whole answer again with this put right, and no remarks on the changes.`
}

/** Tool calls that a gate turned down are answered as calls, or the model would write the next ones as text. */
function rejected(answer: unknown, rejection: Rejection, jsonSchema: JsonObject | undefined): Message[] {
  const feedback = feedbackOf(rejection, jsonSchema)
  if (!isCallsForCaller(answer))
    return [
      { role: 'assistant', content: toText(answer) },
      { role: 'user', content: feedback },
    ]
  const content = `The call was not made. ${feedback}`
  return [
    answer,
    ...answer.toolCalls.map(({ id }): Message => ({ role: 'tool', content, toolCallId: id, isError: true })),
  ]
}

/** A rejected answer, or the messages of a round of tools. */
export function refOfTurn(turn: Turn): Ref {
  return turn.kind === 'rejection' ? turn.answer : { list: [turn.message, ...turn.results] }
}

/** Makes one text of a reply's `note` and its content, which for a lent workflow may be any value. */
export function withTextContent(reply: ToolReply): Message {
  if (typeof reply.content === 'string' && reply.note === undefined) return reply
  const { content, note, ...message } = reply
  return { ...message, content: note === undefined ? toText(content) : `${toText(content)}\n\n${note}` }
}

/** The messages that a model gets. They are put together each time, so that no turn is stored twice. */
export async function messagesOf(
  { earlier = [], history, messages, turns }: Conversation,
  jsonSchema: JsonObject | undefined,
  read: ReadValues,
): Promise<Message[]> {
  const [own, ...turnValues] = (await read([messages, ...turns.map(refOfTurn)])) as [Message[], ...unknown[]]
  const system = own.filter(({ role }) => role === 'system')
  const others = own.filter(({ role }) => role !== 'system')
  if (earlier.length + history.length + turns.length === 0) return [...system, ...others]
  const remembered = ((await read(earlier)) as Message[][]).flat()
  const ancestors = (await read(history.flat())).flatMap((value, index): Message[] =>
    index % 2 === 0
      ? (value as Message[]).filter(({ role }) => role !== 'system')
      : [{ role: 'assistant', content: toText(value) }],
  )
  const later = turns.flatMap((turn, index): Message[] =>
    turn.kind === 'rejection'
      ? rejected(turnValues[index], turn, jsonSchema)
      : (turnValues[index] as ToolReply[]).map(withTextContent),
  )
  return [...system, ...remembered, ...ancestors, ...others, ...later]
}

/** Signed reasoning cannot be redacted, so it is for the model that wrote it and not for readers. */
export function withoutOrigins(messages: Message[]): Message[] {
  return messages.map(({ origin: _origin, ...message }) => message)
}
