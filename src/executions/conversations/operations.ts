import Type from 'typebox'
import { digest } from '../../kernel/ids.js'
import { type JsonObject, toText } from '../../kernel/json.js'
import { type Operation, operation, type RawInput } from '../../kernel/operation.js'
import { PageQuery } from '../../kernel/paging.js'
import { Id, Strict } from '../../kernel/shapes.js'
import { CONTENT_ANALYSIS_FLOW } from '../../workflows/examples.js'
import { NOT_FOUND, READING, workflowInPath } from '../operations/shared.js'
import { Conversation, ConversationQuery, ConversationSummary, LONGEST_KEY } from './schema.js'
import type { ConversationService } from './service.js'

/** A key often names a person, and the audit log outlasts what was forgotten. So it gets the start of a digest. */
function targetOf({ params }: RawInput): string {
  const { workflowId, key } = (params ?? {}) as JsonObject
  return `/workflows/${toText(workflowId)}/conversations/sha256:${digest(toText(key)).slice(0, 16)}`
}

const OF_WORKFLOW = { tag: 'Workflows', errors: NOT_FOUND, workflowsOf: workflowInPath }

const BY_KEY = {
  ...OF_WORKFLOW,
  path: '/workflows/{workflowId}/conversations/{key}',
  params: Strict({
    workflowId: Id,
    key: Type.String({ minLength: 1, maxLength: LONGEST_KEY, description: "What the step's `conversation` gave." }),
  }),
  example: { params: { workflowId: CONTENT_ANALYSIS_FLOW.id, key: 'customer-42' } },
  targetOf,
}

export function conversationOperations(conversations: ConversationService): Operation[] {
  return [
    operation({
      ...READING,
      ...OF_WORKFLOW,
      name: 'list_conversations',
      path: '/workflows/{workflowId}/conversations',
      summary: "List a workflow's conversations, by their last turn, the latest first",
      params: Strict({ workflowId: Id }),
      query: PageQuery,
      replies: 'page',
      output: ConversationSummary,
      example: { params: { workflowId: CONTENT_ANALYSIS_FLOW.id } },
      handle: async ({ params, query }) => ({ page: await conversations.list(params.workflowId, query) }),
    }),
    operation({
      ...READING,
      ...BY_KEY,
      name: 'get_conversation',
      summary: "Read a conversation's messages",
      description: 'A key with no turns has no messages.',
      query: ConversationQuery,
      output: Conversation,
      handle: async ({ params, query }) => ({ data: await conversations.read(params, query) }),
    }),
    operation({
      ...BY_KEY,
      name: 'forget_conversation',
      method: 'DELETE',
      role: 'editor',
      summary: 'Forget a conversation, so that its next step starts afresh',
      description: 'The executions that its turns came from stay as they are.',
      output: Strict({ removed: Type.Integer({ description: 'How many turns it had.' }) }),
      handle: async ({ params }) => ({ data: { removed: await conversations.forget(params) } }),
    }),
  ]
}
