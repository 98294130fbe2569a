// Every operation is sent requests that follow its own schemas, and then go wrong somewhere.
import t from 'tap'
import { isObject } from '#src/kernel/json.js'
import { namedComponents } from '#src/kernel/validation.js'
import { examplePath } from '../support/access.js'
import type { Json } from '../support/api.js'
import { Dice } from '../support/random.js'
import { startService } from '../support/service.js'
import { approve } from '../support/steps.js'

const ROUNDS = Number(process.env.ROUNDS ?? 25)
const TEXTS = [
  '',
  ' ',
  'a',
  'a@0',
  '__proto__',
  'constructor',
  '\u0000',
  '\ud800',
  '../..',
  '%',
  '{{',
  '{% if %}',
  '(',
  "'; --",
  'é'.repeat(700),
]
const ODDITIES: unknown[] = [
  ...TEXTS,
  null,
  true,
  0,
  -1,
  0.5,
  2 ** 53,
  1e308,
  [],
  [null],
  [[]],
  {},
  { type: 7 },
  { $ref: '#' },
  JSON.parse('{"__proto__":{"a":1}}'),
]

interface Schema {
  $ref?: string
  type?: string
  const?: unknown
  enum?: unknown[]
  anyOf?: Schema[]
  oneOf?: Schema[]
  items?: Schema
  required?: string[]
  properties?: Record<string, Schema>
}

/** Keeps to `sample`, and elsewhere to `schema`, except where the dice say otherwise. */
function invent(dice: Dice, schema: Schema, sample: unknown, depth = 0): unknown {
  if (dice.chance(0.04) || depth > 8) return dice.pick(ODDITIES)
  if (sample !== undefined && depth > 1 && dice.chance(0.5)) return sample
  if (schema.$ref) return invent(dice, namedComponents().get(schema.$ref) as Schema, sample, depth)
  const variants = schema.oneOf ?? schema.anyOf
  if (variants) {
    const same = variants.find((each) => isObject(sample) && each.properties?.type?.const === sample.type)
    return invent(dice, same ?? dice.pick(variants), sample, depth)
  }
  if (schema.type === 'array')
    return (Array.isArray(sample) ? sample : [undefined]).map((each) =>
      invent(dice, schema.items ?? {}, each, depth + 1),
    )
  if (schema.type === 'object') {
    const given = isObject(sample) ? sample : {}
    const chosen = Object.entries(schema.properties ?? {}).filter(
      ([key]) => key in given || schema.required?.includes(key) || dice.chance(0.15),
    )
    return {
      ...given,
      ...Object.fromEntries(chosen.map(([key, each]) => [key, invent(dice, each, given[key], depth + 1)])),
    }
  }
  const fitting = ODDITIES.filter((each) => typeof each === String(schema.type).replace('integer', 'number'))
  return sample ?? schema.const ?? dice.pick(schema.enum ?? (fitting.length > 0 ? fitting : ODDITIES))
}

const inUrl = (value: unknown): string =>
  new URLSearchParams({ v: typeof value === 'string' ? value : JSON.stringify(value) }).toString().slice(2) || '%20'

t.test('no malformed request gets a 500 or a stack', async (t) => {
  const api = await startService(t)
  const { executionId, tasks } = await api.run([approve('ok')])
  const failures: string[] = []
  const statuses = new Set<number>()
  for (const [index, operation] of (api.app?.operations ?? []).entries()) {
    const { method, params, query, body, example, replies } = operation
    for (let round = 0; round < (params || query || body ? ROUNDS : 1) && typeof replies !== 'object'; round++) {
      const dice = new Dice(index * 100_000 + round)
      const known: Json = { ...example.params, executionId, taskId: tasks[0]?.taskId }
      const parts = Object.keys(params?.properties ?? {}).map((key) => [
        key,
        inUrl(dice.chance(0.2) ? dice.pick(TEXTS) : known[key]),
      ])
      const search = Object.entries((query && invent(dice, query, {})) ?? {})
        .filter(([key]) => key !== 'wait')
        .map(([key, value]) => `${key}=${inUrl(value)}`)
      const url = `${examplePath(operation, Object.fromEntries(parts) as Record<string, string>)}?${search.join('&')}`
      const sent = body && JSON.stringify(invent(dice, body, example.body))
      const { status, error } = await api.send(method, url, sent)
      statuses.add(status)
      if (status >= 500 || /\n\s+at |node_modules/.test(error?.message ?? ''))
        failures.push(`${status} ${method} ${url} ${sent}`)
    }
  }
  t.strictSame(failures, [])
  t.strictSame(
    [200, 201, 400, 404].filter((status) => !statuses.has(status)),
    [],
    'some get past the schemas',
  )
  t.equal((await api.get('/ready')).status, 200)
  t.notOk('a' in {}, 'no prototype was written to')
})
