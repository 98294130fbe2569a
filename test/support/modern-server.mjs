// An MCP server on stdio that notes each of its starts in the file named by STARTS. With the word `reject` it speaks
// only revision 2026-07-28, and with `serve` the older ones too. Its tool `parent` gives the call's `traceparent`.
import { appendFileSync } from 'node:fs'
import { inputRequired, Server } from '@modelcontextprotocol/server'
import { serveStdio } from '@modelcontextprotocol/server/stdio'

const requestedSchema = { type: 'object', properties: { isSure: { type: 'boolean' } } }
const TOOLS = {
  parent: ({ traceparent = 'none' } = {}) => ({ content: [{ type: 'text', text: traceparent }] }),
  confirm: () =>
    inputRequired({ inputRequests: { sure: inputRequired.elicit({ message: 'Sure?', requestedSchema }) } }),
  die: () => process.exit(1),
}

if (process.env.STARTS) appendFileSync(process.env.STARTS, '.')
serveStdio(
  () => {
    const server = new Server({ name: 'modern', version: '1.0.0' }, { capabilities: { tools: {} } })
    const tools = Object.keys(TOOLS).map((name) => ({ name, inputSchema: { type: 'object' } }))
    server.setRequestHandler('tools/list', () => ({ tools }))
    server.setRequestHandler('tools/call', ({ params }, { mcpReq }) => TOOLS[params.name](mcpReq._meta))
    return server
  },
  { legacy: process.argv[2] },
)
process.stdin.on('end', () => process.exit())
