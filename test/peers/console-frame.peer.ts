// The console in Chromium: what all pages share, and the overview.
import t from 'tap'
import { openTab } from '../support/browser.js'
import { ManualClock } from '../support/clock.js'
import { flawsOf, follow, press, shows } from '../support/console.js'
import { startProcess } from '../support/process.js'
import { startService } from '../support/service.js'
import { approve, loopOver, requirement, resultsOf, says, stepOf, value } from '../support/steps.js'

type Sized = { scrollWidth: number; clientWidth: number }

t.test('the requirements that fail most are those of the chosen span', async (t) => {
  const clock = new ManualClock()
  const api = await startService(t, {}, { clock })
  await api.evaluate(await api.addGate([{ ...says('kettle'), id: 'last-week' }]), 'No.')
  clock.advance(7 * 86_400_000)
  await api.evaluate(await api.addGate([{ ...says('kettle'), id: 'today' }]), 'No.')
  const { page } = await openTab(t, api.url)
  await page.goto(`${api.url}/console/`)
  await shows(page, 'today')
  t.equal(await page.getByText('last-week').count(), 0)
  await follow(page, '30 days')
  await shows(page, 'last-week')
})

t.test('an idle overview makes few requests', async (t) => {
  const api = await startService(t)
  const { page } = await openTab(t, api.url)
  await page.clock.install()
  await page.goto(`${api.url}/console/`)
  await shows(page, 'Run the example')
  await page.waitForLoadState('networkidle')
  // Counted in the page, where a call to fetch is seen as soon as the clock causes it.
  await page.evaluate('{ const real = fetch; window.calls = 0; window.fetch = (...all) => (calls++, real(...all)) }')
  for (let seconds = 0; seconds < 60; seconds++) {
    await page.clock.runFor(1000)
    await api.get('/health')
  }
  const calls = await page.evaluate<number>('calls')
  t.ok(calls > 0 && calls <= 12, `${calls} in a minute`)
})

t.test('under a rate limit the page says so, and then goes on', async (t) => {
  const api = await startService(t, { rateLimit: { max: 8, window: 8000 } })
  const { page } = await openTab(t, api.url)
  await page.goto(`${api.url}/console/icon`)
  while ((await api.get('/me')).status !== 429);
  await page.goto(`${api.url}/console/executions`)
  await shows(page, 'You have reached your rate limit')
  await page.getByRole('heading', { name: 'Executions' }).waitFor()
  await page.getByText('Loading…').waitFor({ state: 'detached' })
  t.equal(await page.getByText('Too many').count(), 0)
})

t.test('an error of the connection goes with its cause, and what was typed stays', async (t) => {
  const api = await startService(t)
  const { tasks } = await api.run([approve('ok')])
  const { page } = await openTab(t, api.url)
  await page.goto(tasks[0]?.url ?? '')
  await page.getByLabel('Comment').fill('From the train.')
  await page.context().setOffline(true)
  await press(page, 'Approve')
  await shows(page, 'No Stepgate service answered')
  t.strictSame(await flawsOf(page, 'offline'), [])
  await page.context().setOffline(false)
  await shows(page, 'The connection is back')
  t.equal(await page.getByRole('alert').count(), 0)
  t.equal(await page.getByLabel('Comment').inputValue(), 'From the train.')
})

t.test('a score that falls short does not read as 100%, and the threshold is shown', async (t) => {
  const api = await startService(t)
  const gates = [await api.addGate([requirement('content_length', { minLength: 1000 })])]
  const { executionId } = await api.run([value('a', 'x'.repeat(998), { gates })])
  const { page } = await openTab(t, api.url)
  await page.goto(`${api.url}/console/executions/${executionId}?step=a`)
  t.match(
    await page.locator('.verdict').first().innerText(),
    'scored 99.8%, and needs 70%, but a required check failed',
  )
})

t.test('a signal is answered by the name that its step waits for, and leaving logs no error', async (t) => {
  const api = await startProcess(t)
  const { executionId } = await api.run([loopOver('each', [7, 8], stepOf('signal', '', { name: 'paid-{{ item }}' }))])
  const { page } = await openTab(t, api.url)
  await page.goto(`${api.url}/console/executions/${executionId}`)
  await shows(page, 'Steps wait for "paid-7", "paid-8".')
  await page.reload()
  await press(page, 'Send the signal')
  await shows(page, 'Steps wait for "paid-8".')
  await page.getByLabel('Body, as JSON').fill('1234567890123456789')
  await press(page, 'Send the signal')
  await api.until(executionId, 'execution.completed')
  t.strictSame(resultsOf(await api.peek(executionId)).each, [{}, '1234567890123456789'])
  await api.kill('SIGTERM')
  t.strictSame(
    api.log.filter((line) => 'err' in line),
    [],
  )
})

t.test('on a phone the header takes one row, and the account is behind a button', async (t) => {
  const api = await startService(t)
  await api.run([approve('ok')])
  const { page } = await openTab(t, api.url)
  await page.goto(`${api.url}/console/`)
  await page.locator('.badge').waitFor()
  t.strictSame(await flawsOf(page, 'header'), [])
  await page.setViewportSize({ width: 360, height: 700 })
  t.ok(((await page.locator('.sidebar').boundingBox())?.height ?? Infinity) < 60)
  t.ok(await page.locator('.sidebar nav').evaluate((nav: Sized) => nav.scrollWidth <= nav.clientWidth))
  await press(page, 'Account of anonymous')
  await shows(page, 'anonymous, admin')
  await page.getByRole('link', { name: 'Triggers' }).click()
  await page.getByRole('heading', { name: 'Triggers' }).waitFor()
})
