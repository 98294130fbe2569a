// Undos and `finally`, on real PostgreSQL and Temporal servers.
import t from 'tap'
import { AUTH, holding } from '../support/access.js'
import { startProcess } from '../support/process.js'
import { startServers } from '../support/servers.js'
import { call, child, undoneAt } from '../support/steps.js'
import { gateway, silence, startWorld } from '../support/world.js'

t.setTimeout(300_000)
const servers = await startServers()
t.teardown(servers.stop)

t.test('a call in flight is finished and undone, and a kill during an undo repeats it under its key', async (t) => {
  const world = await startWorld(t)
  const instance = await startProcess(t, { ...servers.newCluster(), ...world.settings, auth: AUTH })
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
