// Two instances on PostgreSQL and Temporal, beside the embedded driver. DATABASE_URL names an empty database.
import assert from 'node:assert/strict'
import { once } from 'node:events'
import { createServer } from 'node:http'
import { median, show, spread, time } from '../figures.mjs'
import { GRAPHS, runnerOf } from '../graphs.mjs'
import { BenchService } from '../service.mjs'

const TURNS = 3

async function callsOf(service) {
  const steps = GRAPHS.chain.flat().map((id) => ({ id, type: 'http', config: { service: 'echo', path: '/' } }))
  await service.post('/workflows', { definition: { id: 'calls', steps } })
  return async () => assert.equal((await service.post('/workflows/calls/execute?wait=55000', {})).status, 'completed')
}

export async function run() {
  const { DATABASE_URL: url, TEMPORAL_ADDRESS: address } = process.env
  assert.ok(url, 'Set DATABASE_URL, and TEMPORAL_ADDRESS unless it is 127.0.0.1:7233.')
  const echo = createServer((_request, response) => response.end('ok'))
  await once(echo.listen(0, '127.0.0.1'), 'listening')
  const services = { echo: { baseUrl: `http://127.0.0.1:${echo.address().port}` } }
  const cluster = { services, database: { url }, temporal: { address, taskQueue: `bench-${Date.now()}` } }
  const sides = {
    Embedded: [await new BenchService().launch({ services })],
    'Two instances': await Promise.all([1, 2].map(() => new BenchService().launch(cluster))),
  }
  for (const [name, instances] of Object.entries(sides)) {
    console.log(name)
    const works = { transforms: (service) => runnerOf(service, 'chain', GRAPHS.chain), 'HTTP calls': callsOf }
    for (const [work, prepare] of Object.entries(works)) {
      const runners = await Promise.all(instances.map(prepare))
      const runOnce = (round) => runners[round % runners.length]()
      const [latencies, rates] = [[], []]
      for (let turn = -1; turn < TURNS; turn++) {
        const [alone, together] = [await time(5, 1, runOnce), await time(32, 32, runOnce)]
        if (turn < 0) continue
        latencies.push(median(alone.times))
        rates.push((32 * GRAPHS.chain.length * 1000) / together.elapsedMs)
      }
      show(`A chain of 10 ${work}: ms`, spread(latencies))
      show('The same, 32 at once: steps a second', spread(rates))
    }
    await Promise.all(instances.map((service) => service.stop()))
  }
  echo.close().closeAllConnections()
}
