// A log is read again under another configuration, and by later releases.
import { copyFileSync } from 'node:fs'
import { join } from 'node:path'
import Sqlite from 'better-sqlite3'
import t from 'tap'
import { fromRow } from '#src/executions/log-row.js'
import { digest } from '#src/kernel/ids.js'
import { mapValues } from '#src/kernel/json.js'
import { dataOf, type Json } from '../support/api.js'
import { startProcess } from '../support/process.js'
import { type Service, startService, writeConfiguration } from '../support/service.js'
import { approve, ask, call, child, loopOver, requirement, value, YES } from '../support/steps.js'
import { startWorld } from '../support/world.js'

const world = await startWorld(t)

function reconfigure({ configPath }: { configPath: string }, settings: Json): void {
  copyFileSync(writeConfiguration(settings), configPath)
}

function withDatabase<Result>(service: Service, use: (db: Sqlite.Database) => Result): Result {
  const db = new Sqlite(join(service.folder, 'test.db'))
  try {
    return use(db)
  } finally {
    db.close()
  }
}

t.test('a judge keeps the default model that its execution began with', async (t) => {
  const judge = world.actor('{"score": 1, "reason": "Fine."}')
  const service = await startService(t, { ...world.settings, defaultModel: judge.model })
  const gates = [await service.addGate([requirement('llm_judge', { rubric: 'Good?' })])]
  const { tasks } = await service.run([approve('ok'), value('a', 'text', { gates })])
  reconfigure(service, world.settings)
  await service.restart()
  t.strictSame([(await service.answer(tasks[0], YES)).status, judge.visits.length], ['completed', 1])
})

t.test('an execution stays readable when its workflow can no longer be planned in time', async (t) => {
  const service = await startProcess(t)
  const steps = Array.from({ length: 500 }, (_, index) =>
    value(`s${index}`, `{{ previous }} ${'and so on '.repeat(9)}`),
  )
  const workflowId = await service.addWorkflow([approve('ok'), ...steps])
  const { executionId } = await service.execute(workflowId)
  reconfigure(service, { limits: { checkMs: 1 } })
  await service.crash()
  t.equal((await service.steer(executionId, 'cancel')).status, 'cancelled')
})

t.test('an event of a later release is not passed over', async (t) => {
  const service = await startService(t)
  const { executionId } = await service.run([approve('ok')])
  withDatabase(service, (db) =>
    db.prepare('insert into execution_log values (?, 999, ?)').run(executionId, '[1,"/ok","step.frozen"]'),
  )
  t.equal((await service.get(`/executions/${executionId}`)).status, 500)
})

t.test('what executions under way rely on is worked out as it always was', async (t) => {
  const service = await startService(t, world.settings)
  const route = world.actor({ json: { stock: 3 } })
  const inner = await service.addWorkflow([value('echo', '{{ word }}'), value('fail', '{{ missing }}')])
  const source = await service.run([
    call('stock', route, { output: 'shelf' }),
    ask('draft', world.actor('A draft that is long enough to be stored.'), 'Write.', { output: 'text' }),
    ask('again', world.actor('Again.'), '{{ text }} {{ shelf.stock }}', {}, { history: true }),
    value('both', ['{{ steps.draft.result }}', '{{ steps.again.status }}', '{{ previous }}']),
    loopOver('each', ['a'], child('', inner, { word: '{{ item }}' })),
  ])
  t.equal(route.visits[0]?.headers['idempotency-key'], digest(`${source.executionId}/stock`).slice(0, 32))

  const { executionId } = dataOf(await service.post(`/executions/${source.executionId}/fork`))
  const row = withDatabase(service, (db) =>
    db.prepare('select events from execution_log where execution_id = ? and sequence = 0').pluck().get(executionId),
  )
  const [started] = fromRow(String(row))
  const copies = (started?.type === 'execution.started' && started.setup?.fork?.copies) || {}
  t.strictSame(
    mapValues(copies, ({ basis }) => basis),
    {
      '/stock': '6kb0e6-5xe6r5',
      '/draft': '6kb0e6-5xe6r5',
      '/again': 'mjjf12-otdxdm',
      '/both': '1b6focy-1qddf0h',
      '/each/#rI2DQruyNi0T8KVZo2IbtA/echo': '1po2s5l-lbaayu',
    },
    'the fingerprints by which a fork knows that a copy still holds',
  )
})
