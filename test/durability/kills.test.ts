// A real process, killed at random moments under load. KILLS=200 runs it at length.
import t from 'tap'
import { startProcess } from '../support/process.js'
import { Dice } from '../support/random.js'
import { call, loopOver, value } from '../support/steps.js'
import { gateway, startWorld } from '../support/world.js'

const KILLS = Number(process.env.KILLS ?? 4)
t.setTimeout(180_000 + KILLS * 10_000)

t.test(
  'no acknowledged execution is lost, and no recorded call is made again',
  { timeout: 180_000 + KILLS * 10_000 },
  async (t) => {
    const world = await startWorld(t)
    const service = await startProcess(t, world.settings)
    const dice = new Dice(2030)
    let fuse = { callsLeft: Infinity, ...gateway() }
    const route = world.actor(({ body }) => (--fuse.callsLeft <= 0 && fuse.open(), { json: body.n }))
    const posting = (id: string, n: unknown) =>
      call(id, route, { retries: 0 }, { body: { id: '{{ execution.id }}', n } })
    const workflowId = await service.addWorkflow([
      posting('first', 0),
      loopOver('middle', [1, 2, 3], posting('', '{{ item }}'), { concurrency: 1 }),
      value('sum', '{{ previous | sum }}'),
      posting('last', '{{ previous }}'),
    ])

    const acknowledged: string[] = []
    async function client(): Promise<void> {
      for (let executionId; (executionId = await service.start(workflowId).catch(() => undefined));) {
        acknowledged.push(executionId)
        await service.rested(executionId).catch(() => {})
      }
    }
    for (let kills = 0; kills < KILLS; kills++) {
      fuse = { callsLeft: 40 + dice.below(150), ...gateway() }
      const clients = Array.from({ length: 12 }, client)
      await fuse.opened
      await service.kill()
      await Promise.all(clients)
      await service.launch()
    }

    const lost: string[] = []
    for (const executionId of acknowledged)
      if (JSON.stringify((await service.rested(executionId)).finalResult) !== '{"last":6}') lost.push(executionId)
    const reached = new Map<unknown, number>()
    const wentBack = route.visits.filter(
      ({ body: { id, n } }) => Number(n) < (reached.get(id) ?? 0) || !reached.set(id, Number(n)),
    )
    t.comment(`${KILLS} kills, ${acknowledged.length} executions acknowledged, ${lost.length} lost`)
    t.strictSame([lost, wentBack, acknowledged.length > KILLS], [[], [], true])
  },
)
