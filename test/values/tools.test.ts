// What becomes of a tool's result, over each transport.
import t from 'tap'
import { packagePath } from '#src/kernel/package.js'
import type { Tool } from '#src/tools/schema.js'
import type { Json } from '../support/api.js'
import { startService } from '../support/service.js'
import { ask, endOf, resultsOf, stepOf } from '../support/steps.js'
import { nodeServer, TOOL_TOKEN } from '../support/tools.js'
import { sending, startWire } from '../support/wire.js'
import { startWorld } from '../support/world.js'

const ECHO = 'test/support/echo-tools.mjs'
const { replyTo } = (await import(packagePath(ECHO))) as { replyTo: (line: string) => string | undefined }

async function remoteServer(type: string, frame: (reply: string) => string): Promise<Json> {
  const wire = await startWire(t)
  wire.answers((response, bytes) => {
    if (bytes.length === 0) return response.writeHead(405).end()
    const reply = replyTo(String(bytes))
    return reply === undefined ? response.writeHead(202).end() : sending(type, frame(reply))(response, bytes)
  })
  return { url: wire.url }
}

const world = await startWorld(t)
const mcpServers = {
  stdio: { ...nodeServer(ECHO, 'stdio'), env: { API_TOKEN: TOOL_TOKEN } },
  json: await remoteServer('application/json', (reply) => reply),
  events: await remoteServer('text/event-stream', (reply) => `id: 1234567890123456789\r\ndata: ${reply}\r\n\r\n`),
}
const api = await startService(t, { ...world.settings, mcpServers })

async function echo(result: Json | string, server = 'stdio', tool = 'echo'): Promise<unknown> {
  const step = stepOf('tool', 'a', { server, tool, arguments: { result: '{{ text }}' } })
  const execution = await api.run([step], { text: typeof result === 'string' ? result : JSON.stringify(result) })
  return resultsOf(execution).a ?? endOf(execution)
}

const image = { type: 'image', mimeType: 'image/png', data: 'iVBORw==' }
const IMAGE_URL = 'data:image/png;base64,iVBORw=='
const link = { type: 'resource_link', name: 'Report', uri: 'file:///report.pdf' }
const text = { type: 'text', text: 'Here' }

t.test('a result is the same before and after the tools were listed', async (t) => {
  const zoneless = { content: [], structuredContent: { at: '2030-03-04T10:00:00' } }
  for (const when of ['before', 'after']) {
    for (const server of Object.keys(mcpServers))
      t.strictSame(
        [await echo(zoneless, server), await echo({ content: [text] }, server), await echo(zoneless, server, 'odd')],
        [zoneless.structuredContent, 'Here', zoneless.structuredContent],
        `${server}, ${when}`,
      )
    t.equal((await api.list('/tools')).length, 6)
  }
})

t.test("a long whole number keeps its digits, and a schema's bound stays a number", async (t) => {
  const result = '{"content":[],"structuredContent":{"id":1234567890123456789,"é":"a 1234567890123456789","big":1e20}}'
  for (const server of Object.keys(mcpServers)) {
    t.strictSame(
      await echo(result, server),
      { id: '1234567890123456789', é: 'a 1234567890123456789', big: 1e20 },
      server,
    )
  }
  const bounds = (await api.list<Tool>('/tools')).map(({ inputSchema }) => inputSchema.properties)
  t.strictSame(bounds, Array(6).fill({ id: { type: 'integer', maximum: 2 ** 63 } }))
})

t.test('a file becomes a data URL, and no part is lost', async (t) => {
  const audio = { type: 'audio', mimeType: 'audio/wav', data: 'UklGRg==' }
  const blob = { type: 'resource', resource: { uri: 'file:///a', blob: btoa(`\xff${TOOL_TOKEN}`) } }
  t.equal(await echo({ content: [image] }), IMAGE_URL)
  t.equal(await echo({ content: [blob] }), `data:application/octet-stream;base64,${btoa('\xff[redacted]')}`)
  t.equal(await echo({ content: [text, audio, link] }), `Here\ndata:audio/wav;base64,UklGRg==\n${link.uri}`)
  t.strictSame(await echo({ content: [text, image, link], structuredContent: { n: 1 } }), {
    n: 1,
    _attachments: [IMAGE_URL, link.uri],
  })
  t.strictSame(await echo({ content: [link], structuredContent: { _attachments: 1 } }), {
    result: { _attachments: 1 },
    _attachments: [link.uri],
  })
  t.match(await echo({ content: [image, text], isError: true }), /failed: \[image\/png, 4 bytes\]\nHere$/)
})

t.test('a model is told of a file, and spared its base64', async (t) => {
  const result = JSON.stringify({ content: [image, link] })
  const model = world.actor({ text: '', toolCalls: [['stdio__echo', { result }]] }, 'Done.')
  await api.run([ask('a', model, 'Go.', {}, { tools: ['stdio'] })])
  t.equal(model.visits[1]?.messages.find(({ role }) => role === 'tool')?.content, `[image/png, 4 bytes]\n${link.uri}`)
})
