// The console in Chromium: an execution's page says what became of each step.
import t from 'tap'
import { follow, openConsole, shows } from '../support/console.js'
import { startService } from '../support/service.js'
import { approve, ask, check, child, loopOver, NO, says, stepOf, value, YES } from '../support/steps.js'
import { gateway, silence, startWorld } from '../support/world.js'

const world = await startWorld(t)
const api = await startService(t, world.settings)
const { page, troubles, inspect, flaws } = await openConsole(t, api.url)
const open = ({ executionId }: { executionId: string }, query = ''): Promise<unknown> =>
  page.goto(`${api.url}/console/executions/${executionId}?${query}`)
const waitFor = (selector: string, hasText: string | RegExp): Promise<void> =>
  page.locator(selector, { hasText }).first().waitFor()

/** The panel, the graph and the timeline all say `word` of the step. */
async function saysEverywhere(execution: { executionId: string }, stepId: string, word: string): Promise<void> {
  await open(execution, `step=${stepId}`)
  await waitFor('.card > header .status:not(.good)', word)
  await waitFor('.node[aria-current=true]:not(.good)', word)
  await follow(page, 'Timeline')
  await waitFor('.timeline [aria-current=true]:not(.good)', word)
}

t.test('what was rejected, lapsed or was cancelled is not shown as completed', async (t) => {
  const { tasks } = await api.run([approve('refused', {}, { onReject: 'continue' }), approve('open')])
  const lapsed = await api.start(await api.addWorkflow([approve('lapses', {}, { expiresIn: 1, onExpire: 'continue' })]))
  await api.until(lapsed, 'execution.completed')
  const { executionId } = await api.answer(tasks[0], { ...NO, comment: 'Too dear' })
  await api.steer(executionId, 'cancel')
  const stopped = await api.run([value('draft', 'Coffee'), check('review', await api.addGate([says('tea')]))])
  for (const [id, stepId, word] of [
    [lapsed, 'lapses', 'expired'],
    [executionId, 'open', 'cancelled'],
    [stopped.executionId, 'draft', 'rejected'],
    [executionId, 'refused', 'rejected'],
  ] as const) {
    await saysEverywhere({ executionId: id }, stepId, word)
    t.match(await page.locator('.attempt > summary').innerText(), word)
  }
  await shows(page, 'Rejected by anonymous: Too dear')
  await inspect('rejected')
})

t.test('an execution that has ended opens on the last step that ran', async (t) => {
  const skipping = await api.run([value('first', 1), value('second', 2), value('third', 3, { when: 'false' })])
  const waiting = await api.run([value('first', 1), approve('second'), value('third', 3)])
  for (const execution of [skipping, await api.steer(waiting.executionId, 'cancel')]) {
    await open(execution)
    t.match(await page.locator('.node[aria-current=true]').textContent(), 'second')
  }
})

t.test('a loop counts its failures and filters its items, and a fork shows what it kept', async (t) => {
  const items = Array.from({ length: 200 }, (_, index) => (index === 137 ? {} : { name: `n${index}` }))
  const loop = loopOver('each', '{{ items }}', value('', '{{ item.name }}'), { maxFailures: 1 })
  const ended = await api.run([loop, value('last', 1)], { items })
  await saysEverywhere(ended, 'each', '1 of 200 failed')
  await page.getByRole('link', { name: 'failed', exact: true }).click()
  await shows(page, 'each/137')
  t.equal(await page.locator('.steps tbody tr').count(), 1)
  await inspect('loop')
  await saysEverywhere(await api.steer(ended.executionId, 'fork', { fromStep: 'last' }), 'each', 'kept, 1 of 200')
})

t.test("a fork's kept steps and items are told from those that ran again", async (t) => {
  const loop = loopOver('each', [{ name: 'Ada' }, {}], value('', 'Dear {{ item.name }}'), { concurrency: 1 })
  const fork = await api.steer((await api.run([value('first', 1), loop])).executionId, 'fork')
  await open(fork, 'step=each/0')
  await shows(page, 'Dear Ada')
  t.equal(await page.getByText('It has not run').count(), 0)
  await saysEverywhere(fork, 'first', 'kept')
  await open(fork, 'step=each')
  await waitFor('tbody tr', /each\/0.*kept/)
  await inspect('kept')
})

t.test('a gate step shows what a repair changed, and a correction has its author', async (t) => {
  const gate = { failureAction: 'retry', retryPolicy: { maxRetries: 1 }, onExhausted: 'escalate' }
  const steps = [
    ask('draft', world.actor('We serve coffee', 'We serve cocoa'), 'Write.'),
    check('review', await api.addGate([says('tea')], gate)),
  ]
  const waiting = await api.run(steps)
  await open(waiting, 'step=review')
  await shows(page, 'What changed in draft since attempt 1')
  t.strictSame([await page.locator('ins').innerText(), await page.getByText('Nothing changed').count()], ['cocoa', 0])
  await api.answer(waiting.tasks[0], { ...YES, result: 'We serve tea', comment: 'It is a <b>tea</b> room' })
  await saysEverywhere(waiting, 'draft', 'corrected')
  await shows(page, 'Corrected by anonymous: It is a <b>tea</b> room')
  await shows(page, 'What anonymous changed')
  await inspect('corrected')
})

t.test('a wait for a retry and a retry under way are shown, and running bars move', async (t) => {
  const start = async (retryDelay: number): Promise<{ executionId: string }> => {
    const steps = [value('first', 1), ask('flaky', world.actor({ status: 500 }, silence), 'Hi')]
    return { executionId: await api.start(await api.addWorkflow(steps, { retryPolicy: { retryDelay } })) }
  }
  const [later, atOnce] = [await start(50_000), await start(0)]
  await open(later)
  await shows(page, /Attempt 2 is due at .*, in .*The last one failed \(unavailable\)/)
  await inspect('retry')
  await saysEverywhere(atOnce, 'flaky', 'retrying')
  await shows(page, /Attempt 2 is under way.*The last one failed/)
  for (const { executionId } of [later, atOnce]) await api.steer(executionId, 'cancel')

  await open(await api.run([approve('slow')]), 'view=timeline')
  await waitFor('.timeline a > small', /\d/)
  const before = await page.locator('.timeline a > small').innerText()
  await page.locator('.timeline a > small', { hasNotText: before }).waitFor()
  t.match(await page.locator('.track i').getAttribute('style'), /width: 9\d/)
})

t.test("a parent's status and tokens move when its child wakes", async (t) => {
  const finish = gateway<string>()
  const model = world.actor('One', () => finish.opened)
  const inner = await api.addWorkflow([stepOf('signal', 'go'), ask('a', model, 'Hi'), ask('b', model, 'Hi')])
  const parent = await api.run([child('inner', inner)])
  const isStream = page.waitForResponse((reply) => reply.request().headers().accept === 'text/event-stream')
  await Promise.all([isStream, open(parent)])
  await waitFor('.attempt > summary', 'waiting')
  await api.post(`/executions/${parent.executionId}/signals/go`, {})
  await waitFor('.facts', /running.*Tokens10Cost/)
  finish.open('Two')
  await shows(page, 'Final result')
  t.match(await page.locator('.facts.card').innerText(), /Tokens\s+20/)
})

t.test('an erased execution says so', async (t) => {
  const ended = await api.run([value('a', 1), value('b', 2)])
  await open(ended)
  await shows(page, 'Attempt 1')
  await api.send('DELETE', `/executions/${ended.executionId}`)
  await page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")
  await shows(page, /has been erased\.$/)
  t.equal(await page.getByText('Final result').count(), 0)
  await page.reload()
  await shows(page, 'has been erased, or never existed')
  await inspect('erased')
})

t.test('nothing was flawed, and nothing went wrong in the browser', async (t) => {
  t.strictSame([flaws, troubles.filter((trouble) => !/status of 404/.test(trouble))], [[], []])
})
