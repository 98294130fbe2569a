// A model cannot wave itself through.
import t from 'tap'
import { freshId, type Json } from '../support/api.js'
import { startService } from '../support/service.js'
import { approve, ask, call, loopOver, says, stepOf, value, YES } from '../support/steps.js'
import { startWorld } from '../support/world.js'
import { overHttp, use } from './clients.js'

const world = await startWorld(t)

for (const trusted of [false, true]) {
  t.test(`what would wave a model through is ${trusted ? 'allowed once it is trusted' : 'forbidden'}`, async (t) => {
    const tools = [
      'complete_task',
      'execute_workflow',
      'resume_execution',
      'fork_execution',
      'register_gate',
      'replace_gate',
      'delete_gate',
      'create_workflow',
    ]
    const service = await startService(t, { ...world.settings, mcp: { trusted, tools } })
    const client = await overHttp(t, service.url)
    const gateId = await service.addGate([says('tea')], { failureAction: 'escalate' })
    const frugal = await service.addWorkflow([ask('a', world.actor(), 'A')], { budget: { maxTokens: 10 } })
    const plain = await service.addWorkflow([value('a', 1)])
    await service.addWorkflow([value('a', 1, { gates: ['not-yet'] })])
    const gate = (id: string): Json => ({ definition: { id, version: freshId('v'), requirements: [says('anything')] } })
    const flow = (step: Json, more?: Json): Json => ({ definition: { id: freshId('flow'), steps: [step], ...more } })
    const risky: [string, Json][] = [
      ['complete_task', { taskId: (await service.run([approve('a')])).tasks[0]?.taskId, ...YES }],
      ['complete_task', { taskId: (await service.run([value('a', 1, { gates: [gateId] })])).tasks[0]?.taskId, ...YES }],
      ['execute_workflow', { workflowId: plain, executionOptions: { gateValidation: false } }],
      ['execute_workflow', { workflowId: frugal, executionOptions: { budget: { maxTokens: 11 } } }],
      ['resume_execution', { executionId: (await service.execute(frugal)).executionId, budget: { maxTokens: 11 } }],
      [
        'fork_execution',
        { executionId: (await service.execute(plain, { executionOptions: { gateValidation: false } })).executionId },
      ],
      ['fork_execution', { executionId: (await service.run([value('a', 1)])).executionId, results: { a: 2 } }],
      ['register_gate', gate(gateId)],
      ['register_gate', gate('not-yet')],
      ['replace_gate', { gateId, ...gate(gateId) }],
      ['delete_gate', { gateId }],
      ['create_workflow', flow(loopOver('all', [], call('', world.actor())))],
      ['create_workflow', flow(value('a', 1), { triggers: [{ id: 'daily', cron: '0 7 * * *' }] })],
      ['create_workflow', flow(stepOf('tool', 'a', { server: 'kit', tool: 'x' }))],
      ['create_workflow', flow(stepOf('prompt', 'a', { prompt: 'x' }), { defaults: { tools: ['kit'] } })],
      ['create_workflow', flow(ask('a', world.actor(), 'A', {}, { tools: [{ workflowId: plain }] }))],
    ]
    for (const [name, input] of risky)
      t.equal((await use(client, name, input)).structuredContent.error?.code, trusted ? undefined : 'FORBIDDEN', name)
    const own = gate('not')
    const harmless: [string, Json][] = [
      ['register_gate', own],
      ['register_gate', own],
      ['execute_workflow', { workflowId: frugal, executionOptions: { budget: { maxTokens: 9 } } }],
    ]
    for (const [name, input] of harmless) t.equal((await use(client, name, input)).isError, false, name)
  })
}
