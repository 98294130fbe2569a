// The console in Chromium: executions and their tasks.
import { once } from 'node:events'
import { createServer, type ServerResponse } from 'node:http'
import type { Request } from 'playwright-core'
import t from 'tap'
import { follow, openConsole, press, shows } from '../support/console.js'
import { freePort } from '../support/ports.js'
import { startService } from '../support/service.js'
import { approve, ask, child, loopOver, requirement, says, stepOf, value, YES } from '../support/steps.js'
import { gateway, startWorld } from '../support/world.js'

const world = await startWorld(t)
// The world's models answer all at once. This one says what a test has it say, when the test chooses.
const [dictated, dictationPort] = [createServer(), await freePort()]
await once(dictated.listen(dictationPort, '127.0.0.1'), 'listening')
t.teardown(() => dictated.close().closeAllConnections())
const api = await startService(t, {
  providers: {
    ...world.settings.providers,
    dictated: { type: 'openai-compatible', baseUrl: `http://127.0.0.1:${dictationPort}` },
  },
  server: { port: await freePort() },
  models: { 'local/actor0': { inputPrice: 900, outputPrice: 900 } },
})
const { page, troubles, open, inspect, flaws } = await openConsole(t, api.url)

t.test('a new install offers the example, whose answer is turned down and repaired', async (t) => {
  await page.goto(`${api.url}/console`)
  await shows(page, 'Run the example')
  await inspect('welcome')
  await press(page, 'Run the example')
  await follow(page, /^Answer product-blurb/)
  await page.getByLabel('Your answer').fill('The best ever kettle!')
  await press(page, 'Send the answer')
  await shows(page, 'did not pass a quality check')
  t.equal(await page.getByLabel('Your answer').inputValue(), 'The best ever kettle!')
  await page.getByLabel('Your answer').fill('A steel kettle that boils fast, with a two-year warranty.')
  await inspect('task-prompt')
  await press(page, 'Send the answer')
  await shows(page, 'That was the last')
  await follow(page, 'See the execution')
  await shows(page, 'Final result')
  t.match(await page.locator('del').first().innerText(), /^The best ever/, 'a phrase is replaced as a whole')
  t.hasStrict(await api.list('/executions'), [{ workflowId: 'product-blurb', status: 'completed' }])
})

t.test('an approval has a form from its schema, which keeps what a refusal sent back', async (t) => {
  const schema = {
    type: 'object',
    required: ['amount'],
    properties: {
      amount: { type: 'number', maximum: 90, description: 'In euros.' },
      reason: { enum: ['damaged', 'late'] },
    },
  }
  const message = 'Refund order 1042? <img src=x onerror="alert(1)">'
  const { executionId, tasks } = await api.run([approve('refund', {}, { message, schema })], {}, { id: 'refunds' })
  await open('tasks')
  await shows(page, message)
  await inspect('inbox')
  await page.goto(tasks[0]?.url ?? '')
  await page.getByLabel('amount').fill('120')
  await page.getByLabel('reason').selectOption('late')
  await page.getByLabel('Comment').fill('As agreed')
  await page.getByLabel('amount').press('Enter')
  await press(page, 'Approve')
  await page.locator('[name="/data/amount"][aria-invalid=true]').waitFor()
  await inspect('task-approval')
  await page.getByLabel('amount').fill('80')
  await press(page, 'Approve')
  await shows(page, 'You approved')
  await follow(page, 'See the execution')
  await shows(page, 'Final result')
  t.hasStrict((await api.peek(executionId)).stepResults.refund?.result, {
    comment: 'As agreed',
    data: { amount: 80, reason: 'late' },
  })
})

t.test('an escalated answer is corrected, and a task that another answered says so', async (t) => {
  const gates = [await api.addGate([says('tea')], { failureAction: 'escalate' })]
  const { executionId, tasks } = await api.run([value('menu', 'We serve coffee.', { gates }), approve('publish')])
  await page.goto(tasks[0]?.url ?? '')
  await page.getByLabel('The answer of menu').fill('We serve tea.')
  await inspect('task-escalation')
  await press(page, 'Approve')
  await shows(page, 'Approval: publish')
  const ended = await api.answer((await api.peek(executionId)).tasks[0], YES)
  await shows(page, /no longer open\. anonymous approved this/)
  t.strictSame(
    [ended.stepResults.menu?.result, await page.getByRole('button', { name: 'Approve' }).isDisabled()],
    ['We serve tea.', true],
  )
})

t.test('an execution is followed live and across a restart, opened to its children, and forked', async (t) => {
  const finish = gateway<string>()
  const writer = world.actor('The launch went well, and sales rose.', () => finish.opened)
  const gates = [await api.addGate([says('Europe')], { id: 'names-the-region', failureAction: 'retry' })]
  const translation = await api.addWorkflow([value('translate', 'Übersetzt')], { id: 'translation' })
  const steps = [
    value('gather', ['de', 'fr']),
    ask('draft', writer, 'Summarise the quarter.', { gates }, { maxTokens: 200 }),
    value('figures', { sales: 1200 }, { needs: ['gather'] }),
    { ...loopOver('languages', '{{ steps.gather.result }}', child('', translation)), dependencies: ['draft'] },
    approve('sign-off', { needs: ['languages', 'figures'] }),
  ]
  const executionId = await api.start(
    await api.addWorkflow(steps, { id: 'quarterly-report', budget: { maxTokens: 2000 } }),
    { labels: { team: 'sales' } },
  )
  await open(`executions/${executionId}?step=draft`)
  await shows(page, 'Attempt 2')
  await press(page, 'Pause')
  await press(page, 'Resume')
  finish.open('The launch in Europe went well, and sales rose by a fifth.')
  await shows(page, 'What changed since attempt 1')
  t.match(await page.locator('ins').allInnerTexts(), [/in Europe/, /by a fifth/])
  await shows(page, 'Waiting on')
  await inspect('execution')

  const troublesBefore = troubles.length
  await api.stop()
  await shows(page, 'The connection to Stepgate is lost')
  await api.restart()
  await api.answer((await api.peek(executionId)).tasks[0], YES)
  await shows(page, 'Final result')
  troubles.length = troublesBefore

  await follow(page, 'Timeline')
  await follow(page, /languages/)
  await shows(page, 'languages/1')
  await inspect('timeline')
  await follow(page, 'languages/1')
  await shows(page, 'Übersetzt')
  await open(`executions/${executionId}?step=sign-off`)
  await press(page, 'Fork from sign-off')
  await press(page, 'Start the fork')
  await shows(page, 'a fork of')
  t.strictSame([(await api.list('/executions'))[0]?.forkedFrom, writer.visits.length], [executionId, 2])
})

t.test('the list filters, and the overview counts', async (t) => {
  await api.run([value('total', '{{ inputs.absent }}')], {}, { id: 'invoice' })
  await open('executions')
  await shows(page, 'invoice')
  await inspect('executions')
  await page.getByLabel('Status').selectOption('failed')
  await press(page, 'Filter')
  await page.reload()
  await shows(page, 'is not defined')
  t.equal(await page.locator('tbody tr').count(), 1)
  await open('')
  await shows(page, 'names-the-region')
  t.match(await page.locator('.figure').allInnerTexts(), [/^5$/, /^1$/, /s$/, /^0\.018$/])
  await inspect('overview')
})

t.test("a model's text is shown as it arrives, and a tab out of view holds no stream", async (t) => {
  async function nextCall(): Promise<(content: string, finish?: string) => void> {
    const [, response] = (await once(dictated, 'request')) as [unknown, ServerResponse]
    response.writeHead(200, { 'content-type': 'text/event-stream' })
    return (content, finish) => {
      response.write(
        `data: ${JSON.stringify({ choices: [{ index: 0, delta: { content }, finish_reason: finish }] })}\n\n`,
      )
      if (finish) response.end()
    }
  }
  const isStream = (request: Request): boolean => request.headers().accept === 'text/event-stream'
  const setHidden = (isHidden: boolean): Promise<unknown> =>
    page.evaluate(
      `Object.defineProperty(document, 'hidden', { value: ${isHidden}, configurable: true }); document.dispatchEvent(new Event('visibilitychange'))`,
    )
  const arriving = page.locator('.arriving pre')
  const steps = ['first', 'second'].map((id) => stepOf('prompt', id, { model: 'dictated/any', prompt: 'Hi' }))
  const workflowId = await api.addWorkflow(steps)
  const [first, executionId] = await Promise.all([nextCall(), api.start(workflowId)])
  await Promise.all([page.waitForResponse((reply) => isStream(reply.request())), open(`executions/${executionId}`)])
  first('the middle')
  t.equal(await arriving.innerText(), '… the middle')

  const calling = nextCall()
  first('.', 'stop')
  const second = await calling
  second(`From the start${'\nand on'.repeat(99)}`)
  await shows(page, /^From the start/)
  const hiddenBelow =
    "document.querySelector('.tail pre').getBoundingClientRect().bottom - document.querySelector('.tail').getBoundingClientRect().bottom"
  t.equal(Math.round(await page.evaluate<number>(hiddenBelow)), 0)
  await inspect('arriving')

  await Promise.all([page.waitForEvent('requestfailed', isStream), setHidden(true)])
  second('.', 'stop')
  await setHidden(false)
  await shows(page, 'Final result')
})

t.test('a budget is raised, and only its bounds are asked for', async (t) => {
  const budget = { maxTokens: 1, onExceeded: 'pause' }
  const { executionId } = await api.run([ask('a', world.actor('Done'), 'Hi')], {}, { budget })
  await open(`executions/${executionId}`)
  await page.getByLabel('Tokens in all').fill('9000')
  t.equal(await page.getByRole('textbox').count(), 1)
  await press(page, 'Resume with this budget')
  await shows(page, 'Final result')
  t.equal((await api.peek(executionId)).budget?.maxTokens, 9000)
})

t.test('an answer that a gate only warns of is no failed attempt', async (t) => {
  const gates = [await api.addGate([says('tea')], { failureAction: 'warn' })]
  await open(`executions/${(await api.run([value('menu', 'Coffee', { gates })])).executionId}`)
  t.match(await page.locator('.attempt > summary').innerText(), /completed/)
})

t.test("an attempt shows each model's tokens and error under that model", async (t) => {
  const [dead, writer] = [world.actor({ status: 401 }), world.actor('Tea')]
  const judge = world.actor({ text: '{"reason": "Fine.", "score": 1}', tokens: [100, 5, 90] })
  const gates = [await api.addGate([requirement('llm_judge', { rubric: 'Is it fine?', model: judge.model })])]
  const step = ask('menu', writer, 'Write.', { gates }, { model: [dead.model, writer.model] })
  await open(`executions/${(await api.run([step])).executionId}`)
  t.match(await page.locator('.attempt > summary').innerText(), new RegExp(`${writer.model} · .* · 10 tokens$`))
  t.match(await page.locator('.attempt tbody tr').allInnerTexts(), [
    new RegExp(`^${dead.model}\\s+0 tokens\\s+The model`),
    new RegExp(`^${writer.model}\\s+10 tokens\\s*$`),
    new RegExp(`^${judge.model} as judge\\s+105 tokens \\(90 cached\\)`),
  ])
  await inspect('calls')
})

t.test('a thousand steps and a megabyte are shown without laying out all of it', async (t) => {
  const steps = [...Array.from({ length: 999 }, (_, index) => value(`s${index}`, index)), value('last', '{{ text }}')]
  await open(`executions/${(await api.run(steps, { text: 'word '.repeat(200_000) })).executionId}`)
  await shows(page, '20,000 of 1,000,000 characters')
  await page.locator('.node').nth(500).click()
  await page.getByRole('heading', { name: 's500' }).waitFor()
  t.ok((await page.evaluate<number>('document.body.innerText.length')) < 100_000)
})

t.test('nothing was flawed, and nothing went wrong in the browser', async (t) => {
  t.strictSame([flaws, troubles.filter((trouble) => !/status of 40[09]/.test(trouble))], [[], []])
})
