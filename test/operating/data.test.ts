import { copyFileSync, rmSync, statSync } from 'node:fs'
import { join } from 'node:path'
import Sqlite from 'better-sqlite3'
import { pino } from 'pino'
import t from 'tap'
import { dataOf } from '../support/api.js'
import { ManualClock } from '../support/clock.js'
import { startProcess } from '../support/process.js'
import { startService, storedText } from '../support/service.js'
import { approve, child, says, value, YES } from '../support/steps.js'
import { gateway, startWorld } from '../support/world.js'

const DAY_MS = 86_400_000

t.test('a backup taken while serving restores all that had been acknowledged', async (t) => {
  const api = await startService(t)
  const workflowId = await api.addWorkflow([value('a', '{{ inputs.n }}'), approve('ok')])
  const before = await api.execute(workflowId, { inputs: { n: 1 } })
  const [backup] = await Promise.all([
    api.post<{ path: string }>('/backups'),
    ...Array.from({ length: 20 }, (_, n) => api.execute(workflowId, { inputs: { n } })),
  ])
  const after = await api.execute(workflowId, { inputs: { n: 2 } })
  const modes = [dataOf(backup).path, join(api.folder, 'test.db-wal')].map((path) => statSync(path).mode & 0o777)
  t.strictSame(modes, [0o600, 0o600])
  await api.stop()
  for (const suffix of ['', '-wal', '-shm']) rmSync(join(api.folder, `test.db${suffix}`), { force: true })
  copyFileSync(dataOf(backup).path, join(api.folder, 'test.db'))
  await api.restart()
  t.equal((await api.answer(before.tasks[0], YES)).status, 'completed')
  t.equal((await api.get(`/executions/${after.executionId}`)).status, 404)
})

t.test('retention removes every trace of what is old and has ended, and nothing else', async (t) => {
  const world = await startWorld(t)
  const [clock, swept] = [new ManualClock(), gateway()]
  const logger = pino({}, { write: (line) => (line.includes('past its retention') ? swept.open() : undefined) })
  const webhooks = [{ url: world.url + world.actor({ status: 500 }).path, secret: 'whsec_c2VjcmV0' }]
  const api = await startService(t, { retention: { days: 30 }, webhooks }, { clock, logger })
  const gateId = await api.addGate([says('tea')])
  const inner = await api.addWorkflow([value('a', '{{ inputs.text }}', { gates: [gateId] })])
  const outer = await api.addWorkflow([child('inner', inner, { text: '{{ inputs.text }}' })])
  const request = { inputs: { text: 'Forgettable tea' }, labels: { mood: 'Forgettable' } }
  const old = await Promise.all(Array.from({ length: 25 }, () => api.execute(outer, request)))
  await api.evaluate(gateId, 'tea')
  const waiting = await api.run([approve('ok')])
  await api.stop()
  clock.advance(29 * DAY_MS)
  const recent = await (await api.restart()).run([value('a', 1)])
  t.match(storedText(api.folder), 'Forgettable')

  clock.advance(2 * DAY_MS)
  await swept.opened
  t.strictSame(
    (await api.list('/executions')).map(({ executionId }) => executionId),
    [recent.executionId, waiting.executionId],
  )
  t.strictSame([await api.list(`/gates/${gateId}/evaluations`), (await api.get('/audit')).pagination?.total], [[], 2])
  await api.stop()
  const stored = storedText(api.folder)
  t.strictSame(
    ['Forgettable', ...old.map(({ executionId }) => executionId)].filter((text) => stored.includes(text)),
    [],
  )
  const db = new Sqlite(join(api.folder, 'test.db'))
  t.strictSame(db.prepare('select distinct execution_id from deliveries').pluck().all(), [recent.executionId])
  db.close()
})

t.test('while nothing at all can be written, the service is alive and not ready', async (t) => {
  const service = await startProcess(t, {}, "trap '' XFSZ; ulimit -f 2000")
  while ((await service.tryGate([says('tea')])).status < 500);
  // A probe is smaller than a gate, so the first few may still find room.
  let probes = 0
  while (probes++ < 50 && (await service.get('/ready')).status === 200) await service.tryGate([says('tea')])
  t.hasStrict(await Promise.all(['/health', '/ready', '/status'].map((path) => service.get(path))), [
    { status: 200 },
    { status: 503 },
    { data: { status: 'unhealthy' } },
  ])
})
