// A stored turn as messages, which any model of any provider can be sent.
import { toText } from '../../kernel/json.js'
import type { Message } from '../../kernel/shapes.js'
import { withTextContent } from '../commands/conversation.js'
import { bytesOf } from '../core/refs.js'
import type { Ref, TurnContent } from '../core/stored.js'
import type { Values } from '../values.js'
import type { StoredTurn } from './store.js'

type LoadedTurn = StoredTurn & { messages: Message[] }

const refsOf = ({ prepared, rounds, answer }: TurnContent): Ref[] => [prepared, { list: rounds }, answer]

/** Signed reasoning holds only within its own turn. A call that has none is given an id that no other call has. */
function withoutSignatures({ origin: _origin, toolCalls, ...message }: Message): Message {
  if (!toolCalls) return withTextContent(message)
  return { ...message, toolCalls: toolCalls.map(({ providerData: _signature, ...call }) => call) }
}

async function load(turn: StoredTurn, values: Values): Promise<LoadedTurn[]> {
  const found = await values.readUnlessErased(turn.executionId, refsOf(turn.content))
  if (!found) return []
  const [prepared, rounds, answer] = found as [Message[], Message[], unknown]
  const question = prepared.findLast(({ role }) => role === 'user') ?? { role: 'user', content: '' }
  const reply: Message = { role: 'assistant', content: toText(answer) }
  return [{ ...turn, messages: [question, ...rounds.map(withoutSignatures), reply] }]
}

/** The first of `turns` that are within `mostBytes` together. */
export function withinBytes(turns: StoredTurn[], mostBytes: number): StoredTurn[] {
  let room = mostBytes
  return turns.filter(({ content }) => (room -= bytesOf({ list: refsOf(content) })) >= 0)
}

/** Takes the latest first, as the store gives them, and gives the oldest first. */
export async function loadTurns(turns: StoredTurn[], values: Values): Promise<LoadedTurn[]> {
  return (await Promise.all(turns.toReversed().map((turn) => load(turn, values)))).flat()
}
