// What the configuration adds to each request: a provider's `headers` and `query`, and a model's `extraBody`.
import { isObject, type JsonObject, own } from '../kernel/json.js'
import type { Provider } from './schema.js'

/** Without a key the packages would look in the environment, where a key for another server may be. */
export const NO_KEY = 'none'
const KEY_HEADERS = ['authorization', 'x-api-key', 'x-goog-api-key']

export function urlFor({ query = {} }: Provider, address: string | URL): URL {
  const url = new URL(address)
  for (const [name, value] of Object.entries(query)) url.searchParams.set(name, value)
  return url
}

export function headersFor(
  { apiKey, headers, query }: Provider,
  usual: Record<string, string>,
): Record<string, string> {
  // Azure and Vertex refuse `NO_KEY`, even beside a good credential in another place.
  const hasOtherCredential = !apiKey?.trim() && (headers ?? query) !== undefined
  const kept = Object.entries(usual).filter(
    ([name]) => !(hasOtherCredential && KEY_HEADERS.includes(name.toLowerCase())),
  )
  const all = [...kept, ...Object.entries(headers ?? {})]
  return Object.fromEntries(all.map(([name, value]) => [name.toLowerCase(), value.trim()]))
}

/** As a JSON Merge Patch (RFC 7396): objects are merged, null removes a key, and anything else replaces. */
export function withExtra(body: JsonObject, extra?: JsonObject): JsonObject {
  if (!extra) return body
  const merged = new Map(Object.entries(body))
  for (const [key, value] of Object.entries(extra)) {
    const old = own(body, key)
    if (value === null) merged.delete(key)
    else merged.set(key, isObject(value) ? withExtra(isObject(old) ? old : {}, value) : value)
  }
  return Object.fromEntries(merged)
}
