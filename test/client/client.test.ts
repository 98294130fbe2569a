import t from 'tap'
import {
  type Client,
  ConnectionError,
  createClient,
  createResponseEnvelopeBuilder,
  createResponseMatcher,
  ErrorCode,
  isStreamingEnvelope,
  StepgateError,
  validateEnvelope,
  validateOperationResponseOrThrow,
} from '#src/client/index.js'
import { ERRORS } from '#src/kernel/errors.js'
import { startService } from '../support/service.js'
import { approve, statusesOf, stepOf, value, YES } from '../support/steps.js'
import { startWorld } from '../support/world.js'

const world = await startWorld(t)
const api = await startService(t, world.settings)
const client = createClient({ baseUrl: `${api.url}/` })

/** A client whose first `times` replies are lost on the way back. */
function losing(times: number): Client {
  async function lossy(url: string, init: RequestInit): Promise<Response> {
    const response = await fetch(url, init)
    return times-- > 0 ? new Response('<h1>Bad Gateway</h1>', { status: 502 }) : response
  }
  return createClient({ baseUrl: api.url, fetch: lossy, retryDelayMs: 0 })
}

t.test('there is a method for each operation, and a list can be iterated', async (t) => {
  const names = api.app?.operations.map(({ name }) =>
    name.replace(/_(.)/g, (_whole, letter: string) => letter.toUpperCase()),
  )
  t.strictSame(Object.keys(client).toSorted(), [...(names ?? []), 'minimal', 'stream'].toSorted())
  const workflowId = await api.addWorkflow([value('a', 1)])
  for (const n of '12345') await client.executeWorkflow({ workflowId, labels: { n, who: 'a&b=c' } })
  const pages = client.listExecutions({ per_page: 2, page: 2, label: ['who:a&b=c'] })
  const seen = []
  for await (const { labels } of pages) seen.push(labels.n)
  t.strictSame([seen, (await pages).pagination.total], [['3', '2', '1'], 5])

  const signalled = await api.start(await api.addWorkflow([stepOf('signal', 's', { name: 'a/b?' })]))
  const { data } = await client.sendSignal({ executionId: signalled, name: 'a/b?', body: [1], wait: 9000 })
  t.strictSame(data.stepResults.s?.result, [1])
  t.match(await (await client.getMetrics()).text(), 'stepgate_executions_total')
})

t.test('a refusal is thrown with its envelope, and no id leads to another route', async (t) => {
  const refusal: unknown = await client.getGate({ gateId: 'absent' }).catch((error: unknown) => error)
  t.hasStrict(refusal, {
    status: 404,
    code: 'NOT_FOUND',
    envelope: { type: 'error' },
  })
  t.throws(() => createClient({ baseUrl: `${api.url}?tenant=a` }), /is no address/)
  for (const gateId of ['', '..']) await t.rejects(client.deleteGate({ gateId }), /`gateId` cannot be/)
  await t.rejects(
    createClient({ baseUrl: world.url + world.actor({}).path }).getHealth(),
    /answered 200, with no envelope/,
  )
})

t.test('a chat is streamed under `stream` alone', async (t) => {
  const input = { model: world.actor('Hello there').model, messages: [{ role: 'user' as const, content: 'Hi' }] }
  const events = []
  for await (const event of client.stream.chat(input)) events.push(event)
  t.hasStrict(events, [{ text: 'Hello ' }, { text: 'there' }, { type: 'done', content: 'Hello there' }])
  t.equal((await client.chat(input)).data.content, 'Hello there')
  await t.rejects(client.chat({ ...input, stream: true }), /call `stream.chat`/)
})

t.test('a retry starts no second execution, and what could happen twice is not retried', async (t) => {
  const workflowId = await api.addWorkflow([approve('ok')])
  const { executionId } = (await losing(2).executeWorkflow({ workflowId })).data
  t.strictSame(
    (await api.list(`/workflows/${workflowId}/executions`)).map((row) => row.executionId),
    [executionId],
  )
  const listening = await api.start(
    await api.addWorkflow(['a', 'b'].map((id) => stepOf('signal', id, { name: 'once' }))),
  )
  await losing(1).sendSignal({ executionId: listening, name: 'once', body: 1 })
  t.strictSame(statusesOf(await api.rested(listening)), { a: 'completed', b: 'waiting' })
  await t.rejects(losing(1).cancelExecution({ executionId }), ConnectionError)
  await t.rejects(losing(4).getHealth(), ConnectionError)

  const limited = await startService(t, { rateLimit: { max: 1, window: 200 } })
  const patient = createClient({ baseUrl: limited.url })
  t.hasStrict(await Promise.all([patient.listGates(), patient.listGates()]), [{ success: true }, { success: true }])
})

t.test('a stream is taken up across a restart, with no event lost or repeated', async (t) => {
  const service = await startService(t)
  const { executionId, tasks } = await service.run([approve('ok'), value('a', 1)])
  const moving = createClient({
    baseUrl: 'http://moving',
    retryDelayMs: 10,
    fetch: (url, init) => fetch(url.replace('http://moving', service.url), init),
  })
  const sequences: unknown[] = []
  for await (const { type, sequence } of moving.stream.listEvents({ executionId })) {
    sequences.push(sequence)
    if (type === 'task.created') void service.restart().then(() => service.answer(tasks[0], YES))
  }
  t.strictSame(
    sequences,
    (await service.list(`/executions/${executionId}/events`)).map(({ sequence }) => sequence),
  )
  const afterTheEnd = moving.stream.listEvents(
    { executionId },
    { headers: { 'last-event-id': String(sequences.at(-1)) } },
  )
  t.equal((await afterTheEnd.next()).done, true)
  await t.rejects(moving.stream.listEvents({ executionId: 'exec-none' }).next(), StepgateError)
})

t.test('envelopes are built, told apart and validated', async (t) => {
  const builder = createResponseEnvelopeBuilder('first', Date.now()).setOperationId('count')
  const pagination = { page: 1, per_page: 1, total: 1, total_pages: 1, has_next: false, has_prev: false }
  const built = [
    builder.createSuccessEnvelope(7),
    builder.createErrorEnvelope(ErrorCode.TIMEOUT, 'Slow'),
    builder.createPaginatedEnvelope([7], pagination),
    builder.createStreamingEnvelope(7, 1, true),
  ]
  const describe = (envelope: unknown): unknown =>
    createResponseMatcher(envelope)
      .onSuccess((data) => data)
      .onSuccess(() => 'second')
      .onError(({ code }) => code)
      .onPaginated((page) => page.pagination.total)
      .otherwise(isStreamingEnvelope)
  t.strictSame([...built, null].map(describe), [7, 'TIMEOUT', 1, true, false])
  for (const envelope of built) {
    t.equal(validateOperationResponseOrThrow(envelope, 'count'), envelope)
    const needless = Object.keys(envelope).filter((key) => validateEnvelope({ ...envelope, [key]: undefined }).valid)
    t.strictSame(needless, ['operation_id'], envelope.type)
  }
  t.throws(() => validateOperationResponseOrThrow(built[0], 'other'), /a reply to count/)
  t.strictSame(
    Object.keys(ERRORS).filter((code) => !(code in ErrorCode)),
    [],
  )
})

t.test('the methods under `minimal` give only the summary', async (t) => {
  const { data } = await client.minimal.executeWorkflow({
    workflowId: await api.addWorkflow([approve('ok')]),
    wait: 9000,
  })
  t.strictSame([data.status, 'tasks' in data, 'listTasks' in client.minimal], ['waiting', false, false])
})
