// The loads that are about when an execution starts, and with which revision.
import assert from 'node:assert/strict'
import type { ExecutionSummary } from '#src/executions/schema.js'
import { dataOf } from '../../support/api.js'
import { deliver, onDesk } from '../../support/hooks.js'
import { addSaying } from '../../support/releases.js'
import { gateway } from '../../support/world.js'
import type { SetUp } from './client.js'
import { routeOf, telling } from './effect-loads.js'

const queue: SetUp = async (client) => {
  // The first execution's call is answered only once the others are queued behind it.
  let allStarted = gateway()
  const route = client.standIn(({ body }) => [body.tag, String(body.what), allStarted.opened.then(() => ({}))])
  const workflowId = await client.api.addWorkflow(
    [telling('in', route, 'in {{ n }}'), telling('out', route, 'out {{ n }}')],
    {
      concurrency: { key: '{{ tag }}', limit: 1 },
    },
  )
  return {
    async round(tag) {
      allStarted = gateway()
      const started = []
      for (const n of [1, 2, 3]) started.push(await client.start(workflowId, `${tag}-${n}`, { inputs: { tag, n } }))
      allStarted.open()
      // The first may say `queued` too, if a kill came between the commit that stored it and the one that began it.
      assert.deepEqual([started[1]?.queued, started[2]?.queued], [true, true])
      for (const { executionId } of started) await client.ended(executionId)
      client.expectStory(tag, ['in 1', 'out 1', 'in 2', 'out 2', 'in 3', 'out 3'])
    },
  }
}

const hook: SetUp = async (client) => {
  const triggers = [onDesk('mail', { inputs: { tag: '{{ body.tag }}' } })]
  await client.api.addWorkflow([telling('a', routeOf(client), 'handled')], { triggers })
  const send = async (tag: string): Promise<unknown[]> =>
    dataOf(await client.insist(() => deliver(client.api, tag, { tag }))).executions.map((each) => each.executionId)
  /** The last delivery that was answered before the latest kill, and the last of all. */
  let [earlier, latest]: ({ tag: string; ids: unknown[]; kills: number } | undefined)[] = []
  async function sendEarlierAgain(): Promise<void> {
    if (latest && latest.kills < client.stage.killer.kills) earlier = latest
    if (earlier)
      assert.deepEqual(await send(earlier.tag), earlier.ids, `${earlier.tag} started anew when it came again`)
  }
  return {
    async round(tag) {
      const ids = await send(tag)
      const { kills } = client.stage.killer
      assert.equal(ids.length, 1)
      await client.ended(String(ids[0]))
      client.expectStory(tag, ['handled'])
      await sendEarlierAgain()
      latest = { tag, ids, kills }
    },
    audit: sendEarlierAgain,
  }
}

const schedule: SetUp = async (client) => {
  const triggers = [{ id: 'tick', cron: '* * * * * *', overlap: 'allow', inputs: { tag: '{{ time }}' } }]
  const workflowId = await client.api.addWorkflow([telling('a', routeOf(client), 'tick')], { triggers })
  return {
    async audit() {
      dataOf(await client.api.post(`/workflows/${workflowId}/triggers/tick/pause`))
      const rows = (await client.readAll<ExecutionSummary>(`/executions?workflowId=${workflowId}`)).toReversed()
      const times = rows.map(({ trigger }) => String(trigger?.time))
      assert.deepEqual(times, [...new Set(times)].sort(), 'A time was used twice, or out of order')
      assert.ok(times.length > client.stage.killer.kills / 10, `The schedule fired only ${times.length} times`)
      for (const { executionId, status, trigger } of rows) {
        if (status === 'completed') client.stage.acknowledged.set(executionId, status)
        else await client.ended(executionId)
        client.expectStory(String(trigger?.time), ['tick'])
      }
    },
  }
}

const canary: SetUp = async (client) => {
  const workflow = await addSaying(client.api, 'revision 1', 'revision 2')
  const run = async (key: string, releaseKey: string): Promise<unknown> =>
    (await client.execute(workflow.id, key, { executionOptions: { releaseKey } })).finalResult
  await workflow.release({ revision: 1, canary: { revision: 2, share: 0.5 } })
  const keysBySide = new Map<unknown, string>()
  for (let n = 0; keysBySide.size < 2; n++) keysBySide.set(await run(`probe-${n}`, `key-${n}`), `key-${n}`)
  let [stable, tried] = [1, 2]
  return {
    async round(tag) {
      // The two revisions swap places in each round, so a release that is lost shows in the results.
      ;[stable, tried] = [tried, stable]
      await client.insist(() => workflow.release({ revision: stable, canary: { revision: tried, share: 0.5 } }))
      const results = await Promise.all(
        [1, 2].map((side) => run(`${tag}-${side}`, String(keysBySide.get(`revision ${side}`)))),
      )
      assert.deepEqual(results, [`revision ${stable}`, `revision ${tried}`])
      const { figures } = await client.insist(() => workflow.report())
      assert.deepEqual(
        figures.map(({ executions, successRate }) => [executions, successRate]),
        [
          [1, 1],
          [1, 1],
        ],
      )
    },
  }
}

export const START_LOADS = { queue, hook, schedule, canary }
