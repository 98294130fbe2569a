import t from 'tap'
import { AUTH, holding, mcpWith, withKey } from '../support/access.js'
import { use } from '../mcp/clients.js'
import type { Json } from '../support/api.js'
import { startService } from '../support/service.js'
import { value } from '../support/steps.js'
import { addSuite, casesOf, runSuite } from '../support/suites.js'

const tools = ['create_suite', 'replace_suite', 'apply_definitions', 'add_suite_case', 'run_suite']
const service = await startService(t, { auth: AUTH, definitions: [], mcp: { tools, trusted: true } })
const admin = holding(service)
const [mine, other] = [await admin.addWorkflow([value('a', 1)]), await admin.addWorkflow([value('a', 1)])]
const foreign = await addSuite(admin, { workflowId: other, cases: [{}] })

t.test('a confined key stores, runs and sees only suites of its own workflows', async (t) => {
  const confined = await withKey(service, { role: 'editor', workflows: [mine] })
  const putting = async (id: string, subject: Json): Promise<number> =>
    (await confined.send('PUT', `/suites/${id}`, { definition: { id, ...subject, cases: [{}] } })).status
  t.strictSame(
    [
      await putting('a', { workflowId: other }),
      await putting('a', { promptId: 'p' }),
      await putting(foreign, { workflowId: mine }),
    ],
    [403, 403, 403],
  )
  const own = await addSuite(confined, { workflowId: mine, cases: [{}] })
  const [row] = await casesOf(confined, await runSuite(confined, own))
  t.equal((await confined.peek(row?.executionId ?? '')).status, 'completed')
  t.match(await confined.list('/suites'), { length: 1, 0: { id: own } })

  const { runId } = await runSuite(admin, foreign)
  for (const path of [
    `/suites/${foreign}`,
    `/suites/${foreign}/runs`,
    `/suite-runs/${runId}`,
    `/executions/${runId}.1`,
  ])
    t.equal((await confined.get(path)).status, 403, path)
  await admin.send('PUT', `/suites/${foreign}`, { definition: { id: foreign, workflowId: mine, cases: [{}] } })
  t.equal((await confined.post(`/suites/${foreign}@1/run`, {})).status, 403)
})

t.test('even a trusted model over MCP may neither store a suite nor run one', async (t) => {
  const client = await mcpWith(t, service, (await withKey(service, { role: 'editor' })).key)
  const definition = { id: 'new', workflowId: mine, cases: [{}] }
  for (const [name, input] of [
    ['create_suite', { definition }],
    ['replace_suite', { suiteId: 'new', definition }],
    ['apply_definitions', { suites: [definition] }],
    ['add_suite_case', { suiteId: foreign, executionId: 'any' }],
    ['run_suite', { suiteId: foreign }],
  ] as const)
    t.equal((await use(client, name, input)).structuredContent.error?.code, 'FORBIDDEN')
})
