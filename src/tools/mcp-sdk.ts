// Where the MCP SDK would change or refuse what a server sends. It has no options for these, so two of them reach
// for its private members, and test/values/tools.test.ts fails if an upgrade moves one.
import type { Client } from '@modelcontextprotocol/client'
import type { StdioClientTransport } from '@modelcontextprotocol/client/stdio'
import type { Response as Reply } from 'undici'
import { ExactLines, exactStream } from '../text/exact-lines.js'

/** The SDK checks a result against its `outputSchema` only once the tools have been listed. Gates check results. */
export function skipOutputChecks(client: Client): void {
  Object.assign(client, { _compileOutputValidator: () => undefined })
}

/** Quotes long integers before the SDK parses a line. */
export function readExactly(transport: StdioClientTransport, maxBytes: number): void {
  const buffer = Reflect.get(transport, '_readBuffer') as { append: (chunk: Buffer) => void }
  const append = buffer.append.bind(buffer)
  const lines = new ExactLines(maxBytes)
  buffer.append = (chunk) => append(lines.push(chunk))
}

/** Quotes long integers before the SDK parses a JSON body or an event. */
export function exactReply(reply: Reply, maxBytes: number): Reply | Response {
  const { ok, body, status, statusText, headers } = reply
  if (!ok || !body) return reply
  const exact = (body as ReadableStream<Uint8Array>).pipeThrough(exactStream(maxBytes))
  return new Response(exact, { status, statusText, headers: [...headers] })
}
