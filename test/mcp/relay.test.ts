// `stepgate mcp`, between its client and the owner of the database.
import { StdioClientTransport as OlderStdioTransport } from '@modelcontextprotocol/sdk/client/stdio.js'
import t from 'tap'
import { Api, dataOf } from '../support/api.js'
import { startService, writeConfiguration } from '../support/service.js'
import { approve, ask, YES } from '../support/steps.js'
import { silence, startWorld } from '../support/world.js'
import { older, stdioOf, use } from './clients.js'

const world = await startWorld(t)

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

t.test('a call that is too large is refused as a result, and the next one is served', async (t) => {
  const { configPath } = await startService(t)
  const client = await older(t, new OlderStdioTransport(stdioOf(configPath)))
  const context = { content: 'x'.repeat(11 * 2 ** 20) }
  t.match(await use(client, 'evaluate_gate', { gateId: 'content-quality-gate', context }), {
    isError: true,
    structuredContent: { error: { code: 'INVALID_INPUT', message: /bodyBytes/ } },
  })
  t.equal((await use(client, 'list_gates')).isError, false)
})

t.test('the key of a running service is asked for by name, and passed on', async (t) => {
  const key = 'key-of-the-relay-test'
  const { configPath } = await startService(t, { auth: { keys: [{ name: 'desk', key, role: 'viewer' }] } })
  const keyless = await older(t, new OlderStdioTransport(stdioOf(configPath)))
  await t.rejects(use(keyless, 'list_gates'), /STEPGATE_API_KEY/)
  const viewer = await older(t, new OlderStdioTransport({ ...stdioOf(configPath), env: { STEPGATE_API_KEY: key } }))
  const { structuredContent } = await use(viewer, 'execute_workflow', { workflowId: 'product-blurb' })
  t.equal(structuredContent.error?.code, 'INSUFFICIENT_PERMISSIONS')
})
