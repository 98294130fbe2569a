// The rules of access reach undos and `finally`.
import t from 'tap'
import { use } from '../mcp/clients.js'
import { AUTH, holding, mcpWith, withKey } from '../support/access.js'
import { freshId, type Json } from '../support/api.js'
import { startService } from '../support/service.js'
import { approve, call, child, undoneAt, value } from '../support/steps.js'
import { startWorld } from '../support/world.js'

const world = await startWorld(t)
const mcp = { tools: ['create_workflow', 'cancel_execution'] }
const service = await startService(t, { ...world.settings, auth: AUTH, mcp })
const admin = holding(service)

t.test('to cancel without undos takes an editor, and of a model trust', async (t) => {
  const { executionId } = await admin.run([approve('ok')])
  const [runner, editor] = [await withKey(service, { role: 'runner' }), await withKey(service, { role: 'editor' })]
  t.equal((await runner.post(`/executions/${executionId}/cancel`, { undo: false })).status, 403)
  const refused = await use(await mcpWith(t, service, editor.key), 'cancel_execution', { executionId, undo: false })
  t.equal(refused.structuredContent.error?.code, 'FORBIDDEN')
  t.equal((await editor.steer(executionId, 'cancel', { undo: false })).status, 'cancelled')
})

t.test('a model may not put a call in an undo or in `finally`', async (t) => {
  const client = await mcpWith(t, service, (await withKey(service, { role: 'editor' })).key)
  const route = world.actor({})
  for (const parts of [
    { steps: [value('a', 1, { undo: undoneAt(route) })] },
    { steps: [value('a', 1)], finally: [call('b', route)] },
  ]) {
    const { structuredContent } = await use(client, 'create_workflow', {
      definition: { id: freshId('flow'), ...parts },
    })
    t.equal(structuredContent.error?.code, 'FORBIDDEN')
  }
})

t.test('a confined editor undoes and ends with only the workflows on its list', async (t) => {
  const [mine, other] = [await admin.addWorkflow([value('a', 1)]), await admin.addWorkflow([value('a', 1)])]
  const confined = await withKey(service, { role: 'editor', workflows: [mine, 'own'] })
  const statusOf = async (parts: Json): Promise<number> =>
    (await confined.send('PUT', '/workflows/own', { definition: { id: 'own', ...parts } })).status
  const undoing = (workflowId: string): Json => ({
    steps: [value('a', 1, { undo: { type: 'workflow', config: { workflowId } } })],
  })
  t.equal(await statusOf(undoing(other)), 403)
  t.equal(await statusOf({ steps: [value('a', 1)], finally: [child('b', other)] }), 403)
  t.equal(await statusOf(undoing(mine)), 201)
})
