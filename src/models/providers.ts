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

/** How servers refuse an image for a model that reads only text: OpenRouter with a 404, and llama.cpp with a 500. */
const STATUSES_FOR_IMAGES = [400, 404, 422, 500]
const ABOUT_IMAGES = /image|vision|modal|content must be a string/i

/** OpenAI's reasoning models take tools only through the Responses API, which a proxy may not have. */
function defaultApi(type: Provider['type'], baseUrl: string): Provider['api'] {
  return type === 'openai' && /(?:^|\.)api\.openai\.com$/.test(new URL(baseUrl).hostname) ? 'responses' : 'chat'
}

export function speaksChat({
  type,
  baseUrl = OWN_ADDRESSES[type],
  api = defaultApi(type, baseUrl),
}: Provider): boolean {
  return (type === 'openai' || type === 'openai-compatible') && api === 'chat'
}

/** A provider's package is loaded on first use. */
async function wireOf(provider: Provider): Promise<Wire> {
  const { type, baseUrl = OWN_ADDRESSES[type] } = provider
  const apiKey = provider.apiKey?.trim() || NO_KEY
  switch (type) {
    case 'openai':
    case 'openai-compatible':
      if (speaksChat(provider)) return chatCompletions(provider, baseUrl)
      return packagedWire(provider, (await import('./responses.js')).responses(baseUrl, apiKey))
    case 'anthropic':
      return packagedWire(provider, (await import('./anthropic.js')).anthropic(baseUrl, apiKey))
    case 'gemini':
      return packagedWire(provider, (await import('./gemini.js')).gemini(baseUrl, apiKey))
  }
}

/** Nobody chose to send a tool's images, so a model that refuses them is asked again. The result's text still names them. */
function withOptionalToolFiles(wire: Wire): Wire {
  return async (name, question, exchange) => {
    try {
      return await wire(name, question, exchange)
    } catch (error) {
      const hasToolFiles = question.messages.some(({ role, attachments }) => role === 'tool' && attachments?.length)
      const { status = 0, body = '' } = exchange.watcher.refusal ?? {}
      if (!hasToolFiles || !STATUSES_FOR_IMAGES.includes(status) || !ABOUT_IMAGES.test(body)) throw error
      exchange.watcher.forgetRefusal()
      const messages = question.messages.map((each) =>
        each.role === 'tool' ? { ...each, attachments: undefined } : each,
      )
      return wire(name, { ...question, messages }, exchange)
    }
  }
}

export async function connect(provider: Provider): Promise<Wire> {
  return withOptionalToolFiles(await wireOf(provider))
}
