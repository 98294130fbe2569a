import t from 'tap'
import { startProcess } from '../support/process.js'
import { exportingTo, spansIn } from '../support/spans.js'
import { approve, ask, requirement, says, YES } from '../support/steps.js'
import { type Actor, startWorld } from '../support/world.js'

const world = await startWorld(t)

t.test("an execution is one trace under its caller's, across a restart, without its texts", async (t) => {
  const receiver = world.actor({})
  const otel = exportingTo(world, receiver)
  const service = await startProcess(t, world.settings, otel)
  const [traceId, callerSpan] = ['ab'.repeat(16), 'cd'.repeat(8)]
  const model = world.actor('Private coffee', 'Private tea')
  const gateId = await service.addGate([says('tea')], { id: 'tea', failureAction: 'retry' })
  const steps = [ask('a', model, 'Private question', { gates: [gateId] }), approve('ok')]
  const path = `/workflows/${await service.addWorkflow(steps, { id: 'traced' })}/execute?wait=30000`
  const { data } = await service.post<{ tasks: [] }>(path, {}, { traceparent: `00-${traceId}-${callerSpan}-01` })
  await service.kill('SIGTERM')
  await service.launch(otel)
  await service.answer(data.tasks.at(0), YES)
  await service.kill('SIGTERM')

  const spans = spansIn(receiver)
  const nameOf = (id: string): string =>
    id === callerSpan ? 'caller' : String(spans.find(({ spanId }) => spanId === id)?.name)
  const attempt = ['step a > attempt a', `attempt a > chat ${model.name}`, 'attempt a > gate tea']
  t.strictSame(
    spans.map(({ parentSpanId, name }) => `${nameOf(parentSpanId)} > ${name}`).toSorted(),
    [
      'caller > execution traced',
      'execution traced > step a',
      ...attempt,
      ...attempt,
      'execution traced > step ok',
      'step ok > attempt ok',
    ].toSorted(),
  )
  t.strictSame([...new Set(spans.map((span) => span.traceId))], [traceId])
  t.match(JSON.stringify(spans), '"gen_ai.usage.input_tokens":7')
  t.notMatch(JSON.stringify(receiver.visits), 'Private')
})

t.test("each call's span has that model's own tokens and error", async (t) => {
  const receiver = world.actor({})
  const otel = exportingTo(world, receiver)
  const service = await startProcess(t, world.settings, otel)
  const [dead, picky, writer] = [world.actor({ status: 503 }), world.actor({ status: 401 }), world.actor('Tea')]
  const judge = world.actor({ text: '{"reason": "Fine.", "score": 1}', tokens: [100, 5, 90] })
  const gates = [await service.addGate([requirement('llm_judge', { rubric: 'Is it fine?', model: judge.model })])]
  await service.run([ask('a', writer, 'Write.', { gates }, { model: [dead.model, picky.model, writer.model] })])
  await service.kill('SIGTERM')
  const keys = ['error.type', 'gen_ai.usage.input_tokens', 'gen_ai.usage.cache_read.input_tokens']
  const factsOf = ({ name }: Actor): unknown[] =>
    keys.flatMap((key) => spansIn(receiver).find((span) => span.name === `chat ${name}`)?.attributes[key] ?? [])
  t.strictSame([dead, picky, writer, judge].map(factsOf), [['unavailable'], ['auth'], [7], [100, 90]])
})
