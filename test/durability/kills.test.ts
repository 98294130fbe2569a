// A real process, killed at random moments under load. KILLS=200 runs it at length.
import t from 'tap'
import { startProcess } from '../support/process.js'
import { Dice } from '../support/random.js'
import { agentOf, refund, startShop } from '../support/shop.js'
import { ask, call, loopOver, NO, stepOf, undoneAt, value, YES } from '../support/steps.js'
import { gateway, silence, startWorld } from '../support/world.js'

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

t.test('no approval sends its tool call twice', { timeout: 180_000 + KILLS * 10_000 }, async (t) => {
  const [world, shop] = [await startWorld(t), await startShop(t)]
  const service = await startProcess(t, { ...world.settings, mcpServers: shop.mcpServers })
  const dice = new Dice(2031)
  const tools = [{ tool: 'till/refund', arguments: { customer: '{{ execution.id }}' }, approval: true }]
  const workflowId = await service.addWorkflow([ask('a', agentOf(world, [refund(5)]), 'Help.', {}, { tools })])
  const refundsFor = (executionId: string): number =>
    shop.refunds.filter(({ customer }) => customer === executionId).length

  let doubts = 0
  /** An approver who is told that the call may have been made looks whether it was. */
  async function attend(executionId: string): Promise<void> {
    for (let [task] = (await service.rested(executionId)).tasks; task;) {
      if (task.mayHaveBeenMade) doubts++
      ;[task] = (await service.answer(task, task.mayHaveBeenMade && refundsFor(executionId) > 0 ? NO : YES)).tasks
    }
  }
  const acknowledged: string[] = []
  async function client(): Promise<void> {
    for (let executionId; (executionId = await service.start(workflowId).catch(() => undefined));) {
      acknowledged.push(executionId)
      await attend(executionId).catch(() => {})
    }
  }
  for (let kills = 0; kills < KILLS / 2; kills++) {
    const fuse = { callsLeft: 5 + dice.below(15), ...gateway() }
    shop.onRefund = () => (--fuse.callsLeft === 0 ? (fuse.open(), silence()) : undefined)
    const clients = Array.from({ length: 6 }, client)
    await fuse.opened
    await service.kill()
    await Promise.all(clients)
    await service.launch()
  }
  for (const executionId of acknowledged) await attend(executionId)
  t.strictSame([acknowledged.filter((executionId) => refundsFor(executionId) !== 1), doubts > 0], [[], true])
})

t.test('every booking is undone, the latest first, under one key', { timeout: 180_000 + KILLS * 10_000 }, async (t) => {
  const world = await startWorld(t)
  const service = await startProcess(t, world.settings)
  const dice = new Dice(2032)
  let fuse = { callsLeft: Infinity, ...gateway() }
  const route = world.actor(({ body }) => (--fuse.callsLeft <= 0 && fuse.open(), { json: body }))
  const booking = call('', route, { undo: undoneAt(route) }, { body: { id: '{{ execution.id }}_{{ item }}' } })
  const workflowId = await service.addWorkflow([
    loopOver('each', [1, 2], booking, { concurrency: 1 }),
    stepOf('fail', 'bad'),
  ])
  async function client(): Promise<void> {
    for (let isUp = true; isUp;) isUp = await service.execute(workflowId).then(Boolean, () => false)
  }
  for (let kills = 0; kills < KILLS / 2; kills++) {
    fuse = { callsLeft: 30 + dice.below(60), ...gateway() }
    const clients = Array.from({ length: 8 }, client)
    await fuse.opened
    await service.kill()
    await Promise.all(clients)
    await service.launch()
  }

  const callsOf = (): Map<string, Map<unknown, string>> => {
    const calls = new Map<string, Map<unknown, string>>()
    for (const { method, url, body, headers } of route.visits) {
      const [executionId = '', item] = ((body.id as string | undefined) ?? url.replace(/.*\//, '')).split('_')
      calls.set(
        executionId,
        (calls.get(executionId) ?? new Map<unknown, string>()).set(headers['idempotency-key'], `${method} ${item}`),
      )
    }
    return calls
  }
  const executionIds = [...callsOf().keys()]
  for (const executionId of executionIds) await service.rested(executionId)
  const calls = callsOf()
  const stories = new Set(executionIds.map((executionId) => [...(calls.get(executionId)?.values() ?? [])].join()))
  t.strictSame([...stories], ['POST 1,POST 2,DELETE 2,DELETE 1'])
})
