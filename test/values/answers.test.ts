// What is, and is not, a part of a model's answer.
import t from 'tap'
import type { Attempt } from '#src/executions/attempt-schema.js'
import type { Execution } from '#src/executions/schema.js'
import { splitThinking, withoutThinking } from '#src/models/thinking.js'
import { dataOf, type Json } from '../support/api.js'
import { startService } from '../support/service.js'
import { ask, endOf, requirement, resultsOf, says, stepOf } from '../support/steps.js'
import { startWorld } from '../support/world.js'

const world = await startWorld(t)
const api = await startService(t, world.settings)
const ONE_TEXT = { type: 'object', properties: { a: { type: 'string' } } }

const answered = (responseSchema: Json, ...answers: string[]): Promise<Execution> =>
  api.run([ask('a', world.actor(...answers), 'Answer.', { retries: answers.length - 1 }, { responseSchema })])
const attemptsOf = ({ executionId }: Execution): Promise<Attempt[]> => api.list(`/executions/${executionId}/attempts`)

t.test('thinking is told from talk about it', async (t) => {
  const thoughtful: [whole: string, reasoning: string | undefined, text: string][] = [
    ['\n<think>\nHm.\n</think>\n\nA kettle.', 'Hm.', 'A kettle.'],
    ['<think></think>A kettle.', undefined, 'A kettle.'],
    ['<think>Never finished', 'Never finished', ''],
    ['<think>End with `</think>`.</think>Use `</think>`.', 'End with `</think>`.', 'Use `</think>`.'],
    ['Maybe {"a":"draft"}. No.</think>I cannot tell.', 'Maybe {"a":"draft"}. No.', 'I cannot tell.'],
    ['It says: "hi. </think>{"a":"real"}', 'It says: "hi.', '{"a":"real"}'],
    ['Try ```json\n{\n</think>\n```json\n{}\n```', 'Try ```json\n{', '```json\n{}\n```'],
  ]
  for (const [whole, reasoning, text] of thoughtful) t.strictSame(splitThinking(whole), { text, reasoning }, whole)
  const talk = [
    'Models close it with `</think>`.',
    'Like so:\n```\nHm.\n</think>\n```\nThat is all.',
    '{"tags": ["<think>", "a \\"b\\" </think> c"]}',
    'The tag "</think>" ends it.',
    'Write <think> before it and </think> after it.',
  ]
  for (const text of talk) t.strictSame(splitThinking(text), { text }, text)
})

t.test('a stream leaves out a leading block, however it is cut', async (t) => {
  const streams = { ' <think>Hm <b></think>\n\nA <kettle>.': 'A <kettle>.', ' <thin> ice': ' <thin> ice' }
  for (const [whole, expected] of Object.entries(streams))
    for (const size of [1, 3, 100]) {
      let sent = ''
      const feed = withoutThinking((text) => (sent += text))
      for (let at = 0; at < whole.length; at += size) feed(whole.slice(at, at + size))
      t.equal(sent, expected)
    }
})

t.test('only the attempt keeps the thinking', async (t) => {
  const model = world.actor('<think>I must mention the warranty.</think> A kettle.')
  const plain = await api.run([ask('a', model, 'Write.')])
  t.equal(resultsOf(plain).a, 'A kettle.')
  t.match(await attemptsOf(plain), [{ reasoning: 'I must mention the warranty.', answer: /^A kettle\.$/ }])

  const gates = [await api.addGate([says('warranty')], { failureAction: 'retry', retryPolicy: { maxRetries: 1 } })]
  t.match(endOf(await api.run([ask('a', model, 'Write.', { gates })])), 'gate_failed')
  t.equal(model.visits.at(-1)?.messages.at(-2)?.content, 'A kettle.', 'nor is it sent back in a repair')

  const undecided = await answered(ONE_TEXT, 'Maybe {"a":"draft"}. No.</think>I cannot tell.')
  t.match(endOf(undecided), 'validation_error')
  t.match(await attemptsOf(undecided), [{ reasoning: 'Maybe {"a":"draft"}. No.' }])

  const messages = [{ role: 'user', content: 'Write.' }]
  t.equal(dataOf(await api.post('/chat', { model: model.model, messages })).content, 'A kettle.')

  const judge = world.actor('{"reason":"Good.","score":1}? No.</think>{"reason":"Bad.","score":0}')
  const judged = await api.addGate([requirement('llm_judge', { rubric: 'Good?', model: judge.model })])
  t.equal((await api.evaluate(judged, 'A kettle.')).passed, false)
})

t.test('what a person sends stays whole', async (t) => {
  const { tasks } = await api.run([stepOf('prompt', 'a', { model: 'caller', prompt: 'Write.' })])
  const result = '<think>Mine.</think> A kettle.'
  t.equal(resultsOf(await api.answer(tasks[0], { result })).a, result)
})

t.test('a backslash is never dropped', async (t) => {
  for (const a of [
    String.raw`\(x = \alpha\)`,
    String.raw`D:\data`,
    String.raw`2 \times \frac{1}{2}`,
    String.raw`\user`,
  ]) {
    const execution = await answered(ONE_TEXT, `Not {"a": "this"} but {"a": "${a}"}`, JSON.stringify({ a }))
    t.same(resultsOf(execution).a, { a }, a)
    t.match((await attemptsOf(execution))[0]?.error?.message, 'write each backslash twice')
  }
  t.same(resultsOf(await answered(ONE_TEXT, String.raw`{'a': 'it\'s\n\\d',}`)).a, { a: "it's\n\\d" })
})

t.test('the schema itself is no answer', async (t) => {
  const echo = JSON.stringify(ONE_TEXT)
  for (const wrong of [echo, '{"properties": {"a": "real"}}'])
    t.match(endOf(await answered(ONE_TEXT, wrong)), 'repeats')
  t.same(resultsOf(await answered(ONE_TEXT, `For ${echo}: {"a": "real"}`)).a, { a: 'real' })
  t.same(resultsOf(await answered({}, '{}')).a, {})
  const ofSchemas = { type: 'object', properties: { type: {}, properties: {} } }
  t.same(resultsOf(await answered(ofSchemas, echo)).a, ONE_TEXT)
})
