// The console in Chromium: the Fork dialog, pausing, and a budget that has run out.
import t from 'tap'
import { ADMIN_KEY, AUTH, holding, withKey } from '../support/access.js'
import { openTab } from '../support/browser.js'
import { flawsOf, press, shows } from '../support/console.js'
import { startService } from '../support/service.js'
import { approve, ask, check, resultsOf, says, value } from '../support/steps.js'
import { startWorld } from '../support/world.js'

const world = await startWorld(t)
const service = await startService(t, { ...world.settings, auth: AUTH })
const api = holding(service)
const runner = await withKey(service, { role: 'runner' })
const { page } = await openTab(t, api.url)
async function open(executionId: string, key = ADMIN_KEY): Promise<void> {
  await page.goto(`${api.url}/console/`)
  await page.evaluate(`sessionStorage.setItem('stepgate key ' + document.baseURI, ${JSON.stringify(key)})`)
  await page.goto(`${api.url}/console/executions/${executionId}`)
}
const planned = (text: RegExp): Promise<void> => page.locator('.plan', { hasText: text }).waitFor()
const newest = async (): Promise<string> => String((await api.list('/executions'))[0]?.executionId)

t.test('the dialog says what will run, keeps its draft, and forks once with a changed result', async (t) => {
  const { executionId, workflowId } = await api.run([
    value('topic', 'tea'),
    ask('draft', world.actor('A draft about tea'), 'Write.'),
    check('gate', await api.addGate([says('tea')], { failureAction: 'retry' })),
    value('send', 'Sent: {{ previous }}'),
  ])
  await open(executionId)
  await press(page, 'Fork')
  await planned(/^Kepttopic, draft, gate, send$/)
  await page.getByLabel('From the step').selectOption('gate')
  await planned(/^Will rungate, sendKepttopic, draft$/)
  await shows(page, 'cannot be given a result')
  await page.getByLabel('From the step').selectOption('draft')
  await page.getByLabel('Change its result').check()
  await planned(/changed resultdraftWill rungate, sendKepttopic$/)
  const box = page.getByLabel('Changed result')
  t.equal(await box.inputValue(), 'A draft about tea')
  await box.fill('')
  await press(page, 'Start the fork')
  await shows(page, 'Give a result.')
  await box.fill('My own tea')
  await page.reload()
  await press(page, 'Fork')
  t.equal(await box.inputValue(), 'My own tea')
  await shows(page, 'will not repair it')
  t.strictSame(await flawsOf(page, 'fork-dialog'), [])

  await page.route('**/fork', (route) => route.fetch().then(() => route.abort()))
  await press(page, 'Start the fork')
  await page.locator('dialog form > .notice').waitFor()
  await page.unroute('**/fork')
  await press(page, 'Start the fork')
  await shows(page, 'a fork of')
  t.equal((await api.list(`/workflows/${workflowId}/executions`)).length, 2)
  t.equal(resultsOf(await api.rested(await newest())).send, 'Sent: My own tea')
  await page.locator('.node', { hasText: 'draft' }).click()
  await shows(page, 'Edited by ops in a fork')
  await page.goto(`${api.url}/console/executions`)
  await shows(page, `A fork of ${executionId.slice(-6)}, with a changed result`)
})

t.test(
  'a rejected answer is offered as JSON, the newest revisions are planned, and a runner changes nothing',
  async (t) => {
    const responseSchema = { type: 'object', properties: { n: { type: 'integer' } } }
    const steps = [
      value('first', 1),
      ask('count', world.actor('{"n": "one"}'), 'Count.', { retries: 0 }, { responseSchema }),
    ]
    const { executionId, workflowId: id } = await api.run(steps)
    await api.send('PUT', `/workflows/${id}`, { definition: { id, steps: [value('first', 2), steps[1]] } })
    await open(executionId, runner.key)
    await press(page, 'Fork from count')
    await planned(/^Will runcountKeptfirst$/)
    t.equal(await page.getByLabel('Change its result').count(), 0)

    await open(executionId)
    await press(page, 'Fork from count')
    await page.getByLabel('Use the newest revisions').check()
    await planned(/^Will runfirst, count$/)
    await page.getByLabel('Change its result').check()
    t.equal(await page.getByLabel('Changed result').inputValue(), '{"n": "one"}')
    await press(page, 'Start the fork')
    await page.locator('.problem', { hasText: /^n: / }).waitFor()
    await page.getByLabel('Changed result').fill('{"n": 1}')
    await press(page, 'Start the fork')
    await shows(page, 'a fork of')
    t.strictSame(resultsOf(await api.rested(await newest())), { first: 2, count: { n: 1 } })
  },
)

t.test('a double click on Pause leaves it paused', async (t) => {
  const { executionId } = await api.run([approve('ok')])
  await open(executionId)
  // The hold's timer is stretched, so that the second click is within a double click's time on any machine.
  await page.evaluate(`{
    const set = setTimeout
    window.setTimeout = (work, delay) => (delay === 500 ? ((window.endHold = work), 0) : set(work, delay))
  }`)
  await press(page, 'Pause')
  const resume = page.getByRole('button', { name: 'Resume' })
  const { x = 0, y = 0 } = (await resume.boundingBox()) ?? {}
  await page.mouse.click(x + 10, y + 10)
  await page.evaluate('endHold()')
  await resume.click({ trial: true })
  t.equal((await api.peek(executionId)).status, 'paused')
})

t.test('on a budget pause Resume says why it did not go on, and only a higher budget is taken', async (t) => {
  const { executionId } = await api.run([ask('a', world.actor('Done'), 'Hi')], {}, { budget: { maxTokens: 5 } })
  await open(executionId, runner.key)
  await press(page, 'Resume')
  await page.locator('.controls .notice', { hasText: 'Ask an editor to raise the budget.' }).waitFor()
  await open(executionId)
  await press(page, 'Resume')
  await shows(page, 'Raise the budget below.')
  t.strictSame(await flawsOf(page, 'budget-pause'), [])
  async function raise(to: string): Promise<void> {
    await page.getByLabel('Tokens in all').fill(to)
    await press(page, 'Resume with this budget')
  }
  for (const typed of ['0', '', '5', '4', 'many']) {
    await raise(typed)
    await shows(page, 'Give a number above 5.')
  }
  t.equal((await api.peek(executionId)).budget?.maxTokens, 5)
  await raise('6')
  await shows(page, 'still too small')
  await raise('9000')
  await page.getByRole('button', { name: 'Fork', exact: true }).waitFor()
  t.equal(await page.getByRole('alert').count(), 0)
})
