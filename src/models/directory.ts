// What is known about models without calling one.
import { quote, suggest } from '../kernel/wording.js'

/** The model whose answers are written by whoever runs the workflow. */
export const CALLER = 'caller'

/** For a million tokens. */
export interface Price {
  input: number
  cachedInput?: number
  output: number
}

export interface ModelDirectory {
  providers: string[]
  defaultModel: string
  prices: Record<string, Price>
}

/** A model's own name may hold slashes, as in `local/meta-llama/Llama-3.1-8B`. */
export function splitModelId(id: string): { provider: string; name: string } {
  const slash = id.indexOf('/')
  return { provider: id.slice(0, slash), name: id.slice(slash + 1) }
}

export function whyUnusable(model: string, providers: string[]): string | undefined {
  const { provider } = splitModelId(model)
  if (model === CALLER || providers.includes(provider)) return undefined
  return `The model ${quote(model)} needs the provider ${quote(provider)}, which is not configured.${suggest(provider, providers)}`
}
