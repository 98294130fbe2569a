// A long body is scanned before it is parsed. A slip at its end shows that a refusal came without a parse.
import fc from 'fast-check'
import t from 'tap'
import { DEFAULT_LIMITS } from '#src/kernel/limits.js'
import { checkStorable } from '#src/kernel/validation.js'
import { surveyJson } from '#src/text/crowded-json.js'
import { refusalOf } from '../support/api.js'
import { startService } from '../support/service.js'
import { endOf, loopOver, resultsOf, value } from '../support/steps.js'

const api = await startService(t)
const MANY = 60_000
const keys = Array.from({ length: MANY }, (_, index) => `"key-${index}":0`).join()

t.test('depth is refused before the parse, and its place is named', async (t) => {
  const deep = `{"definition":{${keys},"a/\\"b":[0,${'['.repeat(70)} and no JSON`
  t.match(
    refusalOf(await api.post('/workflows', deep)),
    /^400 VALIDATION_FAILED .*\/definition\/a~1"b\/1(\/0){61} .*jsonDepth/,
  )
})

t.test('an unknown key among the first of many is refused before the parse', async (t) => {
  for (const opening of ['"id":"a","steps":[],', '']) {
    const { error } = await api.post('/workflows', `{"definition":{${opening}${keys} and no JSON`)
    t.match(error.details, [{ path: '/definition/key-0', message: /^Unknown key "key-0"/ }])
  }
})

t.test('so is any other problem that the rest could not mend', async (t) => {
  const refusalFor = async (step: string): Promise<string> =>
    refusalOf(await api.post('/workflows', `{"definition":{"steps":[${`${step},`.repeat(200_000)} and no JSON`))
  t.match(await refusalFor('{}'), /\/definition\/steps\/0\/type The key "type" is required/)
  t.match(await refusalFor('true'), /\/definition\/steps\/0 Must be an object/)
})

t.test('many values are no fault in themselves, and what follows them is still checked', async (t) => {
  const step = `{"config":{"value":{${keys}}},"type":"transform","id":"a"}`
  t.equal((await api.post('/workflows', `{"definition":{"steps":[${step}],"id":"wide"}}`)).status, 201)
  const late = await api.post('/workflows', `{"definition":{"steps":[${step}],"id":"wide","late":1}}`)
  t.match(refusalOf(late), /Unknown key "late"/)
  t.match(refusalOf(await api.post('/workflows', `{"definition":{"id":oops,${keys}}}`)), /^400 INVALID_FORMAT/)
})

t.test('the scan finds what a walk of the parsed value finds', async (t) => {
  const limits = { ...DEFAULT_LIMITS, jsonDepth: 3, jsonValues: 12 }
  const text = fc.string({ unit: fc.constantFrom('"', '\\', ',', '[', '}', '/', 'é') })
  const { json } = fc.letrec((tie) => ({
    json: fc.oneof(
      { maxDepth: 6 },
      text,
      fc.array(tie('json'), { maxLength: 3 }),
      fc.dictionary(text, tie('json'), { maxKeys: 3 }),
    ),
  }))
  const agrees = fc.property(json, fc.nat(1), (whole, indent) => {
    const { problem } = surveyJson(Buffer.from(JSON.stringify(whole, null, indent).padEnd(20)), limits)
    return JSON.stringify(problem) === JSON.stringify(checkStorable(whole, limits)[0])
  })
  t.doesNotThrow(() => fc.assert(agrees, { numRuns: 1000 }))
})

t.test("a loop's items are counted before they are weighed", async (t) => {
  const small = await startService(t, { limits: { loopItems: 3, resultBytes: 1000 } })
  const heavy = Array(4).fill('x'.repeat(500))
  for (const items of ['{{ list }}', '{{ list | reverse }}', [1, 2, 3, 4]]) {
    const execution = await small.run([loopOver('a', items, value('', 1))], { list: heavy })
    t.match(endOf(execution), /^failed limit_exceeded .*There are 4 items, .*limits.loopItems/)
  }
  const steps = [loopOver('a', '{{ list }}', value('', '{{ item }}'))]
  t.match(endOf(await small.run(steps, { list: heavy.slice(1) })), /limits.resultBytes/)
  t.strictSame(resultsOf(await small.run(steps, { list: [1, 2, 3] })).a, [1, 2, 3])
})
