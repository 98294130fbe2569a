import t from 'tap'
import type { Attempt } from '#src/executions/attempt-schema.js'
import { type Json, refusalOf } from '../support/api.js'
import { startService } from '../support/service.js'
import {
  ask,
  check,
  loopOver,
  endOf,
  NO,
  requirement,
  resultsOf,
  says,
  statusesOf,
  stepOf,
  value,
  YES,
} from '../support/steps.js'
import { startWorld } from '../support/world.js'

const world = await startWorld(t)
const api = await startService(t, world.settings)
const gateFor = (word: string, failureAction?: string, more?: Json): Promise<string> =>
  api.addGate([says(word)], { failureAction, ...more })

t.test("a step's gates all judge each new answer, and repairs use up no retries", async (t) => {
  const [model, reader] = [world.actor('plain', { status: 503 }, 'tea', 'tea and cake'), world.actor()]
  const gates = [await gateFor('tea', 'retry'), await gateFor('cake', 'retry')]
  const execution = await api.run([
    ask('write', model, 'Write.', { gates, retries: 1 }),
    ask('read', reader, '{{ previous }}'),
  ])
  t.strictSame(reader.asked, ['tea and cake'])
  t.match(
    model.visits[3]?.messages.map(({ content }) => content),
    ['Write.', 'plain', /"tea"[^]*"cake"/, 'tea', /^(?![^]*"tea")[^]*"cake"/],
  )
  t.strictSame(Object.keys(execution.stepResults.write?.gateResults ?? {}), [
    'keyword_presence',
    `${gates[1]}/keyword_presence`,
  ])
  const attempts = await api.list<Attempt>(`/executions/${execution.executionId}/attempts`)
  t.strictSame(
    attempts
      .slice(0, 4)
      .map(({ attempt, answer, error, evaluations }) => [attempt, answer, error?.kind, evaluations.length]),
    [
      [1, 'plain', 'gate_failed', 2],
      [2, null, 'unavailable', 0],
      [3, 'tea', 'gate_failed', 2],
      [4, 'tea and cake', undefined, 2],
    ],
  )
})

t.test('a rejected answer never shows as a result', async (t) => {
  const model = world.actor('plain')
  const execution = await api.run([
    ask('a', model, 'Write.', { gates: [await gateFor('tea', 'retry', { retryPolicy: { maxRetries: 1 } })] }),
  ])
  t.match(endOf(execution), /^failed gate_failed at a: .*Mention this: "tea"/)
  t.strictSame([resultsOf(execution), execution.finalResult, model.visits.length], [{ a: null }, null, 2])
})

t.test('a gate step repairs, reruns what is between, and holds back every other reader', async (t) => {
  const [writer, sibling, cousin] = [world.actor('plain', 'tea'), world.actor(), world.actor()]
  const execution = await api.run([
    ask('write', writer, 'Write.'),
    loopOver('loud', '{{ previous | split: " " }}', value('', '{{ item | upcase }}')),
    check('gate', await gateFor('tea', 'retry'), {}, { repair: ['write'] }),
    ask('sibling', sibling, '{{ previous }}', { needs: ['write'] }),
    ask('cousin', cousin, '{{ previous }}', { needs: ['loud'] }),
  ])
  t.strictSame([execution.status, sibling.asked, cousin.asked], ['completed', ['tea'], ['["TEA"]']])
  t.hasStrict(execution.stepResults, { write: { attempts: 2 }, loud: { attempts: 2 }, gate: { attempts: 2 } })
})

t.test('a repaired step after another repaired step is asked about the new answer', async (t) => {
  const [first, second] = [world.actor('old', 'new'), world.actor('plain', 'tea')]
  await api.run([
    ask('a', first, 'A'),
    ask('b', second, 'About {{ previous }}'),
    check('gate', await gateFor('tea', 'retry'), { needs: ['a', 'b'] }),
  ])
  t.match(second.visits[1]?.messages, [{ content: 'About new' }, { content: 'plain' }, { content: /"tea"/ }])
})

t.test('a loop that a repair reruns lists only its new items', async (t) => {
  const { executionId } = await api.run([
    ask('write', world.actor('three plain words', 'tea'), 'Write.'),
    loopOver('words', '{{ previous | split: " " }}', value('', '{{ item }}')),
    check('gate', await gateFor('tea', 'retry'), {}, { repair: ['write'] }),
  ])
  t.strictSame(
    (await api.list(`/executions/${executionId}/items`)).map(({ path }) => path),
    ['words/0'],
  )
})

t.test('the comment of whoever lets an escalated result through is on record', async (t) => {
  const { executionId, tasks } = await api.run([value('a', 'plain', { gates: [await gateFor('tea', 'escalate')] })])
  await api.answer(tasks[0], { ...YES, comment: 'Fine for a draft.' })
  t.hasStrict(await api.until(executionId, 'task.completed'), { decision: 'approve', comment: 'Fine for a draft.' })
})

t.test('past a skipped step, the one that was judged is repaired', async (t) => {
  const [draft, polish] = [world.actor('plain', 'tea'), world.actor()]
  const execution = await api.run([
    ask('draft', draft, 'A'),
    ask('polish', polish, 'B', { when: 'false' }),
    check('gate', await gateFor('tea', 'retry')),
  ])
  t.strictSame([execution.finalResult, polish.visits.length], [{ draft: 'tea' }, 0])
})

t.test('stop, warn, nothing to repair, and no validation', async (t) => {
  const after = async (gateId: string, request?: Json) =>
    api.execute(
      await api.addWorkflow([
        value('a', 'plain'),
        check('gate', gateId),
        value('next', '{{ steps.gate.gateResults.keyword_presence.passed | default: "no" }}'),
      ]),
      request,
    )
  const stopped = await after(await gateFor('tea'))
  t.strictSame(
    [stopped.error?.kind, resultsOf(stopped).a, stopped.finalResult],
    ['gate_failed', 'plain', null],
    'what it judged stays visible',
  )
  t.hasStrict(resultsOf(await after(await gateFor('tea', 'warn'))), { next: 'no' })
  t.hasStrict((await after(await gateFor('tea', 'retry'))).stepResults.gate, { status: 'failed', attempts: 1 })
  t.strictSame(statusesOf(await after(await gateFor('tea'), { executionOptions: { gateValidation: false } })), {
    a: 'completed',
    gate: 'completed',
    next: 'completed',
  })
})

t.test("a gate step's content, metadata and threshold are templates", async (t) => {
  const gateId = await api.addGate([
    requirement('content_length', { minLength: 10 }, { weight: 1 }),
    requirement('custom', { expression: 'metadata.ok' }, { weight: 0, required: true }),
  ])
  const workflowId = await api.addWorkflow([
    check('gate', gateId, {}, { content: '{{ text }}', metadata: { ok: '{{ ok }}' }, passThreshold: '{{ bar }}' }),
  ])
  const ends = await Promise.all(
    [
      [true, 0.5],
      [true, 0.6],
      [false, 0.5],
      [true, 2],
    ].map(([ok, bar]) => api.execute(workflowId, { inputs: { text: '12345', ok, bar } })),
  )
  t.strictSame(
    ends.map(({ error }) => error?.kind),
    [undefined, 'gate_failed', 'gate_failed', 'template_error'],
  )
})

t.test('an escalation is approved, rejected or corrected, and readers get the correction', async (t) => {
  const gateId = await gateFor('tea', 'retry', { onExhausted: 'escalate', retryPolicy: { maxRetries: 1 } })
  const writer = ask(
    'write',
    world.actor('{"text": "plain"}'),
    'Write.',
    {},
    { responseSchema: { type: 'object', required: ['text'] } },
  )
  const workflowId = await api.addWorkflow([
    writer,
    check('gate', gateId, {}, { content: '{{ steps.write.result.text }}' }),
    value('read', '{{ previous.text }}', { needs: ['write'] }),
  ])
  const escalate = async () => (await api.execute(workflowId)).tasks[0]

  const task = await escalate()
  t.match(task, {
    kind: 'escalation',
    stepId: 'gate',
    content: 'plain',
    correctableStepId: 'write',
    hints: [/tea/],
    evaluation: { passed: false },
  })
  t.match(refusalOf(await api.tryAnswer(task, { ...YES, result: {} })), /^400 .*\/result\/text/)
  t.match(refusalOf(await api.tryAnswer(task, { ...NO, result: { text: 'x' } })), /^400 .*"approve"/)
  t.hasStrict(resultsOf(await api.answer(task, { ...YES, result: { text: 'mine' } })), {
    write: { text: 'mine' },
    read: 'mine',
  })
  t.equal(resultsOf(await api.answer(await escalate(), YES)).read, 'plain')
  t.match(
    endOf(await api.answer(await escalate(), { ...NO, comment: 'Too dull' })),
    /^failed rejected at gate: .*Too dull/,
  )

  const mixed = await api.run([
    value('a', 1),
    value('b', 2),
    check('gate', await gateFor('tea', 'escalate'), { needs: ['a', 'b'] }),
  ])
  t.match(refusalOf(await api.tryAnswer(mixed.tasks[0], { ...YES, result: 3 })), /did not come from one step/)
})

t.test('the caller is held to the gate like any model', async (t) => {
  const waiting = await api.run([
    stepOf('prompt', 'a', { prompt: 'Write.' }, { gates: [await gateFor('tea', 'retry')] }),
  ])
  const [second] = (await api.answer(waiting.tasks[0], { result: 'plain' })).tasks
  t.match(second, {
    kind: 'prompt',
    hints: [/"tea"/],
    messages: [{ content: 'Write.' }, { content: 'plain' }, { content: /"tea"/ }],
  })
  t.strictSame((await api.answer(second, { result: ' tea\n' })).finalResult, { a: 'tea' })
})

t.test('a judge is retried alone, and one with no verdict fails the step whatever the gate says', async (t) => {
  const [writer, steady, flaky] = [
    world.actor('draft'),
    world.actor('{"score": 1, "reason": "Fine."}'),
    world.actor({ status: 503 }, 'Lovely!', '{"score": 0.9, "reason": "Good."}'),
  ]
  const judgeWith = (model: string): Json => requirement('llm_judge', { rubric: 'Is it good?', model })
  const execution = await api.run([
    ask('a', writer, 'Write.', { gates: [await api.addGate([judgeWith(steady.model), judgeWith(flaky.model)])] }),
  ])
  t.strictSame(
    [execution.status, writer.visits.length, steady.visits.length, flaky.visits.length],
    ['completed', 1, 1, 3],
  )
  t.hasStrict(execution.stepResults.a, {
    attempts: 1,
    usage: { inputTokens: 28 },
    gateResults: { llm_judge_2: { score: 0.9 } },
  })
  const mute = await api.addGate([judgeWith(world.actor('Lovely!').model)], { failureAction: 'warn' })
  t.match(
    endOf(await api.run([value('a', 'x', { gates: [mute] })])),
    /^failed validation_error at a: The gate's judge failed/,
  )
})
