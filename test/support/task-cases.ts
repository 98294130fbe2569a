// How tasks are listed, on either database.
import type { Test } from 'tap'
import type { Task } from '#src/executions/schema.js'
import { holding, withKey } from './access.js'
import type { Api } from './api.js'
import { approve, stepOf } from './steps.js'

/** Reads the list one task at a time. Gives the steps' ids, and then the total. */
async function walk(api: Api, query: string): Promise<string> {
  const seen: string[] = []
  for (let cursor = ''; ;) {
    const { data, pagination } = await api.get<Task[]>(`/tasks?per_page=1&${query}${cursor}`)
    seen.push(...data.map(({ stepId }) => stepId))
    if (!pagination?.next_cursor) return [...seen, pagination?.total].join(' ')
    cursor = `&cursor=${pagination.next_cursor}`
  }
}

export function testTaskFilters(t: Test, service: Api): void {
  t.test('tasks are filtered by workflow, label and who may answer, with right totals and cursors', async (t) => {
    const admin = holding(service)
    async function open(step: object, labels: object = {}): Promise<string> {
      const workflowId = await admin.addWorkflow([step])
      await admin.execute(workflowId, { labels: { suite: 'filters', ...labels } })
      return workflowId
    }
    const hers = await open(approve('hers', {}, { approvers: ['odd\0name', 'ana'] }), { shop: 'north', tier: 'a:b' })
    const his = await open(approve('his', {}, { approvers: ['Ana', 'anab', '%', 'ops'] }), { shop: 'north' })
    await open(approve('anyone'))
    await open(stepOf('prompt', 'write', { prompt: 'Hi', model: 'caller' }))
    const [ana, runner, viewer, confined] = await Promise.all([
      withKey(service, { name: 'ana', role: 'approver' }),
      withKey(service, { role: 'runner' }),
      withKey(service, { role: 'viewer' }),
      withKey(service, { name: 'ana', role: 'approver', workflows: [hers] }),
    ])
    const cases: [Api, string, string][] = [
      [ana, 'mine=true', 'hers anyone 2'],
      [ana, 'mine=false', 'hers his anyone write 4'],
      [ana, 'mine=true&kind=prompt', '0'],
      [admin, 'mine=true', 'his anyone write 3'],
      [runner, 'mine=true', 'write 1'],
      [viewer, 'mine=true', '0'],
      [ana, `workflowId=${his}`, 'his 1'],
      [ana, 'label=shop:north', 'hers his 2'],
      [ana, 'label=shop:north&label=tier:a:b', 'hers 1'],
      [confined, 'mine=true', 'hers 1'],
      [confined, `workflowId=${his}`, '0'],
    ]
    for (const [api, query, expected] of cases)
      t.equal(await walk(api, `label=suite:filters&${query}`), expected, query)
  })
}
