// The promises of docs/durability.md. Those that speak of a crash are held against a process that is really killed.
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import Sqlite from 'better-sqlite3'
import { sql } from 'kysely'
import t, { type Test } from 'tap'
import { openDatabase } from '#src/db/database.js'
import { ServiceError } from '#src/kernel/errors.js'
import { packagePath } from '#src/kernel/package.js'
import { dataOf, refusalOf } from '../support/api.js'
import { ManualClock } from '../support/clock.js'
import { runCommand, ServiceProcess, startProcess } from '../support/process.js'
import { startService, writeConfiguration, writeFiles } from '../support/service.js'
import { approve, ask, call, child, loopOver, resultsOf, says, stepOf, value, YES } from '../support/steps.js'
import { gateway, silence, startWorld } from '../support/world.js'

const world = await startWorld(t)
const mortal = await startProcess(t, world.settings)

type Check = (t: Test) => Promise<void>

/** Starting a process is what takes time here, so the promises share one crash. Each sets its scene, and gives its check. */
const ACROSS_A_CRASH: Record<string, () => Promise<Check>> = {
  async 'promise 1: what was acknowledged survives kill -9, and carries on with no one asking'() {
    const route = world.actor(silence, { json: 'done' })
    const waiting = await mortal.run([approve('ok')])
    const executionId = await mortal.start(await mortal.addWorkflow([call('a', route)]))
    await route.visited()
    return async (t) => {
      await route.visited(2)
      t.strictSame(
        [resultsOf(await mortal.rested(executionId)), (await mortal.answer(waiting.tasks[0], YES)).status],
        [{ a: 'done' }, 'completed'],
      )
    }
  },

  async 'promise 2: what is recorded never runs again, and what was cut off does, at no cost in retries'() {
    const model = world.actor('first', 'tea', 'plain', silence, 'more tea')
    const gates = [await mortal.addGate([says('tea')], { failureAction: 'retry' })]
    const item = ask('', model, '{{ item }}', { retries: 0, gates }, { maxTokens: 100 })
    const steps = [ask('a', model, 'A', {}, { maxTokens: 100 }), loopOver('b', ['x', 'y'], item, { concurrency: 1 })]
    const executionId = await mortal.start(await mortal.addWorkflow(steps, { budget: { maxTokens: 9999 } }))
    await model.visited(4)
    return async (t) => {
      const ended = await mortal.rested(executionId)
      t.strictSame(
        [resultsOf(ended), model.visits.length, model.visits[4]?.messages],
        [{ a: 'first', b: ['tea', 'more tea'] }, 5, model.visits[3]?.messages],
      )
      t.equal(ended.usage.outputTokens, 4 * 3 + 100, 'the call that was cut off is charged its cap')
    }
  },

  async 'promise 6: an execution keeps the revisions of all that it can reach'() {
    const gateId = await mortal.addGate([says('old')])
    const promptId = await mortal.addPrompt({ template: 'old', model: world.actor().model, gates: [gateId] })
    const inner = await mortal.addWorkflow([stepOf('prompt', 'a', { promptId })])
    const { tasks } = await mortal.run([approve('ok'), child('sub', inner)])
    dataOf(await mortal.send('PUT', `/gates/${gateId}`, { definition: { id: gateId, requirements: [says('new')] } }))
    dataOf(await mortal.send('PUT', `/prompts/${promptId}`, { definition: { id: promptId, template: 'new' } }))
    dataOf(await mortal.send('DELETE', `/workflows/${inner}`))
    return async (t) => void t.strictSame((await mortal.answer(tasks[0], YES)).finalResult, { sub: { a: 'old' } })
  },

  async 'promise 8: one process owns a database, and a crash leaves nothing to clean'() {
    const second = writeConfiguration({ database: { path: join(mortal.folder, 'test.db') } })
    const ending = await runCommand(['serve', '--config', second])
    return async (t) => {
      t.match(ending, { status: 1, err: /test\.db\. Another Stepgate process is using it/ })
      t.equal((await mortal.get('/ready')).status, 200)
    }
  },

  // Last, so that the crash comes while its timer runs.
  async 'promise 5: a timer survives kill -9'() {
    const route = world.actor({ json: {} })
    const steps = [stepOf('wait', 'nap', { duration: 1000 }), call('ring', route)]
    const executionId = await mortal.start(await mortal.addWorkflow(steps))
    return async (t) => {
      await route.visited()
      t.ok(Number((await mortal.rested(executionId)).stepResults.nap?.duration) >= 1000)
    }
  },
}

const checks = new Map<string, Check>()
for (const [name, setScene] of Object.entries(ACROSS_A_CRASH)) checks.set(name, await setScene())
await mortal.crash()
for (const [name, check] of checks) t.test(name, check)

t.test('promise 1: SQLite is set to survive a power cut', async (t) => {
  const db = await openDatabase(join(writeFiles({}), 'x.db'))
  t.strictSame((await sql`select * from pragma_journal_mode, pragma_synchronous`.execute(db.reader)).rows, [
    { journal_mode: 'wal', synchronous: 2 },
  ])
  await db.close()
})

t.test('promise 2: an attempt cut off ten times running fails as crashed', async (t) => {
  const service = await startService(t, world.settings)
  const route = world.actor(silence)
  const executionId = await service.start(await service.addWorkflow([call('a', route)]))
  for (let cuts = 1; cuts <= 10; cuts++) await route.visited(cuts).then(() => service.restart())
  t.strictSame([(await service.rested(executionId)).error?.kind, route.visits.length], ['crashed', 10])
})

t.test('promise 3: nothing is shown, and no call is made, before it is on disk', async (t) => {
  let isBroken = false
  const service = await startService(t, world.settings, {
    faultPoint: (name) => isBroken && name === 'before commit' && breakDown(),
  })
  const route = world.actor({ json: {} })
  const { executionId, tasks } = await service.run([approve('ok'), value('v', 1), call('pay', route)])
  isBroken = true
  t.match(refusalOf(await service.tryAnswer(tasks[0], YES)), /^503 DATABASE_ERROR/)
  t.hasStrict(
    [await service.peek(executionId), route.visits.length],
    [{ status: 'waiting', stepResults: { v: { status: 'pending' } } }, 0],
  )
  isBroken = false
  t.strictSame([(await service.answer(tasks[0], YES)).status, route.visits.length], ['completed', 1])
})

function breakDown(): never {
  throw Object.assign(new Error('database or disk is full'), { code: 'SQLITE_FULL' })
}

t.test('promise 3: a conflict fails its own write, and not the others of its commit', async (t) => {
  const db = await openDatabase(join(writeFiles({}), 'x.db'))
  const add = (id: string) =>
    db.write(async (tx) => {
      await tx.insertInto('definition_files').values({ kind: 'gate', id, digest: '' }).execute()
      if (id === 'b') throw new ServiceError('CONFLICT', 'Lost a race.')
    })
  t.strictSame(
    (await Promise.allSettled(['a', 'b', 'c'].map(add))).map(({ status }) => status),
    ['fulfilled', 'rejected', 'fulfilled'],
  )
  t.strictSame(await db.reader.selectFrom('definition_files').select('id').execute(), [{ id: 'a' }, { id: 'c' }])
  await db.close()
})

t.test('promise 4: a late answer changes nothing, and final states are final', async (t) => {
  const late = gateway<string>()
  const model = world.actor(
    () => late.opened,
    () => (late.open('late'), 'in time'),
  )
  t.strictSame(resultsOf(await mortal.run([ask('a', model, 'A', {}, { timeout: 700 })])), { a: 'in time' })

  const { executionId, tasks } = await mortal.run([approve('ok')])
  const cancelled = await mortal.steer(executionId, 'cancel')
  t.strictSame([(await mortal.tryAnswer(tasks[0], YES)).status, await mortal.peek(executionId)], [409, cancelled])
})

t.test('promise 5: a timer never fires early', async (t) => {
  const clock = new ManualClock()
  const service = await startService(t, {}, { clock })
  const year = 365 * 86_400_000
  const sleeper = await service.start(await service.addWorkflow([stepOf('wait', 'nap', { duration: year })]))
  await service.restart()
  clock.advance(year - 1)
  t.equal(dataOf(await service.post(`/executions/${sleeper}/resume`)).status, 'running')
  clock.advance(1)
  t.equal((await service.rested(sleeper)).stepResults.nap?.duration, year)
})

t.test('promise 7: an execution that waits is not taken up at a start, and storage grows linearly', async (t) => {
  const model = world.actor(({ messages }) => `Answer ${messages.length} ${'at length '.repeat(100)}`)
  async function bytesFor(steps: number): Promise<number> {
    const service = await startService(t, world.settings)
    const workflowId = await service.addWorkflow([
      ...Array.from({ length: steps }, (_, index) =>
        ask(`s${index}`, model, `Question ${index}`, {}, { history: true }),
      ),
      approve('ok', {}, { expiresIn: 1e9 }),
    ])
    await service.execute(workflowId)
    const db = new Sqlite(join(service.folder, 'test.db'), { readonly: true })
    t.strictSame(db.prepare('select status, busy from executions').all(), [{ status: 'waiting', busy: 0 }])
    const bytes = db
      .prepare(
        'select (select sum(length(events)) from execution_log) + (select sum(length(body)) from execution_values)',
      )
      .pluck()
      .get()
    db.close()
    return Number(bytes)
  }
  const [few, many] = [await bytesFor(10), await bytesFor(50)]
  t.ok(many < few * 5.5, `${few} and ${many} bytes`)
})

t.test('promise 9: a full disk refuses new work with 503, and loses nothing', async (t) => {
  const service = new ServiceProcess(writeConfiguration())
  t.teardown(() => service.kill())
  // No file may grow past 2000 blocks. With the signal ignored, the write fails as it does on a full disk.
  await service.launch("trap '' XFSZ; ulimit -f 2000")
  const workflowId = await service.addWorkflow([approve('ok')])
  const acknowledged: string[] = []
  let reply
  while (
    (reply = await service.post(`/workflows/${workflowId}/execute`, {
      inputs: { text: `${acknowledged.length}${'x'.repeat(50_000)}` },
    })).status === 202
  ) {
    acknowledged.push(String(reply.data.executionId))
  }
  t.hasStrict(
    [reply.status, reply.error?.retryable, (await service.get('/health')).status, acknowledged.length > 0],
    [503, true, 200, true],
  )
  await service.crash()
  t.strictSame(
    (await service.list('/executions?per_page=200')).map(({ executionId }) => executionId),
    acknowledged.reverse(),
  )
})

t.test('promise 9: when the disk has room again, executions go on by themselves', async (t) => {
  let isBroken = false
  const broke = gateway()
  const service = await startService(t, world.settings, {
    faultPoint: (name) => isBroken && name === 'before commit' && (broke.open(), breakDown()),
  })
  const route = world.actor(() => ((isBroken = true), { json: 'kept' }), { json: 'paid for twice' })
  const executionId = await service.start(await service.addWorkflow([call('a', route, { retries: 0 })]))
  await broke.opened
  t.match(refusalOf(await service.get('/ready')), /^503 UNAVAILABLE/)
  isBroken = false
  t.strictSame(
    [resultsOf(await service.rested(executionId)), (await service.get('/ready')).status],
    [{ a: 'kept' }, 200],
  )
})

t.test('each promise in the docs has a test here', async (t) => {
  const listed = readFileSync(packagePath('docs/durability.md'), 'utf8').match(/^\d(?=\. \*\*)/gm)
  const tested = readFileSync(packagePath('test/durability/promises.test.ts'), 'utf8').match(/(?<='promise )\d(?=:)/g)
  t.strictSame([...new Set(tested)].sort(), listed)
})
