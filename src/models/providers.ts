import { NO_KEY } from './addressing.js'
import { chatCompletions } from './chat-completions.js'
import { packagedWire } from './packaged-wire.js'
import type { Provider } from './schema.js'
import type { Wire } from './wire.js'

const OWN_ADDRESSES: Record<Provider['type'], string> = {
  openai: 'https://api.openai.com/v1',
  anthropic: 'https://api.anthropic.com/v1',
  gemini: 'https://generativelanguage.googleapis.com/v1beta',
  'openai-compatible': '',
}

/** OpenAI's reasoning models take tools only through the Responses API, which a proxy may not have. */
function defaultApi(type: Provider['type'], baseUrl: string): Provider['api'] {
  return type === 'openai' && /(?:^|\.)api\.openai\.com$/.test(new URL(baseUrl).hostname) ? 'responses' : 'chat'
}

/** A provider's package is loaded on first use. */
export async function connect(provider: Provider): Promise<Wire> {
  const { type, baseUrl = OWN_ADDRESSES[type], api = defaultApi(type, baseUrl) } = provider
  const apiKey = provider.apiKey?.trim() || NO_KEY
  switch (type) {
    case 'openai':
    case 'openai-compatible':
      if (api === 'chat') return chatCompletions(provider, baseUrl)
      return packagedWire(provider, (await import('./responses.js')).responses(baseUrl, apiKey))
    case 'anthropic':
      return packagedWire(provider, (await import('./anthropic.js')).anthropic(baseUrl, apiKey))
    case 'gemini':
      return packagedWire(provider, (await import('./gemini.js')).gemini(baseUrl, apiKey))
  }
}
