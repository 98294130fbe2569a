// The API and MCP through nginx, under a path prefix that it strips.
import {
  Client,
  discoverOAuthProtectedResourceMetadata,
  extractWWWAuthenticateParams,
  StreamableHTTPClientTransport,
} from '@modelcontextprotocol/client'
import { Client as OlderClient } from '@modelcontextprotocol/sdk/client/index.js'
import { SSEClientTransport } from '@modelcontextprotocol/sdk/client/sse.js'
import t from 'tap'
import { DEFAULT_LIMITS } from '#src/kernel/limits.js'
import { Api, dataOf, freshId, refusalOf } from '../support/api.js'
import { startBehindNginx } from '../support/nginx.js'
import { approve, ask, value, YES } from '../support/steps.js'
import { gateway, startWorld } from '../support/world.js'

const KEY = 'key-of-the-operator'
const headers = { authorization: `Bearer ${KEY}` }
const world = await startWorld(t)
const url = await startBehindNginx(t, { ...world.settings, auth: { keys: [{ name: 'ops', key: KEY, role: 'admin' }] } })
const api = new Api(url, headers)

// In both stream tests the execution goes on only once an event has arrived, so one that is held back hangs them.
t.test("an execution's events arrive as they happen", async (t) => {
  const executionId = await api.start(await api.addWorkflow([approve('first'), approve('second')]))
  const types: unknown[] = []
  for await (const { envelope } of api.stream(`/executions/${executionId}/events`)) {
    types.push(envelope.data.type)
    if (envelope.data.type === 'task.created') await api.answer((await api.peek(executionId)).tasks[0], YES)
  }
  t.equal(types.at(-1), 'execution.completed')
})

t.test('/events says that it is connected, and then what happens', async (t) => {
  const { body } = await fetch(`${url}/events`, { headers: { ...headers, accept: 'text/event-stream' } })
  const { executionId } = await api.run([approve('only')])
  let received = ''
  for await (const text of body?.pipeThrough(new TextDecoderStream()) ?? []) {
    received += text
    if (received.includes('"task.created"')) break
  }
  t.match(received, new RegExp(`^data: (?=.*"task.created").*"${executionId}"`, 'm'))
})

t.test('?wait= holds the reply until the model has answered', async (t) => {
  const answer = gateway<string>()
  const model = world.actor(() => answer.opened)
  const waiting = api.run([ask('write', model, 'Write.')])
  await model.visited()
  answer.open('Written.')
  t.hasStrict(await waiting, { status: 'completed', finalResult: { write: 'Written.' } })
})

t.test('large bodies get through, and links lead back through the gateway', async (t) => {
  const text = 'x'.repeat(3_000_000)
  const { stepResults } = await api.run([value('big', '{{ text }}{{ text }}'), value('less', '{{ text }}')], { text })
  const link = stepResults.big?.resultUrl ?? ''
  t.equal(link.slice(0, url.length), url)
  t.ok(dataOf(await new Api('', headers).get(link)).result === text + text)
  t.match(refusalOf(await api.post('/workflows', ' '.repeat(DEFAULT_LIMITS.bodyBytes + 1))), /^413 .*limits.bodyBytes/)
})

const WHO = { name: 'test', version: '1.0.0' }
const CLIENTS: Record<string, (requestInit: RequestInit) => Promise<Client | OlderClient>> = {
  async '/mcp'(requestInit) {
    const client = new Client(WHO, { versionNegotiation: { mode: 'auto' } })
    await client.connect(new StreamableHTTPClientTransport(new URL(`${url}/mcp`), { requestInit }))
    return client
  },
  async '/sse'(requestInit) {
    const client = new OlderClient(WHO)
    await client.connect(new SSEClientTransport(new URL(`${url}/sse`), { requestInit }))
    return client
  },
}

for (const [path, connect] of Object.entries(CLIENTS)) {
  t.test(`an MCP client runs a workflow over ${path}, if it has a key`, async (t) => {
    await t.rejects(connect({}), { message: /401|UNAUTHORIZED/i })
    const name = freshId('greet')
    await api.addWorkflow([value('greeting', 'Hello, {{ who }}.')], {
      tool: { name },
      inputSchema: { type: 'object', properties: { who: { type: 'string' } } },
    })
    const client = await connect({ headers })
    t.teardown(() => client.close())
    t.ok((await client.listTools()).tools.some((tool) => tool.name === name))
    t.hasStrict(await client.callTool({ name, arguments: { who: 'Ann' } }), {
      structuredContent: { data: { finalResult: { greeting: 'Hello, Ann.' } } },
    })
  })
}

t.test("a client finds the identity provider, from the 401 and at the RFC's own place", async (t) => {
  const issuer = 'https://login.example'
  const jwt = { jwksUrl: `${world.url}/unused`, issuer, audience: 'stepgate' }
  const resource = `${await startBehindNginx(t, { auth: { jwt } })}/mcp`
  const { resourceMetadataUrl } = extractWWWAuthenticateParams(await fetch(resource, { method: 'POST' }))
  t.ok(resourceMetadataUrl)
  for (const options of [{ resourceMetadataUrl }, {}])
    t.hasStrict(await discoverOAuthProtectedResourceMetadata(resource, options), {
      resource,
      authorization_servers: [issuer],
    })
})
