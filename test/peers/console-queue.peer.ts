// The console in Chromium: the queue.
import t from 'tap'
import { openTab } from '../support/browser.js'
import { flawsOf, follow, hasRows, press, questionAfter, shows } from '../support/console.js'
import { startService } from '../support/service.js'
import { approve, YES } from '../support/steps.js'

const api = await startService(t)
const { page, troubles } = await openTab(t, api.url)

t.test('a queued execution is listed with its key, says why it waits, and is seen to begin', async (t) => {
  const workflowId = await api.addWorkflow([approve('ok')], { concurrency: { key: '{{ customer }}', limit: 1 } })
  const { tasks } = await api.execute(workflowId, { inputs: { customer: '<b>kim' } })
  await api.start(workflowId, { inputs: { customer: '<b>kim' } })
  await page.goto(`${api.url}/console/executions`)
  await shows(page, 'queued')
  await follow(page, 'Queue')
  for (const text of ['1 in line', '<b>kim']) await shows(page, text)
  t.strictSame(await flawsOf(page, 'queue'), [])
  await follow(page, workflowId)
  await shows(page, /It waits for its turn in the queue, under the key "<b>kim"/)
  await api.answer(tasks[0], YES)
  await shows(page, 'Waiting on')
  t.strictSame(troubles, [])
})

t.test('the status `queued` filters the list, and the actions on all that match', async (t) => {
  const workflowId = await api.addWorkflow([approve('ok')], { concurrency: { limit: 1 } })
  const { executionId } = await api.execute(workflowId)
  for (let count = 0; count < 2; count++) await api.start(workflowId)
  await page.goto(`${api.url}/console/executions?workflow=${workflowId}`)
  await hasRows(page, 3)
  await page.getByLabel('Status').selectOption('queued')
  await press(page, 'Filter')
  await hasRows(page, 2)
  await page.reload()
  await hasRows(page, 2)
  t.equal(await page.getByLabel('Status').inputValue(), 'queued')
  t.match(await questionAfter(page, 'Cancel all', 'accept'), /^Cancel 2 executions\?/)
  await shows(page, '2 of 2 cancelled.')
  t.equal((await api.rested(executionId)).status, 'waiting')
  t.strictSame(troubles, [])
})
