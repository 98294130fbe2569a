// What a request runs as: a workflow and its inputs.
import type { Revision } from '../definitions/references.js'
import type { RelayInputs } from '../executions/steps/prompt.js'
import type { JsonObject } from '../kernel/json.js'
import { lastQuestionIn } from '../models/relayed.js'
import type { Runnable } from '../prompts/service.js'
import { withSuffix } from '../prompts/to-workflow.js'
import type { PromptConfig } from '../executions/steps/link-prompt.js'
import type { Budget } from '../workflows/schema.js'
import { answerSchemaOf } from './inspect.js'
import type { CompletionRequest } from './schema.js'

/** The keys that Stepgate acts on itself, or turns into settings of the step. The others are relayed. */
const TAKEN_KEYS = new Set([
  ...['model', 'messages', 'metadata', 'n', 'stream', 'stream_options'],
  ...['temperature', 'top_p', 'max_tokens', 'max_completion_tokens', 'stop', 'seed'],
])
/** The relayed keys that the wire formats also read. A null in one is dropped, since it means that the key is not set. */
const READ_KEYS = new Set(['tools', 'tool_choice', 'response_format', 'reasoning_effort'])

export function relayedIn(request: CompletionRequest): JsonObject {
  return Object.fromEntries(
    Object.entries(request).filter(([key, value]) => !TAKEN_KEYS.has(key) && !(value === null && READ_KEYS.has(key))),
  )
}

function settingsOf(request: CompletionRequest): PromptConfig {
  const { reasoning_effort: effort } = request
  const stop = [request.stop ?? []].flat().filter(Boolean)
  return {
    relays: true,
    temperature: request.temperature ?? undefined,
    topP: request.top_p ?? undefined,
    maxTokens: request.max_completion_tokens ?? request.max_tokens ?? undefined,
    stop: stop.length > 0 ? stop : undefined,
    seed: request.seed ?? undefined,
    // Chat Completions still gets the caller's own word, among the relayed keys.
    reasoningEffort: effort === 'xhigh' || effort === 'max' ? 'high' : (effort ?? undefined),
    responseSchema: answerSchemaOf(request),
  }
}

/** One gated prompt step. The conversation is in the inputs, so that calls with the same settings share a program. */
export function gatedCall(request: CompletionRequest, reference: string, { id, revision }: Revision): Runnable {
  const inputs: RelayInputs = {
    messages: request.messages,
    parameters: relayedIn(request),
    metadata: request.metadata ?? {},
  }
  const step = { id: 'answer', type: 'prompt' as const, config: settingsOf(request), gates: [reference] }
  const definition = { id: withSuffix(id, '-drop-in'), steps: [step], result: '{{ steps.answer.result }}' }
  return { workflow: { revision, definition }, inputs }
}

export function workflowInputs({ messages, metadata }: CompletionRequest): JsonObject {
  return { ...metadata, messages, content: lastQuestionIn(messages) }
}

/** The lower of each limit, since an execution's own budget would replace its workflow's. Nobody is there to resume it. */
export function budgetWithin(bound: Budget, own: Budget = {}): Budget {
  const budget: Budget = { onExceeded: bound.onExceeded ?? 'fail' }
  for (const part of ['maxTokens', 'maxCost'] as const)
    if (bound[part] !== undefined) budget[part] = Math.min(bound[part], own[part] ?? Infinity)
  return budget
}
