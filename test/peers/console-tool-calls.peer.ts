// The console in Chromium: approving a model's tool call, and what an attempt shows of its calls.
import t from 'tap'
import { openTab } from '../support/browser.js'
import { flawsOf, follow, press, shows } from '../support/console.js'
import { startService } from '../support/service.js'
import { agentOf, refund, startShop } from '../support/shop.js'
import { approve, ask, requirement, value } from '../support/steps.js'
import { startWorld } from '../support/world.js'

const [world, shop] = [await startWorld(t), await startShop(t)]
const api = await startService(t, { ...world.settings, mcpServers: shop.mcpServers })
const { page } = await openTab(t, api.url)

t.test('the call is shown, changed and approved, and the attempt tells what became of each', async (t) => {
  const policy = requirement('custom', { expression: 'json.amount <= 200', message: 'At most 200.' })
  const guard = {
    tool: 'till/refund',
    arguments: { customer: 'zoe' },
    gates: [await api.addGate([policy], { id: 'refund-policy', failureAction: 'retry' })],
    approval: { message: 'Refund {{ arguments.amount }}?' },
  }
  const workflowId = await api.addWorkflow([value('state', 'shipped')], { id: 'look-up' })
  const model = agentOf(world, [[workflowId, {}], refund(900)], [refund(120)])
  const { executionId } = await api.run([ask('help', model, 'Help.', {}, { tools: [guard, { workflowId }] })])

  await page.goto(`${api.url}/console/tasks`)
  await follow(page, /Refund 120\? · till\/refund/)
  await shows(page, 'The model wants to call')
  const box = page.getByLabel('Arguments, as JSON')
  t.strictSame(JSON.parse(await box.inputValue()), { amount: 120 })
  await box.fill('{"amount": 300}')
  await press(page, 'Approve')
  await shows(page, /failed.*At most 200/)
  const flaws = await flawsOf(page, 'tool-call-task')
  await box.fill('{"amount": 80}')
  await press(page, 'Approve')
  await shows(page, 'You approved')
  t.strictSame(shop.refunds, [{ amount: 80, customer: 'zoe' }])

  await page.goto(`${api.url}/console/executions/${executionId}?step=help`)
  for (const summary of [/Called\s+look-up/, /Wanted to call till refund.*refused/, /Called till refund.*approved by/])
    await page.locator('summary', { hasText: summary }).click()
  await shows(page, 'as the approver changed them')
  flaws.push(...(await flawsOf(page, 'tool-call-attempt')))
  await follow(page, 'Open its child execution')
  await page.waitForURL(`**/executions/${executionId}.1`)
  t.strictSame(flaws, [])
})

t.test("an approval inside a lent workflow says where it is, shows the call's inputs, and takes data", async (t) => {
  const schema = { type: 'object', properties: { amount: { type: 'number' } } }
  const workflowId = await api.addWorkflow([approve('ok', {}, { message: 'Pay {{ amount }}?', schema })], {
    inputSchema: { type: 'object', properties: { amount: { type: 'number' }, text: { type: 'string' } } },
    result: 'Paid {{ steps.ok.result.data.amount }}',
  })
  const tools = [{ workflowId, arguments: { text: 'My lamp is broken.' } }]
  const { executionId } = await api.run([
    ask('help', agentOf(world, [[workflowId, { amount: 120 }]]), 'Help.', {}, { tools }),
  ])
  await page.goto(`${api.url}/console/tasks`)
  await follow(page, /help › tool call › ok/)
  await shows(page, 'My lamp is broken.')
  t.equal(await page.locator('h1').innerText(), 'Approval: help › tool call › ok')
  await page.getByLabel('amount').fill('80')
  await press(page, 'Approve')
  await shows(page, /You approved .* › help › tool call › ok\./)
  t.equal((await api.rested(executionId)).stepResults.help?.result, 'Paid 80')
})
