// A workflow's `inputSchema`, as its tool shows it.
import t from 'tap'
import { portable } from '#src/text/portable-schema.js'

t.test("the inputs in a schema's branches are a tool's arguments too", async (t) => {
  const inputSchema = {
    $defs: { base: { allOf: [{ properties: { who: { type: 'string' } }, required: ['who'] }] } },
    allOf: [{ $ref: '#/$defs/base' }],
    oneOf: [{ properties: { tags: { type: ['array', 'null'] } }, required: ['tags'] }, { required: ['note'] }],
    properties: { note: { type: 'string' } },
  }
  t.strictSame(portable(inputSchema), {
    type: 'object',
    properties: { who: { type: 'string' }, tags: { type: ['array', 'null'], items: {} }, note: { type: 'string' } },
    required: ['who'],
  })
})

t.test('every property has an object for a schema, and data stays as it is', async (t) => {
  const sample = { default: { $ref: '#', type: 'array' } }
  t.strictSame(portable({ properties: { any: true, none: false, sample, default: { type: 'array' } } }).properties, {
    any: {},
    none: { not: {} },
    sample,
    default: { type: 'array', items: {} },
  })
})

t.test('a reference by name is left open, and many to the root do not multiply', async (t) => {
  const anchored = { $defs: { who: { $anchor: 'who', type: 'string' } }, properties: { who: { $ref: '#who' } } }
  t.strictSame(portable(anchored).properties, { who: {} })
  const properties = Object.fromEntries(Array.from({ length: 40 }, (_each, n) => [`child${n}`, { $ref: '#' }]))
  t.ok(JSON.stringify(portable({ properties })).length < 500_000)
})
