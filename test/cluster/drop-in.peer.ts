// The drop-in endpoints, on real PostgreSQL and Temporal servers.
import t from 'tap'
import type { ExecutionSummary } from '#src/executions/schema.js'
import { ADMIN_KEY, AUTH, bearer, holding } from '../support/access.js'
import { ChatClient, LOOK_UP } from '../support/drop-in.js'
import { startProcess } from '../support/process.js'
import { startServers } from '../support/servers.js'
import { requirement, value } from '../support/steps.js'
import { silence, startWorld } from '../support/world.js'

t.setTimeout(300_000)
const servers = await startServers()
t.teardown(servers.stop)

t.test('a call is repaired, is found by its key at another instance, and is cancelled by hanging up', async (t) => {
  const world = await startWorld(t)
  const settings = { ...servers.newCluster(), ...world.settings, auth: AUTH }
  const [one, two] = [await startProcess(t, settings), await startProcess(t, settings)]
  const api = holding(one)
  const gateId = await api.addGate([requirement('forbidden_terms', { terms: ['rival'] })], { failureAction: 'retry' })
  const [first, second] = [
    new ChatClient(one, gateId, bearer(ADMIN_KEY)),
    new ChatClient(two, gateId, bearer(ADMIN_KEY)),
  ]

  const model = world.actor('The rival.', { text: '', toolCalls: [['look_up', { sku: 'K-1' }]] })
  const [request, key] = [{ model: model.model, tools: [LOOK_UP], presence_penalty: 1 }, { 'idempotency-key': 'once' }]
  const reply = await first.complete(request, key)
  t.hasStrict(reply, { choices: [{ finish_reason: 'tool_calls' }], usage: { total_tokens: 20 } })
  t.equal((await second.complete(request, key)).text, reply.text)
  t.strictSame(
    model.visits.map(({ body }) => body.presence_penalty),
    [1, 1],
  )

  const [silent, hangUp] = [world.actor(silence), new AbortController()]
  const sent = second.send({ model: silent.model, user: 'leaver' }, {}, hangUp.signal)
  await silent.visited()
  hangUp.abort()
  await t.rejects(sent)
  const [left] = await api.list<ExecutionSummary>('/executions?label=user:leaver')
  t.equal((await api.rested(left?.executionId ?? '')).status, 'cancelled')

  const workflowId = await api.addWorkflow([value('a', '{{ content | upcase }}')], { result: '{{ previous }}' })
  const flows = new ChatClient(two, undefined, bearer(ADMIN_KEY))
  t.equal((await flows.complete({ model: workflowId })).content, 'WRITE.')
  t.match(String(await flows.models()), workflowId)
})
