// An MCP server on stdio whose tools misbehave on request. `note` appends to the file named by NOTES,
// and never answers the text in HANGS_ON, or with `hangsOnce` a text that is new.
import { appendFileSync, existsSync, readFileSync } from 'node:fs'
import { Server } from '@modelcontextprotocol/server'
import { serveStdio } from '@modelcontextprotocol/server/stdio'

const say = (text) => ({ content: [{ type: 'text', text }] })
const TOOLS = {
  note({ text, hangsOnce }) {
    const { NOTES = '' } = process.env
    const hangs = hangsOnce && !(existsSync(NOTES) && readFileSync(NOTES, 'utf8').split('\n').includes(text))
    if (NOTES) appendFileSync(NOTES, `${text}\n`)
    return hangs || text === process.env.HANGS_ON ? new Promise(() => {}) : say(text)
  },
  pid: () => ({ ...say('see the structure'), structuredContent: { pid: process.pid } }),
  refuse: () => ({ ...say(`No entry with ${process.env.API_TOKEN}`), isError: true }),
  hang: () => new Promise(() => {}),
  noisy() {
    process.stdout.write('warming up…\n{"half":\n')
    return say('heard')
  },
  flood: () => say('x'.repeat(50_000_000)),
  die() {
    process.stderr.write('out of cheese\n', () => process.exit(1))
    return new Promise(() => {})
  },
  [`odd.name/${'long'.repeat(20)}`]: () => say('odd'),
}

serveStdio(() => {
  const server = new Server({ name: 'test-tools', version: '1.0.0' }, { capabilities: { tools: {} } })
  const names = Object.keys(TOOLS)
  server.setRequestHandler('tools/list', ({ params }) => {
    const start = Number(params?.cursor ?? 0)
    const tools = names.slice(start, start + 3).map((name) => ({ name, inputSchema: { type: 'object' } }))
    return { tools, nextCursor: start + 3 < names.length ? String(start + 3) : undefined }
  })
  server.setRequestHandler('tools/call', ({ params }) => TOOLS[params.name](params.arguments))
  return server
})
process.stdin.on('end', () => process.exit())
