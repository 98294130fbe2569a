// Stepgate as an MCP server, for real clients of both generations.
import { execFile } from 'node:child_process'
import { readFileSync } from 'node:fs'
import { promisify } from 'node:util'
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client'
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio'
import { Client as OlderClient } from '@modelcontextprotocol/sdk/client/index.js'
import { SSEClientTransport } from '@modelcontextprotocol/sdk/client/sse.js'
import { StdioClientTransport as OlderStdioTransport } from '@modelcontextprotocol/sdk/client/stdio.js'
import { StreamableHTTPClientTransport as OlderHttpTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js'
import { ToolListChangedNotificationSchema } from '@modelcontextprotocol/sdk/types.js'
import { encode } from 'gpt-tokenizer/encoding/o200k_base'
import t, { type Test } from 'tap'
import type { Execution } from '#src/executions/schema.js'
import { packagePath } from '#src/kernel/package.js'
import { whatNext } from '#src/mcp/guidance.js'
import { portable } from '#src/mcp/schemas.js'
import { Api, dataOf, freshId, type Json, refusalOf } from '../support/api.js'
import { whyUndocumented } from '../support/contract.js'
import { bareEnvironment, MAIN, plainNode } from '../support/process.js'
import { startService, writeConfiguration } from '../support/service.js'
import { approve, ask, call, loopOver, says, stepOf, value, YES } from '../support/steps.js'
import { nodeServer } from '../support/tools.js'
import { gateway, silence, startWorld } from '../support/world.js'

const world = await startWorld(t)
const api = await startService(t, world.settings)
const WHO = { name: 'test', version: '1.0.0' }
const stdioOf = (configPath: string) => ({
  ...nodeServer('dist/main.js', 'mcp', '--config', configPath),
  stderr: 'ignore' as const,
})

interface Result {
  isError?: boolean
  content: { text: string }[]
  structuredContent: { data: Execution; error?: { code: string; message: string } }
}
type AnyClient = Client | OlderClient

/** Holds a tool's response envelope against the OpenAPI document. */
function documented(result: unknown): Result {
  const why = whyUndocumented((result as { structuredContent: Json }).structuredContent)
  if (why) throw new Error(why)
  return result as Result
}

async function use(client: AnyClient, name: string, input: Json = {}): Promise<Result> {
  return documented(await client.callTool({ name, arguments: input }))
}

async function current(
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

async function older(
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

const overHttp = (t: Test, url = api.url): Promise<Client> =>
  current(t, new StreamableHTTPClientTransport(new URL(`${url}/mcp`)))

const CLIENTS: Record<string, (t: Test, onChanged: () => void) => Promise<AnyClient>> = {
  'the current client over HTTP': (t, onChanged) =>
    current(t, new StreamableHTTPClientTransport(new URL(`${api.url}/mcp`)), onChanged),
  'the current client over stdio': (t, onChanged) =>
    current(t, new StdioClientTransport(stdioOf(api.configPath)), onChanged),
  'the 1.x client over HTTP': (t, onChanged) => older(t, new OlderHttpTransport(new URL(`${api.url}/mcp`)), onChanged),
  'the 1.x client over SSE': (t, onChanged) => older(t, new SSEClientTransport(new URL(`${api.url}/sse`)), onChanged),
  'the 1.x client over stdio': (t, onChanged) => older(t, new OlderStdioTransport(stdioOf(api.configPath)), onChanged),
}

for (const [name, connect] of Object.entries(CLIENTS)) {
  t.test(`${name} writes an answer, is held to the gate, and hears of a new tool`, async (t) => {
    const changed = gateway()
    const client = await connect(t, changed.open)
    const first = await use(client, 'execute_workflow', { workflowId: 'product-blurb' })
    t.match(first.content[1]?.text, /Write the answer .* call complete_task with taskId "task-[^]*Write a short blurb/)
    const answer = (from: Result, result: string) =>
      use(client, 'complete_task', { taskId: from.structuredContent.data.tasks[0]?.taskId, result })
    const second = await answer(first, 'The best ever!')
    t.match(second.content[1]?.text, /was turned down[^]*"warranty"/)
    const last = await answer(second, 'A steel kettle that boils fast, with a two-year warranty.')
    t.strictSame(
      [last.structuredContent.data.status, JSON.parse(last.content[0]?.text ?? '')],
      ['completed', last.structuredContent],
    )

    const tool = { name: freshId('greet') }
    await api.addWorkflow([value('a', 'Hello, {{ who }}')], { tool, result: '{{ previous }}' })
    await changed.opened
    t.equal((await use(client, tool.name, { who: 'you' })).content[0]?.text, 'Hello, you')
    await t.rejects(use(client, 'list_gatse'), /Did you mean "list_gates"/)
  })
}

t.test("the Inspector's command line calls a tool over each transport", async (t) => {
  const inspector = packagePath('node_modules/@modelcontextprotocol/inspector/clients/launcher/build/index.js')
  const targets = {
    http: [`${api.url}/mcp`],
    sse: [`${api.url}/sse`],
    stdio: [process.execPath, MAIN, 'mcp', '-e', `STEPGATE_CONFIG=${api.configPath}`],
  }
  for (const [transport, target] of Object.entries(targets)) {
    const words = [
      inspector,
      '--cli',
      ...target,
      '--transport',
      transport,
      '--method',
      'tools/call',
      '--tool-name',
      'get_workflow',
      '--tool-arg',
      'workflowId=product-blurb',
    ]
    const { stdout } = await promisify(execFile)('sh', plainNode(words), { env: bareEnvironment() })
    t.hasStrict(documented(JSON.parse(stdout)), { structuredContent: { data: { id: 'product-blurb' } } }, transport)
  }
})

t.test('the default list is short, in a form that real clients accept', async (t) => {
  const { tools } = await (await overHttp(t, (await startService(t)).url)).listTools()
  const text = JSON.stringify(tools)
  t.comment(`${tools.length} tools, ${encode(text).length} tokens`)
  t.strictSame(
    [tools.length, encode(text).length < 6000, /"(?:\$ref|oneOf|anyOf|allOf)"/.test(text)],
    [19, true, false],
  )
  const [listed = ''] = /^- `create_workflow`[^]*?\n\n/m.exec(readFileSync(packagePath('docs/mcp.md'), 'utf8')) ?? []
  t.strictSame(listed.match(/\w+/g)?.toSorted(), tools.map(({ name }) => name).toSorted(), 'as the manual lists them')
  t.match(text, 'for_each {items*, step*, as, concurrency, maxFailures}')
  t.hasStrict(
    tools.find(({ name }) => name === 'execute_workflow'),
    {
      inputSchema: { required: ['workflowId'], properties: { wait: {}, inputs: {} } },
      annotations: { readOnlyHint: false },
    },
  )
})

t.test('bad arguments are a result that says how to mend them', async (t) => {
  const client = await overHttp(t)
  t.match(await use(client, 'execute_workflow', { workflowId: 'product-blurb', input: {} }), {
    isError: true,
    content: [{ text: /Did you mean \\"inputs\\"/ }],
  })
  t.match(await use(client, 'list_gates', { per_page: '2' }), {
    isError: true,
    structuredContent: { error: { code: 'VALIDATION_FAILED' } },
  })
})

t.test("a workflow's tool has its inputs, a name of its own, and reports progress", async (t) => {
  const answer = gateway<string>()
  const inputSchema = {
    $defs: { names: { type: 'array' } },
    properties: { who: { $ref: '#/$defs/names' } },
    anyOf: [{ required: ['who'] }],
  }
  await api.addWorkflow(
    [
      ask(
        'slow',
        world.actor(() => answer.opened),
        'Hi',
      ),
    ],
    { inputSchema, tool: { name: 'slow_one', description: 'Slow.' } },
  )
  for (const name of ['slow_one', 'list_gates'])
    t.match(refusalOf(await api.tryWorkflow([value('a', 1)], { tool: { name } })), /tool\/name .*already/)
  const client = await overHttp(t)
  t.strictSame((await client.listTools()).tools.find(({ name }) => name === 'slow_one')?.inputSchema, {
    type: 'object',
    properties: { who: { type: 'array', items: {} } },
  })
  const reports: unknown[] = []
  const { content } = documented(
    await client.callTool(
      { name: 'slow_one', arguments: { who: [] } },
      { onprogress: ({ message }) => (reports.push(message), answer.open('done')) },
    ),
  )
  t.strictSame([reports[0], content], ['0 of 1 steps done; at slow', [{ type: 'text', text: '{"slow":"done"}' }]])
})

t.test("the inputs in a schema's branches are a tool's arguments too", async (t) => {
  const inputSchema = {
    $defs: { base: { allOf: [{ properties: { who: { type: 'string' } }, required: ['who'] }] } },
    allOf: [{ $ref: '#/$defs/base' }],
    oneOf: [{ properties: { tags: { type: ['array', 'null'] } }, required: ['tags'] }, { required: ['note'] }],
    properties: { note: { type: 'string' } },
  }
  t.strictSame(portable(inputSchema), {
    type: 'object',
    properties: { who: { type: 'string' }, tags: { type: ['array', 'null'], items: {} }, note: { type: 'string' } },
    required: ['who'],
  })
})

t.test('a result that is too large for the reply is pointed to', async (t) => {
  const resultUrl = `${api.url}/executions/one/result`
  const execution = { ...(await api.run([value('a', 1)])), finalResult: null, resultUrl }
  t.match(whatNext(execution), `give the user ${resultUrl}`)
})

t.test('registered prompts are prompts, with typed arguments', async (t) => {
  const name = await api.addPrompt({
    system: 'Count.',
    template: '{{ n | plus: 1 }} {{ word }}',
    arguments: [{ name: 'n', type: 'integer', required: true }, { name: 'word' }],
  })
  const client = await overHttp(t)
  t.strictSame((await client.listPrompts()).prompts.find((prompt) => prompt.name === name)?.arguments, [
    { name: 'n', required: true },
    { name: 'word', required: false },
  ])
  t.match((await client.getPrompt({ name, arguments: { n: '1', word: '007' } })).messages, [
    { content: { text: 'Count.' } },
    { content: { text: '2 007' } },
  ])
  await t.rejects(client.getPrompt({ name }), /"n" is required/)
})

for (const trusted of [false, true]) {
  t.test(`what would wave a model through is ${trusted ? 'allowed once it is trusted' : 'forbidden'}`, async (t) => {
    const tools = [
      'complete_task',
      'execute_workflow',
      'resume_execution',
      'fork_execution',
      'register_gate',
      'replace_gate',
      'delete_gate',
      'create_workflow',
    ]
    const service = await startService(t, { ...world.settings, mcp: { trusted, tools } })
    const client = await overHttp(t, service.url)
    const gateId = await service.addGate([says('tea')], { failureAction: 'escalate' })
    const frugal = await service.addWorkflow([ask('a', world.actor(), 'A')], { budget: { maxTokens: 10 } })
    const plain = await service.addWorkflow([value('a', 1)])
    await service.addWorkflow([value('a', 1, { gates: ['not-yet'] })])
    const gate = (id: string): Json => ({ definition: { id, version: freshId('v'), requirements: [says('anything')] } })
    const flow = (step: Json, more?: Json): Json => ({ definition: { id: freshId('flow'), steps: [step], ...more } })
    const risky: [string, Json][] = [
      ['complete_task', { taskId: (await service.run([approve('a')])).tasks[0]?.taskId, ...YES }],
      ['complete_task', { taskId: (await service.run([value('a', 1, { gates: [gateId] })])).tasks[0]?.taskId, ...YES }],
      ['execute_workflow', { workflowId: plain, executionOptions: { gateValidation: false } }],
      ['execute_workflow', { workflowId: frugal, executionOptions: { budget: { maxTokens: 11 } } }],
      ['resume_execution', { executionId: (await service.execute(frugal)).executionId, budget: { maxTokens: 11 } }],
      [
        'fork_execution',
        { executionId: (await service.execute(plain, { executionOptions: { gateValidation: false } })).executionId },
      ],
      ['register_gate', gate(gateId)],
      ['register_gate', gate('not-yet')],
      ['replace_gate', { gateId, ...gate(gateId) }],
      ['delete_gate', { gateId }],
      ['create_workflow', flow(loopOver('all', [], call('', world.actor())))],
      ['create_workflow', flow(stepOf('tool', 'a', { server: 'kit', tool: 'x' }))],
      ['create_workflow', flow(stepOf('prompt', 'a', { prompt: 'x' }), { defaults: { tools: ['kit'] } })],
    ]
    for (const [name, input] of risky)
      t.equal((await use(client, name, input)).structuredContent.error?.code, trusted ? undefined : 'FORBIDDEN', name)
    const own = gate('not')
    const harmless: [string, Json][] = [
      ['register_gate', own],
      ['register_gate', own],
      ['execute_workflow', { workflowId: frugal, executionOptions: { budget: { maxTokens: 9 } } }],
    ]
    for (const [name, input] of harmless) t.equal((await use(client, name, input)).isError, false, name)
  })
}

t.test("when the owner's client quits, another takes over, and the executions go on unasked", async (t) => {
  const configPath = writeConfiguration(world.settings)
  const ownerTransport = new OlderStdioTransport(stdioOf(configPath))
  const owner = await older(t, ownerTransport)
  const other = await older(t, new OlderStdioTransport(stdioOf(configPath)))
  const model = world.actor(silence, 'done')
  await use(owner, 'create_workflow', { definition: { id: 'long', steps: [ask('a', model, 'A'), approve('ok')] } })
  const { executionId } = (await use(other, 'execute_workflow', { workflowId: 'long', wait: 0 })).structuredContent.data
  await model.visited()
  process.kill(ownerTransport.pid ?? NaN, 'SIGKILL')
  await model.visited(2)
  const waiting = await use(other, 'get_execution', { executionId, wait: 20_000 })
  const [task] = waiting.structuredContent.data.tasks
  t.match(waiting.content[1]?.text, `Show the user ${task?.url}`)
  t.equal(dataOf(await new Api(new URL(task?.url ?? '').origin).tryAnswer(task, YES)).status, 'completed')
})
