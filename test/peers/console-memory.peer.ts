// The console in Chromium: conversations, and the cache.
import t from 'tap'
import { openTab } from '../support/browser.js'
import { flawsOf, follow, press, shows } from '../support/console.js'
import { startService } from '../support/service.js'
import { ask, loopOver } from '../support/steps.js'
import { startWorld } from '../support/world.js'

const world = await startWorld(t)
const api = await startService(t, world.settings)
const { page, troubles } = await openTab(t, api.url)
page.on('dialog', (dialog) => void dialog.accept())

t.test('a step leads to its conversation, which can be forgotten', async (t) => {
  const who = `<b>顧客</b>/a?b&c#${'long'.repeat(20)}`
  const id = await api.addWorkflow([
    ask('reply', world.actor('Gladly.'), '{{ text }}', {}, { conversation: '{{ who }}' }),
  ])
  await api.execute(id, { inputs: { who, text: 'Can you help?' } })
  const { executionId } = await api.execute(id, { inputs: { who, text: 'My kettle leaks.' } })
  await page.goto(`${api.url}/console/executions/${executionId}?step=reply`)
  await follow(page, 'Open its conversation')
  for (const text of [who, 'Can you help?', 'My kettle leaks.']) await shows(page, text)
  t.strictSame(await flawsOf(page, 'conversation'), [])
  await follow(page, 'Conversations')
  await shows(page, 'Last turn')
  t.strictSame(await flawsOf(page, 'conversations'), [])
  await follow(page, who)
  await press(page, 'Forget')
  await shows(page, 'It has no conversations.')
})

t.test('cached steps and items are marked, and the cache can be emptied', async (t) => {
  const [model, cache] = [world.actor(), { ttl: 600_000 }]
  const id = await api.addWorkflow([
    ask('a', model, 'Hi', { cache }),
    loopOver('each', ['x'], ask('', model, '{{ item }}', { cache })),
  ])
  await api.execute(id)
  const { executionId } = await api.execute(id)
  await page.goto(`${api.url}/console/executions/${executionId}?step=each`)
  await page.locator('td', { hasText: 'cached' }).waitFor()
  await page.locator('.node', { hasText: 'cached' }).click()
  await shows(page, 'No model was asked.')
  t.strictSame(await flawsOf(page, 'cached'), [])
  await page.goto(`${api.url}/console/definitions/workflows/${id}`)
  await press(page, 'Empty the cache')
  await shows(page, 'Removed 2 answers.')
  t.strictSame([await flawsOf(page, 'emptied'), troubles], [[], []])
})
