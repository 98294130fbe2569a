// Two instances against a bare Temporal workflow on two workers. The sides warm up, and then take turns.
// It starts PostgreSQL and Temporal, unless DATABASE_URL names an empty database, and TEMPORAL_ADDRESS a server.
import assert from 'node:assert/strict'
import { fork } from 'node:child_process'
import { randomUUID } from 'node:crypto'
import { once } from 'node:events'
import { createServer } from 'node:http'
import { fileURLToPath } from 'node:url'
import { Client, Connection } from '@temporalio/client'
import { buildSync } from 'esbuild'
import { judge, median, short, show, spread, time } from '../figures.mjs'
import { GRAPHS, runnerOf } from '../graphs.mjs'
import { BenchService } from '../service.mjs'

const STEPS = GRAPHS.chain.length
const [OURS, BARE] = ['Two instances', 'A bare workflow on two workers']
const RACES = [
  { name: '10 HTTP calls, 32 at once: steps a second', work: 'calls', inFlight: 32, rounds: 32, atLeast: 0.8 },
  { name: '10 HTTP calls, one at a time: ms', work: 'calls', inFlight: 1, rounds: 1 },
  { name: '10 HTTP calls side by side, 32 at once: steps a second', work: 'sideBySide', inFlight: 32, rounds: 32 },
  { name: '10 transforms, 32 at once: steps a second', work: 'transforms', inFlight: 32, rounds: 32 },
  { name: '10 transforms, one at a time: ms', work: 'transforms', inFlight: 1, rounds: 3 },
]
const [WARM_UP_TURNS, TURNS] = [2, 3]

async function findServers() {
  const { DATABASE_URL: url, TEMPORAL_ADDRESS: address = '127.0.0.1:7233' } = process.env
  if (url) return { cluster: { database: { url }, temporal: { address, taskQueue: `bench-${Date.now()}` } }, stop() {} }
  // The tests' own way to start them is in TypeScript.
  const entryPoints = [fileURLToPath(new URL('../../support/servers.ts', import.meta.url))]
  const [{ text }] = buildSync({ entryPoints, bundle: true, platform: 'node', format: 'esm', write: false }).outputFiles
  const servers = await (await import(`data:text/javascript,${encodeURIComponent(text)}`)).startServers()
  return { cluster: servers.newCluster(), stop: servers.stop }
}

async function callsOf(service, name, order) {
  const steps = GRAPHS.chain
    .flat()
    .map((id) => ({ id, type: 'http', ...order, config: { service: 'echo', path: '/' } }))
  await service.post('/workflows', { definition: { id: name, steps } })
  return async () => assert.equal((await service.post(`/workflows/${name}/execute?wait=55000`, {})).status, 'completed')
}

async function startInstances(cluster, baseUrl) {
  const settings = { ...cluster, services: { echo: { baseUrl } } }
  const instances = await Promise.all([1, 2].map(() => new BenchService().launch(settings)))
  const inTurn = (runners) => (round) => runners[round % runners.length]()
  return {
    calls: inTurn(await Promise.all(instances.map((service) => callsOf(service, 'calls')))),
    sideBySide: inTurn(await Promise.all(instances.map((service) => callsOf(service, 'side', { dependencies: [] })))),
    transforms: inTurn(await Promise.all(instances.map((service) => runnerOf(service, 'chain', GRAPHS.chain)))),
    stop: () => Promise.all(instances.map((service) => service.stop())),
  }
}

async function startBare({ temporal: { address, taskQueue: ours } }, url) {
  const taskQueue = `${ours}-bare`
  const workers = [1, 2].map(() =>
    fork(new URL('../peers/temporal-worker.mjs', import.meta.url), [address, taskQueue, url]),
  )
  for (const worker of workers) worker.on('exit', (status) => status && process.exit(status))
  await Promise.all(workers.map((worker) => once(worker, 'message')))
  const connection = await Connection.connect({ address })
  const { workflow } = new Client({ connection })
  const runnerOfType = (type) => async () => {
    const answers = await workflow.execute(type, { taskQueue, workflowId: randomUUID(), args: [STEPS] })
    assert.deepEqual(answers, Array(STEPS).fill('ok'))
  }
  return {
    calls: runnerOfType('calls'),
    sideBySide: runnerOfType('callsSideBySide'),
    async stop() {
      for (const worker of workers) worker.disconnect()
      await connection.close()
    },
  }
}

async function race(sides, { name, work, inFlight, rounds, atLeast }) {
  const figures = new Map(Object.keys(sides).flatMap((label) => (sides[label][work] ? [[label, []]] : [])))
  for (let turn = -WARM_UP_TURNS; turn < TURNS; turn++) {
    for (const [label, own] of figures) {
      const { times, elapsedMs } = await time(rounds, inFlight, sides[label][work])
      if (turn >= 0) own.push(inFlight > 1 ? (rounds * STEPS * 1000) / elapsedMs : median(times))
    }
  }
  console.log(name)
  for (const [label, own] of figures) show(label, spread(own))
  if (!figures.has(BARE)) return
  const lead = (median(figures.get(OURS)) / median(figures.get(BARE))) ** (inFlight > 1 ? 1 : -1)
  if (atLeast) judge('Times as fast as a bare Temporal workflow', lead, { atLeast })
  else show('Times as fast as a bare Temporal workflow', short(lead))
}

export async function run() {
  const servers = await findServers()
  const echo = createServer((_request, response) => response.end('ok'))
  await once(echo.listen(0, '127.0.0.1'), 'listening')
  const url = `http://127.0.0.1:${echo.address().port}`
  const sides = {}
  try {
    sides[OURS] = await startInstances(servers.cluster, url)
    sides[BARE] = await startBare(servers.cluster, url)
    for (const contest of RACES) await race(sides, contest)
  } finally {
    await Promise.all(Object.values(sides).map((side) => side.stop()))
    echo.close().closeAllConnections()
    await servers.stop()
  }
}
