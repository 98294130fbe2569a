// Every query that the service makes must find its rows by an index, or it would slow down as the tables grow.
import { join } from 'node:path'
import Sqlite from 'better-sqlite3'
import t from 'tap'
import { AUTH, holding, withKey } from '../support/access.js'
import { deliver, onDesk, STANDARD } from '../support/hooks.js'
import { startService } from '../support/service.js'
import { approve, ask, says, value, YES } from '../support/steps.js'
import { startWorld } from '../support/world.js'

/** Small tables, and lists in the order of an index, which stop at their limit. */
const MAY_SCAN = /SCAN (?:migrations|definition_files|.*CONSTANT ROW|.*VALUES CLAUSE|\w+ USING (?:COVERING )?INDEX)/

t.test('no query scans or sorts a table', async (t) => {
  const prepared = t.capture(Sqlite.prototype, 'prepare', Reflect.get(Sqlite.prototype, 'prepare'))
  const world = await startWorld(t)
  const webhooks = [{ url: world.url, secret: 'whsec_c2VjcmV0' }]
  const settings = { auth: AUTH, webhooks, hooks: { desk: STANDARD }, retention: { days: 1 } }
  const service = await startService(t, { ...world.settings, ...settings })
  const api = holding(service)
  const gateId = await api.addGate([says('tea')])
  const workflowId = await api.addWorkflow([value('a', 'tea', { gates: [gateId] }), approve('ok')])
  const { executionId, tasks } = (
    await api.post<{ executionId: string; tasks: [] }>(
      `/workflows/${workflowId}/execute?wait=9000`,
      { labels: { a: 'b' } },
      { 'idempotency-key': 'k' },
    )
  ).data
  const lists = [
    '/executions',
    '/executions?status=waiting',
    '/executions?label=a:b',
    '/executions?label=a:b&label=c:d&status=completed',
    `/workflows/${workflowId}/executions?status=waiting`,
    `/workflows/${workflowId}/executions`,
    '/tasks',
    '/tasks?kind=approval',
    `/tasks?workflowId=${workflowId}&label=a:b`,
    '/tasks?kind=approval&mine=true',
  ]
  for (const path of [
    ...lists,
    `/tasks?executionId=${executionId}`,
    '/gates',
    `/gates/${gateId}/revisions`,
    `/gates/${gateId}/evaluations`,
    `/workflows/${workflowId}/metrics`,
  ])
    await api.get(path)
  const confined = await withKey(service, { role: 'viewer', workflows: [workflowId] })
  for (const path of ['/workflows', '/executions', '/tasks']) await confined.get(path)
  for (const path of ['/keys', '/audit']) await api.get(path)
  await api.send('DELETE', `/keys/${confined.keyId}`)
  const scheduled = await api.addWorkflow([value('a', 1)], { triggers: [{ id: 'daily', cron: '0 7 * * *' }] })
  await api.post(`/workflows/${scheduled}/triggers/daily/pause`)
  for (const query of ['', `?workflowId=${scheduled}`]) await api.get(`/triggers${query}`)
  await api.answer(tasks.at(0), YES)
  await api.send('DELETE', `/executions/${executionId}`)
  await api.addWorkflow([value('a', 1)], { triggers: [onDesk('fine'), onDesk('unfit', { when: 'body > 1' })] })
  await deliver(service, 'd', {})
  const remembering = await api.run([
    ask('chat', world.actor(), 'Hi', {}, { conversation: 'k' }),
    ask('cached', world.actor(), 'Hi', { cache: { ttl: 9000 } }),
    ask('dropped', world.actor(), 'Ho', { cache: { ttl: 9000 }, gates: [gateId], onError: 'continue' }),
  ])
  const memory = `/workflows/${remembering.workflowId}`
  for (const path of ['conversations', 'conversations/k?before=9']) await api.get(`${memory}/${path}`)
  await api.send('DELETE', `${memory}/cache`)
  await api.send('DELETE', `/executions/${remembering.executionId}`)
  await api.send('DELETE', `${memory}/conversations/k`)

  const queries = new Set(
    prepared()
      .map(({ args: [text] }) => String(text))
      .filter((text) => /^(?:select|update|delete)/.test(text)),
  )
  const db = new Sqlite(join(service.folder, 'test.db'), { readonly: true })
  const slow = [...queries].flatMap((query) => {
    const steps = db.prepare(`explain query plan ${query}`).all(...Array.from(query.matchAll(/\?/g), () => 1)) as {
      detail: string
    }[]
    // A table without a rowid is its own index. The list of executions passes over the runs of suites.
    const stopsAtLimit =
      /from "(audit|executions)" (?:where "workflow_id" not like \? )?order by [\w."]*"id"(?: desc)? limit/.exec(
        query,
      )?.[1]
    return steps
      .filter(
        ({ detail }) => /SCAN|TEMP B-TREE/.test(detail) && !MAY_SCAN.test(detail) && detail !== `SCAN ${stopsAtLimit}`,
      )
      .map(({ detail }) => `${detail}: ${query}`)
  })
  db.close()
  t.strictSame([slow, queries.size > 25], [[], true])
})
