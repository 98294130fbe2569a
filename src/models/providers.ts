import { chatCompletions } from './chat-completions.js'
import { packagedWire } from './packaged-wire.js'
import type { Provider } from './schema.js'
import type { Wire } from './wire.js'

// Without a key or an address the packages would look in the environment, where a key for another server may be.
const NO_KEY = 'none'

/** A provider's package is loaded on first use. */
export async function connect({ type, baseUrl, apiKey: givenKey }: Provider): Promise<Wire> {
  const apiKey = givenKey?.trim()
  switch (type) {
    case 'openai':
      // Its reasoning models refuse the older `max_tokens`, which is all that many other servers know.
      return chatCompletions(baseUrl ?? 'https://api.openai.com/v1', apiKey, 'max_completion_tokens')
    case 'openai-compatible':
      return chatCompletions(baseUrl ?? '', apiKey, 'max_tokens')
    case 'anthropic': {
      const { createAnthropic } = await import('@ai-sdk/anthropic')
      const baseURL = baseUrl ?? 'https://api.anthropic.com/v1'
      return packagedWire((name, fetch) => createAnthropic({ baseURL, apiKey: apiKey || NO_KEY, fetch })(name))
    }
    case 'gemini': {
      const { createGoogleGenerativeAI } = await import('@ai-sdk/google')
      const baseURL = baseUrl ?? 'https://generativelanguage.googleapis.com/v1beta'
      return packagedWire((name, fetch) => createGoogleGenerativeAI({ baseURL, apiKey: apiKey || NO_KEY, fetch })(name))
    }
  }
}
