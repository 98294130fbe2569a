// The reply that an OpenAI client gets once its execution has ended, or needs a person.
import type { Failure } from '../executions/core/stored.js'
import { toText } from '../kernel/json.js'
import type { Usage } from '../kernel/shapes.js'
import { isCallsForCaller } from '../models/relayed.js'
import { errorReply, type ErrorReply, failureReply } from './errors.js'
import type { Answer, Completion } from './schema.js'

/** An execution that has ended, or needs a person. One that was cancelled is `failed` with no `failure`. */
export type Standstill =
  | { status: 'completed'; result: unknown; usage: Usage; startedAt: number }
  | { status: 'failed'; failure?: Failure }
  | { status: 'attended'; taskId?: string; pauseMessage?: string }

export type Outcome = ErrorReply | { completion: Completion }

export interface ReplyContext {
  executionId: string
  /** As the request named it. */
  model: string
  baseUrl: string
  answerOf: (result: unknown) => Answer
}

export function textAnswer(result: unknown): Answer {
  return { role: 'assistant', content: typeof result === 'string' ? result : JSON.stringify(result), refusal: null }
}

export function relayedAnswer(result: unknown): Answer {
  if (!isCallsForCaller(result)) return textAnswer(result)
  const calls = result.toolCalls.map(({ id, name, arguments: given, providerData }) => ({
    id,
    type: 'function' as const,
    function: { name, arguments: toText(given ?? {}) },
    // Gemini's compatible endpoint wants its signature back with the call.
    extra_content: providerData?.extra_content,
  }))
  return { role: 'assistant', content: result.content || null, refusal: null, tool_calls: calls }
}

function usageOf({ inputTokens, outputTokens, cachedTokens }: Usage): Completion['usage'] {
  return {
    prompt_tokens: inputTokens,
    completion_tokens: outputTokens,
    total_tokens: inputTokens + outputTokens,
    prompt_tokens_details: cachedTokens === undefined ? undefined : { cached_tokens: cachedTokens },
  }
}

export function outcomeOf(standstill: Standstill, { executionId, model, baseUrl, answerOf }: ReplyContext): Outcome {
  if (standstill.status === 'failed') return failureReply(standstill.failure)
  if (standstill.status === 'attended') {
    const { taskId, pauseMessage = 'It is paused.' } = standstill
    const url = `${baseUrl}/console/${taskId ? `tasks/${taskId}` : `executions/${executionId}`}`
    const message = `The execution waits for a person, at ${url}${taskId ? '' : ` (${pauseMessage})`}`
    return errorReply(422, { message, code: 'awaiting_review', url })
  }
  const message = answerOf(standstill.result)
  return {
    completion: {
      id: `chatcmpl-${executionId}`,
      object: 'chat.completion',
      created: Math.floor(standstill.startedAt / 1000),
      model,
      choices: [{ index: 0, message, logprobs: null, finish_reason: message.tool_calls ? 'tool_calls' : 'stop' }],
      usage: usageOf(standstill.usage),
    },
  }
}
