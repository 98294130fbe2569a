// Conversations and the cache, on real PostgreSQL and Temporal servers.
import t from 'tap'
import { AUTH, holding } from '../support/access.js'
import { dataOf } from '../support/api.js'
import { startProcess } from '../support/process.js'
import { startServers } from '../support/servers.js'
import { ask, check, requirement, says } from '../support/steps.js'
import { silence, startWorld } from '../support/world.js'

t.setTimeout(300_000)
const servers = await startServers()
t.teardown(servers.stop)

t.test('a turn and a repaired answer are kept once across a kill, and go with their execution', async (t) => {
  const world = await startWorld(t)
  const instance = await startProcess(t, { ...servers.newCluster(), ...world.settings, auth: AUTH })
  const drafter = world.actor('A draft that is long enough to be stored', 'An answer that is ok, and long enough')
  const [judge, talker] = [world.actor('{"score": 1, "reason": "Fine."}'), world.actor(silence, 'Hello')]
  let api = holding(instance)
  const gates = [await api.addGate([requirement('llm_judge', { rubric: 'Good?', model: judge.model })])]
  const id = await api.addWorkflow([
    ask('sum', drafter, 'Sum up.', { gates, cache: { ttl: 600_000 } }),
    check('judge', await api.addGate([says('ok')], { failureAction: 'retry' })),
    ask('reply', talker, '{{ text }}', {}, { conversation: '顧客/1' }),
  ])
  const first = await api.start(id, { inputs: { text: 'one' } })
  await talker.visited()
  await instance.crash()
  api = holding(instance)
  await api.rested(first)
  const { stepResults } = await api.execute(id, { inputs: { text: 'two' } })
  t.hasStrict(stepResults.sum, { cached: true, result: 'An answer that is ok, and long enough' })
  t.strictSame(
    [drafter.visits.length, judge.visits.length, talker.visits.at(-1)?.messages.map(({ content }) => content)],
    [2, 2, ['one', 'Hello', 'two']],
  )
  await api.send('DELETE', `/executions/${first}`)
  t.match(await api.list(`/workflows/${id}/conversations`), [{ key: '顧客/1', turns: 1 }])
  t.notOk((await api.execute(id, { inputs: { text: 'three' } })).stepResults.sum?.cached)
  const remove = async (path: string): Promise<unknown> =>
    dataOf(await api.send('DELETE', `/workflows/${id}/${path}`)).removed
  t.strictSame([await remove('cache'), await remove(`conversations/${encodeURIComponent('顧客/1')}`)], [1, 2])
})
