// Anthropic's Messages API.
import { type AnthropicProviderOptions, createAnthropic } from '@ai-sdk/anthropic'
import { getModelCapabilities, supportsNativeStructuredOutputSchema } from '@ai-sdk/anthropic/internal'
import { valueAt } from '../kernel/json.js'
import type { Message } from '../kernel/shapes.js'
import { type Format, namesAllKeys } from './packaged-wire.js'
import type { Question } from './wire.js'

/** For the models before Claude 4.6, which take a number of tokens in place of an effort. The least is the API's own. */
const BUDGETS = { minimal: 1024, low: 2048, medium: 8192, high: 16_384 }
const CANNOT_THINK = /claude-(?:instant|v?2|3-(?!7))/

/** With a budget, a tool loop must have begun with a thinking block, which one that another model began has not. */
function beganWithoutThinking(messages: Message[]): boolean {
  const first = messages[messages.findLastIndex(({ role }) => role === 'user') + 1]
  return first?.toolCalls !== undefined && !first.origin?.reasoning
}

function thinkingOf(
  name: string,
  { reasoningEffort: effort, maxTokens = Infinity, messages }: Question,
): Pick<AnthropicProviderOptions, 'thinking' | 'effort'> {
  if (!effort || CANNOT_THINK.test(name)) return {}
  const { rejectsThinkingDisabled, rejectsSamplingParameters: isAfter46 } = getModelCapabilities(name)
  if (effort === 'none') return { thinking: { type: 'disabled' }, effort: rejectsThinkingDisabled ? 'low' : undefined }
  if (isAfter46 || /claude-\w+-4-6/.test(name))
    return { thinking: { type: 'adaptive', display: 'summarized' }, effort: effort === 'minimal' ? 'low' : effort }
  const budgetTokens = Math.min(BUDGETS[effort], Math.floor(maxTokens / 2))
  if (budgetTokens < BUDGETS.minimal || beganWithoutThinking(messages)) return {}
  return { thinking: { type: 'enabled', budgetTokens } }
}

export function anthropic(baseURL: string, apiKey: string): Format {
  return {
    modelOf: (name, fetch) => createAnthropic({ baseURL, apiKey, fetch })(name),
    takesSchema: (schema, name) =>
      (getModelCapabilities(name).supportsStructuredOutput || !name.includes('claude')) &&
      namesAllKeys(schema) &&
      supportsNativeStructuredOutputSchema(schema),
    optionsOf(name, question) {
      const { thinking, effort } = thinkingOf(name, question)
      const budget = Number(valueAt(thinking, ['budgetTokens']) ?? 0)
      // Anthropic refuses a stop sequence of white space alone.
      const stops = [question.stop ?? []].flat().filter((stop) => stop.trim())
      return {
        // The package adds the budget to the limit, but `maxTokens` covers thinking too.
        maxOutputTokens: question.maxTokens && question.maxTokens - budget,
        stopSequences: stops.length > 0 ? stops : undefined,
        providerOptions: { anthropic: { thinking, effort, structuredOutputMode: 'outputFormat' } },
      }
    },
    read: (event) => ({
      isLast: valueAt(event, ['type']) === 'message_stop',
      refusal: valueAt(event, ['delta', 'stop_details', 'explanation']),
    }),
  }
}
