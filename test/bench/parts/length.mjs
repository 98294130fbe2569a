// Time and storage must grow in step with a workflow's length.
import { judge, median, short, show, spread, time } from '../figures.mjs'
import { chain, runnerOf } from '../graphs.mjs'
import { BenchService } from '../service.mjs'

const TURNS = 7
const STEPS_IN_A_TURN = 10_000

export async function run() {
  const sides = []
  for (const length of [100, 1000]) {
    const service = await new BenchService().launch()
    const runOnce = await runnerOf(service, 'chain', chain(length))
    const rounds = STEPS_IN_A_TURN / length
    await time(2 * rounds, 1, runOnce)
    sides.push({ length, service, runOnce, rounds, before: service.storedBytes(), figures: [] })
  }
  for (let turn = 0; turn < TURNS; turn++)
    for (const { runOnce, rounds, figures } of sides) figures.push(median((await time(rounds, 1, runOnce)).times))

  console.log('A chain of 1,000 steps against one of 100')
  for (const side of sides) {
    side.bytes = (side.service.storedBytes() - side.before) / (TURNS * side.rounds)
    show(`${side.length} steps`, `${spread(side.figures)} ms, ${short(side.bytes / 1000)} kB`)
    await side.service.stop()
  }
  const [few, many] = sides
  judge('Times the time', median(many.figures) / median(few.figures), { atMost: 13 })
  judge('Times the bytes stored', many.bytes / few.bytes, { atMost: 13 })
}
