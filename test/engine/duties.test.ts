import { setImmediate as nextTurn } from 'node:timers/promises'
import { pino } from 'pino'
import t from 'tap'
import { Duties } from '#src/kernel/duties.js'
import { ManualClock } from '../support/clock.js'
import { gateway } from '../support/world.js'

function setUp(isInCharge = () => true) {
  const clock = new ManualClock()
  const logged: string[] = []
  const duties = new Duties({ clock, isInCharge, logger: pino({}, { write: (line) => logged.push(line) }) })
  const pass = (milliseconds: number): Promise<void> => (clock.advance(milliseconds), nextTurn())
  return { clock, duties, logged, pass }
}

t.test('a duty runs at the start, after each interval and when it is woken, until the stop', async (t) => {
  const { clock, duties, pass } = setUp()
  const [startedAt, runs] = [clock.now(), [] as number[]]
  const wake = duties.add({ name: 'tick', everyMs: 100, run: () => void runs.push(clock.now() - startedAt) })
  await pass(5)
  duties.start()
  for (const milliseconds of [0, 99, 1]) await pass(milliseconds)
  wake(clock.now() + 10)
  wake(clock.now() + 20)
  await pass(10)
  await duties.stop()
  await pass(1000)
  t.strictSame(runs, [5, 105, 115])
})

t.test('runs never overlap, a wake during one is kept, and the stop waits for it', async (t) => {
  const { clock, duties, pass } = setUp()
  const [first, seen] = [gateway(), [] as string[]]
  const wake = duties.add({
    name: 'work',
    async run(stopping) {
      seen.push('began')
      await (seen.length === 1 ? first.opened : new Promise((resolve) => stopping.addEventListener('abort', resolve)))
      seen.push('ended')
    },
  })
  duties.start()
  await pass(0)
  wake(clock.now())
  await pass(1)
  first.open()
  await pass(0)
  await pass(0)
  await duties.stop()
  t.strictSame(seen, ['began', 'ended', 'began', 'ended'])
})

t.test('a duty that fails is tried again each second, and logged once', async (t) => {
  const { duties, logged, pass } = setUp()
  let runs = 0
  duties.add({ name: 'sweep', run: () => (++runs < 3 ? Promise.reject(new Error('No')) : undefined) })
  duties.start()
  for (const milliseconds of [0, 999, 1, 1000, 60_000]) await pass(milliseconds)
  t.match([runs, logged.length, logged[0]], [3, 1, /Could not sweep/])
})

t.test('only the instance in charge runs a duty, unless it looks after the process', async (t) => {
  let isInCharge = false
  const { duties, pass } = setUp(() => isInCharge)
  const runs: string[] = []
  duties.add({ name: 'shared', everyMs: 60_000, run: () => void runs.push('shared') })
  duties.add({ name: 'own', everyMs: 60_000, isOnEveryInstance: true, run: () => void runs.push('own') })
  duties.start()
  await pass(0)
  isInCharge = true
  await pass(1000)
  t.strictSame(runs, ['own', 'shared'])
})
