// What keeps the heap bounded and the event loop free. test/bench/ has the measurements that these came from.
import fc from 'fast-check'
import t from 'tap'
import { Values } from '#src/executions/values.js'
import { hasAtMostValues } from '#src/kernel/json.js'
import { DEFAULT_LIMITS } from '#src/kernel/limits.js'
import { checkStorable } from '#src/kernel/validation.js'
import { surveyJson } from '#src/text/crowded-json.js'
import { checkAgainst } from '#src/text/json-schema.js'
import { refusalOf } from '../support/api.js'
import { startService } from '../support/service.js'
import { endOf, value } from '../support/steps.js'

t.test('small values leave the cache long before their text would fill it', async (t) => {
  const loaded: string[] = []
  const read = new Values(async (_rootId, keys) => {
    for (const key of keys) loaded.push(key)
    return new Map(keys.map((key) => [key, '1']))
  }).readerFor('root')
  const refTo = (number: number) => ({ key: `key-${number}`, bytes: 1 })
  await read(Array.from({ length: 30_000 }, (_, number) => refTo(number)))
  await read([refTo(29_999), refTo(0)])
  t.strictSame(loaded.slice(30_000), ['key-0'])
})

t.test('values are counted alike in text and once parsed', async (t) => {
  const tricky = fc.string({ unit: fc.constantFrom(...'[]{},:"\\ a'.split('')) })
  const json = fc.oneof(fc.jsonValue(), fc.array(fc.dictionary(tricky, fc.oneof(tricky, fc.array(tricky)))))
  const countedAlike = fc.property(json, fc.nat(2), (sample, indent) => {
    const text = JSON.stringify([sample], null, indent)
    let count = 0
    const parsed: unknown = JSON.parse(text, (_key, each: unknown) => (count++, each))
    return [count - 1, count].every((jsonValues) => {
      const limits = { ...DEFAULT_LIMITS, jsonValues }
      const verdicts = [
        surveyJson(Buffer.from(text), limits).problem === undefined,
        checkStorable(parsed, limits).length === 0,
        hasAtMostValues(parsed, jsonValues),
      ]
      return verdicts.every((fits) => fits === (jsonValues === count))
    })
  })
  t.doesNotThrow(() => fc.assert(countedAlike, { numRuns: 500 }))
})

t.test('too many values are refused in a body, before it is parsed, and in a result', async (t) => {
  const api = await startService(t, { limits: { jsonValues: 1000 } })
  const tooMany = /^400 VALIDATION_FAILED .*1000 \(limits.jsonValues\)/
  const unclosed = `[${'{},'.repeat(1000)}`
  for (const path of ['/gates', '/mcp']) t.match(refusalOf(await api.post(path, unclosed)), tooMany, path)
  t.match(refusalOf(await api.post('/gates', '- 1\n'.repeat(1000), { 'content-type': 'application/yaml' })), tooMany)
  t.match(refusalOf(await api.post('/gates', '['.repeat(2000))), /limits.jsonDepth/)
  t.match(endOf(await api.run([value('a', '{{ (1..1000) }}')])), /^failed limit_exceeded .*limits.jsonValues/)
})

t.test('of a large value only the first problem is looked for', async (t) => {
  const api = await startService(t)
  const many = (length: number, item: object): object[] => Array.from({ length }, () => item)
  const pathsOf = async (steps: object[]): Promise<string[] | undefined> =>
    (await api.tryWorkflow(steps)).error?.details.map(({ path }) => path)
  const untyped = { id: 'a', config: {} }
  t.strictSame(await pathsOf(many(2, untyped)), ['/definition/steps/0/type', '/definition/steps/1/type'])
  t.strictSame(await pathsOf(many(4000, untyped)), ['/definition/steps/0/type'])

  const schemas = [
    { required: ['b'] },
    { propertyNames: { const: 'b' } },
    { if: { required: ['b'] }, else: { maxProperties: 0 } },
  ]
  for (const items of schemas) {
    const counts = [2, 6000].map((length) => checkAgainst({ items }, many(length, { a: 1 })).length)
    t.strictSame(counts, [2, 1], JSON.stringify(items))
  }
})
