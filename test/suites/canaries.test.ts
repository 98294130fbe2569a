// Canaries, and the figures of a release.
import t from 'tap'
import type { Execution } from '#src/executions/schema.js'
import { AUTH, holding, withKey } from '../support/access.js'
import type { Json } from '../support/api.js'
import { addSaying, Releasable, said, saying } from '../support/releases.js'
import { startService } from '../support/service.js'
import { ask, child, says } from '../support/steps.js'
import { addSuite, runSuite } from '../support/suites.js'
import { startWorld } from '../support/world.js'

const world = await startWorld(t)
const model = world.actor('ok', 'no', 'ok', 'no')
const models = { [model.model]: { inputPrice: 1_000_000, outputPrice: 0 } }
const api = await startService(t, { ...world.settings, models, definitions: [] })

t.test('a canary holds for a whole execution, a key and a fork', async (t) => {
  const inner = await addSaying(api, 'old', 'new')
  const outer = await api.addWorkflow([child('a', inner.id), child('b', inner.id)], {
    result: '{{ steps.a.result }} {{ steps.b.result }}',
    concurrency: { key: '{{ who }}', limit: 5 },
  })
  const keys = 'abcdefghijklmnopqrstuvwx'.split('')
  const sides = (request: (key: string) => Json): Promise<Execution[]> =>
    Promise.all(keys.map((key) => api.execute(outer, request(key))))
  const resultsIn = (all: Execution[]): unknown[] => all.map(({ finalResult }) => finalResult)
  await inner.release({ revision: 1, canary: { revision: 2, share: 0.5 } })
  const byQueue = await sides((who) => ({ inputs: { who } }))
  const byKey = await sides((releaseKey) => ({ inputs: { who: 'same' }, executionOptions: { releaseKey } }))
  const forks = await Promise.all(byKey.map(({ executionId }) => api.steer(executionId, 'fork', { useLatest: true })))
  t.strictSame([...new Set(resultsIn(byQueue).map(String))].toSorted(), ['new new', 'old old'])
  t.strictSame([resultsIn(byKey), resultsIn(forks)], [resultsIn(byQueue), resultsIn(byQueue)])
  const onCanary = resultsIn(byKey).filter((side) => side === 'new new').length
  t.match((await inner.report()).figures, [{ executions: 2 * (keys.length - onCanary) }, { executions: 2 * onCanary }])

  await inner.release({ revision: 1, canary: { revision: 2, share: 0.8 } })
  const raised = resultsIn(await sides((who) => ({ inputs: { who } })))
  t.notOk(byKey.some(({ finalResult }, index) => finalResult === 'new new' && raised[index] !== finalResult))
  await inner.release({ revision: 1, canary: { revision: 2, share: 1 } })
  t.equal(await said(api, inner.id), 'new')
})

t.test('a runner may raise the budget of neither side that it may get', async (t) => {
  const guarded = await startService(t, { auth: AUTH, definitions: [] })
  const runner = await withKey(guarded, { name: 'run', role: 'runner' })
  const flow = await new Releasable(holding(guarded), 'workflows').revise(
    ...[1000, 100].map((maxTokens) => saying(`${maxTokens}`, { budget: { maxTokens } })),
  )
  const isRefused = async (maxTokens: number, releaseKey?: string): Promise<boolean> =>
    (await runner.post(`${flow.path}/execute`, { executionOptions: { budget: { maxTokens }, releaseKey } })).status ===
    403
  await flow.release({ revision: 1, canary: { revision: 2, share: 0.5 } })
  t.strictSame([await isRefused(500), await isRefused(100)], [true, false])
  for (const releaseKey of 'abcdef') {
    const side = await said(runner, flow.id, { executionOptions: { releaseKey } })
    t.equal(await isRefused(500, releaseKey), side === '100')
  }
  await flow.release({ revision: 2, canary: { revision: 1, share: 1 } })
  t.strictSame([await isRefused(500), await isRefused(1001)], [false, true])
})

t.test('figures count repairs, failures and cost since the call, and no test', async (t) => {
  const gates = [await api.addGate([says('ok')], { failureAction: 'retry' })]
  const flow = await new Releasable(api, 'workflows').revise({
    steps: [ask('a', model, 'Hi', { gates })],
    retryPolicy: { retryDelay: 0 },
  })
  await flow.release({ revision: 1 })
  let cost = 0
  for (let count = 0; count < 4; count++) cost += (await api.execute(flow.id)).usage.cost
  await runSuite(api, await addSuite(api, { workflowId: flow.id, cases: [{}] }), {
    variants: [{ name: 'live', revisions: 'released' }],
  })
  t.ok(cost > 0)
  t.strictSame((await flow.report()).figures, [
    { revision: 1, executions: 4, successRate: 0.5, firstTryRate: 0.25, meanCost: cost / 4 },
  ])
  t.match((await flow.release({ revision: 1 })).figures, [{ executions: 0 }])
})
