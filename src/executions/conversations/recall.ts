// Reads a step's conversation into its own execution, so that nothing after its `prepare` depends on the store.
import { Fault } from '../../kernel/faults.js'
import type { Message } from '../../kernel/shapes.js'
import { at } from '../../workflows/graph.js'
import type { NodeOf } from '../../workflows/program.js'
import type { Recall } from '../core/recalling.js'
import type { Recalled } from '../core/stored.js'
import { mustBe } from '../steps/settings.js'
import type { Preparation } from '../steps/step-type.js'
import { countFitting } from './fitting.js'
import { loadTurns, withinBytes } from './messages.js'
import { LONGEST_KEY } from './schema.js'

/** Earlier turns get this share of `executionBytes`, so that large files do not fail every later execution. */
const SHARE_OF_BYTES = 1 / 4

function toKey(rendered: unknown): string {
  if (typeof rendered !== 'string' && typeof rendered !== 'number')
    throw mustBe('a text or a number', 'conversation', rendered)
  const key = String(rendered)
  const refuse = (cause: string): Fault => new Fault('template_error', `The key of \`conversation\` ${cause}.`)
  if (!key.trim()) throw refuse('is empty, and all who lack one would share a conversation')
  if (key.length > LONGEST_KEY) throw refuse(`has ${key.length} characters, and may have ${LONGEST_KEY}`)
  // No request could read or forget these.
  if (/^\.\.?$|\p{Surrogate}/u.test(key)) throw refuse('cannot be part of a URL')
  return key
}

/** Some providers refuse a tool call in a request that offers no tool. */
const withoutRounds = (turn: Message[]): Message[] =>
  turn.filter(({ role, toolCalls }) => role !== 'tool' && !toolCalls)

export async function recallTurns(
  node: NodeOf<'prompt'>,
  messages: Message[],
  { isIsolated, ownTurnId }: NonNullable<Recall['conversation']>,
  { render, memory, program, limits, models, stash, run }: Preparation,
): Promise<Recalled['conversation']> {
  const { conversation, jsonSchema, maxTokens } = node
  if (!conversation) return undefined
  const key = toKey(await render(conversation.key))
  if (isIsolated) return undefined

  const name = { workflowId: at(program.flows, node.flow).id, key }
  const stored = await memory.conversations.latestTurns(name, conversation.maxTurns, { except: ownTurnId })
  const loaded = await loadTurns(withinBytes(stored, limits.executionBytes * SHARE_OF_BYTES), memory.values)
  const turns = loaded.map((turn) => (node.toolCall === undefined ? withoutRounds(turn.messages) : turn.messages))
  const widest = Math.max(...node.models.map(models.windowOf))
  const count = await countFitting(turns, { messages, jsonSchema, maxTokens }, widest, run)
  return { key, earlier: turns.slice(turns.length - count).map((turn) => stash.put(turn)) }
}
