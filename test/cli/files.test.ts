// `validate`, `apply` and `check`, and the schemas for editors.
import { existsSync, readdirSync, readFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { Ajv } from 'ajv'
import t from 'tap'
import { parse } from 'yaml'
import { packagePath } from '#src/kernel/package.js'
import { runCommand } from '../support/process.js'
import { startService, writeConfiguration, writeFiles } from '../support/service.js'
import { requirement, says, value } from '../support/steps.js'

const SLIPS = `id: slips
name: 2024
name: Again
steps:
  - id: a
    type: transform
    config: { value: "{{ 1 | upcse }}" }
    retrys: 2
  - id: b
    type: prompt
    config:
      prompt: Hi
      system: {{ tone }}
    description: 7
`

t.test("all of every file's problems come at once, each with its line", async (t) => {
  const gate = { id: 'twin', requirements: [says('tea')] }
  const folder = writeFiles({
    'workflows/slips.yaml': SLIPS,
    'prompts/tab.yml': 'id: tab\n\ttemplate: Hi',
    'gates/a.json': gate,
    'gates/b.json': gate,
    'package.json': {},
  })
  const { status, err } = await runCommand(['validate', folder])
  t.equal(status, 1)
  const lines = err.replaceAll(`${folder}/`, '').trimEnd().split('\n')
  t.match(lines, [
    /^gates\/b\.json:1: .*also in gates\/a\.json/,
    /^prompts\/tab\.yml:2: .*Use spaces/,
    /^workflows\/slips\.yaml:3: .*twice/,
    /^workflows\/slips\.yaml:7: .*upcse/,
    /^workflows\/slips\.yaml:8: .*Did you mean "retries"/,
    /^workflows\/slips\.yaml:13: .*quotes/,
    /^workflows\/slips\.yaml:14: /,
  ])
  t.equal(lines.length, 7)
  const configured = await runCommand(['validate', folder, '--config', writeConfiguration({ definitions: [folder] })])
  t.equal(configured.err, err, 'also when the folder is a configured one')
})

t.test(
  'warnings alone are a success, a loose file is told by its content, and the database is left alone',
  async (t) => {
    const configPath = writeConfiguration()
    const file = join(
      writeFiles({
        'any name.yml': 'id: a\nsteps:\n  - { id: a, type: gate, config: { gateId: absent, content: x } }',
      }),
      'any name.yml',
    )
    t.match(await runCommand(['validate', file, '--config', configPath]), {
      status: 0,
      out: /^1 definition/,
      err: /name\.yml:3: .*Warning: .*"absent"/,
    })
    t.notOk(existsSync(join(dirname(configPath), 'test.db')))
    t.match(await runCommand(['validate', `${file}x`]), { status: 1, err: /no such file/ })
  },
)

t.test('apply stores all or nothing, in the service that owns the database', async (t) => {
  const api = await startService(t)
  const good = {
    'gates/tea.json': { id: 'tea', requirements: [says('tea')] },
    'workflows/a.json': { id: 'a', steps: [value('a', 'tea', { gates: ['tea'] })] },
  }
  const bad = { id: 'b', steps: [value('b', 1, { needs: ['nobody'] })] }
  const apply = (folder: string) => runCommand(['apply', folder, '--config', api.configPath])
  t.match(await apply(writeFiles({ ...good, 'workflows/b.json': bad })), { status: 1, err: /b\.json:1: .*nobody/ })
  t.equal((await api.post('/definitions', { gates: [good['gates/tea.json']], workflows: [bad] })).status, 400)
  t.equal((await api.get('/gates/tea')).status, 404)
  t.strictSame(await apply(writeFiles(good)), {
    status: 0,
    out: 'workflow a: stored as revision 1\ngate tea: stored as revision 1\n',
    err: '',
  })
  t.match((await apply(writeFiles(good))).out, /^workflow a: unchanged at revision 1/)
})

t.test('on PostgreSQL, validate sees what the instance at the configured address has stored', async (t) => {
  const api = await startService(t)
  const folder = writeFiles({
    'workflows/a.json': { id: 'a', steps: [value('a', 'tea', { gates: [await api.addGate([says('tea')])] })] },
  })
  // The command opens neither of these, so any service can stand for the instance.
  const { host, port } = new URL(api.url)
  const cluster = { database: { url: `postgres://${host}/unused` }, temporal: { address: host } }
  const config = join(writeFiles({ 'cluster.json': { ...cluster, server: { port: Number(port) } } }), 'cluster.json')
  t.match(await runCommand(['validate', folder, '--config', config]), { status: 0, out: /0 warnings/ })
})

t.test('check judges each file, and stores no gate', async (t) => {
  const api = await startService(t)
  const folder = writeFiles({
    'gates/shaped.json': { id: 'shaped', requirements: [requirement('json_schema', { schemaId: 'note' })] },
    'schemas/note.yaml': 'id: note\nfields: [{ name: title, type: string, required: true }]',
    'good.json': '\uFEFF{"title": "A"}\r\n',
    'bad.json': '{}',
    'latin.json': new Uint8Array([0xe9]),
  })
  const [gate = '', ...files] = ['gates/shaped.json', 'latin.json', 'good.json', 'bad.json'].map((name) =>
    join(folder, name),
  )
  t.match(await runCommand(['check', gate, ...files, '--url', api.url]), {
    status: 1,
    out: /good\.json: passed, with a score of 1\n.*bad\.json: failed.*\n {2}- .*title/,
    err: /latin\.json: .*UTF-8/,
  })
  t.equal((await api.get('/gates/shaped')).status, 404)
  t.hasStrict(await runCommand(['check', 'valid-json'], '[1]'), { status: 0, out: 'passed, with a score of 1\n' })
})

t.test("the editors' schemas take the shipped definitions, and mark a slip", async (t) => {
  const ajv = new Ajv({ strict: false })
  const fits = (name: string, content: unknown): boolean =>
    ajv.validate(JSON.parse(readFileSync(packagePath(`openapi/${name}.schema.json`), 'utf8')) as object, content)
  for (const kind of ['workflow', 'gate', 'prompt', 'schema', 'suite']) {
    for (const name of readdirSync(packagePath(`config/${kind}s`)).filter((each) => each.endsWith('.yaml'))) {
      const definition = parse(readFileSync(packagePath(`config/${kind}s/${name}`), 'utf8')) as object
      t.strictSame([fits(kind, definition), fits(kind, { ...definition, nmae: 'x' })], [true, false], name)
    }
  }
  t.strictSame(
    [3000, '${PORT}', 'high'].map((port) => fits('configuration', { server: { port } })),
    [true, true, false],
  )
})
