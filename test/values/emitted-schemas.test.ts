// Schemas as Pydantic and Zod emit them, sent unchanged to each place that takes one.
import { readFileSync } from 'node:fs'
import t, { type Test } from 'tap'
import { z } from 'zod'
import type { Evaluation } from '#src/gates/schema.js'
import { packagePath } from '#src/kernel/package.js'
import { parseExact } from '#src/text/exact-json.js'
import { dataOf, type Json, refusalOf } from '../support/api.js'
import { startService } from '../support/service.js'
import { ask, endOf, requirement, resultsOf, value } from '../support/steps.js'
import { startWorld } from '../support/world.js'

const world = await startWorld(t)
const api = await startService(t, world.settings)

/** A value that fits, one that does not, and the one problem that the latter has. */
type Trial = [good: Json, bad: Json, problem: RegExp]

const UUID = '3f2b8c1e-5d4a-4e6f-9a7b-0c1d2e3f4a5b'
const HOME = { city: 'Bonn', zip: '53111' }
const TRIALS = {
  Price: [{ amount: '12.50' }, { amount: '.' }, /\/amount Must be text that matches/],
  Upload: [{ id: UUID, file: '/srv/a.txt' }, { id: UUID, file: 7 }, /\/file Must be text/],
  Contact: [{ email: 'ada@example.com', site: 'https://example.com' }, { email: 'ada' }, /\/email Must /],
  Delivery: [{ by: { kind: 'locker', counter: 3 } }, { by: { kind: 'locker' } }, /\/by\/counter The key "counter"/],
  Category: [
    { name: 'a', children: [{ name: 'b', children: [] }] },
    { name: 'a', children: [{ name: 1, children: [] }] },
    /\/children\/0\/name Must be text/,
  ],
  Customer: [{ age: null, address: HOME }, { address: { ...HOME, zip: 'x' } }, /\/address\/zip Must be text that/],
  Route: [{ start: [50.7, 7.1] }, { start: [50.7, 'east'] }, /\/start\/1 Must be a number/],
  Ticket: [{ priority: 'high' }, { priority: 'hihg' }, /\/priority Cannot be the text "hihg". Did you mean "high"/],
  Meeting: [{ at: '2030-03-04T10:00:00Z', day: '2030-03-04', length: 'PT1H' }, { at: 'noon' }, /\/at Must /],
  Counter: [{ count: 12 }, { count: 1e22 }, /\/count Must be at most 9223372036854776000/],
  Stock: [{ levels: { AB: 1 } }, { levels: { AB: 0 } }, /\/levels\/AB Must be more than 0/],
  Login: [{ password: 'kettle-42' }, { password: 'kettle-two' }, /\/password Must be text that matches/],
} satisfies Record<string, Trial>

const Address = z.object({ city: z.string(), zip: z.string().regex(/^\d{5}$/) })
const Category = z.object({
  name: z.string(),
  get children() {
    return z.array(Category)
  },
})
const ZOD_MODELS: Record<keyof typeof TRIALS, z.ZodType> = {
  Price: z.object({ amount: z.union([z.number(), z.string().regex(/^(?!\.$)\d*\.?\d*$/)]) }),
  Upload: z.object({ id: z.uuidv4(), file: z.string().startsWith('/'), hash: z.base64().optional() }),
  Contact: z.object({
    email: z.email(),
    site: z.url().nullish(),
    phone: z.e164().optional(),
    mood: z.emoji().optional(),
  }),
  Delivery: z.object({
    by: z.discriminatedUnion('kind', [
      z.object({ kind: z.literal('parcel'), to: Address, insured: z.boolean().default(false) }),
      z.object({ kind: z.literal(['pickup', 'locker']), counter: z.int() }),
    ]),
  }),
  Category,
  Customer: z.object({ age: z.int().nullish(), address: Address.meta({ id: 'Address' }).nullish() }),
  Route: z.object({ start: z.tuple([z.number(), z.number()]), stops: z.tuple([z.string()], z.int()).optional() }),
  Ticket: z.object({ priority: z.enum(['low', 'high']).nullable().default('low') }),
  Meeting: z.object({ at: z.iso.datetime(), day: z.iso.date().optional(), length: z.iso.duration().optional() }),
  Counter: z.object({
    count: z
      .number()
      .min(-(2 ** 63))
      .max(2 ** 63),
    shard: z.int32().optional(),
  }),
  Stock: z.object({ levels: z.record(z.string().regex(/^[A-Z]+$/), z.int().positive()) }),
  Login: z.object({
    password: z.string().regex(/^(?=.*\d).{8,}$/),
    host: z.hostname().optional(),
    ip: z.cidrv6().optional(),
  }),
}

async function tryEverywhere(t: Test, schema: Json, [good, bad, problem]: Trial): Promise<void> {
  const workflowId = await api.addWorkflow([value('a', 'done')], { inputSchema: schema })
  t.equal(endOf(await api.execute(workflowId, { inputs: good })), 'completed')
  const refused = await api.post(`/workflows/${workflowId}/execute`, { inputs: bad })
  t.match(refusalOf(refused), problem)

  const model = world.actor(JSON.stringify(bad), JSON.stringify(good))
  t.strictSame(resultsOf(await api.run([ask('a', model, 'Go.', {}, { responseSchema: schema })])), { a: good })
  t.equal(model.visits.length, 2)

  const gateId = await api.addGate([requirement('json_schema', { schema })])
  const verdicts: Evaluation[] = [await api.evaluate(gateId, good), await api.evaluate(gateId, JSON.stringify(bad))]
  t.strictSame(
    verdicts.map(({ passed }) => passed),
    [true, false],
  )
}

const emitted = readFileSync(packagePath('test/values/pydantic-schemas.json'), 'utf8')
const { schemas: PYDANTIC } = parseExact(emitted) as { schemas: Record<string, Json> }

for (const [name, trial] of Object.entries<Trial>(TRIALS)) {
  t.test(`Pydantic's ${name}`, (t) => tryEverywhere(t, PYDANTIC[name] as Json, trial))
  const model = ZOD_MODELS[name as keyof typeof TRIALS]
  for (const target of ['draft-2020-12', 'draft-7'] as const)
    t.test(`Zod's ${name}, as ${target}`, (t) => tryEverywhere(t, z.toJSONSchema(model, { target }), trial))
}

t.test("Zod's OpenAPI form of nullable fields", (t) => {
  const model = z.object({ priority: z.enum(['low', 'high']).nullable(), to: z.union([Address, z.int()]).nullable() })
  const trial: Trial = [{ priority: null, to: null }, { priority: 'none', to: 1 }, /\/priority Cannot be/]
  return tryEverywhere(t, z.toJSONSchema(model, { target: 'openapi-3.0' }), trial)
})

t.test('only the variant that fits gives its defaults', async (t) => {
  const workflowId = await api.addWorkflow([value('a', '{{ by }}')], { inputSchema: PYDANTIC.Delivery })
  const delivered = async (by: Json): Promise<unknown> => resultsOf(await api.execute(workflowId, { inputs: { by } })).a
  t.strictSame(await delivered({ kind: 'pickup', counter: 1 }), { kind: 'pickup', counter: 1 })
  t.strictSame(await delivered({ kind: 'parcel', to: HOME }), { kind: 'parcel', to: HOME, insured: false })
})

t.test('the bounds of a 64-bit integer are taken as they are written, and passed on as numbers', async (t) => {
  const model = world.actor('{"count": 1}')
  const schema = JSON.stringify(PYDANTIC.Counter).replaceAll(/"(-?\d{19})"/g, '$1')
  t.match(schema, '"maximum":9223372036854775807')
  const steps = JSON.stringify([ask('a', model, 'Go.', {}, { responseSchema: 'SCHEMA' })]).replace('"SCHEMA"', schema)
  dataOf(await api.post('/workflows', `{"definition": {"id": "long", "inputSchema": ${schema}, "steps": ${steps}}}`))
  const execute = (inputs: string) => api.post('/workflows/long/execute?wait=30000', `{"inputs": ${inputs}}`)

  t.match(dataOf(await execute('{"count": 1, "shard": 9223372036854775807}')), { status: 'completed' })
  t.match(JSON.stringify(model.visits[0]?.body), /maximum\\?":9223372036854776000/)
  t.match(refusalOf(await execute('{"count": 1, "shard": 9223372036854775806}')), /\/inputs\/shard Cannot be/)
  t.match(refusalOf(await execute('{"count": 9223372036854775806}')), /\/inputs\/count .* too large to be exact/)
})
