// The console in Chromium: triggers, and the executions that they start.
import t from 'tap'
import { openTab } from '../support/browser.js'
import { flawsOf, follow, press, shows } from '../support/console.js'
import { startTimetable, triggerOf } from '../support/schedules.js'
import { value } from '../support/steps.js'

const { api, tick, caughtUp } = await startTimetable(t)
const { page, troubles } = await openTab(t, api.url)

t.test('a trigger is listed, paused and resumed, and its execution leads back to it', async (t) => {
  const triggers = [{ id: 'morning', cron: '0 7 * * 1-5', timezone: 'Europe/Berlin' }]
  await api.addWorkflow([value('a', 1)], { id: 'digest', triggers })
  await api.addWorkflow([value('a', 1)], { id: 'invoices', triggers, inputSchema: { required: ['month'] } })
  await tick('digest')
  await caughtUp('invoices')
  await page.goto(`${api.url}/console/executions`)
  await shows(page, 'Started by the schedule')
  t.strictSame(await flawsOf(page, 'triggered-list'), [])
  await follow(page, 'Triggers')
  await shows(page, 'cannot start')
  t.strictSame(await flawsOf(page, 'triggers'), [])
  await press(page, 'Pause morning of digest')
  await shows(page, 'paused')
  t.ok((await triggerOf(api, 'digest')).paused)
  await press(page, 'Resume morning of digest')
  await page.getByRole('button', { name: 'Pause morning of digest' }).waitFor()
  await follow(page, /1 Jan 2030/)
  await shows(page, 'Started by the schedule')
  t.strictSame(await flawsOf(page, 'triggered'), [])
  await follow(page, 'morning')
  await shows(page, 'The triggers of digest')
  t.strictSame(troubles, [])
})
