// The console in Chromium: what was undone, and what was not.
import t from 'tap'
import { openTab } from '../support/browser.js'
import { flawsOf, press, shows } from '../support/console.js'
import { startService } from '../support/service.js'
import { approve, call, NO, stepOf, undoneAt, value } from '../support/steps.js'
import { silence, startWorld } from '../support/world.js'

const world = await startWorld(t)
const api = await startService(t, world.settings)
const { page, troubles } = await openTab(t, api.url)
const book = world.actor({ json: { id: 7 } })
const marked = (hasText: string): Promise<void> => page.locator('.node', { hasText }).first().waitFor()

t.test('an execution says which steps were undone, and a fork must reach the one that was not', async (t) => {
  const undo = undoneAt(world.actor({ status: 400 }, {}))
  const steps = [call('hotel', book, { undo }), call('car', book, { undo }), stepOf('fail', 'pay')]
  const { executionId } = await api.run(steps, {}, { finally: [value('tell', '{{ outcome.status }}')] })
  await page.goto(`${api.url}/console/executions/${executionId}?step=car`)
  for (const word of ['undone', 'undo failed', 'finally']) await marked(word)
  for (const text of ['Undone: hotel', 'It could not be undone.', 'Its undo']) await shows(page, text)
  t.strictSame(await flawsOf(page, 'undone'), [])
  await press(page, 'Fork')
  await shows(page, /The undo of "car" failed/)
  await page.getByLabel('From the step').selectOption('car')
  await press(page, 'Start the fork')
  await shows(page, 'a fork of')
})

t.test("an undo that begins while its step's panel is open is shown there", async (t) => {
  const { executionId, tasks } = await api.run([
    call('hotel', book, { undo: undoneAt(world.actor({})) }),
    approve('ok'),
  ])
  await page.goto(`${api.url}/console/executions/${executionId}?step=hotel`)
  await shows(page, 'Attempt 1')
  await api.answer(tasks[0], NO)
  await shows(page, 'Its undo')
  t.equal(await page.locator('.attempt').count(), 2)
})

t.test('one that is stuck undoing can be ended', async (t) => {
  const drop = world.actor(silence)
  const undo = undoneAt(drop)
  const steps = [call('hotel', book, { undo }), call('car', book, { undo }), stepOf('fail', 'pay')]
  const executionId = await api.start(await api.addWorkflow(steps))
  await drop.visited()
  await page.goto(`${api.url}/console/executions/${executionId}`)
  await shows(page, 'It will end as failed')
  await marked('being undone')
  t.strictSame(await flawsOf(page, 'undoing'), [])
  page.once('dialog', (dialog) => void dialog.accept())
  await press(page, 'End without undoing')
  await shows(page, 'Left as they are: hotel')
  t.strictSame(
    troubles.filter((trouble) => !trouble.includes('409')),
    [],
  )
})
