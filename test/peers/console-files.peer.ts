// The console in Chromium: giving files, and seeing them.
import { buffer } from 'node:stream/consumers'
import type { Locator } from 'playwright-core'
import t from 'tap'
import { flawsOf, follow, openConsole, press, shows } from '../support/console.js'
import { scanOf, urlOf } from '../support/scans.js'
import { startService } from '../support/service.js'
import { approve, ask, says, stepOf, value } from '../support/steps.js'
import { startWorld } from '../support/world.js'

const world = await startWorld(t)
const api = await startService(t, { ...world.settings, limits: { bodyBytes: 7_000_000 } })
const { page, troubles, open } = await openConsole(t, api.url)

const [scan, small] = [scanOf(2000, 2500), scanOf(120, 80)]
const [PICTURE, OTHER] = [urlOf('image/png', small), urlOf('image/png', scanOf(80, 80))]
const image = { type: 'string', contentMediaType: 'image/*' }

const pick = (label: string, ...files: [string, Buffer][]): Promise<void> =>
  page
    .getByLabel(label, { exact: true })
    .setInputFiles(files.map(([name, bytes]) => ({ name, mimeType: '', buffer: bytes })))

/** Also finds base64, in the page's text or in a field. */
async function flawsAt(name: string): Promise<string[]> {
  const flaws = await flawsOf(page, name)
  const text = await page.evaluate<string>(
    `document.body.textContent + [...document.querySelectorAll('textarea, [type=text]')].map((each) => each.value)`,
  )
  return /[A-Za-z\d+/]{80}/.test(text) ? [...flaws, `${name}: base64`] : flaws
}

const widthOf = (picture: Locator): Promise<number> =>
  picture.evaluate(async (element) => {
    const drawn = element as unknown as { decode: () => Promise<void>; naturalWidth: number }
    await drawn.decode()
    return drawn.naturalWidth
  })

t.test('a picked scan of 5 MB reaches a model, and again with the repair', async (t) => {
  const model = world.actor('No idea', 'The total is 90')
  const gates = [await api.addGate([says('total')], { failureAction: 'retry' })]
  const config = { prompt: 'Read this invoice.', attachments: ['{{ invoice }}'], model: model.model }
  const inputSchema = { required: ['invoice'], properties: { invoice: image } }
  await open(
    `definitions/workflows/${await api.addWorkflow([stepOf('prompt', 'read', config, { gates })], { inputSchema })}/run`,
  )
  await pick('invoice', ['scan.png', scan])
  await shows(page, 'scan.png image/png, 5 MB')
  await press(page, 'Start')
  await shows(page, 'Final result')
  const url = urlOf('image/png', scan)
  t.strictSame(
    model.visits.map(({ messages }) => JSON.stringify(messages).split(url).length - 1),
    [1, 1],
  )
  await page
    .getByText(/^Messages/)
    .last()
    .click()
  t.equal(await widthOf(page.locator('.messages img').last()), 2000)
  t.strictSame(await flawsAt('files-execution'), [])
})

t.test('the picker refuses a file with the cause, takes lists, and leaves text to be typed', async (t) => {
  const properties = {
    photo: image,
    pages: { type: 'array', items: { type: 'string', format: 'data-url' } },
    page: { type: 'string', contentMediaType: 'text/html' },
    logo: { ...image, default: OTHER },
  }
  const workflowId = await api.addWorkflow([value('a', 1)], { inputSchema: { properties, required: ['photo'] } })
  await open(`definitions/workflows/${workflowId}/run`)
  await pick('photo', ['empty.png', Buffer.alloc(0)])
  await shows(page, 'empty.png: Is empty.')
  await pick('photo', ['poster.png', Buffer.alloc(6e6)])
  await shows(page, /poster\.png: Is too large, at 6 MB.*7000000 \(limits\.bodyBytes\)/)
  await pick('photo', ['terms.pdf', small])
  await press(page, 'Start')
  await shows(page, 'That was not accepted')
  await shows(page, 'terms.pdf: Must be a file of type image/*, not application/pdf.')
  await pick('pages (optional)', ['a.csv', Buffer.from('a,b')], ['b.png', small])
  await page.getByLabel('page (optional)').fill('<p>Hi</p>')
  t.strictSame(await flawsAt('files-form'), [])
  await pick('photo', ['photo.png', small])
  await press(page, 'Start')
  await shows(page, 'Final result')
  const execution = await api.get(`/executions/${/exec-\w+/.exec(page.url())?.[0]}`)
  const inputs = { photo: PICTURE, pages: [urlOf('text/csv', 'a,b'), PICTURE], page: '<p>Hi</p>', logo: OTHER }
  t.hasStrict(execution, { data: { inputs } })
})

t.test('files show in JSON, in text and in a difference, and their content never runs', async (t) => {
  const script = '<script>localStorage.ran = 1</script>'
  const html = `<h1>Hi</h1>${script}`
  const svg = `<svg xmlns="http://www.w3.org/2000/svg" width="60" height="40"><circle cx="30" cy="20" r="18"/>${script}</svg>`
  const inputs = {
    nested: [{ svg: urlOf('image/svg+xml', svg) }],
    page: urlOf('text/html', html),
    bad: urlOf('image/png', 'no'),
  }
  const model = world.actor(`A sketch: ${PICTURE} for you`, `A drawing: ${OTHER} for you`)
  const gates = [await api.addGate([says('drawing')], { failureAction: 'retry' })]
  const { executionId } = await api.run([ask('draw', model, 'Draw.', { gates })], inputs)
  await open(`executions/${executionId}`)
  t.strictSame([await widthOf(page.locator('del img')), await widthOf(page.locator('ins img'))], [120, 80])
  t.equal(await widthOf(page.getByAltText(/^image\/svg/)), 60)
  const [download] = await Promise.all([page.waitForEvent('download'), press(page, 'Download text/html, 48 bytes')])
  t.strictSame(
    [download.suggestedFilename(), String(await buffer(await download.createReadStream()))],
    ['file.html', html],
  )
  t.equal(await page.evaluate('localStorage.ran'), undefined)
  t.strictSame(await flawsAt('files-values'), [])
})

t.test("a task shows its attachments, a repair keeps an answer's file, and an approval takes one", async (t) => {
  const gates = [await api.addGate([says('total')], { failureAction: 'retry' })]
  const steps = [
    stepOf('prompt', 'read', { prompt: 'Read it.', attachments: ['{{ invoice }}'], model: 'caller' }, { gates }),
    approve('sign', { needs: ['read'] }, { message: 'Pay {{ invoice }}?', schema: { properties: { receipt: image } } }),
  ]
  const { executionId, tasks } = await api.run(steps, { invoice: PICTURE }, { id: 'paying' })
  await open(`tasks/${tasks[0]?.taskId}`)
  t.equal(await widthOf(page.locator('.attachments img')), 120)
  await page.getByLabel('Your answer').fill(`See ${OTHER}`)
  await press(page, 'Send the answer')
  await shows(page, 'did not pass a quality check')
  const offered = await page.getByLabel('Your answer').inputValue()
  t.equal(offered, 'See [file 1: image/png, 6.5 kB]')
  t.strictSame(await flawsAt('files-task'), [])
  await page.getByLabel('Your answer').fill(`${offered} for the total`)
  await press(page, 'Send the answer')
  await shows(page, 'Approval: sign')
  await pick('receipt (optional)', ['receipt.png', small])
  t.strictSame(await flawsAt('files-approval'), [])
  await press(page, 'Approve')
  await shows(page, 'You approved')
  await follow(page, 'See the execution')
  await shows(page, 'Final result')
  const stepResults = {
    read: { result: `See ${OTHER} for the total` },
    sign: { result: { data: { receipt: PICTURE } } },
  }
  t.hasStrict(await api.get(`/executions/${executionId}`), { data: { stepResults } })
})

t.test("a file in a definition's YAML is a label and a picture, and an edit keeps it", async (t) => {
  const id = await api.addWorkflow([value('a', PICTURE)])
  await open(`definitions/workflows/${id}/edit`)
  const editor = page.getByRole('textbox', { name: 'The definition, as YAML' })
  await editor.press('ControlOrMeta+End')
  await page.keyboard.insertText('name: Changed')
  await press(page, 'Save')
  await shows(page, 'Revision 2')
  t.match(await editor.innerText(), /value: \[image\/png, [\d.]+ \w+\]/)
  t.equal(await widthOf(page.locator('.file img')), 120)
  t.strictSame(await flawsAt('files-definition'), [])
  t.hasStrict((await api.get(`/workflows/${id}`)).data.definition, { name: 'Changed', steps: [value('a', PICTURE)] })
})

t.test('nothing was blocked or fetched from elsewhere', async (t) => t.strictSame(troubles, []))
