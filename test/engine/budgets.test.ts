import t from 'tap'
import { type Json, refusalOf } from '../support/api.js'
import { startService } from '../support/service.js'
import { ask, call, child, endOf, requirement, says, value } from '../support/steps.js'
import { type Actor, gateway, silence, startWorld } from '../support/world.js'

const world = await startWorld(t)
const priced = world.actor('paid')
const api = await startService(t, {
  ...world.settings,
  models: { [priced.model]: { inputPrice: 1000, outputPrice: 10_000 } },
})

t.test('a budget pauses before a call that might not fit, and goes on with a higher total', async (t) => {
  const workflowId = await api.addWorkflow([ask('a', priced, 'A', {}, { maxTokens: 10 }), ask('b', priced, 'B')], {
    budget: { maxCost: 1 },
  })
  const { executionId, ...paused } = await api.execute(workflowId)
  t.hasStrict(paused, { status: 'paused', pauseReason: 'budget', usage: { cost: 0.037 } })
  t.match(paused.pauseMessage, /may cost 40\.968, and 0\.037 of the budget's 1 is used/)
  t.equal((await api.steer(executionId, 'resume')).status, 'paused')
  t.hasStrict(await api.steer(executionId, 'resume', { budget: { maxCost: 50 } }), {
    status: 'completed',
    usage: { cost: 0.074 },
  })
  t.strictSame(
    priced.visits.map(({ body }) => body.max_tokens),
    [10, 4096],
  )
  t.match(
    endOf(await api.execute(workflowId, { executionOptions: { budget: { onExceeded: 'fail' } } })),
    /^failed limit_exceeded at b: .*budget's 1 /,
  )
  const unpriced = await api.addWorkflow([ask('a', world.actor(), 'A')])
  t.match(
    refusalOf(await api.post(`/workflows/${unpriced}/execute`, { executionOptions: { budget: { maxCost: 1 } } })),
    /^400 .*needs a price/,
  )
})

t.test(
  'a budget counts calls in flight, repairs, judges and children, and lets a small call past a large one',
  async (t) => {
    const release = gateway<string>()
    const held = world.actor(() => release.opened)
    const capped = (id: string, model: Actor, maxTokens: number, more?: Json): Json =>
      ask(id, model, id, { needs: [], ...more }, { maxTokens })
    const executionId = await api.start(
      await api.addWorkflow([capped('a', held, 60), capped('b', held, 60), capped('small', world.actor(), 5)], {
        budget: { maxTokens: 100 },
      }),
    )
    await api.until(executionId, 'step.completed', 'small')
    t.strictSame([(await held.visited()).asked, held.visits.length], ['a', 1])
    release.open('done')
    t.equal((await api.rested(executionId)).status, 'completed')

    const judge = world.actor()
    const judged = await api.addWorkflow([
      value('a', 1, {
        gates: [await api.addGate([requirement('llm_judge', { rubric: 'Good?', model: judge.model })])],
      }),
    ])
    t.strictSame(
      [(await api.run([child('sub', judged)], {}, { budget: { maxTokens: 4000 } })).pauseReason, judge.visits.length],
      ['budget', 0],
    )
    const repaired = capped('a', world.actor('plain'), 20, {
      gates: [await api.addGate([says('tea')], { failureAction: 'retry' })],
    })
    t.hasStrict(await api.run([repaired], {}, { budget: { maxTokens: 40 } }), {
      pauseReason: 'budget',
      usage: { outputTokens: 3 },
    })
    const frugal = await api.addWorkflow([capped('a', world.actor(), 50)], { budget: { maxTokens: 10 } })
    t.match(endOf(await api.run([child('sub', frugal)])), /^failed child_failed .*limit_exceeded/)
  },
)

t.test('a budget that has run out does not wait for a call to a service', async (t) => {
  const steps = [call('slow', world.actor(silence)), ask('a', world.actor(), 'A', { needs: [] })]
  t.equal((await api.run(steps, {}, { budget: { maxTokens: 5 } })).pauseReason, 'budget')
  t.match(endOf(await api.run(steps, {}, { budget: { maxTokens: 5, onExceeded: 'fail' } })), /^failed limit_exceeded/)
})

t.test("a child's maxCost needs prices only for what that child can call", async (t) => {
  const free = ask('free', world.actor(), 'A')
  const capping = async (step: Json): Promise<Json> =>
    child('sub', await api.addWorkflow([step], { budget: { maxCost: 50 } }))
  t.equal((await api.run([free, await capping(ask('paid', priced, 'B'))])).status, 'completed')
  const workflowId = await api.addWorkflow([await capping(child('deeper', await api.addWorkflow([free])))])
  t.match(refusalOf(await api.post(`/workflows/${workflowId}/execute`)), /^400 .*needs a price/)
})
