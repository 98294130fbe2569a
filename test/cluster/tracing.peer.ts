// A trace on real PostgreSQL and Temporal servers, where a call and its span can be made by different instances.
import t from 'tap'
import { Api } from '../support/api.js'
import { startProcess } from '../support/process.js'
import { startServers } from '../support/servers.js'
import { exportingTo, spansIn } from '../support/spans.js'
import { ask, call } from '../support/steps.js'
import { nodeServer } from '../support/tools.js'
import { startWorld } from '../support/world.js'

t.setTimeout(300_000)
const servers = await startServers()
t.teardown(servers.stop)
const world = await startWorld(t)

t.test("each call names its own span in the caller's trace", async (t) => {
  const [receiver, shop] = [world.actor({}), world.actor({})]
  const model = world.actor({ text: '', toolCalls: [['local__parent', {}]] }, 'Done.')
  const mcpServers = { local: nodeServer('test/support/modern-server.mjs', 'serve') }
  const settings = { ...world.settings, ...servers.newCluster(), mcpServers }
  const start = () => startProcess(t, settings, exportingTo(world, receiver))
  const instances = await Promise.all([start(), start()])
  const traceId = 'ab'.repeat(16)
  const api = new Api(instances[0].url, { traceparent: `00-${traceId}-${'cd'.repeat(8)}-01` })
  const { status } = await api.run([ask('a', model, 'Go.', {}, { tools: ['local'] }), call('b', shop)])
  t.equal(status, 'completed')
  await Promise.all(instances.map((instance) => instance.kill('SIGTERM')))

  const sent = [...[...model.visits, ...shop.visits].map(({ headers }) => headers.traceparent), model.asked[1]]
  t.strictSame(
    sent.map((each) => spansIn(receiver).find(({ spanId }) => each === `00-${traceId}-${spanId}-01`)?.name),
    [`chat ${model.name}`, `chat ${model.name}`, 'POST shop', 'execute_tool parent'],
  )
})
