// The console in Chromium: releasing, a canary, and rolling back.
import t from 'tap'
import { ADMIN_KEY, AUTH, holding, withKey } from '../support/access.js'
import { openTab } from '../support/browser.js'
import { flawsOf, follow, press, questionAfter, shows } from '../support/console.js'
import { addSaying, said, saying } from '../support/releases.js'
import { startService } from '../support/service.js'
import { addSuite, runSuite } from '../support/suites.js'

const api = await startService(t, { definitions: [] })
const { page, troubles } = await openTab(t, api.url)
page.on('dialog', (dialog) => void dialog.accept())

t.test("a definition's page shows what is live, and changes it", async (t) => {
  const flow = await addSaying(api, 'one')
  // The page asks for the revision's warnings, which would be refused once a newer one is stored.
  const warnings = page.waitForResponse('**/workflows/validate')
  await page.goto(`${api.url}/console/definitions${flow.path}`)
  await warnings
  await shows(page, 'as the newest')
  await press(page, 'Release')
  await shows(page, 'released just now')
  await flow.revise(saying('two'))
  await follow(page, /^Run$/)
  await shows(page, 'For revision 1')

  await page.goto(`${api.url}/console/definitions${flow.path}`)
  await page.getByText('Try revision 2 as a canary').click()
  await page.getByLabel('Share of the executions').fill('100')
  await press(page, 'Set the canary')
  await shows(page, 'The canary, revision 2, gets 100%')
  t.equal(await said(api, flow.id), 'two')
  await page.reload()
  await page.getByRole('row', { name: 'Revision 2 canary 1 100% 100% 0' }).waitFor()
  t.strictSame(await flawsOf(page, 'canary'), [])

  await press(page, 'Release')
  await shows(page, 'Revision 2 is live')
  await press(page, 'Roll back')
  await shows(page, 'Revision 1 is live')
  t.equal(await said(api, flow.id), 'one')
  await press(page, 'Follow the newest')
  await shows(page, 'as the newest')
  t.strictSame([await said(api, flow.id), troubles], ['two', []])
})

t.test("a passed run's page releases what it used", async (t) => {
  const flow = await addSaying(api, 'one', 'two')
  await flow.release({ revision: 1 })
  const { runId } = await runSuite(api, await addSuite(api, { workflowId: flow.id, cases: [{}] }))
  await page.goto(`${api.url}/console/suite-runs/${runId}`)
  await press(page, 'Release')
  await shows(page, `Released: ${flow.id}@2.`)
  t.strictSame([await said(api, flow.id), await flawsOf(page, 'released-run'), troubles], ['two', [], []])
})

t.test("a suite's refusal goes with its cause, and only an admin is offered to drop the suite", async (t) => {
  const service = await startService(t, { definitions: [], auth: AUTH })
  const [admin, editor] = [holding(service), await withKey(service, { role: 'editor' })]
  const flow = await addSaying(admin, 'one')
  const suiteId = await addSuite(admin, { workflowId: flow.id, cases: [{}] })
  await runSuite(admin, suiteId)
  await flow.release({ revision: 1, suiteId })
  await flow.revise(saying('two'))
  const { page: tab } = await openTab(t, service.url)
  await tab.goto(`${service.url}/console/definitions${flow.path}`)
  await tab.getByLabel('API key').fill(editor.key)
  await press(tab, 'Sign in')
  await questionAfter(tab, 'Release', 'accept')
  await shows(tab, 'No run has passed')
  t.equal(await tab.getByRole('button', { name: 'Follow the newest' }).count(), 0)

  await runSuite(admin, suiteId)
  await tab.getByText('Try revision 2 as a canary').click()
  await press(tab, 'Set the canary')
  await shows(tab, 'The canary, revision 2')
  t.equal(await tab.getByText('No run has passed').count(), 0)

  await press(tab, 'Sign out')
  await tab.getByLabel('API key').fill(ADMIN_KEY)
  await press(tab, 'Sign in')
  t.match(await questionAfter(tab, 'Follow the newest', 'dismiss'), `without passing the suite ${suiteId}`)
})
