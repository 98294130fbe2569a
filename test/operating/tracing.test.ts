import t from 'tap'
import { startProcess } from '../support/process.js'
import { exportingTo, spansIn } from '../support/spans.js'
import { approve, ask, says, YES } from '../support/steps.js'
import { startWorld } from '../support/world.js'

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
