// An MCP server without the SDK, so that a result is on the wire exactly as a test wrote it: the tool `echo` gives
// the JSON text in its argument `result`. With the word `stdio` it serves on stdio.
import { createInterface } from 'node:readline'

const INPUT = '{"type":"object","properties":{"id":{"type":"integer","maximum":9223372036854775807}}}'
const OUTPUT = '{"type":"object","properties":{"at":{"type":"string","format":"date-time"}}}'
const RESULTS = {
  initialize: ({ protocolVersion }) =>
    JSON.stringify({ protocolVersion, capabilities: { tools: {} }, serverInfo: { name: 'echo', version: '1' } }),
  'tools/list': () =>
    `{"tools":[{"name":"echo","inputSchema":${INPUT},"outputSchema":${OUTPUT}},{"name":"odd","inputSchema":${INPUT},"outputSchema":{"type":"object","$ref":"#/nowhere"}}]}`,
  'tools/call': (params) => params.arguments.result,
}

/** Nothing for a notification. */
export function replyTo(line) {
  const { id, method, params } = JSON.parse(line)
  if (id === undefined) return undefined
  const outcome = RESULTS[method]
    ? `"result":${RESULTS[method](params)}`
    : '"error":{"code":-32601,"message":"No such method"}'
  return `{"jsonrpc":"2.0","id":${JSON.stringify(id)},${outcome}}`
}

if (process.argv.includes('stdio'))
  createInterface(process.stdin).on('line', (line) => process.stdout.write(`${replyTo(line) ?? ''}\n`))
