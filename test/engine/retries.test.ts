import fc from 'fast-check'
import t from 'tap'
import { backoffMs } from '#src/executions/core/retries.js'
import type { Json } from '../support/api.js'
import { ManualClock } from '../support/clock.js'
import { startService } from '../support/service.js'
import { approve, ask, call, endOf, resultsOf, stepOf, value, YES } from '../support/steps.js'
import { testTools } from '../support/tools.js'
import { type Cue, silence, startWorld } from '../support/world.js'

const world = await startWorld(t)
const clock = new ManualClock()
const api = await startService(
  t,
  { ...world.settings, mcpServers: { kit: testTools().settings }, breaker: { failures: 1000 } },
  { clock },
)
const RATED = { responseSchema: { type: 'object', required: ['stars'], properties: { stars: { maximum: 5 } } } }

t.test('which failures are retried, and how often', async (t) => {
  async function callsAfter(cue: Cue, retryPolicy: Json = {}, more?: Json): Promise<number> {
    const model = world.actor(cue)
    await api.run([ask('a', model, 'Hi', more, RATED)], {}, { retryPolicy: { retryDelay: 0, ...retryPolicy } })
    return model.visits.length
  }
  const truncated = { text: '{"stars": 1}', finish: 'length' }
  t.equal(await callsAfter({ status: 503 }), 3)
  t.equal(await callsAfter({ status: 503 }, { maxRetries: 4, retryableErrors: [] }), 5)
  t.equal(await callsAfter({ status: 429, headers: { 'retry-after': '0' } }, { maxRetries: 4 }, { retries: 1 }), 2)
  t.equal(await callsAfter({ text: 'half', finish: null }), 3)
  t.equal(await callsAfter({ status: 403 }), 1)
  t.strictSame([await callsAfter('no JSON'), await callsAfter('no JSON', { retryableErrors: ['timeout'] })], [3, 1])
  t.strictSame([await callsAfter(truncated), await callsAfter(truncated, { retryableErrors: ['truncated'] })], [1, 3])
})

t.test('the delay grows by its strategy, with at most a quarter added, up to a minute', async (t) => {
  const delays = (backoffStrategy: 'exponential' | 'linear' | 'fixed'): number[] =>
    [0, 1, 2, 10].map((used) => backoffMs({ retryDelay: 1000, backoffStrategy, maxRetries: 0, kinds: [] }, used, 0))
  t.strictSame(
    [delays('exponential'), delays('linear'), delays('fixed')],
    [
      [1000, 2000, 4000, 60_000],
      [1000, 2000, 3000, 11_000],
      [1000, 1000, 1000, 1000],
    ],
  )
  const property = fc.property(
    fc.nat(40_000),
    fc.double({ min: 0, max: 1, maxExcluded: true, noNaN: true }),
    (retryDelay, random) => {
      const delay = backoffMs({ retryDelay, backoffStrategy: 'fixed', maxRetries: 0, kinds: [] }, 3, random)
      return delay >= retryDelay && delay <= Math.ceil(retryDelay * 1.25)
    },
  )
  t.doesNotThrow(() => fc.assert(property, { seed: 7 }))
})

t.test('a retry waits for its delay, and a pause holds it back', async (t) => {
  const route = world.actor({ status: 503, headers: { 'retry-after': '30' } }, { json: 'done' })
  const executionId = await api.start(await api.addWorkflow([call('a', route)]))
  t.hasStrict(await api.until(executionId, 'step.retrying'), { delay: 30_000, attempt: 2, reason: 'error' })
  await api.steer(executionId, 'pause')
  clock.advance(30_000)
  t.hasStrict(await api.steer(executionId, 'pause'), { status: 'paused', stepResults: { a: { attempts: 1 } } })
  t.hasStrict((await api.steer(executionId, 'resume')).stepResults.a, { result: 'done', attempts: 2 })
})

t.test('an answer that breaks its schema is asked for again, with the reason', async (t) => {
  const model = world.actor('{"stars": 9}', '<think>{"stars": 1}</think> Here [1] you are: {"stars": 4,} Enjoy.')
  t.strictSame(resultsOf(await api.run([ask('a', model, 'Rate it.', {}, RATED)])), { a: { stars: 4 } })
  t.match(model.visits[1]?.messages, [
    { role: 'system', content: /fits this JSON Schema/ },
    { content: 'Rate it.' },
    { role: 'assistant', content: '{"stars": 9}' },
    { content: /\/stars: Must be at most 5, not 9/ },
  ])
})

t.test('a list of models is tried in order within one attempt', async (t) => {
  const among = (models: string[], more?: Json, config?: Json) =>
    api.run([stepOf('prompt', 'a', { prompt: 'Hi', model: models, ...config }, more)])
  const [down, locked, spare] = [world.actor({ status: 503 }), world.actor({ status: 401 }), world.actor('spare')]
  t.hasStrict((await among([down.model, locked.model, spare.model])).stepResults.a, { result: 'spare', attempts: 1 })
  t.hasStrict(
    (await among([down.model, locked.model], { retries: 1 })).stepResults.a,
    { attempts: 2, error: { kind: 'unavailable' } },
    'the failure that is worth a retry counts',
  )
  t.hasStrict(
    (await among([world.actor(silence).model, spare.model], {}, { timeout: 400 })).stepResults.a,
    { result: 'spare' },
    'a retry gets past one that hangs',
  )
  t.equal((await among([down.model, 'caller'])).tasks[0]?.kind, 'prompt')
})

t.test("a model's tool calls count toward its attempt's timeout, and a retry goes on from them", async (t) => {
  // Starts the server, which must not be what takes the time.
  await api.run([stepOf('tool', 'a', { server: 'kit', tool: 'pid' })])
  const hanging = (retries: number) => {
    const model = world.actor(
      { text: '', toolCalls: [['kit__hang', {}]] },
      ({ messages }) => messages.at(-1)?.role ?? '',
    )
    return api.run([ask('a', model, 'Go.', { retries }, { tools: ['kit'], timeout: 2000 })])
  }
  const [once, twice] = await Promise.all([hanging(0), hanging(1)])
  t.match(endOf(once), /^failed timeout at a/)
  t.hasStrict(twice.stepResults.a, { result: 'tool', attempts: 2 })
})

t.test("an execution's timeout leaves out the time spent waiting", async (t) => {
  const workflowId = await api.addWorkflow([
    approve('ok'),
    stepOf('wait', 'short', { duration: 900 }),
    stepOf('wait', 'long', { duration: 900 }),
  ])
  const { executionId, tasks } = await api.execute(workflowId, { executionOptions: { timeout: 1000 } })
  clock.advance(50_000)
  await api.post(`/tasks/${tasks[0]?.taskId}/complete`, YES)
  clock.advance(900)
  await api.until(executionId, 'step.started', 'long')
  clock.advance(100)
  t.match(await api.rested(executionId), {
    error: { kind: 'timeout' },
    stepResults: { short: { status: 'completed' }, long: { status: 'cancelled' } },
  })
})

t.test('an approval or a signal expires, and onError does not excuse that', async (t) => {
  const expiring = async (step: Json): Promise<string> => {
    const { executionId } = await api.run([step, value('after', '{{ steps.a.result.decision }}')])
    clock.advance(5000)
    return executionId
  }
  t.match(
    await api.until(await expiring(approve('a', { onError: 'continue' }, { expiresIn: 5000 })), 'execution.failed'),
    { error: { kind: 'expired' } },
  )
  t.match(
    await api.until(
      await expiring(stepOf('signal', 'a', { expiresIn: 5000 }, { onError: 'continue' })),
      'execution.failed',
    ),
    { error: { kind: 'expired' } },
  )
  const lenient = await expiring(approve('a', {}, { expiresIn: 5000, onExpire: 'continue' }))
  await api.until(lenient, 'execution.completed')
  t.equal(resultsOf(await api.peek(lenient)).after, 'expired')
  t.match(
    endOf(await api.run([stepOf('wait', 'a', { duration: '{{ d }}' })], { d: '5' })),
    /template_error .*not the text "5"/,
  )
})
