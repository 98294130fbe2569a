import { once } from 'node:events'
import { request } from 'node:http'
import t from 'tap'
import { DEFAULT_LIMITS } from '#src/kernel/limits.js'
import { Vitals } from '#src/monitoring/vitals.js'
import { refusalOf } from '../support/api.js'
import { startService } from '../support/service.js'
import { ask, loopOver } from '../support/steps.js'
import { gateway, startWorld } from '../support/world.js'

const world = await startWorld(t)

t.test('past the limit of running executions a start is a 503, and the rest go on', async (t) => {
  const api = await startService(t, { ...world.settings, limits: { runningExecutions: 2 } })
  const answer = gateway<string>()
  const workflowId = await api.addWorkflow([
    ask(
      'a',
      world.actor(() => answer.opened),
      'Hi',
    ),
  ])
  const running = [await api.start(workflowId), await api.start(workflowId)]
  const refused = await api.post(`/workflows/${workflowId}/execute`, {})
  t.match(
    [refusalOf(refused), refused.headers.get('retry-after')],
    [/^503 UNAVAILABLE .*limits\.runningExecutions/, '1'],
  )
  answer.open('Hello')
  for (const executionId of running) t.equal((await api.rested(executionId)).status, 'completed')
  t.equal((await api.execute(workflowId)).status, 'completed')
})

t.test('large bodies share a limit, and small ones pass beside them', async (t) => {
  const api = await startService(t, { limits: { pendingBytes: 150_000 } })
  const path = '/gates/valid-json/evaluate'
  const body = JSON.stringify({ context: { content: '1'.repeat(100_000) } })
  const headers = { 'content-type': 'application/json', 'content-length': body.length, expect: '100-continue' }
  const slow = request(api.url + path, { method: 'POST', headers })
  await once(slow, 'continue')
  t.match(refusalOf(await api.post(path, body)), /^503 UNAVAILABLE .*limits\.pendingBytes/)
  t.equal((await api.evaluate('valid-json', '1')).passed, true)
  const [response] = (await once(slow.end(body), 'response')) as [NodeJS.ReadableStream]
  await once(response.resume(), 'end')
  t.equal((await api.post(path, body)).status, 200)
})

t.test('a loop that stays behind is overload, and one long pause is not', async (t) => {
  let now = 0
  t.capture(performance, 'now', () => now)
  const timers = t.capture(globalThis, 'setInterval', () => ({ unref: () => {} }))
  const vitals = new Vitals(DEFAULT_LIMITS, '.')
  vitals.start()
  const tick = timers()[0]?.args[0] as () => void
  function isOverloadedAfter(...gapsMs: number[]): boolean {
    for (const gapMs of gapsMs) {
      now += gapMs
      tick()
    }
    try {
      vitals.refuseIfOverloaded()
      return false
    } catch (error) {
      return String(error).includes('limits.lagMs')
    }
  }
  t.strictSame(
    [isOverloadedAfter(250, 9000), isOverloadedAfter(2000, 2000), isOverloadedAfter(250)],
    [false, true, false],
  )
})

t.test('a provider gets no more calls at once than it is set to', async (t) => {
  const api = await startService(t, { providers: { local: { ...world.settings.providers.local, maxConcurrency: 3 } } })
  let [inFlight, most] = [0, 0]
  const model = world.actor(async () => {
    most = Math.max(most, ++inFlight)
    await model.visited(3)
    await api.get('/health')
    inFlight--
    return 'Done.'
  })
  const { status } = await api.run([loopOver('each', '{{ (1..12) }}', ask('', model, 'Hi'), { concurrency: 12 })])
  t.strictSame([status, most], ['completed', 3])
})
