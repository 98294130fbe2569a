// What every store must do, on either database.
import type { Test } from 'tap'
import type { Execution } from '#src/executions/schema.js'
import { LONGEST_DURATION_MS } from '#src/kernel/shapes.js'
import { holding, withKey } from './access.js'
import { type Api, dataOf, type Reply } from './api.js'
import { approve, loopOver, says, stepOf, value, YES } from './steps.js'
import { testTaskFilters } from './task-cases.js'

const ODD_JSON = '{"z":1,"a":"nul \\u0000 lone \\ud800 😀","m":[9007199254740991,1e+300,0.1]}'

const together = <Result>(count: number, send: (index: number) => Promise<Result>): Promise<Result[]> =>
  Promise.all(Array.from({ length: count }, (_, index) => send(index)))
const sortedStatuses = (replies: Reply[]): number[] => replies.map(({ status }) => status).toSorted((a, b) => a - b)

/** `service` has the test admin's key, and nothing stored yet. */
export function testStores(t: Test, service: Api): void {
  const api = holding(service)

  t.test('JSON comes back as it went in', async (t) => {
    const odd = JSON.parse(ODD_JSON) as Record<string, unknown>
    const workflowId = await api.addWorkflow([value('a', '{{ inputs }}')], { metadata: odd, name: odd.a })
    const { executionId } = await api.execute(workflowId, { inputs: odd, labels: { odd: 'a\0b' } })
    const { definition } = dataOf(await api.get<{ definition: { metadata: unknown } }>(`/workflows/${workflowId}`))
    const read = [definition.metadata, (await api.peek(executionId)).stepResults.a?.result]
    t.strictSame(
      read.map((each) => JSON.stringify(each)),
      [ODD_JSON, ODD_JSON],
    )
    t.equal((await api.list('/executions?label=odd:a%00b'))[0]?.executionId, executionId)
    t.equal((await api.get('/executions/a%00b')).status, 404)
  })

  t.test('lists go by code point, and their totals are numbers', async (t) => {
    const ids = ['Zebra', 'a-b', 'a.a', 'a_c', 'aa']
    for (const id of ids.toReversed()) await api.addPrompt({ id, template: 'Hi' })
    const { data, pagination } = await api.get<{ id: string }[]>('/prompts?per_page=3')
    const rest = await api.list<{ id: string }>(`/prompts?cursor=${pagination?.next_cursor}`)
    t.strictSame([[...data, ...rest].slice(0, 5).map(({ id }) => id), pagination?.total], [ids, 7])
  })

  t.test('tasks, counters, keys and the audit log follow an execution to its erasure', async (t) => {
    const gateId = await api.addGate([says('tea')])
    const workflowId = await api.addWorkflow([value('a', 'tea', { gates: [gateId] }), approve('ok')])
    const approver = await withKey(service, { role: 'approver' })
    const { executionId } = await api.execute(workflowId)
    const counts = async (): Promise<unknown[]> => [
      dataOf(await api.get(`/gates/${gateId}/metrics`)).evaluations,
      (await api.get(`/workflows/${workflowId}/executions?status=completed`)).pagination?.total,
    ]
    const [task] = await approver.list<Parameters<Api['answer']>[0]>(`/tasks?executionId=${executionId}`)
    await approver.answer(task, YES)
    t.strictSame(await counts(), [1, 1])
    await api.send('DELETE', `/executions/${executionId}`)
    t.strictSame([await counts(), (await api.list('/audit'))[0]?.operation], [[0, 0], 'delete_execution'])
  })

  t.test('of writers that expect one revision, one wins, and the losers undo no other write', async (t) => {
    const id = await api.addWorkflow([value('a', 'first')])
    const replace = (index: number) =>
      api.send('PUT', `/workflows/${id}`, { definition: { id, steps: [value('a', index)] } }, { 'if-match': '"1"' })
    const [rivals, others] = await Promise.all([together(4, replace), together(4, () => api.tryGate([says('tea')]))])
    t.strictSame(sortedStatuses(rivals), [200, 409, 409, 409])
    const stored = await Promise.all(others.map((reply) => api.get(`/gates/${String(dataOf(reply).gateId)}`)))
    t.strictSame(sortedStatuses(stored), [200, 200, 200, 200])

    dataOf(await api.send('DELETE', `/workflows/${id}`))
    await api.addWorkflow([value('a', 'again')], { id })
    t.equal(dataOf(await api.get(`/workflows/${id}`)).revision, 3, 'a deleted id goes on with its numbering')
  })

  t.test('requests that arrive together with one idempotency key start one execution', async (t) => {
    const path = `/workflows/${await api.addWorkflow([approve('ok')])}`
    const replies = await together(5, () => api.post<Execution>(`${path}/execute`, {}, { 'idempotency-key': 'once' }))
    const { data, pagination } = await api.get<Execution[]>(`${path}/executions`)
    t.strictSame([data.length, pagination?.total], [1, 1])
    t.strictSame([...new Set(replies.map((reply) => dataOf(reply).executionId))], [data[0]?.executionId])
  })

  t.test('a filtered list goes on from its cursor, whatever has arrived since', async (t) => {
    const workflowId = await api.addWorkflow([value('a', 1)])
    const run = async (team: string, shift: string): Promise<string> =>
      (await api.execute(workflowId, { labels: { team, shift } })).executionId
    const wanted = [await run('red', 'day'), await run('red', 'day'), await run('red', 'day')]
    await Promise.all([run('red', 'night'), run('Red', 'day')])
    const path = '/executions?label=team:red&label=shift:day&status=completed&per_page=2'
    const { data, pagination } = await api.get<Execution[]>(path)
    await run('red', 'day')
    const rest = await api.list<Execution>(`${path}&cursor=${pagination?.next_cursor}`)
    t.strictSame([[...data, ...rest].map((row) => row.executionId), pagination?.total], [wanted.toReversed(), 3])
  })

  t.test('more values than one statement takes, and a large one, are all read back', async (t) => {
    const [line, text] = ['A value that is too long to stay in its event, number', 'é'.repeat(300_000)]
    const loop = loopOver('each', '{{ (1..520) }}', value('', `${line} {{ item }}`), { concurrency: 100 })
    const { executionId } = await api.run([loop, value('large', '{{ text }}')], { text })
    const { each, large } = (await api.peek(executionId)).stepResults
    t.strictSame(
      each?.result,
      Array.from({ length: 520 }, (_, index) => `${line} ${index + 1}`),
    )
    t.ok(large?.result === text)
  })

  t.test('the longest timer is stored beside one that is no whole number of milliseconds', async (t) => {
    const waits = Object.entries({ long: LONGEST_DURATION_MS, short: 0.5 })
    const steps = waits.map(([id, duration]) => stepOf('wait', id, { duration }, { needs: [] }))
    const executionId = await api.start(await api.addWorkflow(steps))
    await api.until(executionId, 'step.completed', 'short')
    t.equal((await api.steer(executionId, 'cancel')).status, 'cancelled')
  })

  testTaskFilters(t, service)
}
