// The console in Chromium: the queue.
import t from 'tap'
import { openTab } from '../support/browser.js'
import { flawsOf, follow, shows } from '../support/console.js'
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
