// `npm run record-release`: writes this version's folder, which every later one is then held to.
import assert from 'node:assert/strict'
import t, { type Test } from 'tap'
import type { Execution, ExecutionGraph } from '#src/executions/schema.js'
import { valueAt } from '#src/kernel/json.js'
import { VERSION } from '#src/kernel/package.js'
import { type Api, dataOf, type Json } from '../support/api.js'
import { OPENAPI } from '../support/contract.js'
import { startServers } from '../support/servers.js'
import { onCluster } from './cluster-host.js'
import { INTERRUPTED, openToFinish, openToRead, POSTGRES, type RecordedDatabase, SQLITE } from './databases.js'
import { type Host, onSqlite } from './host.js'
import { linkCorpus } from './link-corpus.js'
import { writeRecord } from './records.js'
import { paymentsAt, setStage } from './stage.js'
import { readSurface } from './surface.js'

const ALL = '?per_page=200'
const { InnerStep, Execution: ExecutionShape } = OPENAPI.components.schemas
const STEP_TYPES = (valueAt(InnerStep, ['oneOf']) as Json[]).map(
  (step) => valueAt(step, ['properties', 'type', 'const']) as string,
)
const EXECUTION_STATUSES = valueAt(ExecutionShape, ['properties', 'status', 'enum']) as string[]

/** Every route that shows something stored. */
async function pathsToRead(api: Api): Promise<string[]> {
  const paths = ['/executions', '/tasks', '/keys', '/audit'].map((path) => path + ALL)
  for (const collection of ['/workflows', '/gates', '/envelopes', '/templates/schemas', '/prompts']) {
    paths.push(collection + ALL)
    const more = { '/workflows': ['/metrics'], '/gates': ['/metrics', '/evaluations'] }[collection] ?? []
    for (const { id } of await api.list<{ id: string }>(collection + ALL))
      paths.push(...['', '?revision=1', '/revisions', ...more].map((part) => `${collection}/${id}${part}`))
  }
  for (const { executionId } of await api.list<Execution>(`/executions${ALL}`))
    paths.push(...['', `/attempts${ALL}`, `/events${ALL}`].map((part) => `/executions/${executionId}${part}`))
  return paths
}

async function typeOfCurrentStep(api: Api, { executionId, currentStep }: Execution): Promise<string | undefined> {
  const { steps } = dataOf(await api.get<ExecutionGraph>(`/executions/${executionId}/graph`))
  return steps.find(({ stepId }) => stepId === currentStep)?.type
}

function assertEveryStepType(found: unknown[], message: string): void {
  assert.deepEqual(
    STEP_TYPES.filter((type) => !found.includes(type)),
    [],
    message,
  )
}

async function assertStoppedEverywhere(api: Api): Promise<void> {
  const executions = await api.list<Execution>(`/executions${ALL}`)
  const stoppedAt = await Promise.all(executions.map((each) => typeOfCurrentStep(api, each)))
  assertEveryStepType(stoppedAt, 'No execution is stopped at these steps')
  assert.deepEqual(new Set(executions.map(({ status }) => status)), new Set(EXECUTION_STATUSES))
}

async function recordDatabase(
  t: Test,
  host: Host,
  { files, populate, finish }: RecordedDatabase,
  assertComplete?: (api: Api) => Promise<void>,
): Promise<void> {
  const stage = await setStage(t, true)
  const instance = await host(t, stage)
  await populate(instance, stage)
  const database = await instance.stop()

  const api = await openToRead(t, host, database)
  const readings: Json = {}
  for (const path of await pathsToRead(api)) readings[path] = dataOf(await api.get(path))
  await assertComplete?.(api)

  const endings = await finish(...(await openToFinish(t, host, database)), paymentsAt(stage))
  writeRecord(VERSION, files.database, database)
  writeRecord(VERSION, files.readings, readings)
  writeRecord(VERSION, files.endings, endings)
}

t.setTimeout(600_000)

t.test('the surface', async (t) => writeRecord(VERSION, 'surface.json', await readSurface(t)))

t.test('the programs', async (t) => {
  const cases = await linkCorpus(t)
  const linkedTypes = cases.flatMap(({ program }) => program.nodes.map(({ type }) => type))
  assertEveryStepType(linkedTypes, 'No workflow of the corpus has these steps')
  writeRecord(VERSION, 'programs.json', cases)
})

t.test('the SQLite database', (t) => recordDatabase(t, onSqlite, SQLITE, assertStoppedEverywhere))

t.test('the interrupted calls', (t) => recordDatabase(t, onSqlite, INTERRUPTED))

t.test('the PostgreSQL database', async (t) => {
  const servers = await startServers()
  t.teardown(servers.stop)
  await recordDatabase(t, onCluster(servers), POSTGRES, assertStoppedEverywhere)
})
