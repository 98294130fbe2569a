// The console in Chromium, under a gateway's prefix: signing in, definitions and playgrounds.
import t from 'tap'
import { ANALYSIS_ENVELOPE } from '#src/envelopes/examples.js'
import { ADMIN_KEY, AUTH, holding, withKey } from '../support/access.js'
import { Api, dataOf } from '../support/api.js'
import { follow, openConsole, press, shows } from '../support/console.js'
import { startBehindNginx } from '../support/nginx.js'
import { approve, value } from '../support/steps.js'

const url = await startBehindNginx(t, { auth: AUTH })
const admin = holding(new Api(url))
const { page, troubles, open, inspect, flaws } = await openConsole(t, url)

async function signIn(key: string): Promise<void> {
  await page.getByLabel('API key').fill(key)
  await press(page, 'Sign in')
}

t.test('the first page is small, a wrong key is refused, and a link survives signing in', async (t) => {
  await open('definitions/gates')
  await signIn('wrong')
  await shows(page, 'not known')
  await inspect('sign-in')
  await signIn(ADMIN_KEY)
  await shows(page, 'blurb-check')
  const bytes = await page.evaluate<number>(
    "performance.getEntriesByType('resource').reduce((sum, each) => sum + each.encodedBodySize, 0)",
  )
  t.ok(bytes > 10_000 && bytes < 150_000, `${bytes} bytes`)
  await inspect('definitions')
})

t.test('a gate is edited with its problems at their lines, compared, and tried', async (t) => {
  const gate = (criterion: string): string =>
    `id: valid-json\nrequirements:\n  - type: content_length\n    criteria: { ${criterion}: 10 }\n`
  async function type(text: string): Promise<void> {
    await page.getByRole('textbox', { name: 'The definition, as YAML' }).press('ControlOrMeta+a')
    await page.keyboard.insertText(text)
  }
  await follow(page, /^valid-json/)
  await follow(page, 'Edit')
  await shows(page, 'None found')
  await type(gate('minLenght'))
  await shows(page, /Line 4: .*Did you mean "minLength"/)
  await inspect('editor')
  await type(gate('minLength'))
  await press(page, 'Save')
  await follow(page, /^Revision 2/)
  await page.reload()
  await page.locator('ins', { hasText: 'minLength: 10' }).waitFor()
  await inspect('revisions')

  await follow(page, 'Playground')
  await page.getByLabel('Text to judge').fill('Short')
  await press(page, 'Judge it')
  await shows(page, 'Add at least 5 characters')
  await inspect('playground')
  t.equal(dataOf(await admin.get('/gates/valid-json/metrics')).evaluations, 0)
})

t.test('the form has a field for an input that is only required, and takes others as an object', async (t) => {
  const inputSchema = { type: 'object', required: ['changes'], properties: { audience: { default: 'all' } } }
  await open(`definitions/workflows/${await admin.addWorkflow([value('a', 1), approve('ok')], { inputSchema })}/run`)
  await page.getByLabel('changes').fill('Faster')
  await page.getByLabel('Other inputs').fill('["dry"]')
  await press(page, 'Start')
  await shows(page, 'Must be a JSON object')
  await page.getByLabel('Other inputs').fill('{"tone": "dry"}')
  await press(page, 'Start')
  await shows(page, 'Waiting on')
  const [{ executionId } = {}] = await admin.list('/executions')
  t.strictSame((await admin.peek(String(executionId))).inputs, { changes: 'Faster', audience: 'all', tone: 'dry' })
})

t.test(
  'a default keeps its type, and a field takes the type that a reference or an alternative gives it',
  async (t) => {
    const properties = {
      limit: { default: 50 },
      note: { type: ['string', 'null'], default: null },
      count: { anyOf: [{ type: 'integer' }, { type: 'null' }] },
      files: { $ref: '#/$defs/names' },
    }
    const inputSchema = { type: 'object', $defs: { names: { type: 'array' } }, properties }
    await open(`definitions/workflows/${await admin.addWorkflow([approve('ok')], { inputSchema })}/run`)
    await page.getByRole('textbox', { name: 'count' }).fill('3')
    await page.getByLabel('files').fill('a.md')
    await press(page, 'Start')
    await shows(page, 'Must be a JSON list')
    await page.getByLabel('files').fill('["a.md"]')
    await press(page, 'Start')
    await shows(page, 'Waiting on')
    const [{ executionId } = {}] = await admin.list('/executions')
    t.strictSame((await admin.peek(String(executionId))).inputs, { limit: 50, note: null, count: 3, files: ['a.md'] })
  },
)

t.test('an envelope is shown for each runtime, and a workflow is started from a form', async (t) => {
  await admin.post('/envelopes', { envelope: ANALYSIS_ENVELOPE })
  await open(`definitions/envelopes/${ANALYSIS_ENVELOPE.metadata.id}/try`)
  await press(page, 'Render')
  await shows(page, 'The model gets')
  t.strictSame(await page.getByRole('heading', { level: 2 }).allInnerTexts(), ['desktop', 'cli', 'server'])
  await inspect('runtimes')

  await open('definitions/workflows/ticket-triage/run')
  await press(page, 'Start')
  await page.getByRole('alert').waitFor()
  await page.getByLabel('ticket').fill('My kettle leaks.')
  await inspect('run')
  await press(page, 'Start')
  await follow(page, /^Answer ticket-triage/)
  await page.getByLabel('category').waitFor()
  const [{ executionId } = {}] = await admin.list('/executions')
  t.strictSame((await admin.peek(String(executionId))).inputs, { ticket: 'My kettle leaks.', refundLimit: 50 })
})

t.test('a viewer is offered nothing that it may not do', async (t) => {
  const { executionId, tasks } = await admin.run([approve('ok')])
  await press(page, 'Sign out')
  await signIn((await withKey(admin, { role: 'viewer' })).key)
  await shows(page, 'takes the role runner')
  const offered: string[] = []
  for (const [path, ...awaited] of [
    [`executions/${executionId}`, 'Waiting on', 'Fit'],
    [`tasks/${tasks[0]?.taskId}`, 'takes the role approver'],
    ['definitions/gates/valid-json', 'Revision 2'],
  ] as const) {
    await open(path)
    for (const text of awaited) await shows(page, text)
    offered.push(...(await page.locator('main :is(button, .tabs a)').allInnerTexts()))
  }
  t.strictSame(offered, ['Graph', 'Timeline', '−', '+', 'Fit', 'Definition'])
})

t.test('nothing was flawed, and nothing went wrong in the browser', async (t) => {
  // When typing replaces coloured text, Chromium itself tries to carry the colour over, which the policy stops.
  t.strictSame(
    [flaws, troubles.filter((trouble) => !/status of 40[01]|edit Applying inline style/.test(trouble))],
    [[], []],
  )
})
