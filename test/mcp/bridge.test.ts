// Stepgate as an MCP server, for real clients of both generations.
import { execFile } from 'node:child_process'
import { readFileSync } from 'node:fs'
import { promisify } from 'node:util'
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/client'
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio'
import { SSEClientTransport } from '@modelcontextprotocol/sdk/client/sse.js'
import { StdioClientTransport as OlderStdioTransport } from '@modelcontextprotocol/sdk/client/stdio.js'
import { StreamableHTTPClientTransport as OlderHttpTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js'
import { encode } from 'gpt-tokenizer/encoding/o200k_base'
import t, { type Test } from 'tap'
import { packagePath } from '#src/kernel/package.js'
import { whatNext } from '#src/mcp/guidance.js'
import { freshId, refusalOf } from '../support/api.js'
import { bareEnvironment, MAIN, plainNode } from '../support/process.js'
import { startService } from '../support/service.js'
import { ask, loopOver, stepOf, value } from '../support/steps.js'
import { gateway, startWorld } from '../support/world.js'
import { type AnyClient, current, documented, older, overHttp, type Result, stdioOf, use } from './clients.js'

const world = await startWorld(t)
const api = await startService(t, world.settings)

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

t.test('a tool that can run steps or other tools says that it may destroy', async (t) => {
  const running = `execute_workflow execute_prompt fork_execution resume_execution send_signal complete_task
    call_tool chat cancel_execution delete_gate`.split(/\s+/)
  const service = await startService(t, {
    mcp: { tools: [...running, 'pause_execution', 'get_execution', 'register_gate'] },
  })
  await service.addWorkflow([value('a', 1)], { tool: { name: 'own_tool' } })
  const { tools } = await (await overHttp(t, service.url)).listTools()
  t.strictSame(
    tools.filter(({ annotations }) => annotations?.destructiveHint !== false).map(({ name }) => name),
    [...running, 'own_tool'],
  )
})

t.test('bad arguments are a result that says how to mend them', async (t) => {
  const client = await overHttp(t, api.url)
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
  const client = await overHttp(t, api.url)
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

t.test('a result that is too large for the reply is pointed to', async (t) => {
  const resultUrl = `${api.url}/executions/one/result`
  const execution = { ...(await api.run([value('a', 1)])), finalResult: null, resultUrl }
  t.match(whatNext(execution), `give the user ${resultUrl}`)
})

t.test("a loop's items are told apart in what to do next", async (t) => {
  const execution = await api.run([loopOver('lines', ['a', 'b'], stepOf('prompt', '', { prompt: '{{ item }}' }))])
  t.strictSame(whatNext(execution).match(/(?<=the step ")[^"]+/g), ['lines/0', 'lines/1'])
})

t.test('registered prompts are prompts, with typed arguments', async (t) => {
  const name = await api.addPrompt({
    system: 'Count.',
    template: '{{ n | plus: 1 }} {{ word }}',
    arguments: [{ name: 'n', type: 'integer', required: true }, { name: 'word' }],
  })
  const client = await overHttp(t, api.url)
  t.strictSame((await client.listPrompts()).prompts.find((prompt) => prompt.name === name)?.arguments, [
    { name: 'n', required: true },
    { name: 'word', required: false },
  ])
  t.match((await client.getPrompt({ name, arguments: { n: '1', word: '007' } })).messages, [
    { content: { text: 'Count.' } },
    { content: { text: '2 007' } },
  ])
  await t.rejects(client.getPrompt({ name, arguments: { n: '' } }), /"n" is required/, 'an empty field gives no value')
})
