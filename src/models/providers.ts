// The four wire formats, each from its own package, loaded on first use.
import type { LanguageModelV3, LanguageModelV3CallOptions } from '@ai-sdk/provider'
import type { JsonObject } from '../kernel/json.js'
import type { Provider } from './schema.js'

export interface Wire {
  /** `fetch` is given for each call, so that the call can watch its own reply. */
  model: (name: string, fetch: typeof globalThis.fetch) => LanguageModelV3
  /** Whether the provider takes this schema as it is. When not, the model is told of it in words. */
  takesSchema: (schema: JsonObject) => boolean
  options?: LanguageModelV3CallOptions['providerOptions']
}

// Without a key or an address the packages would look in the environment, where a key for another server may be.
const NO_KEY = 'none'

const isObjectSchema = (schema: JsonObject): boolean =>
  schema.type === 'object' && !['anyOf', 'oneOf', 'allOf', 'enum', 'not'].some((keyword) => keyword in schema)

export async function connect({ type, baseUrl, apiKey: givenKey }: Provider): Promise<Wire> {
  const apiKey = givenKey?.trim() || NO_KEY
  switch (type) {
    case 'openai': {
      const { createOpenAI } = await import('@ai-sdk/openai')
      const baseURL = baseUrl ?? 'https://api.openai.com/v1'
      return {
        model: (name, fetch) => createOpenAI({ baseURL, apiKey, fetch }).chat(name),
        takesSchema: isObjectSchema,
        // Strict mode refuses any schema with an optional property. The answer is checked here in any case.
        options: { openai: { strictJsonSchema: false } },
      }
    }
    case 'openai-compatible': {
      const { createOpenAICompatible } = await import('@ai-sdk/openai-compatible')
      const settings = { name: 'compatible', baseURL: baseUrl ?? '', apiKey: givenKey?.trim() }
      const features = { includeUsage: true, supportsStructuredOutputs: true }
      return {
        model: (name, fetch) => createOpenAICompatible({ ...settings, ...features, fetch }).chatModel(name),
        takesSchema: isObjectSchema,
        options: { compatible: { strictJsonSchema: false } },
      }
    }
    // These two take only a part of JSON Schema, and their packages would silently drop the rest.
    case 'anthropic': {
      const { createAnthropic } = await import('@ai-sdk/anthropic')
      const baseURL = baseUrl ?? 'https://api.anthropic.com/v1'
      return { model: (name, fetch) => createAnthropic({ baseURL, apiKey, fetch })(name), takesSchema: () => false }
    }
    case 'gemini': {
      const { createGoogleGenerativeAI } = await import('@ai-sdk/google')
      const baseURL = baseUrl ?? 'https://generativelanguage.googleapis.com/v1beta'
      return {
        model: (name, fetch) => createGoogleGenerativeAI({ baseURL, apiKey, fetch })(name),
        takesSchema: () => false,
      }
    }
  }
}
