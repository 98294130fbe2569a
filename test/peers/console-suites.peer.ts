// The console in Chromium: running a suite, reading the run, and making an execution a case.
import t from 'tap'
import { openTab } from '../support/browser.js'
import { flawsOf, follow, press, shows } from '../support/console.js'
import { startService } from '../support/service.js'
import { ask, call } from '../support/steps.js'
import { addSuite } from '../support/suites.js'
import { startWorld } from '../support/world.js'

const world = await startWorld(t)
const api = await startService(t, world.settings)
const { page, troubles } = await openTab(t, api.url)
const LAST = { result: '{{ previous }}' }

t.test('a run of two models shows the regressed case first, and how the answers differ', async (t) => {
  const [old, next] = [world.actor('We will send a refund today.'), world.actor('We will send a voucher today.')]
  const workflowId = await api.addWorkflow([ask('reply', old, 'Answer.')], LAST)
  const cases = [{ id: 'polite' }, { id: '<b>lamp</b>', expect: "result contains 'refund'" }]
  const suiteId = await addSuite(api, { workflowId, cases })
  await page.goto(`${api.url}/console/definitions/suites/${suiteId}`)
  await shows(page, 'It has not been run.')
  await page.getByLabel('Models (optional)').fill(`${old.model}, ${next.model}`)
  await press(page, 'Run')
  await shows(page, 'not passed')
  await shows(page, '1 regressed, 0 fixed')
  await shows(page, '95% interval: 9.4% to 90.5%')
  t.equal(await page.locator('summary').first().innerText(), '<b>lamp</b>')
  t.strictSame([await page.locator('del').innerText(), await page.locator('ins').innerText()], ['refund', 'voucher'])
  t.strictSame(await flawsOf(page, 'suite-run'), [])
  await follow(page, 'The suite')
  await shows(page, '50%')
  t.strictSame(await flawsOf(page, 'suite'), [])
})

t.test('an execution is added to a suite, with a warning that the case is a copy', async (t) => {
  const { executionId, workflowId } = await api.run([call('stock', world.actor({ json: 7 }))], {}, LAST)
  const suiteId = await addSuite(api, { workflowId, cases: [{ mocks: { stock: { result: 0 } } }] })
  await page.goto(`${api.url}/console/executions/${executionId}`)
  await press(page, 'Add to a suite')
  await shows(page, 'does not remove it.')
  await page.getByLabel('What should hold (optional)').fill('result == 7')
  t.strictSame(await flawsOf(page, 'add-case'), [])
  await press(page, 'Add the case')
  await follow(page, suiteId)
  await press(page, 'Run')
  await shows(page, '2 of 2 passed')
  t.strictSame(troubles, [])
})
