// The loads whose calls change something outside.
import assert from 'node:assert/strict'
import type { ExecutionSummary } from '#src/executions/schema.js'
import { dataOf, type Json } from '../../support/api.js'
import { refund } from '../../support/shop.js'
import { ask, call, loopOver, NO, stepOf, undoneAt, value, YES } from '../../support/steps.js'
import { type Actor, silence } from '../../support/world.js'
import type { Client, SetUp } from './client.js'

/** A route that answers with the `what` of each call. */
export const routeOf = (client: Client): Actor =>
  client.standIn(({ body }) => [body.tag, String(body.what), { json: body.what }])

/** A step that sends `what` under the input `tag`. It has no retry, since a crash must use none. */
export const telling = (id: string, route: Actor, what: unknown): Json =>
  call(id, route, { retries: 0 }, { body: { tag: '{{ tag }}', what } })

const chain: SetUp = async (client) => {
  const route = routeOf(client)
  const workflowId = await client.api.addWorkflow([
    telling('first', route, 'first'),
    loopOver('middle', [1, 2, 3], telling('', route, '{{ item }}'), { concurrency: 1 }),
    value('sum', '{{ previous | sum }}'),
    telling('last', route, '{{ previous }}'),
  ])
  return {
    async round(tag) {
      assert.deepEqual((await client.execute(workflowId, tag, { inputs: { tag } })).finalResult, { last: 6 })
      client.expectStory(tag, ['first', '1', '2', '3', '6'])
    },
  }
}

const undo: SetUp = async (client) => {
  const route = client.standIn(({ method, url, body }) => {
    const [tag, item] = ((body.id as string | undefined) ?? url.replace(/.*\//, '')).split('_')
    return [tag, `${method} ${item}`, { json: body }]
  })
  const booking = call('', route, { undo: undoneAt(route) }, { body: { id: '{{ tag }}_{{ item }}' } })
  const workflowId = await client.api.addWorkflow(
    [loopOver('each', [1, 2], booking, { concurrency: 1 }), stepOf('fail', 'bad')],
    { finally: [call('report', route, {}, { body: { id: '{{ tag }}_{{ outcome.status }}' } })] },
  )
  return {
    async round(tag) {
      const { error, stepResults } = await client.execute(workflowId, tag, { inputs: { tag } }, 'failed')
      assert.deepEqual([error?.stepId, stepResults.each?.undo], ['bad', { status: 'completed' }])
      assert.equal(client.expectStory(tag, ['POST 1', 'POST 2', 'DELETE 2', 'DELETE 1', 'POST failed']).length, 5)
    },
  }
}

const guardedTool: SetUp = async (client) => {
  const { api, stage } = client
  const model = client.standIn(({ messages: [question, ...rest] }) =>
    rest.length > 0
      ? [question?.content, 'sum up', 'Done.']
      : [question?.content, 'ask', { text: '', toolCalls: [refund(5)] }],
  )
  const tools = [{ tool: 'till/refund', arguments: { customer: '{{ tag }}' }, approval: true }]
  const workflowId = await api.addWorkflow([ask('a', model, '{{ tag }}', {}, { tools })])
  stage.shop.onRefund = () => (stage.counts.calls++, stage.killer.noteMoment(client.name) ? silence() : undefined)
  const { refunds } = stage.shop
  return {
    async round(tag) {
      const { executionId } = await client.start(workflowId, tag, { inputs: { tag } })
      await client.insist(async () => {
        for (let [task] = (await api.rested(executionId)).tasks; task;) {
          assert.ok(task.mayHaveBeenMade || refunds.length === 0, `${tag} had a refund that its task does not admit`)
          // An approver who is told that the call may have been made looks whether it was.
          ;[task] = (await api.answer(task, refunds.length > 0 ? NO : YES)).tasks
        }
      })
      await client.ended(executionId)
      assert.deepEqual(refunds.splice(0), [{ amount: 5, customer: tag }])
      client.expectStory(tag, ['ask', 'sum up'])
    },
  }
}

const bulkFork: SetUp = async (client) => {
  let isMended = false
  const route = client.standIn(({ body }) =>
    isMended ? [body.tag, 'accepted', { json: true }] : [body.tag, 'refused', { status: 400 }],
  )
  const workflowId = await client.api.addWorkflow([telling('a', routeOf(client), 'first'), telling('b', route, '')])
  return {
    async round(tag) {
      const tags = [`${tag}-a`, `${tag}-b`]
      isMended = false
      const sources = await Promise.all(
        tags.map((each) => client.execute(workflowId, each, { inputs: { tag: each }, labels: { tag } }, 'failed')),
      )
      isMended = true
      const request = { action: 'fork', filter: { label: [`tag:${tag}`], status: 'failed' } }
      dataOf(await client.insist(() => client.api.post('/executions/bulk', request)))
      const forks = (await client.read<ExecutionSummary[]>(`/executions?label=tag:${tag}`)).filter(
        (row) => row.forkedFrom,
      )
      assert.deepEqual(
        forks.map(({ forkedFrom }) => String(forkedFrom)).sort(),
        sources.map(({ executionId }) => executionId).sort(),
      )
      for (const { executionId } of forks) await client.ended(executionId)
      for (const each of tags) {
        const [, refused, accepted] = client.expectStory(each, ['first', 'refused', 'accepted'], { sharesKeys: true })
        assert.equal(accepted, refused, `The fork of ${each} changed the key of its call`)
      }
    },
  }
}

export const EFFECT_LOADS = { chain, undo, guardedTool, bulkFork }
