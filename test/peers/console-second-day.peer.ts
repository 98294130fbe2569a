// The console in Chromium: searching, bulk actions, a source's forks, and usage.
import t from 'tap'
import { flawsOf, follow, hasRows, openConsole, press, questionAfter, shows } from '../support/console.js'
import { idsFound } from '../support/search-cases.js'
import { startService } from '../support/service.js'
import { ask, call } from '../support/steps.js'
import { startWorld } from '../support/world.js'

const world = await startWorld(t)
const [large, small] = [world.actor({ text: 'A', tokens: [1000, 0] }), world.actor({ text: 'B', tokens: [500, 0] })]
const models = Object.fromEntries([large, small].map(({ model }) => [model, { inputPrice: 1000, outputPrice: 0 }]))
const api = await startService(t, { ...world.settings, models, definitions: [] })
const { page, troubles, open } = await openConsole(t, api.url)

const pay = world.actor({ status: 400 }, { status: 400 }, {})
const refund = await api.addWorkflow([ask('a', large, 'A'), ask('b', small, 'B'), call('pay', pay)], { id: 'refund' })
for (const [team, note] of [
  ['red', 'Order <4711>'],
  ['red', 'Other'],
  ['<b>blue</b>', 'Third'],
])
  await api.execute(refund, { labels: { team }, inputs: { note } })

t.test('failures are searched, and forked once their number is agreed to', async (t) => {
  await open('executions')
  await hasRows(page, 3)
  t.equal(await page.getByRole('button', { name: 'Erase all' }).count(), 0)
  await page.getByLabel('Search').fill('ORDER <47')
  await press(page, 'Filter')
  await hasRows(page, 1)
  await page.getByLabel('Search').fill('')
  await page.getByLabel('Kind of error').fill('bad_request')
  await page.getByLabel('Started from').fill('2020-01-02T03:04')
  await press(page, 'Filter')
  await hasRows(page, 2)
  t.equal(await page.getByLabel('Started from').inputValue(), '2020-01-02T03:04')

  t.match(await questionAfter(page, 'Erase all', 'dismiss'), /^Erase 2 executions\?/)
  t.match(await questionAfter(page, 'Fork all', 'accept'), /^Fork 2 executions\?/)
  await shows(page, '2 of 2 forked.')
  t.strictSame(await flawsOf(page, 'search'), [])
  await press(page, 'Fork all')
  await shows(page, '0 of 2 forked, 2 skipped.')
  t.equal((await idsFound(api, {})).length, 5)

  await follow(page, /^refund/)
  await shows(page, 'Forked once')
  t.strictSame(await flawsOf(page, 'source'), [])
  await follow(page, /^The fork/)
  await shows(page, 'a fork of')
})

t.test('usage is drawn by model and by label, and leads to its executions', async (t) => {
  await open('executions')
  await follow(page, 'Usage')
  const cellsOf = async (name: string): Promise<string[]> => {
    const row = page.getByRole('row').filter({ hasText: name })
    await row.waitFor()
    return [
      ...(await row.getByRole('cell').allInnerTexts()).slice(1),
      String(await row.locator('.share').getAttribute('style')),
    ]
  }
  t.strictSame(await cellsOf(small.model), ['1.5', '1,500', '0', 'width: 50%;'])
  t.strictSame(await cellsOf('<b>blue</b>'), ['1.5', '1,500', '0', 'width: 50%;'])
  t.strictSame(await flawsOf(page, 'usage'), [])
  await follow(page, '<b>blue</b>')
  await hasRows(page, 1)
  t.strictSame(troubles, [])
})
