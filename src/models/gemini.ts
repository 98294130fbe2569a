// Gemini's format, at Google's own API or at Vertex AI.
import { createGoogleGenerativeAI, type GoogleGenerativeAIProviderOptions } from '@ai-sdk/google'
import { type JsonObject, valueAt } from '../kernel/json.js'
import { type Format, namesAllKeys } from './packaged-wire.js'
import type { Question } from './wire.js'

/** Gemini 2.5 takes a number of tokens, and later models a level. */
const BUDGETS = { none: 0, minimal: 512, low: 1024, medium: 8192, high: 24_576 }
const LEAST_BUDGET_OF_PRO = 128
const CANNOT_THINK = /gemma|gemini-(?:1|2\.0)/
const TAKES_MINIMAL = /gemini-3(?:\.[0-5])?-flash/

function thinkingOf(
  name: string,
  { reasoningEffort: effort }: Question,
): GoogleGenerativeAIProviderOptions['thinkingConfig'] {
  if (!effort || CANNOT_THINK.test(name)) return undefined
  const includeThoughts = effort !== 'none'
  if (name.includes('gemini-2.5'))
    return { includeThoughts, thinkingBudget: BUDGETS[effort] || (name.includes('-pro') ? LEAST_BUDGET_OF_PRO : 0) }
  const least = TAKES_MINIMAL.test(name) ? 'minimal' : 'low'
  return { includeThoughts, thinkingLevel: effort === 'none' || effort === 'minimal' ? least : effort }
}

export function gemini(baseURL: string, apiKey: string): Format {
  // Under this name the package leaves out the ids of tool calls, which Vertex refuses.
  const name = new URL(baseURL).hostname.endsWith('aiplatform.googleapis.com') ? 'google.vertex.chat' : undefined
  return {
    modelOf: (model, fetch) => createGoogleGenerativeAI({ baseURL, apiKey, fetch, name })(model),
    // Most of its models refuse a JSON answer together with tools.
    takesSchema: (schema, _model, { tools }) => !tools?.size && namesAllKeys(schema),
    withSchema: (body, responseJsonSchema) => ({
      ...body,
      generationConfig: { ...(body.generationConfig as JsonObject), responseJsonSchema },
    }),
    optionsOf: (model, question) => ({ providerOptions: { google: { thinkingConfig: thinkingOf(model, question) } } }),
    read(event) {
      const [candidate, feedback] = [valueAt(event, ['candidates', 0]), valueAt(event, ['promptFeedback'])]
      return {
        isLast: Boolean(valueAt(candidate, ['finishReason']) ?? valueAt(feedback, ['blockReason'])),
        refusal: valueAt(feedback, ['blockReasonMessage']) ?? valueAt(candidate, ['finishMessage']),
        totalTokens: valueAt(event, ['usageMetadata', 'totalTokenCount']),
      }
    },
  }
}
