// A loop's result is bounded by `executionBytes`, and not by `resultBytes`.
import t from 'tap'
import { dataOf } from '../support/api.js'
import { startService } from '../support/service.js'
import { call, child, endOf, loopOver, value } from '../support/steps.js'
import { startWorld } from '../support/world.js'

const world = await startWorld(t)
const PADDING = 'x'.repeat(1000)
const upTo = (count: number): number[] => [...Array(count).keys()]
const loop = loopOver('each', '{{ items }}', value('', `{{ item }}${PADDING}`))

t.test('10,000 items of 1 kB complete', async (t) => {
  const api = await startService(t)
  const execution = await api.run([loop], { items: upTo(10_000) }, { result: '{{ steps.each.result }}' })
  const { result } = dataOf(await api.get<{ result: string[] }>(`/executions/${execution.executionId}/result`))
  t.strictSame([endOf(execution), result.length, result.at(-1)], ['completed', 10_000, `9999${PADDING}`])
})

t.test('a child may hand such a result on, and a later step may read it', async (t) => {
  const api = await startService(t, { limits: { resultBytes: 5000 } })
  for (const result of [undefined, '{{ previous }}', '{{ all }}', '{{steps.each.result}}']) {
    const inner = await api.addWorkflow([{ ...loop, output: 'all' }], { result })
    const count = value('count', `{{ previous${result ? '' : '.each'} | size }}`)
    t.strictSame((await api.run([child('sub', inner, { items: upTo(9) }), count])).finalResult, { count: 9 }, result)
  }
  t.match(
    endOf(await api.run([loop, value('copy', '{{ previous }}')], { items: upTo(9) })),
    /^failed limit_exceeded at copy/,
  )
})

t.test('a loop that passes `executionBytes` stops paying at once, whatever would excuse its items', async (t) => {
  const api = await startService(t, { ...world.settings, limits: { executionBytes: 10_000 } })
  const route = world.actor(() => ({ json: `${route.visits.length}${PADDING}` }))
  const inner = await api.addWorkflow([call('pay', route, { onError: 'continue' })])
  const items = loopOver('each', upTo(50), child('', inner, {}, { onError: 'continue' }), {
    concurrency: 1,
    maxFailures: 50,
  })
  t.match(endOf(await api.run([{ ...items, onError: 'continue' }])), /^failed limit_exceeded at each.*executionBytes/)
  t.equal(route.visits.length, 9, 'the last of them passed it')
})
