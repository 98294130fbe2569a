// Deliveries to three instances that are killed at random, on real PostgreSQL and Temporal servers.
import { setTimeout as sleep } from 'node:timers/promises'
import t from 'tap'
import type { ExecutionSummary } from '#src/executions/schema.js'
import type { TriggerOutcome } from '#src/hooks/schema.js'
import { deliver, onDesk, STANDARD } from '../support/hooks.js'
import { startProcess } from '../support/process.js'
import { Dice } from '../support/random.js'
import { startServers } from '../support/servers.js'
import { call, value } from '../support/steps.js'
import { startWorld } from '../support/world.js'

const [KILLS, DELIVERIES_PER_KILL] = [4, 22]
const [CUSTOMERS, LIMIT] = [2, 2]
const seed = Number(process.env.SEED ?? Date.now() % 100_000)

t.setTimeout(600_000)
const servers = await startServers()
t.teardown(servers.stop)

t.test(`each delivery starts each trigger once, and no key passes its limit (SEED=${seed})`, async (t) => {
  const dice = new Dice(seed)
  const world = await startWorld(t)
  const settings = { ...world.settings, ...servers.newCluster(), hooks: { desk: STANDARD }, definitions: [] }
  const instances = await Promise.all([1, 2, 3].map(() => startProcess(t, settings)))
  const api = dice.pick(instances)
  const route = world.actor({})
  const tell = (id: string) => call(id, route, {}, { body: { move: id, n: '{{ n }}', customer: '{{ customer }}' } })
  const given = { inputs: { n: '{{ body.n }}', customer: '{{ body.customer }}' }, labels: { n: '{{ body.n }}' } }
  const concurrency = { key: '{{ customer }}', limit: LIMIT }
  await api.addWorkflow([tell('in'), tell('out')], { concurrency, triggers: [onDesk('queued', given)] })
  await api.addWorkflow([value('a', 1)], { triggers: [onDesk('free', given)] })

  /** Tries any instance until one accepts, as a sender behind a load balancer would. */
  async function send(n: number): Promise<TriggerOutcome[]> {
    for (; ; await sleep(100)) {
      const answer = await deliver(dice.pick(instances), `d${n}`, { n, customer: n % CUSTOMERS }).catch(
        (error: unknown) => (error instanceof TypeError ? undefined : Promise.reject(error as Error)),
      )
      if (answer?.status === 202) return answer.data.executions
      if (answer && answer.status !== 503) throw new Error(`${answer.status} ${answer.error?.message}`)
    }
  }
  const sending: Promise<TriggerOutcome[][]>[] = []
  for (let kill = 0; kill < KILLS; kill++) {
    const burst = Array.from({ length: DELIVERIES_PER_KILL }, (_each, index) => sending.length + index)
    sending.push(...burst.map((n) => sleep(dice.below(1000)).then(() => Promise.all([send(n), send(n)]))))
    await sleep(200 + dice.below(800))
    await dice.pick(instances).crash()
  }
  const answers = await Promise.all(sending)
  t.strictSame(
    answers.map(([, again]) => again),
    answers.map(([first]) => first),
  )

  const acknowledged = answers.flatMap(([first = []], n) =>
    first.map(({ triggerId, executionId }) => `${n} ${triggerId} ${executionId} completed`),
  )
  while ((await api.list('/executions?status=running')).length > 0) await sleep(250)
  const stored = (await api.list<ExecutionSummary>('/executions?per_page=200')).map(
    ({ labels, trigger, executionId, status, error }) =>
      `${labels.n} ${trigger?.id} ${executionId} ${error?.message ?? status}`,
  )
  t.strictSame([stored.length, stored.toSorted()], [2 * answers.length, acknowledged.toSorted()])

  // A call that a kill cut off is made again, so only the first of each counts.
  const moves = new Map(route.visits.map(({ body }) => [`${String(body.move)} ${String(body.n)}`, body]))
  const underWay = Array<number>(CUSTOMERS).fill(0)
  let most = 0
  for (const { move, customer } of moves.values()) {
    const count = (underWay[Number(customer)] ?? 0) + (move === 'in' ? 1 : -1)
    underWay[Number(customer)] = count
    most = Math.max(most, count)
  }
  t.equal(moves.size, 2 * answers.length)
  t.ok(most <= LIMIT, `at most ${most} of one key were under way`)
})
