import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client'
import type { Test } from 'tap'
import type { Operation } from '#src/kernel/operation.js'
import { Api, dataOf, type Json } from './api.js'

export const ADMIN_KEY = 'key-of-the-test-admin'
export const AUTH = { keys: [{ name: 'ops', key: ADMIN_KEY, role: 'admin' }] }

export const bearer = (credential: string): Record<string, string> => ({ authorization: `Bearer ${credential}` })
export const holding = ({ url }: Api, credential = ADMIN_KEY): Api => new Api(url, bearer(credential))

/** Makes a key, and gives a caller who holds it. */
export async function withKey(service: Api, grant: Json): Promise<Api & { key: string; keyId: string }> {
  const made = dataOf(await holding(service).post<{ key: string; keyId: string }>('/keys', { name: 'app', ...grant }))
  return Object.assign(holding(service, made.key), { key: made.key, keyId: made.keyId })
}

export async function mcpWith(t: Test, { url }: Api, credential: string): Promise<Client> {
  const client = new Client({ name: 'test', version: '1.0.0' })
  t.teardown(() => client.close())
  const options = { requestInit: { headers: bearer(credential) } }
  await client.connect(new StreamableHTTPClientTransport(new URL(`${url}/mcp`), options))
  return client
}

export function examplePath({ path, example }: Operation, params: Record<string, string> = {}): string {
  return path.replace(/\{(\w+)\}/g, (_whole, key: string) => params[key] ?? example.params?.[key] ?? '')
}
