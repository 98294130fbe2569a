// In a fork, a loop's item is known by its value.
import t from 'tap'
import type { Execution } from '#src/executions/schema.js'
import type { Json } from '../support/api.js'
import { forkWith, keysBy, refusingOnce } from '../support/forks.js'
import { startService } from '../support/service.js'
import { approve, ask, call, child, loopOver, stepOf, value } from '../support/steps.js'
import { startWorld } from '../support/world.js'

const world = await startWorld(t)
const api = await startService(t, world.settings)
const IN_TURN = { concurrency: 1 }
const revise = (source: Execution, ...steps: Json[]): Promise<Execution> => forkWith(api, source, { steps })

t.test("a call's key follows its item through forks of forks, and equal items keep their order", async (t) => {
  const pay = world.actor({ status: 504 })
  const over = (...names: string[]): Json =>
    loopOver('pay', names, call('', pay, { retries: 0 }, { body: { to: '{{ item }}' } }), {
      ...IN_TURN,
      maxFailures: 9,
    })
  const first = await api.run([over('alice', 'alice')])
  const second = await revise(first, over('bob', 'alice'))
  await revise(second, over('alice', 'carol', 'bob', 'alice'))
  const keys = pay.visits.map(({ headers }) => headers['idempotency-key'])
  t.strictSame(
    keys.map((key) => keys.indexOf(key)),
    [0, 1, 2, 0, 0, 5, 2, 1],
  )
})

t.test('the items of a completed loop outlast forks that copy it whole, or that leave them out', async (t) => {
  const model = world.actor()
  const over = (...items: unknown[]): Json => loopOver('each', items, ask('', model, '{{ item.name }}'), IN_TURN)
  const [a, b] = [{ name: 'a', age: 1 }, { name: 'b' }]
  const source = await api.run([over(a, b)])
  const narrowed = await revise(await api.steer(source.executionId, 'fork'), over(b))
  const last = await revise(
    await api.steer(narrowed.executionId, 'fork'),
    over({ name: 'c' }, b, { age: 1, name: 'a' }),
  )
  t.strictSame([last.finalResult, model.asked], [{ each: ['c', 'b', 'a'] }, ['a', 'b', 'c']])
  await api.steer(last.executionId, 'fork', { fromStep: 'each' })
  t.strictSame(model.asked.slice(3), ['c', 'b', 'a'], '`fromStep` redoes them all')
})

t.test('items are kept when what is before or around their loop changes, and not when their step does', async (t) => {
  const model = world.actor()
  const loop = (prompt: string, config?: Json): Json =>
    loopOver('each', '{{ steps.list.result }}', ask('', model, prompt), { ...IN_TURN, ...config })
  const source = await api.run([value('list', ['a', 'b']), loop('{{ item }}')])
  const before = [value('list', ['b', 'c', 'a']), value('inserted', 1)]
  const moved = await revise(source, ...before, { ...loop('{{ item }}', { maxFailures: 1 }), output: 'all' })
  t.strictSame([moved.finalResult, model.asked], [{ each: ['b', 'c', 'a'] }, ['a', 'b', 'c']])
  await revise(moved, ...before, loop('{{ item }}!'))
  t.strictSame(model.asked.slice(3), ['b!', 'c!', 'a!'])
})

t.test('an item that reads `index` runs again only if that index has changed', async (t) => {
  const model = world.actor()
  const flat = (...items: string[]): Json => loopOver('each', items, ask('', model, '{{ index }}{{ item }}'), IN_TURN)
  await revise(await api.run([flat('a', 'b')]), flat('a', 'c', 'b'))
  t.strictSame(model.asked, ['0a', '1b', '1c', '2b'])

  const inner = world.actor()
  const nested = (rows: string[], cells: string[]): Json =>
    loopOver('rows', rows, loopOver('', cells, ask('', inner, '{{ row }}{{ index }}{{ item }}'), IN_TURN), {
      ...IN_TURN,
      as: 'row',
    })
  const fork = await revise(await api.run([nested(['A'], ['x'])]), nested(['B', 'A'], ['x', 'y']))
  t.strictSame(inner.asked, ['A0x', 'B0x', 'B1y', 'A1y'], 'in nested loops, whose lists have both changed')
  t.strictSame(fork.finalResult, {
    rows: [
      ['B0x', 'B1y'],
      ['A0x', 'A1y'],
    ],
  })
})

t.test("in a loop of children, a child's steps and keys follow its item", async (t) => {
  const [model, pay] = [world.actor(), world.actor(refusingOnce('alice'))]
  const inner = await api.addWorkflow([
    ask('note', model, '{{ to }}'),
    call('pay', pay, {}, { body: { to: '{{ to }}' } }),
  ])
  const over = (...names: string[]): Json => loopOver('each', names, child('', inner, { to: '{{ item }}' }), IN_TURN)
  const fork = await revise(await api.run([over('carol', 'alice')]), over('bob', 'dave', 'alice', 'carol'))
  t.strictSame([fork.status, model.asked], ['completed', ['carol', 'alice', 'bob', 'dave']])
  t.strictSame(keysBy(pay), ['carol 0', 'alice 1', 'bob 2', 'dave 3', 'alice 1'])
})

t.test('a loop inside a child keeps its items when the child is given another list', async (t) => {
  const [model, toned] = [world.actor(), world.actor()]
  const inner = await api.addWorkflow([
    loopOver('plain', '{{ names }}', ask('', model, '{{ item }}'), IN_TURN),
    loopOver('toned', '{{ names }}', ask('', toned, '{{ tone }} {{ item }}'), IN_TURN),
  ])
  const source = await api.run([child('sub', inner, { names: ['a'], tone: 'dry' })])
  await revise(source, child('sub', inner, { names: ['b', 'a'], tone: 'warm' }))
  t.strictSame(model.asked, ['a', 'b'])
  t.strictSame(toned.asked, ['dry a', 'warm b', 'warm a'], "unless they read the child's inputs")
})

t.test("a signal that came early for an item's child follows the item", async (t) => {
  const inner = await api.addWorkflow([approve('ok', { when: 'isHeld' }), stepOf('signal', 'go')])
  const over = (names: string[], isHeld: boolean): Json => loopOver('each', names, child('', inner, { isHeld }))
  const source = await api.run([over(['alice'], true)])
  await api.steer(`${source.executionId}.1`, 'signals/go', { for: 'alice' })
  const fork = await revise(await api.steer(source.executionId, 'cancel'), over(['bob', 'alice'], false))
  t.hasStrict(await api.list(`/executions/${fork.executionId}/items`), [{ status: 'waiting' }, { status: 'completed' }])
})
