// The shipped folder gives way to what the user has stored, or has in folders of their own.
import { execFile } from 'node:child_process'
import { cpSync, readFileSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { promisify } from 'node:util'
import Sqlite from 'better-sqlite3'
import { pino } from 'pino'
import t, { type Test } from 'tap'
import { packagePath } from '#src/kernel/package.js'
import { dataOf, type Json } from '../support/api.js'
import { bareEnvironment, plainNode } from '../support/process.js'
import { type Files, type Service, startService, writeFiles } from '../support/service.js'
import { check, child, says, value } from '../support/steps.js'

const SHIPPED = packagePath('config')
const ownGate = (id: string): Json => ({ id, name: 'mine', requirements: [says('mine')] })
const ownWorkflow = (id: string, more?: Json): Json => ({ id, name: 'mine', steps: [value('a', 1)], ...more })

async function startWatched(t: Test, definitions: string[], files?: Files): Promise<[Service, warnings: string[]]> {
  const warnings: string[] = []
  const logger = pino({ level: 'warn' }, { write: (line) => warnings.push(line) })
  return [await startService(t, { definitions }, { files, logger }), warnings]
}

function configure(service: Service, definitions: string[]): Service {
  const settings = JSON.parse(readFileSync(service.configPath, 'utf8')) as Json
  writeFiles({ 'stepgate.json': { ...settings, definitions } }, service.folder)
  return service
}

async function store(service: Service, collection: string, definition: Json): Promise<void> {
  dataOf(await service.send('PUT', `/${collection}/${String(definition.id)}`, { definition }))
}

/** For each path, its revision and whose it is, or `absent`. */
async function statesOf(service: Service, paths: string[]): Promise<Record<string, string>> {
  const states: Record<string, string> = {}
  for (const path of paths) {
    const { status, data } = await service.get<{ revision: number; definition: Json }>(`/${path}`)
    const { name } = data?.definition ?? {}
    states[path] =
      status === 404 ? 'absent' : `${data.revision} ${name === 'mine' || name === 'next' ? name : 'shipped'}`
  }
  return states
}

async function holds(t: Test, service: Service, expected: Record<string, string>): Promise<void> {
  t.strictSame(await statesOf(service, Object.keys(expected)), expected)
}

t.test('an id that is newly shipped stays as the user stored it, deleted it or had it in a folder', async (t) => {
  const [service, warnings] = await startWatched(t, ['d'], { 'd/gates/a.json': ownGate('no-invented-numbers') })
  await store(service, 'gates', ownGate('harmless'))
  await store(service, 'gates', ownGate('answers-the-question'))
  dataOf(await service.send('DELETE', '/gates/answers-the-question'))
  await store(service, 'workflows', ownWorkflow('summarize-document'))
  configure(service, [SHIPPED])
  for (let starts = 0; starts < 2; starts++)
    await holds(t, await service.restart(), {
      'gates/harmless': '1 mine',
      'gates/answers-the-question': 'absent',
      'gates/no-invented-numbers': '1 mine',
      'workflows/summarize-document': '1 mine',
      'suites/summarize-document': 'absent',
      'suites/ticket-triage': '1 shipped',
    })
  t.strictSame(warnings, [])
})

t.test("the user's folder counts, before or after the shipped one, and when a link names that", async (t) => {
  const link = join(writeFiles({}), 'link')
  symlinkSync(SHIPPED, link)
  const files = { 'd/workflows/a.json': ownWorkflow('ticket-triage'), 'd/gates/a.json': ownGate('blurb-check') }
  for (const definitions of [
    [SHIPPED, 'd'],
    ['d', link],
  ]) {
    const [service, warnings] = await startWatched(t, definitions, files)
    await holds(t, service, {
      'workflows/ticket-triage': '1 mine',
      'suites/ticket-triage': 'absent',
      'gates/blurb-check': '1 mine',
      'workflows/product-blurb': '1 shipped',
      'suites/product-blurb': 'absent',
      'suites/summarize-document': '1 shipped',
    })
    t.strictSame(warnings, [])
  }
})

t.test("a user's exact copy of a shipped workflow still gets its suite", async (t) => {
  const files = { 'd/workflows/a.yaml': readFileSync(join(SHIPPED, 'workflows/ticket-triage.yaml')) }
  const [service] = await startWatched(t, [SHIPPED, 'd'], files)
  await holds(t, service, { 'suites/ticket-triage': '1 shipped' })
})

t.test("a later release's files change only what the user has left alone", async (t) => {
  const [service] = await startWatched(t, [SHIPPED])
  await store(service, 'gates', ownGate('harmless'))
  await store(service, 'gates', ownGate('policy'))
  await store(service, 'workflows', ownWorkflow('finder', { tool: { name: 'find', description: 'Finds.' } }))
  dataOf(await service.send('DELETE', '/gates/grounded-in-source'))
  dataOf(await service.send('PUT', '/gates/well-formed-markdown/release', { revision: 1 }))
  await service.stop()

  // Release 1.0.0 did not record which files were shipped, and the migration tells by their digests.
  const db = new Sqlite(join(service.folder, 'test.db'))
  db.exec('alter table definition_files drop column is_shipped')
  db.exec(readFileSync(packagePath('migrations/0013-shipped-files.sql'), 'utf8'))
  db.close()

  const next = writeFiles({})
  for (const name of ['package.json', 'config', 'migrations', 'dist/main.js', 'dist/bundle'])
    cpSync(packagePath(name), join(next, name), { recursive: true })
  symlinkSync(packagePath('node_modules'), join(next, 'node_modules'))
  const gates = ['valid-json', 'harmless', 'policy', 'grounded-in-source', 'well-formed-markdown']
  const workflows = [
    { id: 'guarded', steps: [value('a', 1), check('b', 'policy')] },
    { id: 'outer', steps: [child('a', 'guarded')] },
    ownWorkflow('lent', { tool: { name: 'find', description: 'Finds.' } }),
    ownWorkflow('lent-too', { tool: { name: 'seek', description: 'Seeks.' } }),
    ownWorkflow('unrelated'),
  ]
  for (const id of gates) writeFiles({ [`config/gates/${id}.yaml`]: { ...ownGate(id), name: 'next' } }, next)
  for (const each of workflows)
    writeFiles({ [`config/workflows/${String(each.id)}.yaml`]: { ...each, name: 'next' } }, next)
  writeFiles(
    { 'd/workflows/a.json': ownWorkflow('seeker', { tool: { name: 'seek', description: 'Seeks.' } }) },
    service.folder,
  )
  configure(service, [join(next, 'config'), 'd'])
  const words = plainNode([join(next, 'dist/main.js'), 'triggers', '--config', service.configPath])
  await promisify(execFile)('sh', words, { env: bareEnvironment() })

  await holds(t, await configure(service, []).restart(), {
    'gates/valid-json': '2 next',
    'gates/harmless': '2 mine',
    'gates/policy': '1 mine',
    'gates/grounded-in-source': 'absent',
    'gates/well-formed-markdown': '1 shipped',
    'workflows/guarded': 'absent',
    'workflows/outer': 'absent',
    'workflows/lent': 'absent',
    'workflows/lent-too': 'absent',
    'workflows/seeker': '1 mine',
    'workflows/unrelated': '1 next',
  })
})

t.test('limits that a shipped file is over do not stop the start', async (t) => {
  for (const level of ['info', 'debug']) {
    const logger = pino({ level }, { write: () => {} })
    const api = await startService(t, { limits: { workflowSteps: 1, bodyBytes: 1000, jsonDepth: 5 } }, { logger })
    t.equal((await api.evaluate('valid-json', '{}')).passed, true)
  }
})
