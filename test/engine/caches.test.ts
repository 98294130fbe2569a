// Caches hold a bounded number of bytes.
import t from 'tap'
import { ByteCache, heapBytesOf } from '#src/kernel/cache.js'
import { Catalog } from '#src/definitions/catalog.js'
import { startService } from '../support/service.js'
import { startWorld } from '../support/world.js'
import { approve, stepOf } from '../support/steps.js'

t.test('an object that is shared weighs once', async (t) => {
  const part = { text: 'x'.repeat(10_000) }
  t.ok(heapBytesOf([part, part, new Map([['again', part]])]) < 1.1 * heapBytesOf(part))
  t.ok(heapBytesOf([part, { ...part }]) > 2 * heapBytesOf(part))
})

t.test('the oldest entries make room, and one that is too heavy is kept alone', async (t) => {
  const cache = new ByteCache<object>(10_000)
  const kept = (): string[] => ['a', 'b', 'c'].filter((key) => cache.get(key))
  const growing = {}
  for (const key of ['a', 'b', 'c']) cache.set(key, growing, 4000)
  t.strictSame(kept(), ['b', 'c'])
  cache.set('b', growing, 1e9)
  t.strictSame(kept(), ['b'])
})

t.test('a large workflow that is linked for many models is not kept for all of them', async (t) => {
  const api = await startService(t, (await startWorld(t)).settings)
  const workflowId = await api.addWorkflow([approve('ok'), stepOf('prompt', 'a', { prompt: 'word '.repeat(400_000) })])
  const startWith = (number: number): Promise<string> =>
    api.start(workflowId, { executionOptions: { model: `local/m${number}` } })
  for (let number = 0; number < 20; number++) await startWith(number)
  const linkings = t.capture(Catalog.prototype, 'pinned', Reflect.get(Catalog.prototype, 'pinned'))
  await startWith(19)
  t.equal(linkings().length, 0)
  await startWith(0)
  t.equal(linkings().length, 1)
})
