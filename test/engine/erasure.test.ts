// Erasing takes an execution out of every count, whatever has become of its log.
import { join } from 'node:path'
import Sqlite from 'better-sqlite3'
import { pino } from 'pino'
import t from 'tap'
import { dataOf } from '../support/api.js'
import { ManualClock } from '../support/clock.js'
import { type Service, startService } from '../support/service.js'
import { ask, value } from '../support/steps.js'
import { gateway, startWorld } from '../support/world.js'

const world = await startWorld(t)
const SPOIL_LOGS = `update execution_log set events = 'not JSON'`
const AS_OF_FIRST_RELEASE = `delete from execution_values where key = 'step-figures'`

function withDatabase<Result>({ folder }: Service, use: (db: Sqlite.Database) => Result): Result {
  const db = new Sqlite(join(folder, 'test.db'))
  try {
    return use(db)
  } finally {
    db.close()
  }
}

const countersOf = (service: Service): unknown[] =>
  withDatabase(service, (db) => db.prepare('select name from counters').pluck().all())

for (const [name, statements, left] of [
  ['whose log cannot be read', [SPOIL_LOGS], []],
  ['that ended under 1.0.0', [AS_OF_FIRST_RELEASE], []],
  [
    'of 1.0.0 whose log cannot be read',
    [SPOIL_LOGS, AS_OF_FIRST_RELEASE],
    ['step/a/completed', 'step/a/inputTokens', 'step/a/outputTokens'],
  ],
] as const)
  t.test(`an execution ${name} is erased`, async (t) => {
    const api = await startService(t, world.settings)
    const workflowId = await api.addWorkflow([ask('a', world.actor('Hello.'), 'Greet.')])
    const before = countersOf(api)
    const { executionId } = await api.execute(workflowId, { labels: { team: 'tea' } })
    withDatabase(api, (db) => db.exec(statements.join(';')))
    dataOf(await api.send('DELETE', `/executions/${executionId}`))
    t.equal((await api.get(`/executions/${executionId}`)).status, 404)
    t.strictSame(
      countersOf(api).filter((counter) => !before.includes(counter)),
      left,
    )
  })

t.test('logs that cannot be read do not stall retention', async (t) => {
  const [clock, swept] = [new ManualClock(), gateway()]
  const logger = pino({}, { write: (line) => (line.includes('past its retention') ? swept.open() : undefined) })
  const api = await startService(t, { retention: { days: 1 } }, { clock, logger })
  const workflowId = await api.addWorkflow([value('a', 1)])
  await Promise.all(Array.from({ length: 25 }, () => api.execute(workflowId)))
  withDatabase(api, (db) => db.exec(`${SPOIL_LOGS}; ${AS_OF_FIRST_RELEASE}`))
  clock.advance(2 * 86_400_000)
  await swept.opened
  t.strictSame(await api.list('/executions'), [])
})

t.test('labels that UTF-8 would write alike are stored, told apart and taken back', async (t) => {
  const api = await startService(t)
  const workflowId = await api.addWorkflow([value('a', 1)])
  const before = countersOf(api)
  const odd = await api.execute(workflowId, { labels: { '\ud800': 'x', '\ud801': 'x' } })
  const plain = await api.execute(workflowId, { labels: { '\ufffd': 'x' } })
  t.strictSame(await api.list('/executions?label=%EF%BF%BD:x').then((rows) => rows.map((row) => row.executionId)), [
    plain.executionId,
  ])
  for (const { executionId } of [odd, plain]) dataOf(await api.send('DELETE', `/executions/${executionId}`))
  t.strictSame(countersOf(api), before)
})
