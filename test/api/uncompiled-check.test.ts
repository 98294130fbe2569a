// Our own schemas are read, and not compiled, for their first uses. That must never let through what Ajv would refuse.
import { Ajv } from 'ajv'
import t from 'tap'
import { surelyFits } from '#src/kernel/surely-fits.js'
import { namedComponents } from '#src/kernel/validation.js'
import { startService } from '../support/service.js'

const { app } = await startService(t)
const components = namedComponents()
const ajv = new Ajv({
  strict: false,
  discriminator: true,
  ownProperties: true,
  validateFormats: false,
  inlineRefs: false,
  schemas: Object.fromEntries(components),
})
const STAND_INS = [undefined, null, true, -1, 0, 1.5, 1e13, '', '?', '😀'.repeat(600), [], [null], {}, { type: 'wait' }]

/** `whole` with one thing changed, in every place. */
function* changed(whole: unknown): Generator {
  yield* STAND_INS
  if (typeof whole !== 'object' || whole === null) return
  if (!Array.isArray(whole)) yield { ...whole, constructor: 1 }
  for (const [key, member] of Object.entries(whole))
    for (const other of changed(member))
      yield Array.isArray(whole) ? whole.with(Number(key), other) : { ...whole, [key]: other }
}

t.test('each example fits uncompiled, and no change to one fits unless Ajv agrees', async (t) => {
  for (const { name, body, example } of app?.operations ?? []) {
    if (!body || !example.body) continue
    t.ok(surelyFits(body, example.body, components), name)
    const validate = ajv.compile(body)
    const wronglyPassed = [...changed(example.body)].filter(
      (each) => surelyFits(body, each, components) && !validate(each),
    )
    t.strictSame(wronglyPassed, [], name)
  }
})

t.test('what it cannot judge is left to Ajv', async (t) => {
  t.notOk(surelyFits({ type: 'array', uniqueItems: true }, [1], components))
  t.notOk(surelyFits({ oneOf: [{}, {}] }, {}, components))
  t.notOk(surelyFits({ minLength: 2 }, '😀', components))
  t.notOk(surelyFits({ $ref: 'Absent' }, {}, components))
})
