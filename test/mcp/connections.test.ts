// Stepgate as an MCP client: sessions that end, each revision on stdio, and tools that need more than one request.
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import t from 'tap'
import { type Api, type Json, refusalOf } from '../support/api.js'
import { startRemoteTools } from '../support/remote-tools.js'
import { startService, writeFiles } from '../support/service.js'
import { endOf, resultsOf, stepOf } from '../support/steps.js'
import { nodeServer } from '../support/tools.js'

/** Gives the tool's result, or how its step failed. The step has no retry, so any second call is the client's own. */
async function use(api: Api, server: string, tool: string, input: Json = {}): Promise<unknown> {
  const execution = await api.run([stepOf('tool', 'a', { server, tool, arguments: input }, { retries: 0 })])
  return resultsOf(execution).a ?? endOf(execution)
}

for (const refusal of [404, 400]) {
  t.test(`calls that meet an ended session's ${refusal} are each taken once, on one new session`, async (t) => {
    const remote = Object.assign(await startRemoteTools(t, 'legacy'), { refusal })
    const api = await startService(t, { mcpServers: { remote: { url: remote.url } } })
    t.equal(await use(api, 'remote', 'echo'), 'echoed')
    remote.restart()
    const results = await Promise.all(Array.from({ length: 8 }, () => use(api, 'remote', 'echo')))
    t.strictSame(results, Array(8).fill('echoed'))
    t.strictSame([remote.sessionsOpened, remote.taken.filter(({ method }) => method === 'tools/call').length], [2, 9])
    remote.restart()
    t.equal((await api.list('/tools')).length, 1)
    remote.restart()
    t.equal((await api.post('/tools/remote/ping')).status, 200)
  })
}

t.test('a call is sent again only once, and a live session is kept', async (t) => {
  const remote = await startRemoteTools(t, 'legacy')
  const api = await startService(t, { mcpServers: { remote: { url: remote.url } } })
  remote.callStatus = 400
  t.match([await use(api, 'remote', 'echo'), remote.sessionsOpened], [/^failed network .*answered 400/, 1])
  remote.callStatus = 404
  t.match([await use(api, 'remote', 'echo'), remote.sessionsOpened], [/^failed network .*answered 404/, 2])
})

t.test('a command is started once, and twice the first time if it speaks only 2026-07-28', async (t) => {
  const folder = writeFiles({})
  const speaking = (word: string): Json => ({
    ...nodeServer('test/support/modern-server.mjs', word),
    env: { STARTS: join(folder, word) },
  })
  const startsOf = (word: string): number => readFileSync(join(folder, word), 'utf8').length
  const api = await startService(t, { mcpServers: { both: speaking('serve'), modern: speaking('reject') } })
  t.strictSame([await use(api, 'both', 'parent'), startsOf('serve')], ['none', 1])
  const results = await Promise.all([use(api, 'modern', 'parent'), use(api, 'modern', 'parent')])
  t.strictSame([results, startsOf('reject')], [['none', 'none'], 2])
  t.equal((await api.post('/tools/modern/ping')).status, 200)
  t.equal((await api.list('/tools')).length, 6)
  t.match(await use(api, 'modern', 'confirm'), /^failed tool_error .*"confirm".*`input_required`: elicitation/)
  t.match(await use(api, 'both', 'confirm'), /^failed tool_error .*"confirm".*elicitation/)
  t.match(await use(api, 'modern', 'die'), /^failed network/)
  t.strictSame([await use(api, 'modern', 'parent'), startsOf('reject')], ['none', 3])
})

t.test('a refusal of `initialize` that is not about the revision is passed on', async (t) => {
  const script = `require('readline').createInterface(process.stdin).on('line', (line) =>
    console.log(JSON.stringify({ jsonrpc: '2.0', id: JSON.parse(line).id, error: { code: -32603, message: 'No licence' } })))`
  const api = await startService(t, { mcpServers: { locked: { command: process.execPath, args: ['-e', script] } } })
  t.match(await use(api, 'locked', 'any'), /^failed tool_error .*No licence/)
})

t.test('a tool that needs more input, or a task, fails with that as its cause', async (t) => {
  const [modern, legacy] = [await startRemoteTools(t, 'modern'), await startRemoteTools(t, 'legacy')]
  const everything = nodeServer('node_modules/@modelcontextprotocol/server-everything/dist/index.js')
  const api = await startService(t, {
    mcpServers: { modern: { url: modern.url }, legacy: { url: legacy.url }, everything },
  })
  const asking = (fields: Json): Json => ({ result: { resultType: 'input_required', ...fields } })
  const lacking = (requiredCapabilities: Json): Json => ({
    error: { code: -32_021, message: 'Missing', data: { requiredCapabilities } },
  })
  const elicitations = [{ mode: 'url', elicitationId: '1', url: 'https://login.example/', message: 'Sign in' }]
  const cases: [string, Json, RegExp][] = [
    ['modern', asking({ inputRequests: { a: { method: 'roots/list' } } }), /`input_required`: roots\/list/],
    ['modern', asking({ requestState: 'again' }), /kept answering `input_required`/],
    ['modern', lacking({ sampling: {} }), /`input_required`: sampling/],
    ['modern', lacking({ extensions: { 'io.modelcontextprotocol/tasks': {} } }), /only as an MCP task/],
    ['modern', { result: { resultType: 'task', taskId: '1', status: 'working' } }, /only as an MCP task/],
    ['legacy', { error: { code: -32_042, message: 'Go', data: { elicitations } } }, /input.*login.example/],
    ['legacy', { result: { content: 'words' } }, /gave what is no tool's result/],
  ]
  for (const [server, reply, cause] of cases)
    t.match(await use(api, server, 'echo', { reply }), new RegExp(`^failed tool_error .*"echo".*${cause.source}`))

  const body = { arguments: { topic: 'tea' } }
  const refused = await api.post('/tools/everything/simulate-research-query/call', body)
  t.match(refusalOf(refused), /^502 .*"simulate-research-query".*runs only as an MCP task/)
  t.match(await use(api, 'everything', 'get-sum'), /^failed tool_error (?!.*task)/)
})
