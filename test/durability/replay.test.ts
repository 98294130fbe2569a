// A log is read again under another configuration, and by later releases.
import { copyFileSync } from 'node:fs'
import { join } from 'node:path'
import Sqlite from 'better-sqlite3'
import t from 'tap'
import type { Setup } from '#src/executions/core/stored.js'
import { fromRow, setupIn, toRow } from '#src/executions/log-row.js'
import { digest } from '#src/kernel/ids.js'
import { mapValues } from '#src/kernel/json.js'
import { RULES } from '#src/workflows/program.js'
import { dataOf, type Json, refusalOf } from '../support/api.js'
import { forkWith, keysBy, refusingOnce } from '../support/forks.js'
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

/** Changes how an execution was set up, as if another release had started it. */
async function rewriteSetup(service: Service, executionId: string, change: (setup: Setup) => void): Promise<void> {
  await service.stop()
  withDatabase(service, (db) => {
    const first = 'where execution_id = ? and sequence = 0'
    const events = fromRow(String(db.prepare(`select events from execution_log ${first}`).pluck().get(executionId)))
    change(setupIn(events) as Setup)
    db.prepare(`update execution_log set events = ? ${first}`).run(toRow(events), executionId)
  })
  await service.restart()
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

t.test('a fork that release 1.0.0 left under way still finds its copies and its keys', async (t) => {
  const service = await startService(t, world.settings)
  const [model, pay] = [world.actor(), world.actor({ status: 400 }, { status: 400 }, { json: {} })]
  const inner = await service.addWorkflow([ask('echo', model, '{{ word }}'), call('pay', pay)])
  const source = await service.run([
    approve('ok'),
    ask('draft', model, 'A draft that is long enough to be stored.', { output: 'text' }),
    ask('again', model, '{{ text }} {{ steps.draft.status }}', {}, { history: true }),
    loopOver('each', ['a'], ask('', model, '{{ index }} {{ item }} {{ previous }}')),
    loopOver('children', ['a'], child('', inner, { word: '{{ item }}' })),
  ])
  await service.answer(source.tasks[0], YES)
  const { executionId, tasks } = await service.steer(source.executionId, 'fork', { useLatest: true })
  const version1: Record<string, string> = {
    '/draft': '6kb0e6-5xe6r5',
    '/again': 'nxpigi-4d6dul',
    '/each': '1pv5jzs-soi7ds',
    '/children/0/echo': '1po2s5l-lbaayu',
  }
  await rewriteSetup(service, executionId, (setup) => {
    const copies = Object.entries(setup.fork?.copies ?? {}).flatMap(([byValue, { rules: _rules, ...copy }]) => {
      const path = byValue.replace(/#[^/]+/, '0')
      const basis = version1[path]
      return basis ? [[path, { ...copy, basis }] as const] : []
    })
    const calls = { '/children/0/pay': { owner: source.executionId } }
    setup.rules = undefined
    setup.fork = { from: source.executionId, copies: Object.fromEntries(copies), calls, signals: {} }
  })
  t.equal((await service.answer(tasks[0], YES)).status, 'failed')
  t.equal((await service.steer(executionId, 'fork')).status, 'completed', 'and can be forked in turn')
  const key = digest(`${source.executionId}/children/0/pay`).slice(0, 32)
  t.strictSame([model.visits.length, pay.visits.map(({ headers }) => headers['idempotency-key'])], [4, [key, key, key]])
})

t.test('a key that a fork of release 1.0.0 inherited by position goes to its own item in the next fork', async (t) => {
  const service = await startService(t, world.settings)
  const pay = world.actor(refusingOnce('alice'))
  const step = call('', pay, {}, { body: { to: '{{ item }}' } })
  const over = (...names: string[]): Json => loopOver('pay', names, step, { concurrency: 1 })
  const source = await service.run([over('alice')])
  const { executionId } = await forkWith(service, source, { steps: [approve('ok'), over('alice')] })
  const cancelled = await service.steer(executionId, 'cancel')
  await rewriteSetup(service, executionId, (setup) => {
    const calls = { '/pay/0': { owner: source.executionId } }
    setup.fork = { from: source.executionId, copies: {}, calls, signals: {} }
  })
  await forkWith(service, cancelled, { steps: [over('bob', 'alice')] })
  t.strictSame(keysBy(pay), ['alice 0', 'bob 1', 'alice 0'])
})

t.test('an execution by the rules of a later release is refused, with the reason', async (t) => {
  const service = await startService(t)
  const { executionId, tasks } = await service.run([approve('ok')])
  const fork = await service.steer((await service.run([value('a', 1)])).executionId, 'fork')
  await rewriteSetup(service, executionId, (setup) => void (setup.rules = RULES + 1))
  await rewriteSetup(service, fork.executionId, (setup) => Object.assign(setup.fork ?? {}, { rules: RULES + 1 }))
  const replies = [
    await service.get(`/executions/${executionId}`),
    await service.tryAnswer(tasks[0], YES),
    await service.post(`/executions/${fork.executionId}/fork`),
  ]
  for (const reply of replies) t.match(refusalOf(reply), /^500 .*A later release of Stepgate started this execution/)
  t.equal((await service.list('/executions')).length, 3, 'and is still listed')
})
