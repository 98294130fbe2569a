// The console in Chromium: held steps, signals, a `fail` step and a fork's warnings.
import t from 'tap'
import { openTab } from '../support/browser.js'
import { flawsOf, follow, press, shows } from '../support/console.js'
import { startService } from '../support/service.js'
import { ask, loopOver, resultsOf, stepOf } from '../support/steps.js'
import { gateway, startWorld } from '../support/world.js'

const world = await startWorld(t)
const api = await startService(t, {
  providers: { local: { ...world.settings.providers.local, maxConcurrency: 1 } },
})
const { page, troubles } = await openTab(t, api.url)
const open = (executionId: string): Promise<unknown> => page.goto(`${api.url}/console/executions/${executionId}`)

t.test('a held step and its items say why, and the page notices a change that has no event', async (t) => {
  const answer = gateway<{ status: number; headers: Record<string, string> }>()
  const model = world.actor(() => answer.opened)
  const other = await api.start(await api.addWorkflow([ask('first', model, 'Hi')]))
  await model.visited()
  const executionId = await api.start(await api.addWorkflow([loopOver('each', [1, 2], ask('', model, 'Hi'))]))
  await open(executionId)
  await page.locator('.node', { hasText: 'waits for its turn' }).waitFor()
  const events = (await api.list(`/executions/${executionId}/events`)).length
  answer.open({ status: 429, headers: { 'retry-after': '600' } })
  await page.locator('.node', { hasText: 'waits for a rate limit' }).waitFor()
  await page.getByRole('row', { name: /each\/1 It waits for a rate limit/ }).waitFor()
  t.equal((await api.list(`/executions/${executionId}/events`)).length, events)
  t.strictSame(await flawsOf(page, 'held'), [])
  await follow(page, 'Timeline')
  await page.getByRole('img', { name: 'waits for a rate limit' }).waitFor()
  for (const id of [other, executionId]) await api.steer(id, 'cancel')
})

t.test('a signal whose reply is lost arrives once, a `fail` step is drawn, and a fork warns', async (t) => {
  const { executionId } = await api.run([
    stepOf('signal', 'paid', {}, { when: 'execution.id' }),
    stepOf('signal', 'again', { name: 'paid' }),
    stepOf('fail', 'refuse', { message: 'Only {{ previous }} was paid.' }),
  ])
  await open(executionId)
  await page.getByLabel('Body, as JSON').fill('1')
  t.strictSame(await flawsOf(page, 'signal'), [])
  await page.route(
    '**/signals/paid',
    async (route) => route.fulfill({ response: await route.fetch(), body: 'Cut off' }),
    { times: 1 },
  )
  await press(page, 'Send the signal')
  await page.getByRole('alert').waitFor()
  await page.getByLabel('Name').fill('paid')
  await press(page, 'Send the signal')
  await shows(page, 'The signal paid has arrived')
  t.hasStrict(resultsOf(await api.rested(executionId)), { paid: 1, again: null })

  await page.getByLabel('Body, as JSON').fill('2')
  await press(page, 'Send the signal')
  await shows(page, 'It failed at refuse (aborted). Only 2 was paid.')
  await page.locator('.node.bad', { hasText: 'fail · failed' }).waitFor()
  await press(page, 'Fork')
  await press(page, 'Start the fork')
  await shows(page, 'a fork of')
  await shows(page, 'What the step "paid" completed is copied')
  await shows(page, 'It failed at refuse')
  t.strictSame([await flawsOf(page, 'fork-warning'), troubles], [[], []])
})
