// Reading must not slow down as the history grows.
import assert from 'node:assert/strict'
import { judge, median, show, spread, time } from '../figures.mjs'
import { chain, toWorkflow } from '../graphs.mjs'
import { BenchService } from '../service.mjs'

const TURNS = 7
const ROUNDS = 300

const startPlain = (service, n) =>
  service.post('/workflows/flow/execute?wait=55000', { inputs: { n }, labels: { team: 'all' } })

/** Gives a service that has stored `count` executions, each begun by `start`. */
export async function fill(count, { settings, workflows = [toWorkflow('flow', chain(2))], start = startPlain } = {}) {
  const service = await new BenchService().launch(settings)
  for (const definition of workflows) await service.post('/workflows', { definition })
  const ids = []
  await time(count, 64, async (n) => ids.push((await start(service, n)).executionId))
  // So that no reading is answered from what the filling left in memory.
  await service.end()
  return { count, ids, service: await service.launch(settings) }
}

const page =
  (path) =>
  async ({ service, count }) =>
    assert.equal((await service.send('GET', path)).pagination.total, count)

const READINGS = {
  'One execution': async ({ service, ids }) =>
    assert.equal(
      (await service.send('GET', `/executions/${ids[Math.floor(Math.random() * ids.length)]}`)).data.status,
      'completed',
    ),
  'A page': page('/executions'),
  "A page of a workflow's, by status": page('/workflows/flow/executions?status=completed'),
  'A page by label': page('/executions?label=team:all'),
  "A workflow's metrics": async ({ service, count }) =>
    assert.equal((await service.send('GET', '/workflows/flow/metrics')).data.completed, count),
}

export async function run() {
  const sides = [await fill(2000), await fill(200_000)]
  console.log('Reading with 200,000 executions stored, against 2,000')
  for (const [name, read] of Object.entries(READINGS)) {
    const figures = [[], []]
    for (let turn = -1; turn < TURNS; turn++) {
      for (const [index, side] of sides.entries()) {
        const { times } = await time(ROUNDS, 1, () => read(side))
        if (turn >= 0) figures[index].push(median(times))
      }
    }
    show(`${name}: ms`, `${spread(figures[1])} against ${spread(figures[0])}`)
    judge(`${name}: times as long`, median(figures[1]) / median(figures[0]), { atMost: 2 })
  }
  for (const { service } of sides) await service.stop()
}
