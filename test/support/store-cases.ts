// What every store must do, on either database.
import type { Test } from 'tap'
import { holding, withKey } from './access.js'
import { type Api, dataOf } from './api.js'
import { approve, says, value, YES } from './steps.js'

const ODD_JSON = '{"z":1,"a":"nul \\u0000 lone \\ud800 😀","m":[9007199254740991,1e+300,0.1]}'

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
}
