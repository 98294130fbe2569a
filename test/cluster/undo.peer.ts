// Undos and `finally`, on real PostgreSQL and Temporal servers.
import t from 'tap'
import { AUTH, holding } from '../support/access.js'
import { dataOf } from '../support/api.js'
import { startProcess } from '../support/process.js'
import { startServers } from '../support/servers.js'
import { approve, call, child, undoneAt } from '../support/steps.js'
import { gateway, silence, startWorld } from '../support/world.js'

t.setTimeout(300_000)
const servers = await startServers()
t.teardown(servers.stop)
const world = await startWorld(t)
const instance = await startProcess(t, { ...servers.newCluster(), ...world.settings, auth: AUTH })

t.test('a queued execution that is cancelled runs its `finally` steps, and takes no place', async (t) => {
  const held = gateway()
  const tell = world.actor(() => held.opened.then(() => ({})))
  const api = holding(instance)
  const workflowId = await api.addWorkflow([approve('ok')], {
    concurrency: { limit: 1 },
    finally: [call('tell', tell, {}, { body: { ended: '{{ outcome.status }}' } })],
  })
  const [first, second, third] = [await api.start(workflowId), await api.start(workflowId), await api.start(workflowId)]
  dataOf(await api.post(`/executions/${second}/cancel`))
  t.strictSame((await tell.visited()).body, { ended: 'cancelled' })
  t.match(await api.list(`/queue?workflowId=${workflowId}`), { length: 1, 0: { executionId: third } })
  await api.steer(first, 'cancel', { undo: false })
  t.equal((await api.rested(third)).status, 'waiting')
  held.open()
  t.match(await api.rested(second), { status: 'cancelled', stepResults: { tell: { status: 'completed' } } })
  t.equal(tell.visits.length, 1)
})

t.test('a call in flight is finished and undone, and a kill during an undo repeats it under its key', async (t) => {
  const held = gateway()
  const book = world.actor({ json: { id: 'a' } }, () => held.opened.then(() => ({ json: { id: 'b' } })))
  const [drop, tell] = [world.actor(silence, {}), world.actor({})]
  const undo = undoneAt(drop)
  const api = holding(instance)
  const steps = [child('sub', await api.addWorkflow([call('a', book, { undo })])), call('b', book, { undo })]
  const executionId = await api.start(await api.addWorkflow(steps, { finally: [call('tell', tell)] }))
  await book.visited(2)
  await api.post(`/executions/${executionId}/cancel`)
  held.open()
  await drop.visited()
  await instance.crash()
  const { status, undoFailed } = await holding(instance).rested(executionId)
  const keys = new Set(drop.visits.map(({ headers }) => headers['idempotency-key']))
  t.strictSame(
    [status, undoFailed, drop.visits.map(({ url }) => url.at(-1)), keys.size, tell.visits.length],
    ['cancelled', undefined, ['b', 'b', 'a'], 2, 1],
  )
})
