// The console in Chromium: run forms and playgrounds.
import t from 'tap'
import type { Execution } from '#src/executions/schema.js'
import { mapValues } from '#src/kernel/json.js'
import { dataOf, type Json } from '../support/api.js'
import { openConsole, press, shows } from '../support/console.js'
import { startService } from '../support/service.js'
import { says, value } from '../support/steps.js'

const api = await startService(t)
const { page, troubles, open, inspect, flaws } = await openConsole(t, api.url)
const put = async (folder: string, definition: Json): Promise<unknown> =>
  dataOf(await api.send('PUT', `/${folder}/${String(definition.id)}`, { definition }))

/** Presses Start, and gives the execution that the page goes to. */
async function start(): Promise<Execution> {
  await press(page, 'Start')
  await page.waitForURL('**/executions/*')
  return api.rested(page.url().split('/').at(-1) ?? '')
}

t.test('Start, pressed again after its reply was lost, gives one execution', async (t) => {
  const id = await api.addWorkflow([value('a', 1)])
  await open(`definitions/workflows/${id}/run`)
  await page.route('**/execute', (route) => route.fetch().then(() => route.abort()))
  await press(page, 'Start')
  await shows(page, /No Stepgate service answered|may not have arrived/)
  await page.unroute('**/execute')
  await put('workflows', { id, steps: [value('a', 2)] })
  await start()
  t.equal((await api.list(`/workflows/${id}/executions`)).length, 1)
})

t.test('a run form names its revision and follows, unless the address pins one', async (t) => {
  const id = await api.addWorkflow([value('a', 'One {{ topic }}')])
  await open(`definitions/workflows/${id}/run`)
  await shows(page, 'For revision 1')
  await page.getByLabel('topic').fill('tea')
  await put('workflows', { id, steps: [value('a', 'Two {{ topic }} {{ mood }}')] })
  await page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")
  await shows(page, 'For revision 2')
  await page.getByLabel('mood').fill('calm')
  await put('workflows', { id, steps: [value('a', 'Three {{ topic }} {{ mood }}')] })
  t.strictSame((await start()).finalResult, { a: 'Three tea calm' })

  await open(`definitions/workflows/${id}/run?revision=1`)
  await page.getByLabel('topic').fill('milk')
  t.strictSame((await start()).finalResult, { a: 'One milk' })
})

t.test('a playground judges with the newest revision, and names it', async (t) => {
  const id = await api.addGate([says('old')])
  await open(`definitions/gates/${id}/try`)
  await page.getByLabel('Text to judge').fill('new')
  await put('gates', { id, requirements: [says('new')] })
  await press(page, 'Judge it')
  await shows(page, 'For revision 2')
  t.match(await page.locator('.verdict .status').first().innerText(), 'passed')
})

t.test('a cleared default is sent empty, and one with a line break whole', async (t) => {
  const defaults = { tone: 'dry', ending: 'Yours,\nAna' }
  const properties = mapValues(defaults, (preset) => ({ type: 'string', maxLength: 40, default: preset }))
  const workflow = await api.addWorkflow([value('a', 1)], { inputSchema: { type: 'object', properties } })
  const declared = Object.entries(defaults).map(([name, preset]) => ({ name, default: preset }))
  const prompt = await api.addPrompt({ arguments: declared, template: '{{ tone }} {{ ending }}', model: 'caller' })
  for (const path of [`workflows/${workflow}`, `prompts/${prompt}`]) {
    await open(`definitions/${path}/run`)
    await page.getByLabel('tone').fill('')
    t.strictSame((await start()).inputs, { ...defaults, tone: '' }, path)
  }
})

t.test('a number that is the default of a text field is shown, and can be cleared', async (t) => {
  const size = { type: ['string', 'number'], default: 5 }
  const inputSchema = { type: 'object', properties: { width: size, height: size } }
  await open(`definitions/workflows/${await api.addWorkflow([value('a', 1)], { inputSchema })}/run`)
  t.equal(await page.getByLabel('width').inputValue(), '5')
  await page.getByLabel('height').fill('')
  t.strictSame((await start()).inputs, { width: 5, height: '' })
})

t.test('with no schema, the form offers what the templates read', async (t) => {
  const template = '{{ previous }} {% for tag in tags %}{{ tag }}{% endfor %} {{ inputs.customer.name }}'
  const id = await api.addWorkflow([value('a', template, { output: 'made' }), value('b', '{{ made }}')])
  await open(`definitions/workflows/${id}/run`)
  await page.getByLabel('content').fill('Hi')
  await page.getByLabel('tags').fill('["a", "b"]')
  await page.getByLabel('customer').fill('{"name": "Ana"}')
  await inspect('offered')
  t.equal(await page.getByRole('textbox').count(), 5)
  t.strictSame((await start()).finalResult, { b: 'Hi ab Ana' })

  await open(`definitions/prompts/${await api.addPrompt({ template: 'On {{ topic }}', model: 'caller' })}/run`)
  await page.getByLabel('topic').fill('tea')
  t.strictSame((await start()).inputs, { topic: 'tea' })
})

t.test("one runtime's overflow leaves the others, each with its window and its cuts", async (t) => {
  const sections = {
    system: { content: 'Answer in a few plain words, and never guess.' },
    user: { content: '{{ text }}', metadata: { adaptable: true } },
  }
  const adapters = { desktop: { contextWindow: 5 }, cli: { contextWindow: 20 } }
  await api.post('/envelopes', { envelope: { metadata: { id: 'tight' }, sections, adapters } })
  for (const tab of ['try', 'edit']) {
    await open(`definitions/envelopes/tight/${tab}`)
    if (tab === 'try') await page.getByLabel('Variables').fill(JSON.stringify({ text: 'word '.repeat(30) }))
    await press(page, 'Render')
    await shows(page, 'The model gets')
    t.match(await page.locator('.three .card').allInnerTexts(), [
      /contextWindow of 5/,
      /window of 20[^]*The last \d+ characters of “user” did not fit: “word/,
      /window of 32,000[^]*Nothing was cut/,
    ])
    await inspect(`overflow-${tab}`)
  }
})

t.test('nothing was flawed, and nothing went wrong in the browser', async (t) => {
  const expected = /status of 40[049]|net::ERR_|Applying inline style/
  t.strictSame([flaws, troubles.filter((trouble) => !expected.test(trouble))], [[], []])
})
