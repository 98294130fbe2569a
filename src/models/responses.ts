// OpenAI's Responses API. Nothing is stored at the provider, so reasoning comes encrypted and is sent back.
import { createOpenAI } from '@ai-sdk/openai'
import { own, toText, valueAt } from '../kernel/json.js'
import type { Format } from './packaged-wire.js'
import { type Ending, isPlainObjectSchema } from './wire.js'

/** These refuse a request that speaks of reasoning. Any other name, such as a deployment's, may be a model that reasons. */
const CANNOT_REASON = /gpt-[34]|gpt-\d+-chat/
const LEAST_OUTPUT_TOKENS = 16
const LAST_EVENTS = ['response.completed', 'response.incomplete', 'response.failed']
/** The package takes any response that gives no reason for a whole one, whatever its status. */
const UNFINISHED: Record<string, Ending['reason']> = { incomplete: 'truncated', failed: 'other' }

export function responses(baseURL: string, apiKey: string): Format {
  return {
    modelOf: (name, fetch) => createOpenAI({ baseURL, apiKey, fetch }).responses(name),
    takesSchema: isPlainObjectSchema,
    isStrictByDefault: true,
    optionsOf(name, { reasoningEffort, maxTokens }) {
      const reasoning = {
        include: ['reasoning.encrypted_content'],
        reasoningEffort,
        // The package sends an effort only to the models that it knows.
        forceReasoning: reasoningEffort && true,
      }
      // Strict mode refuses any schema with an optional property. The answer is checked here in any case.
      const always = { store: false, strictJsonSchema: false, systemMessageMode: 'system' }
      return {
        maxOutputTokens: maxTokens && Math.max(maxTokens, LEAST_OUTPUT_TOKENS),
        providerOptions: { openai: CANNOT_REASON.test(name) ? always : { ...always, ...reasoning } },
      }
    },
    read(event) {
      const type = toText(valueAt(event, ['type']))
      const isLast = LAST_EVENTS.includes(type)
      const status = toText(valueAt(event, ['response', 'status']))
      const hasReason = valueAt(event, ['response', 'incomplete_details', 'reason']) !== undefined
      return {
        isLast,
        word: isLast ? status || type : undefined,
        reason: hasReason ? undefined : own(UNFINISHED, status),
        refusal: type === 'response.refusal.delta' && valueAt(event, ['delta']),
        totalTokens: valueAt(event, ['response', 'usage', 'total_tokens']),
      }
    },
  }
}
