// The `traceparent` that providers, services and MCP servers are sent.
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio'
import { SSEClientTransport } from '@modelcontextprotocol/sdk/client/sse.js'
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js'
import t from 'tap'
import type { Execution } from '#src/executions/schema.js'
import { current, older, overHttp, stdioOf } from '../mcp/clients.js'
import { Api, type Json } from '../support/api.js'
import { startProcess } from '../support/process.js'
import { startRemoteTools } from '../support/remote-tools.js'
import { startService } from '../support/service.js'
import { exportingTo, spansIn } from '../support/spans.js'
import { ask, call, child, requirement, resultsOf, stepOf } from '../support/steps.js'
import { nodeServer } from '../support/tools.js'
import { type Actor, startWorld } from '../support/world.js'

const TRACE_ID = 'ab'.repeat(16)
const traceparent = `00-${TRACE_ID}-${'cd'.repeat(8)}-01`
const world = await startWorld(t)
const remote = await startRemoteTools(t, 'legacy')
const TYPES = ['openai', 'anthropic', 'gemini']
const refusing = world.actor({ status: 401 })
const settings = {
  ...world.settings,
  providers: {
    ...world.settings.providers,
    ...Object.fromEntries(TYPES.map((type) => [`my-${type}`, { type, baseUrl: world.url + refusing.path }])),
  },
  mcpServers: { remote: { url: remote.url }, local: nodeServer('test/support/modern-server.mjs', 'reject') },
}
const service = await startService(t, settings)

const parentsOf = ({ visits }: Actor): unknown[] => visits.map(({ headers }) => headers.traceparent)
const toolUser = (): Actor => world.actor({ text: '', toolCalls: [['remote__echo', {}]] }, 'Done.')
const newJudge = (): Actor => world.actor('{"reason":"Fine.","score":1}')
const judgedBy = ({ model }: Actor): Json => requirement('llm_judge', { rubric: 'Is it fine?', model })

/** Those of the remote server's lists and calls since the last time: from each header, and from each `_meta`. */
function takenByRemote(): unknown[][] {
  const taken = remote.taken.splice(0).filter(({ method }) => method.startsWith('tools/'))
  return [taken.map(({ headers }) => headers.traceparent), taken.map(({ params }) => params?._meta?.traceparent)]
}

/** Runs a workflow with every kind of call, and gives the `traceparent`s that each peer got. */
async function callEverything(api: Api): Promise<Record<string, unknown[]>> {
  const [model, judge, shop] = [toolUser(), newJudge(), world.actor({ status: 503 }, {})]
  const steps = [
    ask('a', model, 'Go.', { gates: [await api.addGate([judgedBy(judge)])] }, { tools: ['remote'] }),
    child('b', await api.addWorkflow([call('order', shop)])),
    stepOf('tool', 'c', { server: 'local', tool: 'parent' }),
  ]
  const workflowId = await api.addWorkflow(steps)
  const execution = await api.execute(workflowId, { executionOptions: { budget: { maxTokens: 100_000 } } })
  t.equal(execution.status, 'completed')
  const [headers = [], metas = []] = takenByRemote()
  t.strictSame(headers, metas)
  const local = [resultsOf(execution).c]
  return { model: parentsOf(model), judge: parentsOf(judge), shop: parentsOf(shop), remote: metas, local }
}

t.test("with tracing on, each call names its own span, in the caller's trace or in a new one", async (t) => {
  const receiver = world.actor({})
  const traced = await startProcess(t, settings, exportingTo(world, receiver))
  const runs = [await callEverything(new Api(traced.url, { traceparent })), await callEverything(traced)]
  for (const type of TYPES) await traced.run([stepOf('prompt', 'a', { model: `my-${type}/m`, prompt: 'Hi' })])
  const unsampled = world.actor({})
  await new Api(traced.url, { traceparent: traceparent.replace(/01$/, '00') }).run([call('a', unsampled)])
  await traced.kill('SIGTERM')

  const spans = spansIn(receiver)
  const spanOf = (sent: unknown) => spans.find(({ traceId, spanId }) => sent === `00-${traceId}-${spanId}-01`)
  const namesOf = (sent: unknown[] = []): unknown[] => sent.map((each) => spanOf(each)?.name.replace(/actor\d+/, 'm'))
  for (const sent of runs) {
    t.strictSame(Object.values(sent).map(namesOf), [
      ['chat m', 'chat m'],
      ['chat m'],
      ['POST shop', 'POST shop'],
      ['tools/list', 'chat m', 'execute_tool echo', 'tools/list', 'chat m'],
      ['execute_tool parent'],
    ])
    t.strictSame(
      sent.shop?.map((each) => spanOf(each)?.attributes['error.type']),
      ['unavailable', undefined],
    )
    t.equal(spanOf(sent.remote?.[2])?.attributes['gen_ai.tool.name'], 'echo')
    t.equal(spanOf(sent.local?.[0])?.attributes['gen_ai.tool.name'], 'parent')
  }
  const traceIds = runs.map((sent) => [
    ...new Set(Object.values(sent).flatMap((all) => all.map((each) => spanOf(each)?.traceId))),
  ])
  t.match(traceIds, [[TRACE_ID], [/^(?!abab)/]])
  t.equal(traceIds.flat().length, 2)
  t.strictSame(
    [runs[0]?.model?.[0], ...parentsOf(refusing)].map((each) => {
      const { attributes = {} } = spanOf(each) ?? {}
      return `${String(attributes['stepgate.provider'])} ${String(attributes['gen_ai.provider.name'])}`
    }),
    ['local openai-compatible', 'my-openai openai', 'my-anthropic anthropic', 'my-gemini gcp.gemini'],
  )
  t.match(parentsOf(unsampled), [new RegExp(`^00-${TRACE_ID}-\\w{16}-00$`)])
})

t.test("with tracing off, calls carry the caller's own, or none", async (t) => {
  const distinct = async (api: Api): Promise<unknown[]> => [...new Set(Object.values(await callEverything(api)).flat())]
  t.strictSame(await distinct(new Api(service.url, { traceparent })), [traceparent])
  t.strictSame(await distinct(service), [undefined, 'none'])
})

t.test("what is no valid traceparent is dropped, a later version is read, and a step's own header stays", async (t) => {
  const cases: [string, string | undefined][] = [
    [traceparent.replace(TRACE_ID, '0'.repeat(32)), undefined],
    [traceparent.replaceAll('cd', '00'), undefined],
    [traceparent.replace(/^00/, 'ff'), undefined],
    [traceparent.toUpperCase(), undefined],
    [`${traceparent}-more`, undefined],
    [`${traceparent.replace(/^00/, '01')}-more`, traceparent],
  ]
  const shop = world.actor({})
  for (const [given] of cases) await new Api(service.url, { traceparent: given }).run([call('a', shop)])
  await new Api(service.url, { traceparent }).run([call('a', shop, {}, { headers: { Traceparent: 'its own' } })])
  t.strictSame(parentsOf(shop), [...cases.map(([, sent]) => sent), 'its own'])
})

t.test("a direct call carries the caller's", async (t) => {
  const api = new Api(service.url, { traceparent })
  const [model, judge] = [toolUser(), newJudge()]
  await api.post('/chat', { model: model.model, tools: ['remote'], messages: [{ role: 'user', content: 'Go.' }] })
  await api.evaluate(await api.addGate([judgedBy(judge)]), 'Tea')
  await api.post('/tools/remote/echo/call', {})
  await api.list('/tools')
  t.strictSame([parentsOf(model), parentsOf(judge), ...takenByRemote()].flat(), Array(11).fill(traceparent))
})

t.test("an MCP client's `_meta` goes before its header, on every transport", async (t) => {
  const shop = world.actor({})
  const workflowId = await service.addWorkflow([call('a', shop)])
  const inHeader = traceparent.replace(TRACE_ID, 'ef'.repeat(16))
  const requestInit = { headers: { traceparent: inHeader } }
  const withHeader = await older(t, new StreamableHTTPClientTransport(new URL(`${service.url}/mcp`), { requestInit }))
  const clients = [
    withHeader,
    await overHttp(t, service.url),
    await older(t, new SSEClientTransport(new URL(`${service.url}/sse`))),
    await current(t, new StdioClientTransport(stdioOf(service.configPath))),
  ]
  const running = { name: 'execute_workflow', arguments: { workflowId } }
  for (const client of clients) {
    const { structuredContent } = await client.callTool({ ...running, _meta: { traceparent } })
    t.equal((structuredContent as { data: Execution }).data.status, 'completed')
  }
  await withHeader.callTool({ ...running, _meta: { traceparent: 'line\nbreak' } })
  t.strictSame(parentsOf(shop), [...clients.map(() => traceparent), inHeader])
})
