import { join } from 'node:path'
import { pino } from 'pino'
import t from 'tap'
import { dataOf, type Json, refusalOf, type Reply } from '../support/api.js'
import { Service, startService, writeConfiguration, writeFiles } from '../support/service.js'
import { check, says, value } from '../support/steps.js'

const api = await startService(t)

const KINDS: [collection: string, bodyKey: string, make: (identity: Json, word: string) => Json][] = [
  ['/workflows', 'definition', (identity, word) => ({ ...identity, steps: [value('a', word)] })],
  ['/gates', 'definition', (identity, word) => ({ ...identity, requirements: [says(word)] })],
  ['/prompts', 'definition', (identity, word) => ({ ...identity, template: word })],
  ['/envelopes', 'envelope', (identity, word) => ({ metadata: identity, sections: { user: { content: word } } })],
  ['/templates/schemas', 'schema', (identity, word) => ({ ...identity, fields: [{ name: word, type: 'string' }] })],
]

for (const [collection, bodyKey, make] of KINDS) {
  t.test(`the lifecycle of ${collection}`, async (t) => {
    const own = `${collection}/life`
    const bodyOf = (word: string, version?: string, id = 'life'): Json => ({ [bodyKey]: make({ id, version }, word) })
    const outcome = ({ status, data, error }: Reply): string => `${status} ${error?.code ?? String(data.revision)}`
    const post = async (body: Json, path = collection): Promise<string> => outcome(await api.post(path, body))
    const put = async (body: Json, headers?: Record<string, string>): Promise<string> =>
      outcome(await api.send('PUT', own, body, headers))

    t.equal(await post(bodyOf('one', '1'), `${collection}/validate`), '200 1')
    t.equal(outcome(await api.get(own)), '404 NOT_FOUND', 'validating stores nothing')
    t.equal(await post(bodyOf('one', '1')), '201 1')
    const reordered = Object.fromEntries(Object.entries(make({ version: '1', id: 'life' }, 'one')).reverse())
    t.equal(await post({ [bodyKey]: reordered }), '200 1')
    t.match(refusalOf(await api.post(collection, bodyOf('two'))), `409 ALREADY_EXISTS`)
    t.equal(await post(bodyOf('two'), `${collection}/validate`), '409 ALREADY_EXISTS')
    t.equal(await post(bodyOf('two', '2')), '201 2')
    t.equal(await post(bodyOf('three', '1')), '409 ALREADY_EXISTS', 'a version that it once had')
    t.equal(await put(bodyOf('three'), { 'if-match': '"1"' }), '409 CONFLICT')
    t.strictSame(
      (await Promise.all(['three', 'four'].map((word) => put(bodyOf(word), { 'if-match': '"2"' })))).sort(),
      ['200 3', '409 CONFLICT'],
    )
    t.equal(await put(bodyOf('five', undefined, 'other')), '400 VALIDATION_FAILED')
    t.equal(await post(bodyOf('x', '1', 'validate')), '400 VALIDATION_FAILED')

    t.hasStrict(dataOf(await api.get(`${own}?revision=1`)), { id: 'life', revision: 1, ...bodyOf('one', '1') })
    t.equal(outcome(await api.get(`${own}?revision=4`)), '404 NOT_FOUND')
    t.strictSame(
      (await api.list(`${own}/revisions`)).map((row) => row.revision),
      [3, 2, 1],
    )
    const isListed = async (): Promise<boolean> => (await api.list(collection)).some((row) => row.id === 'life')
    t.equal(await isListed(), true)
    t.equal(outcome(await api.send('DELETE', own)), '200 3')
    t.strictSame(
      [await isListed(), outcome(await api.get(own)), outcome(await api.send('DELETE', own))],
      [false, '404 NOT_FOUND', '404 NOT_FOUND'],
    )
    t.equal(await put(bodyOf('again')), '201 4', 'a revision number is never used twice')
  })
}

t.test('what is not registered or configured is a warning when stored, and a refusal when executed', async (t) => {
  const steps = [
    { id: 'a', type: 'prompt', config: { promptId: 'sentiment-analyzer@9', model: 'nowhere/x' } },
    { id: 'b', type: 'http', config: { service: 'crm' } },
    check('c', 'later'),
  ]
  const { data, meta } = await api.tryWorkflow(steps)
  t.match(meta.warnings, [
    /steps\/0\/config\/promptId: .*"sentiment-analyzer@9"/,
    /provider "nowhere"/,
    /service "crm"/,
    /gate "later"/,
  ])
  t.equal((await api.post(`/workflows/${String(data.workflowId)}/execute`)).error?.details.length, 4)
})

t.test('several definitions are stored together, all or none', async (t) => {
  const gates = [{ id: 'together', requirements: [says('tea')] }]
  const prompt = { id: 'together', template: 'x', gates: ['together'] }
  t.match(
    refusalOf(await api.post('/definitions', { gates, prompts: [prompt, prompt] })),
    /^400 .*\/prompts\/1\/id .*sent twice/,
  )
  t.equal((await api.get('/gates/together')).status, 404)
  t.equal((await api.post('/definitions', { gates, prompts: [prompt] })).meta.warnings, undefined)
  t.strictSame(dataOf(await api.post('/definitions', { gates, prompts: [{ ...prompt, template: 'y' }] })).definitions, [
    { kind: 'gate', id: 'together', revision: 1, changed: false },
    { kind: 'prompt', id: 'together', revision: 2, changed: true },
  ])
})

t.test("a tool's name is not repeated in a batch, and a folder that repeats one still starts", async (t) => {
  const workflows = ['one', 'two'].map((id) => ({ id, tool: { name: 'twin' }, steps: [value('a', 1)] }))
  t.match(refusalOf(await api.post('/definitions', { workflows })), /^400 .*\/workflows\/1\/tool\/name .*"one"/)
  const files = Object.fromEntries(workflows.map((each) => [`mine/workflows/${each.id}.json`, JSON.stringify(each)]))
  const started = await startService(t, { definitions: ['mine'] }, { files })
  t.equal((await started.get('/workflows/two')).status, 200)
})

t.test('folders are read at each start, and a file is stored only when it has changed', async (t) => {
  const files = {
    'my défs/prompts/deep/hello.YML': '\uFEFFid: hello\r\ntemplate: one\r\n',
    'my défs/prompts/notes.txt': 'not a definition',
    'my défs/workflows/w.json': { id: 'w', steps: [value('a', 1)] },
  }
  const service = await startService(t, { definitions: ['my défs'] }, { files })
  const read = async (): Promise<unknown> => dataOf(await (await service.restart()).get('/prompts/hello'))
  t.hasStrict(await read(), { revision: 1, definition: { template: 'one' } })
  dataOf(await service.send('PUT', '/prompts/hello', { definition: { id: 'hello', template: 'by the API' } }))
  dataOf(await service.send('DELETE', '/workflows/w'))
  t.hasStrict(await read(), { revision: 2, definition: { template: 'by the API' } })
  t.equal((await service.get('/workflows/w')).status, 404)
  writeFiles({ 'my défs/prompts/deep/hello.YML': 'id: hello\ntemplate: two' }, service.folder)
  t.hasStrict(await read(), { revision: 3, definition: { template: 'two' } })
})

t.test('a misspelt folder is warned of, and an unrelated one is not', async (t) => {
  const said: string[] = []
  const logger = pino({ level: 'warn' }, { write: (line) => said.push(line) })
  const files = { 'd/gate/a.yaml': '', 'd/notes/a.yaml': '', 'd/prompts/a.yaml': 'id: a\ntemplate: b' }
  await startService(t, { definitions: ['d'] }, { files, logger })
  t.strictSame(said.join().match(/\w+(?=: Not read)/g), ['gate'])
})

t.test('the shipped folder loads beside your own, and only your own files are warned of', async (t) => {
  const said: string[] = []
  const logger = pino({ level: 'warn' }, { write: (line) => said.push(line) })
  const steps = [{ id: 'a', type: 'http', config: { service: 'crm' }, gates: ['no-leaked-secrets'] }]
  const files = { 'd/workflows/mine.json': { id: 'mine', steps } }
  await startService(t, { definitions: ['stepgate:shipped', 'd'] }, { files, logger })
  t.match(said, { length: 1, 0: /mine\.json.*crm.* is not configured/ })
})

t.test('a bad file stops the start, by name and line, and stores nothing', async (t) => {
  const files = {
    'd/prompts/good.yaml': 'id: good\ntemplate: fine',
    'd/gates/typo.yaml': 'id: typo\nrequirements:\n  - type: content_length\n    criteria:\n      minLenght: 3',
    'd/workflows/loop.yaml':
      'id: loop\nsteps:\n  - id: a\n    type: transform\n    config: { value: 1 }\n    dependencies: [a]',
    'd/prompts/loose.json': '{"id": "loose",\n"template": "x", "metadata": {"a"}}',
    'd/prompts/noted.json': '{"id": "noted",\n"template":\n// a comment\n"x"}',
    'd/envelopes': 'a file, where a folder belongs',
    'd/prompts/wide.yaml': Buffer.from('\uFEFFid: wide', 'utf16le'),
  }
  const service = new Service(writeConfiguration({ definitions: ['d', 'absent'] }, files), {})
  t.teardown(() => service.stop())
  const message = await service.restart().then(String, (error: Error) => error.message)
  t.match(message, `${join(service.folder, 'd/gates/typo.yaml')}:5: /requirements/0/criteria/minLenght: Unknown key`)
  t.match(message, /loop\.yaml:6: .*cycle: a -> a/)
  t.match(message, /wide\.yaml: .*UTF-8/)
  t.match(message, /loose\.json:2: Not valid JSON/)
  t.match(message, /noted\.json:3: Not valid JSON: Unexpected character "\/"/)
  t.match(message, /envelopes: Cannot be read as a folder/)
  t.match(message, /absent: .*no such folder/)
  writeFiles(
    {
      'stepgate.json': {
        server: { port: 0 },
        database: { path: 'test.db' },
        log: { level: 'silent' },
        definitions: [],
      },
    },
    service.folder,
  )
  t.strictSame(await (await service.restart()).list('/prompts'), [])
})
