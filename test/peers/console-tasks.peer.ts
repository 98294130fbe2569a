// The console in Chromium: the inbox, and answering tasks.
import type { Page } from 'playwright-core'
import t from 'tap'
import type { Execution } from '#src/executions/schema.js'
import { ADMIN_KEY, AUTH, holding, withKey } from '../support/access.js'
import { follow, openConsole, press, questionAfter, shows } from '../support/console.js'
import { startService } from '../support/service.js'
import { approve, ask, loopOver, says, stepOf, value, YES } from '../support/steps.js'
import { startWorld } from '../support/world.js'

const world = await startWorld(t)
const service = await startService(t, { ...world.settings, auth: AUTH })
const api = holding(service)
const { page, troubles, open, inspect, flaws } = await openConsole(t, api.url)
const openTask = ({ tasks }: Execution): Promise<unknown> => open(`tasks/${tasks[0]?.taskId}`)
const escalating = (word: string): Promise<string> =>
  api.addGate([says(word)], { id: `says-${word}`, failureAction: 'escalate' })

async function signIn(tab: Page, key: string): Promise<void> {
  await tab.goto(`${api.url}/console/tasks`)
  await tab.locator('input[type=password]').fill(key)
  await tab.locator('input[type=password]').press('Enter')
  await tab.getByRole('heading', { name: 'Tasks' }).waitFor()
}

await signIn(page, ADMIN_KEY)
const [please, thanks] = [await escalating('please'), await escalating('thanks')]

t.test("the step's own result is edited, beside every verdict, and can be tried first", async (t) => {
  const gates = [please, thanks].map((gateId) => ({ gateId, content: '{{ result.body }}' }))
  const writer = world.actor('{"to":"Zoe","body":"Hello"}')
  const steps = [
    value('order', 'One steel kettle'),
    ask(
      'mail',
      writer,
      'Write to {{ customer }}.',
      { gates, name: 'Mail the customer' },
      { responseSchema: { type: 'object' } },
    ),
  ]
  const execution = await api.execute(await api.addWorkflow(steps), {
    inputs: { customer: 'Zoe' },
    labels: { shop: 'north' },
  })
  await openTask(execution)
  for (const text of [
    'Mail the customer',
    '2 gates turned',
    thanks,
    'Write to Zoe.',
    'One steel kettle',
    'shop: north',
    '"customer"',
  ])
    await shows(page, text)
  const box = page.getByLabel('The answer of mail')
  await box.fill((await box.inputValue()).replace('Hello', 'please'))
  await press(page, 'Try it against the gates')
  await shows(page, 'This does not pass yet')
  await inspect('task-trial')
  await box.fill((await box.inputValue()).replace('please', 'please and thanks'))
  t.equal(await page.getByText('This does not pass yet').count(), 0, 'a verdict goes with the text that it judged')
  await press(page, 'Try it against the gates')
  await shows(page, 'This passes every gate')
  await page.getByLabel('Comment').fill('Made it polite')
  await press(page, 'Approve')
  await shows(page, 'That was the last of yours')
  await inspect('inbox-done')
  t.strictSame((await api.rested(execution.executionId)).stepResults.mail?.result, {
    to: 'Zoe',
    body: 'please and thanks',
  })

  await page.goBack()
  for (const text of ['ops approved this', 'Made it polite', 'please and thanks', '2 gates turned'])
    await shows(page, text)
  t.equal(await page.getByRole('button', { name: 'Approve' }).count(), 0)
  await inspect('task-closed')
})

t.test('an emptied correction or an empty answer is asked about', async (t) => {
  const cases: [object, string, RegExp, unknown][] = [
    [value('a', 'Hello', { gates: [please] }), 'Approve', /Send on an empty text/, ''],
    [value('a', { body: 'Hello' }, { gates: [please] }), 'Approve', /Approve the original/, { body: 'Hello' }],
    [stepOf('prompt', 'a', { prompt: 'Hi', model: 'caller' }), 'Send the answer', /answer is empty/, ''],
  ]
  for (const [step, button, question, result] of cases) {
    const execution = await api.run([step])
    await openTask(execution)
    await page.locator('[name="/result"]').fill('')
    t.match(await questionAfter(page, button, 'dismiss'), question)
    await shows(page, 'nothing was sent')
    t.equal((await api.peek(execution.executionId)).status, 'waiting')
    await questionAfter(page, button, 'accept')
    await shows(page, 'That was the last of yours')
    t.strictSame((await api.rested(execution.executionId)).stepResults.a?.result, result)
  }
})

t.test("what is typed outlives a link, Back, a reload and someone else's answer, but not erasure", async (t) => {
  const execution = await api.run([value('a', 'Hello', { gates: [please] })])
  await openTask(execution)
  const box = page.getByLabel('The answer of a')
  await box.fill('Hello, please')
  await follow(page, execution.workflowId)
  await page.goBack()
  t.equal(await box.inputValue(), 'Hello, please')
  await page.reload()
  t.equal(await box.inputValue(), 'Hello, please')
  await api.answer(execution.tasks[0], YES)
  await page.locator('form .actions + .notice', { hasText: 'no longer open' }).waitFor()
  t.equal(await box.inputValue(), 'Hello, please')
  await api.send('DELETE', `/executions/${execution.executionId}`)
  await page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")
  await shows(page, 'has been erased')
  t.equal(await box.count(), 0)
})

t.test('filters are kept, an empty view says why, and a repair comes before older tasks', async (t) => {
  const workflowId = await api.addWorkflow([approve('ok')])
  for (const shop of ['north', 'south', 'north']) await api.execute(workflowId, { labels: { shop, tier: 'a' } })
  const gates = [await api.addGate([says('tea')], { failureAction: 'retry' })]
  await openTask(await api.run([stepOf('prompt', 'menu', { prompt: 'Hi', model: 'caller' }, { gates })]))
  await page.getByLabel('Your answer').fill('Coffee')
  await press(page, 'Send the answer')
  await shows(page, 'did not pass a quality check')

  await open('tasks?page=9')
  await shows(page, 'past the end')
  await follow(page, 'Escalations')
  await shows(page, 'No task of yours fits these filters')
  await follow(page, 'Approvals')
  await page.getByLabel('Label', { exact: true }).fill('shop: north, tier: a')
  await press(page, 'Filter')
  await page.getByRole('link', { name: 'Remove shop: north' }).waitFor()
  await inspect('inbox-filtered')
  await follow(page, 'Executions')
  await follow(page, /^Tasks/)
  await follow(page, /^Approval /)
  await press(page, 'Approve')
  await shows(page, 'You approved')
  await press(page, 'Approve')
  await shows(page, 'That was the last of yours')
  t.hasStrict(await api.list('/executions?status=waiting&label=shop:south'), [{ workflowId }])
  t.equal((await api.list('/tasks?kind=approval')).length, 1)
})

t.test('of 300 open tasks, a reviewer on a phone answers ten of her own in at most 25 taps', async (t) => {
  const batch = (count: number, approver: string): Promise<string> =>
    api.addWorkflow([
      loopOver('each', [...Array(count).keys()], approve('', {}, { approvers: [approver] }), { concurrency: count }),
    ])
  const [his, hers] = [await batch(29, 'ben'), await batch(1, 'ana')]
  for (let round = 0; round < 10; round++) for (const workflowId of [his, hers]) await api.execute(workflowId)
  await api.answer(
    (await api.peek(String((await api.list('/executions?label=shop:south'))[0]?.executionId))).tasks[0],
    YES,
  )
  const phone = await page
    .context()
    .browser()
    ?.newPage({ viewport: { width: 390, height: 664 }, hasTouch: true, isMobile: true })
  if (!phone) throw new Error('The page has no browser.')
  await signIn(phone, (await withKey(service, { name: 'ana', role: 'approver' })).key)
  await phone.goto(`${api.url}/console/`)
  await phone.evaluate("window.taps = 0, addEventListener('touchend', () => window.taps++)")
  await phone.getByRole('link', { name: /^Tasks/ }).tap()
  await phone
    .getByRole('link', { name: /^Approval / })
    .first()
    .tap()
  for (let answered = 0; answered < 10; answered++) {
    const button = await phone.getByRole('button', { name: 'Approve' }).elementHandle()
    await button?.tap()
    await button?.waitForElementState('hidden')
  }
  await shows(phone, 'That was the last of yours')
  const left = await Promise.all(
    [hers, his].map(async (id) => (await api.get(`/tasks?workflowId=${id}`)).pagination?.total),
  )
  t.strictSame([left, await phone.evaluate('window.taps')], [[0, 290], 12])
})

t.test('nothing was flawed, and nothing went wrong in the browser', async (t) => {
  t.strictSame([flaws, troubles.filter((trouble) => !/status of 40[149]/.test(trouble))], [[], []])
})
