// The console in Chromium: the list of executions, and the graph's zoom.
import t from 'tap'
import { flawsOf, follow, hasRows, openConsole, press, shows } from '../support/console.js'
import { startService } from '../support/service.js'
import { value } from '../support/steps.js'

const api = await startService(t, { definitions: [] })
const { page, troubles, open } = await openConsole(t, api.url)

await api.addWorkflow([value('a', 1)], { id: 'never-run' })
const invoice = await api.addWorkflow([value('a', 1)], { id: 'invoice' })
for (let index = 0; index < 110; index++) await api.execute(invoice)
for (const labels of [{ team: 'a&b' }, { team: 'a&b', due: 'May 3, 10:30' }, { due: 'May 3, 10:30' }])
  await api.execute(invoice, { labels })

t.test('workflows are suggested, and labels are clicked, combined and typed as shown', async (t) => {
  await open('executions')
  const suggestion = page.locator('datalist:has(option[value=never-run])')
  t.equal(await suggestion.getAttribute('id'), await page.getByLabel('Workflow').getAttribute('list'))
  await follow(page, /^team: a&b/)
  await hasRows(page, 2)
  await follow(page, /^due: May/)
  await hasRows(page, 1)
  t.strictSame(await flawsOf(page, 'labels'), [])
  await follow(page, 'Remove team: a&b')
  await hasRows(page, 2)
  await follow(page, /^invoice/)
  await shows(page, 'Final result')
  await follow(page, /^due: May/)
  await hasRows(page, 2)

  await open('executions')
  await page.getByLabel('Label').fill('team')
  await press(page, 'Filter')
  await shows(page, 'Write it as name: value.')
  await page.getByLabel('Label').fill('team: a&b, due: May 3, 10:30')
  await press(page, 'Filter')
  await hasRows(page, 1)
  for (const query of ['label=team:none', 'workflow=unknown']) {
    await open(`executions?${query}`)
    await shows(page, 'No executions match')
  }
})

t.test('paging keeps the focus, Back keeps the scroll position, and a page past the end says so', async (t) => {
  await open('executions')
  await page.getByRole('link', { name: 'Next' }).press('Enter')
  await shows(page, 'Page 2 of')
  await page.locator('a[rel=next]:focus').waitFor()
  await page.setViewportSize({ width: 1360, height: 400 })
  const link = page.locator('tbody a').nth(15)
  await link.scrollIntoViewIfNeeded()
  const top = await page.evaluate<number>('scrollY')
  t.ok(top > 100)
  await link.click()
  await shows(page, 'Final result')
  const executionUrl = page.url()
  await page.goBack()
  await shows(page, 'Page 2 of')
  while ((await page.evaluate<number>('new Promise(requestAnimationFrame).then(() => scrollY)')) !== top);
  await page.goto(`${executionUrl}?attempts=9`)
  await shows(page, 'past the end')
  await open('executions?page=99')
  await follow(page, 'Go to the last page')
  await shows(page, /Page (\d) of \1/)
})

const overflows = (): Promise<boolean> =>
  page.evaluate(`(({ scrollWidth, clientWidth, scrollHeight, clientHeight }) =>
    scrollWidth > clientWidth || scrollHeight > clientHeight)(document.querySelector('.graph'))`)
const nodeWidth = async (): Promise<number> => (await page.locator('.node').first().boundingBox())?.width ?? 0

for (const [shape, count, needs] of [
  ['chain', 200, undefined],
  ['fan', 200, ['s0']],
  ['small-fan', 6, ['s0']],
] as const) {
  t.test(`a ${shape} of ${count} steps fits its panel and zooms`, async (t) => {
    const steps = Array.from({ length: count }, (_, index) => value(`s${index}`, 1, index > 0 ? { needs } : {}))
    const { executionId } = await api.run(steps)
    for (const width of [390, 1360]) {
      await page.setViewportSize({ width, height: 860 })
      await open(`executions/${executionId}`)
      const fitted = await nodeWidth()
      t.strictSame([await overflows(), fitted > 20], [false, true])
      await press(page, 'Zoom in')
      await page.getByRole('group', { name: 'The graph' }).press('+')
      t.strictSame([await overflows(), Math.round((100 * (await nodeWidth())) / fitted)], [true, 225])
      await page.keyboard.press('-')
      t.equal(Math.round((100 * (await nodeWidth())) / fitted), 150)
      await (width === 390 ? press(page, 'Fit') : page.keyboard.press('0'))
      t.equal(await nodeWidth(), fitted)
    }
    t.strictSame([await flawsOf(page, `graph-${shape}`), troubles], [[], []])
  })
}
