// The console in Chromium: editing, restoring, deleting and finding definitions.
import t from 'tap'
import { dataOf, freshId, type Json } from '../support/api.js'
import { follow, openConsole, press, shows } from '../support/console.js'
import { startService } from '../support/service.js'
import { says, value } from '../support/steps.js'

const api = await startService(t)
const { page, troubles, open, inspect, flaws } = await openConsole(t, api.url)
const put = async (folder: string, definition: Json): Promise<unknown> =>
  dataOf(await api.send('PUT', `/${folder}/${String(definition.id)}`, { definition }))
const editor = page.getByRole('textbox', { name: 'The definition, as YAML' })
const promptOf = async (id: string): Promise<Json> => dataOf(await api.get(`/prompts/${id}`))
const gone = (text: string): Promise<void> => page.getByText(text).waitFor({ state: 'detached' })
page.on('dialog', (dialog) => void dialog.accept())

async function type(text: string): Promise<void> {
  await editor.press('ControlOrMeta+a')
  await page.keyboard.insertText(text)
}

async function edit(): Promise<string> {
  const id = await api.addPrompt({ template: 'First' })
  await open(`definitions/prompts/${id}/edit`)
  await type(`id: ${id}\ntemplate: Mine\n`)
  return id
}

t.test('a stale editor is refused with the difference, also after a lost connection, and can save over', async (t) => {
  const id = await edit()
  await put('prompts', { id, template: 'Theirs' })
  await page.context().setOffline(true)
  await press(page, 'Save')
  await shows(page, 'No Stepgate service answered')
  const reread = page.waitForResponse(`**/prompts/${id}`)
  await page.context().setOffline(false)
  await reread
  await gone('No Stepgate service answered')
  await press(page, 'Save')
  await page.locator('del', { hasText: 'Theirs' }).waitFor()
  await page.locator('ins', { hasText: 'Mine' }).waitFor()
  await inspect('conflict')
  await put('prompts', { id, template: 'Third' })
  await press(page, 'Save over revision 2')
  await press(page, 'Save over revision 3')
  await shows(page, 'Revision 4')
  t.hasStrict(await promptOf(id), { revision: 4, definition: { template: 'Mine' } })
})

t.test('a draft outlives a link, Back and a reload, with the revision that it began from', async (t) => {
  const id = await edit()
  await follow(page, 'Tasks')
  await put('prompts', { id, template: 'Theirs' })
  await page.goBack()
  await shows(page, 'template: Mine')
  await page.reload()
  await shows(page, 'Editing revision 1')
  await press(page, 'Save')
  await shows(page, 'someone else saved revision 2')
  await press(page, 'Discard the draft')
  await shows(page, 'Editing revision 2')
  t.match(await editor.innerText(), 'Theirs')
})

t.test('a draft outlives its definition, and a save whose reply is lost is no conflict', async (t) => {
  const id = await edit()
  await api.send('DELETE', `/prompts/${id}`)
  await page.reload()
  await press(page, 'Save')
  await press(page, 'Save it again')
  await shows(page, 'Revision 2')
  await follow(page, 'Edit')
  await shows(page, 'Editing revision 2')
  await type(`id: ${id}\ntemplate: Again\n`)
  await page.route(`**/prompts/${id}`, (route) => route.fetch().then(() => route.abort()), { times: 1 })
  await press(page, 'Save')
  await follow(page, /^Revision 3/)
  t.hasStrict(await promptOf(id), { revision: 3, definition: { template: 'Again' } })
})

t.test('a new definition cannot take an id, and the banner goes with its cause', async (t) => {
  const id = await api.addGate([says('old')])
  await open('new/gates')
  for (const version of ['', 'version: 2\n']) {
    await type(`id: ${id}\n${version}requirements: [${JSON.stringify(says('new'))}]\n`)
    await gone('That id is taken')
    await press(page, 'Save')
    await shows(page, 'That id is taken')
  }
  t.equal(dataOf(await api.get(`/gates/${id}`)).revision, 1)
  await page.reload()
  await press(page, 'Discard the draft')
})

t.test('the playground beside the editor judges the draft, and keeps its samples', async (t) => {
  const id = await api.addGate([says('old')])
  await open(`definitions/gates/${id}/edit`)
  await type(`id: ${id}\nrequirements: [${JSON.stringify(says('kettle'))}]\n`)
  const sample = page.getByLabel('Text to judge')
  for (const [text, verdict] of Object.entries({ 'A kettle': 'passed', 'The old pot': 'failed' })) {
    await sample.fill(text)
    await press(page, 'Judge it')
    await page.locator('.verdict .status', { hasText: verdict }).first().waitFor()
  }
  await type(`id: ${id}\nrequirements: [${JSON.stringify(says('pot'))}]\n`)
  await shows(page, 'before your last change')
  await inspect('beside')
  await press(page, 'Save')
  await shows(page, 'Revision 2')
  await follow(page, 'Playground')
  await page.reload()
  t.equal(await sample.inputValue(), 'The old pot')
  await press(page, 'A kettle')
  t.equal(await sample.inputValue(), 'A kettle')
})

t.test('a mistake in a template is marked at its line, and warnings stay after Save', async (t) => {
  const id = freshId('flow')
  const flow = (line: string): string =>
    `id: ${id}\ninputSchema: { additionalProperties: false, properties: { topic: {} } }\nsteps:\n` +
    `  - id: a\n    type: transform\n    config:\n      value: |\n        One\n\n        ${line}\n`
  await open('new/workflows')
  await type(flow('{{ topic | upcsae }}'))
  await shows(page, /Line 10: .*did you mean "upcase"\?$/)
  await type(flow('{{ topci }}'))
  await shows(page, /Line 10: The input "topci"/)
  await press(page, 'Save')
  await shows(page, 'Revision 1')
  await shows(page, 'The input "topci"')
  await inspect('warnings')
  t.equal((await api.get(`/workflows/${id}`)).status, 200)
})

t.test('an older revision is restored as a new one', async (t) => {
  const id = await api.addPrompt({ template: 'First' })
  await put('prompts', { id, template: 'Second' })
  await open(`definitions/prompts/${id}`)
  await follow(page, /^Revision 1/)
  await press(page, 'Restore this revision')
  await page.getByRole('link', { name: /^Revision 3/ }).waitFor()
  t.hasStrict(await promptOf(id), { revision: 3, definition: { template: 'First' } })
})

t.test('Delete names the users first, and then deletes anyway', async (t) => {
  const gateId = await api.addGate([says('x')])
  const user = await api.addWorkflow([value('a', 'x', { gates: [gateId] })])
  await open(`definitions/gates/${gateId}`)
  await press(page, 'Delete')
  await shows(page, `used by the workflow "${user}"`)
  await inspect('delete')
  t.equal((await api.get(`/gates/${gateId}`)).status, 200)
  await press(page, 'Delete anyway')
  await shows(page, 'New gate')
  t.equal((await api.get(`/gates/${gateId}`)).status, 404)
})

t.test('search covers all pages, and a page past the end says so', async (t) => {
  const prompts = Array.from({ length: 60 }, (_, index) => ({ id: `many-${index}`, template: 'x' }))
  await api.post('/definitions', { prompts: [...prompts, { id: 'zebra', description: 'Striped', template: 'x' }] })
  await open('definitions/prompts?page=9')
  await shows(page, 'past the end')
  await page.getByRole('searchbox').fill('striped')
  await press(page, 'Search')
  await shows(page, 'zebra')
  await inspect('search')
  t.equal(await page.locator('.list li').count(), 1)
  await follow(page, 'Gates')
  await shows(page, 'None matches')
})

t.test('nothing was flawed, and nothing went wrong in the browser', async (t) => {
  const expected = /status of 40[049]|net::ERR_|Applying inline style/
  t.strictSame([flaws, troubles.filter((trouble) => !expected.test(trouble))], [[], []])
})
