// Guarded tool calls, on real PostgreSQL and Temporal servers.
import t from 'tap'
import { AUTH, holding } from '../support/access.js'
import { dataOf } from '../support/api.js'
import { startProcess } from '../support/process.js'
import { startServers } from '../support/servers.js'
import { agentOf, refund, startShop } from '../support/shop.js'
import { ask, requirement, resultsOf, value, YES } from '../support/steps.js'
import { gateway, silence, startWorld } from '../support/world.js'

t.setTimeout(300_000)
const servers = await startServers()
t.teardown(servers.stop)

t.test('an approved call that a kill cut off waits for a new approval', async (t) => {
  const [world, shop] = [await startWorld(t), await startShop(t)]
  const settings = { ...world.settings, mcpServers: shop.mcpServers, auth: AUTH }
  const instance = await startProcess(t, { ...servers.newCluster(), ...settings })
  const policy = requirement('custom', { expression: 'json.amount <= 200', message: 'At most 200.' })
  const gates = [await holding(instance).addGate([policy], { failureAction: 'retry' })]
  const workflowId = await holding(instance).addWorkflow([value('state', 'shipped')])
  const tools = [{ tool: 'till/refund', arguments: { customer: 'zoe' }, gates, approval: true }, { workflowId }]
  const model = agentOf(world, [[workflowId, {}], refund(900)], [refund(120)])
  const { executionId, tasks } = await holding(instance).run([ask('a', model, 'Help.', {}, { tools })])

  const arrived = gateway()
  shop.onRefund = () => (arrived.open(), silence())
  dataOf(await holding(instance).post(`/tasks/${tasks[0]?.taskId}/complete`, { ...YES, arguments: { amount: 80 } }))
  await arrived.opened
  await instance.crash()
  const [again] = (await holding(instance).rested(executionId)).tasks
  t.strictSame([again?.mayHaveBeenMade, shop.refunds], [true, [{ amount: 80, customer: 'zoe' }]])
  shop.onRefund = () => {}
  t.match(resultsOf(await holding(instance).answer(again, YES)).a, /shipped[^]*At most 200[^]*"amount":80/)
})
