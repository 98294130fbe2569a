// The official SDK's clients, of both generations.
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client'
import { Client as OlderClient } from '@modelcontextprotocol/sdk/client/index.js'
import { ToolListChangedNotificationSchema } from '@modelcontextprotocol/sdk/types.js'
import type { Test } from 'tap'
import type { Execution } from '#src/executions/schema.js'
import type { Json } from '../support/api.js'
import { whyUndocumented } from '../support/contract.js'
import { plainNode, QUICK_MAIN } from '../support/process.js'

const WHO = { name: 'test', version: '1.0.0' }
export const stdioOf = (configPath: string): { command: string; args: string[]; stderr: 'ignore' } => ({
  command: 'sh',
  args: plainNode([...QUICK_MAIN, 'mcp', '--config', configPath]),
  stderr: 'ignore',
})

export interface Result {
  isError?: boolean
  content: { text: string }[]
  structuredContent: { data: Execution; error?: { code: string; message: string } }
}
export type AnyClient = Client | OlderClient

/** Holds a tool's response envelope against the OpenAPI document. */
export function documented(result: unknown): Result {
  const why = whyUndocumented((result as { structuredContent: Json }).structuredContent)
  if (why) throw new Error(why)
  return result as Result
}

export async function use(client: AnyClient, name: string, input: Json = {}): Promise<Result> {
  return documented(await client.callTool({ name, arguments: input }))
}

export async function current(
  t: Test,
  transport: Parameters<Client['connect']>[0],
  onChanged = (): void => {},
): Promise<Client> {
  const client = new Client(WHO, {
    versionNegotiation: { mode: 'auto' },
    listChanged: { tools: { onChanged, debounceMs: 0 } },
  })
  t.teardown(() => client.close())
  await client.connect(transport)
  return client
}

export async function older(
  t: Test,
  transport: Parameters<OlderClient['connect']>[0],
  onChanged = (): void => {},
): Promise<OlderClient> {
  const client = new OlderClient(WHO)
  client.setNotificationHandler(ToolListChangedNotificationSchema, onChanged)
  t.teardown(() => client.close())
  await client.connect(transport)
  return client
}

export const overHttp = (t: Test, url: string): Promise<Client> =>
  current(t, new StreamableHTTPClientTransport(new URL(`${url}/mcp`)))
