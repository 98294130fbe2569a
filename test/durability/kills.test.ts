// A real process, killed at random moments under a load of every feature. `KILLS=1000 npm run test:kills` runs it at length.
import t from 'tap'
import type { ExecutionSummary } from '#src/executions/schema.js'
import { STANDARD } from '../support/hooks.js'
import { startProcess } from '../support/process.js'
import { Dice } from '../support/random.js'
import { startShop } from '../support/shop.js'
import { gateway, startWorld } from '../support/world.js'
import { Client, type Load, type Stage } from './kills/client.js'
import { EFFECT_LOADS } from './kills/effect-loads.js'
import { exportLife, Killer, LIFE_HEADER } from './kills/killer.js'
import { MODEL_LOADS } from './kills/model-loads.js'
import { START_LOADS } from './kills/start-loads.js'

const KILLS = Number(process.env.KILLS ?? 8)
/** Ten crashes in a row rightly fail an attempt, so after this many kills the rounds under way may finish. */
const KILLS_IN_A_ROW = 9
/** A new process is slow until it has loaded each feature's code, so all the loads run together only now and then. */
const [LOADS_AT_ONCE, ALL_AT_ONCE_EVERY] = [3, 20]
/** tap's limit is renewed at each kill, so it ends only a run that hangs. */
const PATIENCE_MS = 180_000
const ERROR_LEVELS: unknown[] = [50, 60, 'error', 'fatal']

const startedAt = performance.now()
const seconds = (): number => Math.round((performance.now() - startedAt) / 1000)
const [world, shop, dice] = [await startWorld(t), await startShop(t), new Dice(Number(process.env.SEED ?? 2030))]
const headers = { [LIFE_HEADER]: '${LIFE}' }
const settings = {
  definitions: [],
  providers: { local: { ...world.settings.providers.local, headers } },
  services: { shop: { ...world.settings.services.shop, headers } },
  mcpServers: shop.mcpServers,
  hooks: { desk: STANDARD },
  // On a busy core, a process that has just started would take itself for overloaded.
  limits: { lagMs: 60_000 },
}
const api = await startProcess(t, settings, exportLife(0))
// tap's teardown does not run after an error at the top level.
process.on('exit', () => void api.kill())
const killer = new Killer(api, dice)
const stage: Stage = { api, world, shop, killer, acknowledged: new Map(), counts: { calls: 0, repeated: 0 } }

const loads = new Map<string, Load>()
for (const [name, setUp] of Object.entries({ ...EFFECT_LOADS, ...MODEL_LOADS, ...START_LOADS }))
  loads.set(name, await setUp(new Client(name, stage)))

const faults: string[] = []
const faulted = gateway()
function noteFault(name: string, error: unknown): void {
  faults.push(`${name}, after ${killer.kills} kills: ${error instanceof Error ? error.stack : JSON.stringify(error)}`)
  faulted.open()
}

function checkLog(): void {
  for (const line of api.log.splice(0)) if (ERROR_LEVELS.includes(line.level)) noteFault('The log', line)
}

const withRounds = [...loads].filter(([, { round }]) => round)
function loadsOfSeries(series: number): [string, Load][] {
  if (series % ALL_AT_ONCE_EVERY === 0) return withRounds
  return [...withRounds, ...withRounds].slice((series * LOADS_AT_ONCE) % withRounds.length).slice(0, LOADS_AT_ONCE)
}

let rounds = 0
/** Kills the service a few times under these loads, and then lets their rounds finish. */
async function killRepeatedly(count: number, working: [string, Load][]): Promise<void> {
  let isKilling = true
  const work = working.map(async ([name, { round }]) => {
    try {
      do await round?.(`${name}-${++rounds}`)
      while (isKilling)
    } catch (error) {
      noteFault(name, error)
    }
  })
  for (let left = count; left > 0 && faults.length === 0; left--) {
    await Promise.race([killer.aimAt(dice.pick(working)[0]), faulted.opened])
    await killer.crash()
    checkLog()
    t.setTimeout(PATIENCE_MS)
    if (killer.kills % 100 === 0) t.comment(`${killer.kills} kills in ${seconds()} s`)
  }
  isKilling = false
  await Promise.all(work)
}
for (let series = 0; killer.kills < KILLS && faults.length === 0; series++)
  await killRepeatedly(Math.min(KILLS_IN_A_ROW, KILLS - killer.kills), loadsOfSeries(series))

for (const [name, { audit }] of loads) await audit?.().catch((error: unknown) => noteFault(name, error))
const rows = await new Client('audit', stage).readAll<ExecutionSummary>('/executions?')
const stored = new Map(rows.map(({ executionId, status }) => [executionId, status]))
const lost = [...stage.acknowledged].filter(([executionId, status]) => stored.get(executionId) !== status)
const unasked = rows.filter(({ executionId }) => !stage.acknowledged.has(executionId))
checkLog()

t.strictSame(faults, [], 'each load kept its invariants')
t.strictSame(lost, [], 'each acknowledged execution is stored as it ended')
t.strictSame(unasked, [], 'no request started a second execution')
t.ok(KILLS < 8 || stage.counts.repeated > 0, 'the kills cut calls off')

const figures =
  `${killer.kills} kills in ${seconds()} s: ${stage.acknowledged.size} executions, ${stage.counts.calls} calls, ` +
  `${stage.counts.repeated} calls repeated, ${lost.length} executions lost, ${unasked.length} unaccounted for, ` +
  `${faults.length} invariants broken`
// At the exit, so that it comes after tap's own summary.
process.on('exit', () => console.log(`# ${figures}`))
