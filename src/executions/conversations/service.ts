import { isoTime } from '../../kernel/clock.js'
import { type Page, type PageQuery, paginate } from '../../kernel/paging.js'
import { MOST_RESULT_BYTES_IN_A_REPLY } from '../reading/execution.js'
import type { Values } from '../values.js'
import { loadTurns, withinBytes } from './messages.js'
import type { Conversation, ConversationQuery, ConversationSummary } from './schema.js'
import type { ConversationName, ConversationStore, ListedConversation } from './store.js'

const MOST_TURNS_IN_A_REPLY = 200

interface Dependencies {
  conversations: ConversationStore
  values: Values
  /** Rejects for an id that names no workflow. What a deleted one has left can still be read and forgotten. */
  refuseUnknown: (workflowId: string) => Promise<unknown>
}

export class ConversationService {
  readonly #deps: Dependencies

  constructor(dependencies: Dependencies) {
    this.#deps = dependencies
  }

  async list(workflowId: string, query: PageQuery): Promise<Page<ConversationSummary>> {
    const { rows, pagination } = await paginate<ListedConversation, string>(query, {
      keyType: 'string',
      keyOf: ({ recency }) => recency,
      read: (window) => this.#deps.conversations.list(workflowId, window),
    })
    if (pagination.total === 0) await this.#deps.refuseUnknown(workflowId)
    return { rows: rows.map(({ key, turns, time }) => ({ key, turns, time: isoTime(time) })), pagination }
  }

  async read(name: ConversationName, query: ConversationQuery): Promise<Conversation> {
    const { conversations, values, refuseUnknown } = this.#deps
    const stored = await conversations.latestTurns(name, MOST_TURNS_IN_A_REPLY + 1, query)
    if (stored.length === 0) await refuseUnknown(name.workflowId)
    const fitting = withinBytes(stored, MOST_RESULT_BYTES_IN_A_REPLY).length
    const shown = stored.slice(0, Math.min(Math.max(fitting, 1), MOST_TURNS_IN_A_REPLY))
    const turns = await loadTurns(shown, values)
    return {
      messages: turns.flatMap(({ messages }) => messages),
      before: shown.length < stored.length ? shown.at(-1)?.position : undefined,
      turns: query.turns
        ? turns.map(({ executionId, time, messages }) => ({
            executionId,
            time: isoTime(time),
            messages: messages.length,
          }))
        : undefined,
    }
  }

  /** Tells how many turns it had. */
  async forget(name: ConversationName): Promise<number> {
    const count = await this.#deps.conversations.forget(name)
    if (count === 0) await this.#deps.refuseUnknown(name.workflowId)
    return count
  }
}
