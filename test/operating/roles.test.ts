import t from 'tap'
import type { AuditEntry } from '#src/access/schema.js'
import type { Execution } from '#src/executions/schema.js'
import { ROLES } from '#src/kernel/actor.js'
import { AUTH, bearer, examplePath, holding, mcpWith, withKey } from '../support/access.js'
import { dataOf, type Json, refusalOf } from '../support/api.js'
import { OPENAPI } from '../support/contract.js'
import { startService } from '../support/service.js'
import { approve, child, stepOf, value, YES } from '../support/steps.js'

const DROP_IN = [
  'complete_chat_through_gate',
  'list_gate_models',
  'complete_chat_with_workflow',
  'list_workflow_models',
]
const KINDS = ['workflow', 'gate', 'envelope', 'schema', 'prompt', 'suite']

/** Written out by hand, so that a new operation fails here until someone has decided who may call it. */
const OPERATIONS_OF: Record<string, string[]> = {
  signer: ['deliver_to_hook'],
  'stranger viewer approver runner editor admin': ['get_health', 'get_readiness', 'download_hydration_library'],
  'viewer approver runner editor admin': [
    ...KINDS.flatMap((kind) => [`list_${kind}s`, `get_${kind}`, `list_${kind}_revisions`]),
    ...KINDS.map((kind) => `get_${kind}_release`),
    ...'list_gate_evaluations get_gate_metrics migrate_prompt list_tasks get_task get_workflow_execution'.split(' '),
    ...'list_workflow_executions get_workflow_metrics list_executions get_execution list_attempts'.split(' '),
    ...'get_identity get_execution_graph list_loop_items get_overview'.split(' '),
    ...'list_events get_final_result get_step_result get_status get_metrics watch_events'.split(' '),
    'get_task_details',
    ...'list_conversations get_conversation'.split(' '),
    'list_queue',
    'list_triggers',
    ...'list_suite_runs get_suite_run list_suite_run_cases'.split(' '),
    'list_usage',
  ],
  'approver runner editor admin': ['complete_task'],
  'approver editor admin': ['try_correction'],
  'runner editor admin': [
    ...'evaluate_gate get_gate_hints render_envelope generate_response render_prompt execute_workflow'.split(' '),
    ...'execute_prompt fork_execution pause_execution resume_execution send_signal cancel_execution'.split(' '),
    'plan_fork',
    'bulk_executions',
    ...DROP_IN,
  ],
  'editor admin': [
    ...KINDS.flatMap((kind) => [`validate_${kind}`, `replace_${kind}`, `delete_${kind}`]),
    ...KINDS.flatMap((kind) => [`release_${kind}`, `delete_${kind}_release`]),
    'release_suite_run',
    ...'create_workflow register_gate create_envelope define_schema create_template register_prompt'.split(' '),
    ...'validate_definitions apply_definitions try_gate try_envelope'.split(' '),
    ...'forget_conversation empty_cache'.split(' '),
    ...'delete_execution chat list_tools call_tool ping_tool_server'.split(' '),
    ...'pause_trigger resume_trigger'.split(' '),
    ...'create_suite add_suite_case run_suite cancel_suite_run'.split(' '),
  ],
  admin: ['create_key', 'list_keys', 'revoke_key', 'list_audit', 'create_backup'],
}
const mayCall = (role: string, name: string): boolean =>
  Object.entries(OPERATIONS_OF).some(([roles, names]) => roles.split(' ').includes(role) && names.includes(name))

const asTools = Object.values(OPENAPI.paths)
  .flatMap((methods) => Object.values(methods).map(({ operationId }) => operationId))
  .filter((name) => !['get_metrics', 'download_hydration_library', 'deliver_to_hook', ...DROP_IN].includes(name))
const service = await startService(t, { auth: AUTH, mcp: { trusted: true, tools: asTools } })
const admin = holding(service)
const operations = service.app?.operations ?? []

t.test('every operation, with every role, over HTTP and MCP', async (t) => {
  const wrong: string[] = []
  for (const role of ['stranger', ...ROLES]) {
    const key = role === 'stranger' ? undefined : (await withKey(service, { role })).key
    const client = key === undefined ? undefined : await mcpWith(t, service, key)
    for (const operation of operations) {
      const { name, method, example } = operation
      const { status } = await fetch(service.url + examplePath(operation), {
        method,
        headers: { 'content-type': 'application/json', ...(key && bearer(key)) },
        ...(example.body && { body: JSON.stringify(example.body) }),
      })
      const refusal = key && !operation.verify ? 403 : 401
      const isAsWanted = mayCall(role, name) ? status !== 401 && status !== 403 : status === refusal
      if (!isAsWanted) wrong.push(`${role} ${name}: ${status}`)
      if (!client || !asTools.includes(name)) continue
      const result = await client.callTool({ name, arguments: { ...example.params, ...example.body } })
      const { code } = (result.structuredContent as { error?: Json }).error ?? {}
      if (mayCall(role, name) === (code === 'INSUFFICIENT_PERMISSIONS')) wrong.push(`${role} ${name} over MCP`)
    }
  }
  t.strictSame(wrong, [])
  t.strictSame(Object.values(OPERATIONS_OF).flat().toSorted(), operations.map(({ name }) => name).toSorted())
  for (const path of ['/mcp', '/sse']) t.equal((await fetch(service.url + path)).status, 401, path)
  for (const path of ['/docs', '/openapi.json']) t.equal((await fetch(service.url + path)).status, 200, path)
})

t.test('a verdict is for an approver, an answer for a runner, and loosening for an editor', async (t) => {
  const [runner, approver] = await Promise.all([
    withKey(service, { role: 'runner' }),
    withKey(service, { name: 'finance', role: 'approver' }),
  ])
  const steps = [stepOf('prompt', 'write', { prompt: 'Write.' }), approve('ok', {}, { approvers: ['finance'] })]
  const workflowId = await admin.addWorkflow(steps, { budget: { maxTokens: 5000 } })
  const [write] = (await runner.execute(workflowId)).tasks
  t.match(refusalOf(await approver.tryAnswer(write, { result: 'Done.' })), /^403 INSUFFICIENT_PERMISSIONS .*"runner"/)
  const [ok] = (await runner.answer(write, { result: 'Done.' })).tasks
  t.match(refusalOf(await runner.tryAnswer(ok, YES)), /^403 INSUFFICIENT_PERMISSIONS .*"approver"/)
  t.match(refusalOf(await admin.tryAnswer(ok, YES)), /^403 FORBIDDEN Only "finance"/)
  t.hasStrict(await approver.answer(ok, YES), {
    status: 'completed',
    stepResults: { ok: { result: { by: 'finance' } } },
  })

  const execute = async (caller: typeof admin, executionOptions: Json): Promise<number> =>
    (await caller.post(`/workflows/${workflowId}/execute`, { executionOptions })).status
  for (const options of [{ gateValidation: false }, { budget: { maxTokens: 5001 } }])
    t.strictSame([await execute(runner, options), await execute(admin, options)], [403, 202])
  t.equal(await execute(runner, { budget: { maxTokens: 4000 } }), 202)
})

t.test('a confined key reaches its own workflows, and sees nothing else', async (t) => {
  const [mine, other] = [await admin.addWorkflow([approve('ok')]), await admin.addWorkflow([approve('ok')])]
  const confined = await withKey(service, { role: 'editor', workflows: [mine] })
  const [own, foreign] = [await confined.execute(mine), await admin.execute(other)]
  const { executionId, tasks } = foreign
  const params = { workflowId: other, executionId, runId: executionId, taskId: tasks[0]?.taskId ?? '' }
  const leaks: string[] = []
  for (const operation of operations.filter(({ role, replies }) => role !== 'anyone' && typeof replies !== 'object')) {
    const { status, data } = await confined.send(
      operation.method,
      examplePath(operation, params),
      operation.example.body,
    )
    const isOwnList = Array.isArray(data) && data.every((row: Json) => (row.workflowId ?? row.id) === mine)
    if (status !== 403 && !isOwnList && operation.name !== 'get_identity') leaks.push(`${operation.name}: ${status}`)
  }
  t.strictSame(leaks, [])
  for (const path of ['/workflows', '/executions', '/tasks'])
    t.equal((await confined.get(path)).pagination?.total, 1, path)
  t.equal((await confined.get(`/workflows/${mine}/executions/${foreign.executionId}`)).status, 403)
  const detour = { definition: { id: mine, steps: [child('around', other)] } }
  t.equal((await confined.send('PUT', `/workflows/${mine}`, detour)).status, 403)
  t.equal((await confined.answer(own.tasks[0], YES)).status, 'completed')
})

t.test('a key that is bound to a runtime runs in it, and in no other', async (t) => {
  const bound = await withKey(service, { role: 'admin', runtime: 'desktop' })
  const path = `/workflows/${await admin.addWorkflow([value('a', 1)], { metadata: { runtime: ['desktop'] } })}/execute?wait=9000`
  t.equal(dataOf(await bound.post<Execution>(path, {})).status, 'completed')
  t.match(refusalOf(await bound.post(path, { executionOptions: { runtime: 'server' } })), /^403 FORBIDDEN .*desktop/)
  t.equal(dataOf(await bound.post('/keys', { name: 'next', role: 'viewer' })).runtime, 'desktop')
})

t.test('the audit log has each change, decision and refusal, newest first, and no reads', async (t) => {
  const fresh = await startService(t, { auth: AUTH })
  const ops = holding(fresh)
  const workflowId = await ops.addWorkflow([approve('ok')])
  const runner = await withKey(fresh, { name: 'billing', role: 'runner' })
  const { executionId, tasks } = await runner.execute(workflowId)
  await runner.get('/keys')
  await ops.answer(tasks[0], YES)
  await fresh.get('/workflows')
  await ops.get('/workflows')
  const entries = await ops.list<AuditEntry>('/audit')
  t.strictSame(
    entries.map(({ actor, operation, target, outcome, detail }) => [actor, operation, target, outcome, detail]),
    [
      ['anonymous', 'list_workflows', '/workflows', 'denied', 'UNAUTHORIZED'],
      ['ops', 'complete_task', `/tasks/${tasks[0]?.taskId}/complete`, 'allowed', 'approve'],
      ['billing', 'list_keys', '/keys', 'denied', 'INSUFFICIENT_PERMISSIONS'],
      ['billing', 'execute_workflow', `/workflows/${workflowId}/execute`, 'allowed', executionId],
      ['ops', 'create_key', `/keys/${runner.keyId}`, 'allowed', 'billing as runner'],
      ['ops', 'create_workflow', `/workflows/${workflowId}`, 'allowed', undefined],
    ],
  )
})
