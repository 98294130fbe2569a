// The loads that ask a model.
import assert from 'node:assert/strict'
import type { Conversation } from '#src/executions/conversations/schema.js'
import type { RunReport } from '#src/executions/suite-runs/schema.js'
import { dataOf } from '../../support/api.js'
import { ChatClient } from '../../support/drop-in.js'
import { ask, requirement, says } from '../../support/steps.js'
import { addSuite } from '../../support/suites.js'
import type { Actor } from '../../support/world.js'
import type { Client, SetUp } from './client.js'
import { routeOf, telling } from './effect-loads.js'

const REPAIRING = { failureAction: 'retry', retryPolicy: { retryDelay: 0 } }
const RETRY_AFTER_MS = 30

/** A model that is asked a tag, and whose first answer needs a repair. */
const drafterOf = (client: Client): Actor =>
  client.standIn(({ messages: [question, ...rest] }) => {
    const what = rest.length > 0 ? 'repair' : 'draft'
    return [question?.content, what, `${question?.content} ${what}`]
  })

const outsideCheck: SetUp = async (client) => {
  const checker = client.standIn(({ body }) => {
    const [tag, what] = String(body.content).split(' ')
    return [tag, `check ${what}`, { json: what === 'repair' }]
  })
  const gateId = await client.api.addGate([requirement('http', { service: 'shop', path: checker.path })], REPAIRING)
  const workflowId = await client.api.addWorkflow([ask('a', drafterOf(client), '{{ tag }}', { gates: [gateId] })])
  return {
    async round(tag) {
      assert.deepEqual((await client.execute(workflowId, tag, { inputs: { tag } })).finalResult, { a: `${tag} repair` })
      client.expectStory(tag, ['draft', 'check draft', 'repair', 'check repair'])
    },
  }
}

const conversation: SetUp = async (client) => {
  const model = client.standIn(({ asked, messages }) => [asked.split(' ')[0], asked, `after ${messages.length - 1}`])
  const workflowId = await client.api.addWorkflow(
    [ask('a', model, '{{ tag }} {{ n }}', {}, { conversation: '{{ tag }}' })],
    { concurrency: { key: '{{ tag }}', limit: 1 } },
  )
  return {
    async round(tag) {
      const started = []
      for (const n of [1, 2, 3]) started.push(await client.start(workflowId, `${tag}-${n}`, { inputs: { tag, n } }))
      for (const { executionId } of started) await client.ended(executionId)
      const { messages } = await client.read<Conversation>(`/workflows/${workflowId}/conversations/${tag}`)
      assert.deepEqual(
        messages.map(({ content }) => content),
        [`${tag} 1`, 'after 0', `${tag} 2`, 'after 2', `${tag} 3`, 'after 4'],
      )
      client.expectStory(tag, [`${tag} 1`, `${tag} 2`, `${tag} 3`])
    },
  }
}

const cache: SetUp = async (client) => {
  let answers = 0
  const model = client.standIn(({ asked }) => [asked, 'ask', `answer ${++answers}`])
  const workflowId = await client.api.addWorkflow([ask('a', model, '{{ tag }}', { cache: { ttl: 600_000 } })])
  return {
    async round(tag) {
      const first = await client.execute(workflowId, `${tag}-1`, { inputs: { tag } })
      const { a } = (await client.execute(workflowId, `${tag}-2`, { inputs: { tag } })).stepResults
      assert.deepEqual([a?.cachedFrom, a?.result], [first.executionId, first.stepResults.a?.result])
      client.expectStory(tag, ['ask'])
    },
  }
}

const rateLimit: SetUp = async (client) => {
  let refusal = { asked: '', time: 0 }
  const model = client.standIn(({ asked }) => {
    if (refusal.asked === asked)
      return [asked, Date.now() - refusal.time < RETRY_AFTER_MS ? 'too soon' : 'answered', 'Yes.']
    refusal = { asked, time: Date.now() }
    return [asked, 'refused', { status: 429, headers: { 'retry-after-ms': String(RETRY_AFTER_MS) } }]
  })
  const workflowId = await client.api.addWorkflow([ask('a', model, '{{ tag }}', { retries: 1 })])
  return {
    async round(tag) {
      assert.deepEqual((await client.execute(workflowId, tag, { inputs: { tag } })).finalResult, { a: 'Yes.' })
      client.expectStory(tag, ['refused', 'answered'])
    },
  }
}

const suite: SetUp = async (client) => {
  const model = client.standIn(({ asked }) => [asked, 'ask', asked])
  const workflowId = await client.api.addWorkflow([
    ask('a', model, '{{ tag }}'),
    telling('b', routeOf(client), 'unmocked'),
  ])
  const tags = ['right', 'wrong']
  const suiteId = await addSuite(client.api, {
    workflowId,
    mocks: { b: { result: 1 } },
    expect: "steps.a.result == 'right'",
    cases: tags.map((tag) => ({ inputs: { tag } })),
  })
  const runIds: string[] = []
  return {
    async round(tag) {
      const start = () => client.api.post<RunReport>(`/suites/${suiteId}/run`, {}, { 'idempotency-key': tag })
      const { runId } = dataOf(await client.insist(start))
      runIds.push(runId)
      const { status, variants } = await client.read<RunReport>(`/suite-runs/${runId}?wait=30000`)
      assert.deepEqual([status, variants[0]?.endedCases, variants[0]?.passedCases], ['completed', 2, 1])
      for (const each of tags) client.expectStory(each, ['ask'])
    },
    async audit() {
      const runs = await client.readAll<RunReport>(`/suites/${suiteId}/runs?`)
      assert.deepEqual(runs.map(({ runId }) => runId).toReversed(), runIds)
    },
  }
}

const dropIn: SetUp = async (client) => {
  const chat = new ChatClient(client.api, await client.api.addGate([says('repair')], REPAIRING))
  const { model } = drafterOf(client)
  return {
    async round(tag) {
      const request = { model, messages: [{ role: 'user', content: tag }] }
      const { content, text, executionId } = await client.insist(() =>
        chat.complete(request, { 'idempotency-key': tag }),
      )
      assert.equal(content, `${tag} repair`, text)
      client.stage.acknowledged.set(executionId, 'completed')
      client.expectStory(tag, ['draft', 'repair'])
    },
  }
}

export const MODEL_LOADS = { outsideCheck, conversation, cache, rateLimit, suite, dropIn }
