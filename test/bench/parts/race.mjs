// Stepgate against its peers. The sides warm up, and then take turns.
import { fork } from 'node:child_process'
import { once } from 'node:events'
import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { clientOf } from '../client.mjs'
import { judge, median, misses, short, show, spread, time } from '../figures.mjs'
import { GRAPHS, runnerOf } from '../graphs.mjs'
import { BenchService } from '../service.mjs'

const TURNS = 11
const TURN_MS = 600
/** Code that runs once for each execution is compiled for speed only after thousands. */
const WARM_UP_MS = 8000
const NODE_22 = parseInt(process.versions.node, 10) >= 22 ? process.execPath : process.env.NODE_22

const RACES = [
  { name: 'A chain of 10, one at a time: ms', graph: 'chain', inFlight: 1, atLeast: 5 },
  { name: 'A chain of 10, 64 in flight: steps a second', graph: 'chain', inFlight: 64, atLeast: 18 },
  { name: 'One step, 100 in parallel, a join: ms', graph: 'fan', inFlight: 1, atLeast: 12 },
]

async function startPeer(name, folder, execPath) {
  const child = fork(new URL(`../peers/${name}.mjs`, import.meta.url), [join(folder, `${name}.db`)], {
    execPath,
    execArgv: ['--no-warnings'],
    env: { MASTRA_TELEMETRY_DISABLED: '1' },
  })
  const [greeting] = await once(child, 'message')
  child.on('exit', (status) => status && process.exit(status))
  return {
    greeting,
    stop: () => child.disconnect(),
    take: async (turn) => child.send(turn) && (await once(child, 'message'))[0],
  }
}

async function startStepgate({ isGuarded = false, isAudited = true }) {
  const service = await new BenchService().launch(
    isGuarded ? { auth: { keys: [{ name: 'ops', key: 'bench', role: 'admin' }] } } : {},
    isAudited ? [] : ['--import', new URL('../without-audit.mjs', import.meta.url).href],
  )
  service.key = isGuarded ? 'bench' : undefined
  const runners = {
    chain: await runnerOf(service, 'chain', GRAPHS.chain),
    fan: await runnerOf(service, 'fan', GRAPHS.fan),
  }
  if (isGuarded) service.key = (await service.post('/keys', { name: 'app', role: 'runner' })).key
  return { stop: () => service.stop(), take: ({ graph, rounds, inFlight }) => time(rounds, inFlight, runners[graph]) }
}

async function startFloor(folder) {
  const { greeting: url, stop } = await startPeer('floor', folder)
  const call = clientOf(url)
  const ask = async () =>
    JSON.parse((await call('POST', '/', { 'content-type': 'application/json' }, '{"inputs":{"n":1}}')).bytes)
  return { stop, take: ({ rounds, inFlight }) => time(rounds, inFlight, ask) }
}

/** Gives how many rounds fill a turn. */
async function warmUp(side, { graph, inFlight }) {
  let rounds = inFlight
  for (const end = performance.now() + WARM_UP_MS; performance.now() < end;) {
    const { elapsedMs } = await side.take({ graph, inFlight, rounds })
    rounds = Math.max(Math.round((rounds * TURN_MS) / elapsedMs), inFlight > 1 ? 2 * inFlight : 3)
  }
  return rounds
}

async function race(sides, contest) {
  const { name, graph, inFlight, atLeast } = contest
  const entries = []
  for (const [label, side] of Object.entries(sides))
    entries.push({ label, side, rounds: await warmUp(side, contest), figures: [] })
  for (let turn = 0; turn < TURNS; turn++) {
    for (const { side, rounds, figures } of entries) {
      const { times, elapsedMs } = await side.take({ graph, inFlight, rounds })
      figures.push(inFlight > 1 ? (rounds * GRAPHS[graph].flat().length * 1000) / elapsedMs : median(times))
    }
  }
  console.log(name)
  for (const { label, figures } of entries) show(label, spread(figures))
  const figureOf = (label) => median(entries.find((entry) => entry.label === label).figures)
  const leadOver = (label) => (figureOf('Stepgate') / figureOf(label)) ** (inFlight > 1 ? 1 : -1)
  judge('Times as fast as LangGraph', leadOver('LangGraph'), { atLeast })
  if (sides.Mastra && contest === RACES[0]) judge('Times as fast as Mastra', leadOver('Mastra'), { atLeast: 1 })
  else if (sides.Mastra) show('Times as fast as Mastra', short(leadOver('Mastra')))
}

export async function run() {
  const folder = mkdtempSync(join(tmpdir(), 'stepgate-peers-'))
  if (!NODE_22) misses.push('Mastra, which needs NODE_22 to name a Node 22 program')
  const sides = {
    Stepgate: await startStepgate({}),
    'Stepgate, with a stored key': await startStepgate({ isGuarded: true }),
    'Stepgate, without its audit log': await startStepgate({ isAudited: false }),
    'An empty route and one synced commit': await startFloor(folder),
    LangGraph: await startPeer('langgraph', folder),
    ...(NODE_22 && { Mastra: await startPeer('mastra', folder, NODE_22) }),
  }
  for (const contest of RACES) await race(sides, contest)
  for (const side of Object.values(sides)) await side.stop()
  rmSync(folder, { recursive: true })
}
