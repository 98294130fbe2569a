// Stepgate as an MCP client: tool steps, a model's tool loop, and /tools.
import { LLMock } from '@copilotkit/aimock'
import t from 'tap'
import type { Attempt } from '#src/executions/attempt-schema.js'
import { createRedact } from '#src/tools/secrets.js'
import { dataOf, type Json, refusalOf } from '../support/api.js'
import { whyUndocumented } from '../support/contract.js'
import { startProcess } from '../support/process.js'
import { startService, writeFiles } from '../support/service.js'
import { ask, endOf, resultsOf, stepOf, value } from '../support/steps.js'
import { nodeServer, testTools } from '../support/tools.js'
import { type Line, silence, startWorld } from '../support/world.js'

const world = await startWorld(t)
const mock = new LLMock({ port: 0, host: '127.0.0.1' })
const mockUrl = await mock.start()
t.teardown(() => mock.stop())
const remote = await startService(t)
const kit = testTools()
const folder = writeFiles({ 'note.txt': '{{ secret }}' })
const mcpServers = {
  kit: kit.settings,
  everything: nodeServer('node_modules/@modelcontextprotocol/server-everything/dist/index.js'),
  files: nodeServer('node_modules/@modelcontextprotocol/server-filesystem/dist/index.js', folder),
  remote: { url: `${remote.url}/mcp` },
  absent: { command: 'no-such-program' },
}
const BASES = { openai: '/v1', anthropic: '/v1', gemini: '/v1beta' }
const providers = {
  ...world.settings.providers,
  ...Object.fromEntries(Object.entries(BASES).map(([type, base]) => [type, { type, baseUrl: mockUrl + base }])),
  raw: { type: 'gemini', baseUrl: world.url },
}
const api = await startService(t, { providers, mcpServers })

const using = (id: string, server: string, tool: string, input?: Json, config?: Json): Json =>
  stepOf('tool', id, { server, tool, arguments: input, ...config }, { retries: 0 })
const calling = (...toolCalls: [string, unknown][]): Line => ({ text: '', toolCalls })

t.test('tool steps use real servers over stdio and HTTP, and what they give stays data', async (t) => {
  const steps = [
    using('sum', 'everything', 'get-sum', { a: '{{ n }}', b: 2 }),
    using('gate', 'remote', 'list_gates', { per_page: 1 }),
    using('read', 'files', 'read_text_file', { path: `${folder}/note.txt` }),
    value('shown', 'Read: {{ previous.content }}'),
  ]
  const results = resultsOf(await api.run(steps, { n: 40, secret: 'leak' }))
  t.equal(whyUndocumented(results.gate as Json), undefined)
  t.match(results, {
    sum: /is 42/,
    gate: { type: 'paginated' },
    shown: /^Read: \{\{ secret \}\}$/,
  })
})

t.test('a server that misbehaves fails that call alone, by name', async (t) => {
  const run = (tool: string, config?: Json) => api.run([using('a', 'kit', tool, {}, config)])
  const pid = async (): Promise<unknown> => (resultsOf(await run('pid')).a as Json).pid
  const first = await pid()
  t.match(endOf(await run('refuse')), /^failed tool_error .*"kit" failed: No entry with \[redacted\]/)
  t.match(endOf(await run('hang', { timeout: 200 })), /^failed timeout .*"kit"/)
  t.match(endOf(await run('flood')), /^failed limit_exceeded .*"kit".*resultBytes/)
  t.strictSame([resultsOf(await run('noisy')), await pid()], [{ a: 'heard' }, first])
  t.match(endOf(await run('die')), /^failed network .*"kit".*out of cheese/)
  t.not(await pid(), first, 'it is started again')
  t.match(endOf(await api.run([using('a', 'absent', 'x')])), /^failed network .*"absent".*ENOENT/)
})

t.test("a remote server's refusal has the kind of its status", async (t) => {
  const kinds = { 401: 'auth', 403: 'auth', 404: 'bad_request', 429: 'rate_limit', 503: 'unavailable' }
  const refusing = Object.keys(kinds).map((status) => [
    `s${status}`,
    { url: world.url + world.actor({ status: Number(status) }).path },
  ])
  const service = await startService(t, { mcpServers: Object.fromEntries(refusing) })
  for (const [status, kind] of Object.entries(kinds))
    t.match(
      endOf(await service.run([using('a', `s${status}`, 'any')])),
      new RegExp(`^failed ${kind} .*answered ${status}`),
    )
})

t.test('a secret is blotted out of JSON wherever it stands, and the rest stays whole', async (t) => {
  const { parse } = createRedact([{ env: { DB_PASSWORD: '12345678', API_KEY: 'say "open" now' } }])
  t.strictSame(parse(JSON.stringify({ pin: 12_345_678, count: 3, 'of 12345678': ['I say "open" now', null] })), {
    pin: '[redacted]',
    count: 3,
    'of [redacted]': ['I [redacted]', null],
  })
})

t.test('a model gets only the tools that its step allows, and is told of each failure', async (t) => {
  const model = world.actor(
    calling(['kit__note', { text: 'one' }], ['kit__refuse', {}], ['kit__die', {}], ['kit__note', 'text']),
    { status: 503 },
    'Done.',
  )
  const { executionId, finalResult } = await api.run([
    ask('a', model, 'Go.', {}, { tools: ['kit/note', 'kit/refuse'] }),
  ])
  t.strictSame(
    [finalResult, kit.notes(), (model.visits[0]?.body.tools as unknown[] | undefined)?.length],
    [{ a: 'Done.' }, ['one'], 2],
    'a retry repeats no call',
  )
  t.match(model.visits[2]?.messages.slice(2), [
    { content: 'one' },
    { content: /No entry/ },
    { content: /no tool "kit__die"/ },
    { content: /one JSON object/ },
  ])
  const [attempt] = await api.list<Attempt>(`/executions/${executionId}/attempts`)
  t.hasStrict(
    attempt?.toolCalls.find(({ tool }) => tool === 'note'),
    { server: 'kit', arguments: { text: 'one' }, result: 'one', isError: false },
  )

  const endless = world.actor(calling(['kit__pid', {}]))
  t.match(
    endOf(await api.run([ask('a', endless, 'Go.', {}, { tools: ['kit'], maxToolRounds: 2 })])),
    /^failed limit_exceeded .*2 rounds/,
  )
  t.equal(endless.visits.length, 3)
  t.strictSame(
    (endless.visits[0]?.body.tools as { function: { name: string } }[] | undefined)?.filter(
      (tool) => !/^[\w-]{1,64}$/.test(tool.function.name),
    ),
    [],
  )
})

t.test('each wire format carries the loop, and Gemini gets its signature back', async (t) => {
  const toolCalls = [{ name: 'kit__noisy', arguments: '{}' }]
  // Gemini ends a turn of calls with STOP. The mock's default for it is a reason that Gemini does not have.
  mock.on({ userMessage: 'Go.', hasToolResult: false, model: 'gemini' }, { toolCalls, finishReason: 'stop' })
  mock.on({ userMessage: 'Go.', hasToolResult: false }, { toolCalls })
  mock.on({ toolResultContains: 'heard' }, { content: 'It was heard.' })
  for (const type of Object.keys(BASES))
    t.strictSame(
      (await api.run([stepOf('prompt', 'a', { model: `${type}/${type}`, prompt: 'Go.', tools: ['kit/noisy'] })]))
        .finalResult,
      { a: 'It was heard.' },
      type,
    )
  const saying = (part: Json): Line => ({
    wire: `data: ${JSON.stringify({ candidates: [{ content: { parts: [part] }, finishReason: 'STOP' }] })}\n\n`,
  })
  const gemini = world.actor(
    saying({ functionCall: { name: 'kit__pid', args: {} }, thoughtSignature: 'signed' }),
    saying({ text: 'Done.' }),
  )
  await api.run([stepOf('prompt', 'a', { model: `raw/${gemini.name}`, prompt: 'Go.', tools: ['kit/pid'] })])
  t.match(JSON.stringify(gemini.visits[1]?.body), '"thoughtSignature":"signed"')
})

t.test('after kill -9 no answered tool call is made again, and a clean stop ends the servers', async (t) => {
  const own = testTools()
  const service = await startProcess(t, { ...world.settings, mcpServers: { kit: own.settings } })
  const model = world.actor(calling(['kit__note', { text: 'once' }]), silence, 'Done.')
  const executionId = await service.start(
    await service.addWorkflow([ask('a', model, 'Go.', {}, { tools: ['kit'] }), using('b', 'kit', 'pid')]),
  )
  await model.visited(2)
  await service.crash()
  const { a, b } = resultsOf(await service.rested(executionId))
  t.strictSame([a, own.notes(), await service.kill('SIGTERM')], ['Done.', ['once'], 0])
  t.throws(() => process.kill(Number((b as Json).pid), 0), { code: 'ESRCH' })
})

t.test('/tools lists, calls and pings', async (t) => {
  const { data, meta } = await api.get<Json[]>('/tools?per_page=200')
  t.match([data.filter(({ server }) => server === 'kit').length, meta.warnings], [8, [/"absent"/]])
  t.strictSame(dataOf(await api.post('/tools/kit/noisy/call')), { result: 'heard' })
  t.match(await api.post('/tools/kit/refuse/call'), { status: 502, error: { retryable: false } })
  t.match(refusalOf(await api.post('/tools/files/read_text_flie/call')), /^404 .*Did you mean "files\/read_text_file"/)
  // `remote` speaks the revision that has no `ping`.
  for (const [server, status] of Object.entries({ files: 200, remote: 200, flies: 404 }))
    t.equal((await api.post(`/tools/${server}/ping`)).status, status, server)
})
