// A signal that is sent again with its idempotency key arrives once.
import t from 'tap'
import type { Execution } from '#src/executions/schema.js'
import { overHttp, use } from '../mcp/clients.js'
import { AUTH, holding, withKey } from '../support/access.js'
import { type Api, dataOf, refusalOf, type Reply } from '../support/api.js'
import { startProcess } from '../support/process.js'
import { startService } from '../support/service.js'
import { child, loopOver, resultsOf, stepOf } from '../support/steps.js'

const TWO = ['a', 'b'].map((id) => stepOf('signal', id, { name: 'go' }))
const send = (api: Api, executionId: string, key: string, body?: unknown): Promise<Reply<Execution>> =>
  api.post(`/executions/${executionId}/signals/go?wait=9000`, body, { 'idempotency-key': key })

t.test('a repeat does nothing, also after a kill and after the end, and another body is refused', async (t) => {
  const api = await startProcess(t)
  const { executionId } = await api.run(TWO)
  await Promise.all([1, 2].map(() => send(api, executionId, 'first', { x: 1, y: 2 })))
  await api.crash()
  t.strictSame(resultsOf(dataOf(await send(api, executionId, 'first', { y: 2, x: 1 }))), { a: { x: 1, y: 2 }, b: null })
  t.match(refusalOf(await send(api, executionId, 'first', { x: 2 })), /^409 CONFLICT .*another body/)
  for (const _time of [1, 2]) t.equal(dataOf(await send(api, executionId, 'without a body')).status, 'completed')
  t.match(refusalOf(await send(api, executionId, 'first', 7)), /^409 CONFLICT/)
  t.match(refusalOf(await send(api, executionId, 'new', 7)), /^409 INVALID_OPERATION/)
})

t.test('each caller and each child has its own keys', async (t) => {
  const service = await startService(t, { auth: AUTH })
  const [admin, runner] = [holding(service), await withKey(service, { role: 'runner' })]
  const { executionId } = await admin.run(TWO)
  await send(admin, executionId, 'same', 1)
  t.strictSame(resultsOf(dataOf(await send(runner, executionId, 'same', 2))), { a: 1, b: 2 })

  const inner = await admin.addWorkflow([stepOf('signal', 'go')], { result: '{{ previous }}' })
  const { executionId: rootId } = await admin.run([loopOver('each', [1, 2], child('', inner))])
  for (const _time of [1, 2]) t.equal(dataOf(await send(admin, `${rootId}.2`, 'same', 2)).status, 'waiting')
  t.strictSame(dataOf(await send(admin, `${rootId}.1`, 'same', 1)).finalResult, { each: [1, 2] })
})

t.test('over MCP the key is an argument', async (t) => {
  const api = await startService(t, { mcp: { tools: ['send_signal'] } })
  const client = await overHttp(t, api.url)
  t.hasStrict((await client.listTools()).tools[0]?.inputSchema.properties, { idempotencyKey: { type: 'string' } })
  const { executionId } = await api.run(TWO)
  const sent = async (body: number, idempotencyKey: unknown = 'once') =>
    (await use(client, 'send_signal', { executionId, name: 'go', body, idempotencyKey })).structuredContent
  await sent(1)
  t.strictSame(resultsOf((await sent(1)).data), { a: 1, b: null })
  t.equal((await sent(2)).error?.code, 'CONFLICT')
  t.equal((await sent(2, '')).error?.code, 'VALIDATION_FAILED')
})
