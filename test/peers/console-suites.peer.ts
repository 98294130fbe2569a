// The console in Chromium: running a suite, reading the run, and making an execution a case.
import t from 'tap'
import { openTab } from '../support/browser.js'
import { flawsOf, follow, press, questionAfter, shows } from '../support/console.js'
import { startService } from '../support/service.js'
import { approve, ask, call, YES } from '../support/steps.js'
import { addSuite } from '../support/suites.js'
import { gateway, silence, startWorld } from '../support/world.js'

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

t.test('a run that is under way or cancelled claims no rate for cases that have not ended', async (t) => {
  const first = gateway<string>()
  const model = world.actor(({ asked }) => (asked === 'quick' ? first.opened : silence()))
  const workflowId = await api.addWorkflow([ask('reply', model, '{{ text }}')], LAST)
  const suiteId = await addSuite(api, { workflowId, cases: ['quick', 'slow'].map((text) => ({ inputs: { text } })) })
  await page.goto(`${api.url}/console/definitions/suites/${suiteId}`)
  await press(page, 'Run')
  await shows(page, 'No case has ended.')
  t.notMatch(await page.locator('.variants').innerText(), '%')
  first.open('Done.')
  await shows(page, '1 of 1 passed')
  await questionAfter(page, 'Cancel', 'accept')
  await shows(page, 'cancelled')
  await follow(page, 'The suite')
  t.match(await page.getByRole('row', { name: 'cancelled' }).innerText(), 'latest 1 of 2 (1 not ended)')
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

t.test('until an execution has ended, the dialog warns that its case would lack mocks', async (t) => {
  const { executionId, workflowId, tasks } = await api.run([approve('ok')])
  await addSuite(api, { workflowId, cases: [{}] })
  await page.goto(`${api.url}/console/executions/${executionId}`)
  await press(page, 'Add to a suite')
  await shows(page, 'It has not ended.')
  await api.answer(tasks[0], YES)
  await page.getByText('It has not ended.').waitFor({ state: 'detached' })
  t.ok(await page.getByRole('button', { name: 'Add the case' }).isVisible())
})
