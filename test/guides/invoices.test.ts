import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import t from 'tap'
import { packagePath } from '#src/kernel/package.js'
import { freePort } from '../support/ports.js'
import { urlOf } from '../support/scans.js'
import { startWorld } from '../support/world.js'
import { followGuide } from './follow.js'

const read = (path: string): string => readFileSync(packagePath(path), 'utf8')
const FIELDS = { supplier: 'Alder Paper', number: 'A-17', currency: 'EUR', net: 100, tax: 19, total: 119 }

t.test('a misread invoice is repaired, booked, undone, and then booked once', async (t) => {
  const world = await startWorld(t)
  const model = world.actor(JSON.stringify({ ...FIELDS, total: 191 }), JSON.stringify(FIELDS))
  const sample = read('config/suites/book-invoice.pdf')
  const folder = await followGuide(t, 'invoices', {
    replace: {
      8000: String(await freePort()),
      'openai/gpt-4o-mini': `${model.model}\nproviders: ${JSON.stringify(world.settings.providers)}`,
    },
    files: { 'invoice.pdf': sample },
  })

  t.equal(model.visits.length, 3, 'a reading, its repair and the duplicate, but nothing for the resumed execution')
  t.match(model.asked[1], 'Net and tax do not add up to the total.')
  for (const { body } of model.visits) t.ok(JSON.stringify(body).includes(urlOf('application/pdf', sample)))
  const calls = readFileSync(join(folder, 'erp.log'), 'utf8').match(/^\S+ \S+ \d+/gm)
  t.strictSame(calls, [
    ...['POST /checks 200', 'POST /checks 200', 'POST /bookings 201', 'POST /payments 422', 'DELETE /bookings/B-1 200'],
    ...['POST /bookings 201', 'POST /payments 201'],
    ...['POST /checks 200', 'POST /bookings 409'],
  ])
})

t.test("the guide's steps are the shipped ones", async (t) => {
  const [, excerpt = 'No excerpt'] = /^```yaml\n(- id: read[^]*?)^```/m.exec(read('docs/guides/invoices.md')) ?? []
  t.ok(read('config/workflows/book-invoice.yaml').includes(excerpt.replace(/^(?=.)/gm, '  ')))
})
