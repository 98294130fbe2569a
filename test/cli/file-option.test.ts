import { join } from 'node:path'
import t from 'tap'
import { type Ending, runCommand } from '../support/process.js'
import { scanOf, urlOf } from '../support/scans.js'
import { startService, writeConfiguration, writeFiles } from '../support/service.js'
import { requirement, says, stepOf, value } from '../support/steps.js'
import { startWorld } from '../support/world.js'

const world = await startWorld(t)
const api = await startService(t, { limits: { bodyBytes: 100_000 } })
const [small, scan] = [scanOf(20, 10), scanOf(2000, 2500)]
const folder = writeFiles({
  'a=b c.PNG': small,
  'scan.png': scan,
  'half.png': scanOf(200, 200),
  'empty.png': '',
  'terms.pdf': '%PDF-1.4',
  nameless: 'x',
})
const file = (name: string, path: string): string[] => ['--file', `${name}=${join(folder, path)}`]
const [PICTURE, TERMS] = [urlOf('image/png', small), urlOf('application/pdf', '%PDF-1.4')]

const image = { type: 'string', contentMediaType: 'image/*' }
const properties = {
  photo: image,
  pages: { type: 'array', items: image },
  icon: { ...image, maxLength: 100 },
  count: { type: 'integer' },
}
const echo = await api.addWorkflow([value('a', '{{ inputs }}')], { inputSchema: { properties, required: ['photo'] } })
const run = (...words: string[]): Promise<Ending> => runCommand(['run', echo, ...words, '--url', api.url])

t.test('files fill inputs and lists, and a pipe gets them exactly', async (t) => {
  const files = [
    file('photo', 'a=b c.PNG'),
    file('pages', 'a=b c.PNG'),
    file('more', 'terms.pdf'),
    file('more', 'a=b c.PNG'),
  ]
  const { out, status } = await run(...files.flat())
  t.strictSame([status, JSON.parse(out)], [0, { photo: PICTURE, pages: [PICTURE], more: [TERMS, PICTURE] }])
})

t.test('a file that cannot be used is named with the cause, and nothing starts', async (t) => {
  const before = (await api.list('/executions')).length
  const cases: [string[], RegExp, number?][] = [
    [file('photo', 'gone.png'), /gone\.png: Cannot be read\. ENOENT/],
    [file('photo', '.'), /: Cannot be read\. EISDIR/],
    [file('photo', 'empty.png'), /empty\.png: Is empty\./],
    [file('photo', 'terms.pdf'), /terms\.pdf: Must be a file of type image\/\*, not application\/pdf\./],
    [file('photo', 'nameless'), /nameless: Must be .* told by the ending of its name/],
    [file('photo', 'scan.png'), /scan\.png: Is too large, at 5 MB\..* 74\.8 kB .* 100000 \(limits\.bodyBytes\)/],
    [[...file('photo', 'half.png'), ...file('pages', 'half.png')], /half\.png: Is too large.*the files before it/],
    [file('icon', 'half.png'), /half\.png: Is too large.*maxLength of 100/],
    [file('count', 'terms.pdf'), /terms\.pdf: The input "count" takes a number/],
    [
      [...file('photo', 'a=b c.PNG'), ...file('photo', 'half.png')],
      /half\.png: The input "photo" takes one file, not 2/,
    ],
    [['--input', `photo=${TERMS}`], /^--input photo: Must be a file of type image\/\*, not application\/pdf\.\n$/],
    [[], /--file photo=PATH/],
    [['--file', 'scan.png'], /--file takes name=path/, 2],
    [['--input', 'photo=x', ...file('photo', 'half.png')], /both give "photo"/, 2],
  ]
  for (const [words, err, status = 1] of cases) t.match(await run(...words), { status, err })
  t.equal((await api.list('/executions')).length, before)
})

t.test('a path that is given with --input for a file gets a warning that names --file', async (t) => {
  const { status, err } = await run('--input', `photo=${join(folder, 'half.png')}`)
  t.match([status, err], [0, /^Warning: .* use --file photo=.*half\.png\n/])
})

t.test('check puts a file into the metadata', async (t) => {
  const gate = await api.addGate([
    requirement('custom', { expression: 'content contains metadata.terms' }, { hint: 'Quote {{ metadata.terms }}.' }),
  ])
  const words = ['check', gate, ...file('terms', 'terms.pdf'), '--url', api.url]
  t.match(await runCommand(words, `It is ${TERMS} here`), { status: 0, out: /^passed/ })
  t.match(await runCommand(words, 'It is not'), { status: 1, out: /\[application\/pdf, 8 bytes\]/ })
})

t.test('a scan of 5 MB reaches a model, and again with the repair', async (t) => {
  const model = world.actor('No idea', 'The total is 90')
  const gates = { 'gates/total.json': { id: 'total', requirements: [says('total')], failureAction: 'retry' } }
  const steps = [stepOf('prompt', 'read', { prompt: 'Read it.', attachments: ['{{ invoice }}'] }, { gates: ['total'] })]
  const flow = { id: 'flow', inputSchema: { properties: { invoice: image } }, steps }
  const path = join(writeFiles({ ...gates, 'workflows/flow.json': flow }), 'workflows/flow.json')
  const words = ['run', path, ...file('invoice', 'scan.png'), '--config', writeConfiguration(world.settings)]
  t.strictSame(await runCommand([...words, '--model', model.model]), { status: 0, out: 'The total is 90\n', err: '' })
  const url = urlOf('image/png', scan)
  t.strictSame(
    model.visits.map(({ messages }) => JSON.stringify(messages).split(url).length - 1),
    [1, 1],
  )
  const { status, err } = await runCommand([...words, '--model', 'caller'])
  t.strictSame([status, err.length < 2000], [3, true])
  t.match(err, 'That page has its attachments: [image/png, 5 MB]')
})
