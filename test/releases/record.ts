// `npm run record-release`: writes this version's folder, which every later one is then held to.
import assert from 'node:assert/strict'
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import t from 'tap'
import type { Execution, ExecutionGraph } from '#src/executions/schema.js'
import { valueAt } from '#src/kernel/json.js'
import { VERSION } from '#src/kernel/package.js'
import { type Api, dataOf, type Json } from '../support/api.js'
import { OPENAPI } from '../support/contract.js'
import { startService } from '../support/service.js'
import { populate } from './populate.js'
import { writeRecord } from './records.js'
import { finishAll, openToRead } from './reopen.js'
import { adminAt, setStage } from './stage.js'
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

t.test(`the record of ${VERSION}`, async (t) => {
  const stage = await setStage(t, true)
  const service = await startService(t, stage.settings, { clock: stage.clock })
  await populate(adminAt(service.url), stage)
  await service.stop()
  const database = readFileSync(join(service.folder, 'test.db'))

  const api = await openToRead(t, database)
  const readings: Json = {}
  for (const path of await pathsToRead(api)) readings[path] = dataOf(await api.get(path))
  const executions = await api.list<Execution>(`/executions${ALL}`)
  const stoppedAt = await Promise.all(executions.map((each) => typeOfCurrentStep(api, each)))
  assert.deepEqual(
    STEP_TYPES.filter((type) => !stoppedAt.includes(type)),
    [],
    'No execution is stopped at these steps',
  )
  assert.deepEqual(new Set(executions.map(({ status }) => status)), new Set(EXECUTION_STATUSES))

  const endings = await finishAll(t, database)
  writeRecord(VERSION, 'surface.json', await readSurface(t))
  writeRecord(VERSION, 'stepgate.db', database)
  writeRecord(VERSION, 'readings.json', readings)
  writeRecord(VERSION, 'endings.json', endings)
})
