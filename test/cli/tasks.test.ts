import t from 'tap'
import { AUTH, holding, withKey } from '../support/access.js'
import { type Ending, runCommand } from '../support/process.js'
import { startService, writeFiles } from '../support/service.js'
import { agentOf, refund, startShop } from '../support/shop.js'
import { approve, ask, stepOf } from '../support/steps.js'
import { startWorld } from '../support/world.js'

const [world, shop] = [await startWorld(t), await startShop(t)]
const api = await startService(t, { ...world.settings, mcpServers: shop.mcpServers })
const tasks = (...words: string[]): Promise<Ending> => runCommand(['tasks', ...words, '--url', api.url])

t.test('it waits for a task, shows it, and approves its call with other arguments', async (t) => {
  const tools = [{ tool: 'till/refund', arguments: { customer: 'zoe' }, approval: { message: 'Pay\nit?' } }]
  const workflowId = await api.addWorkflow([ask('help', agentOf(world, [refund(120)]), 'Help.', {}, { tools })])
  const listing = tasks('--workflow', workflowId, '--wait')
  const taskId = (await api.execute(workflowId, { inputs: { text: 'It broke.' } })).tasks[0]?.taskId ?? ''
  t.match(await listing, { status: 0, out: new RegExp(`^${taskId}  \\S+Z  ${workflowId}  Pay it\\?\n$`) })

  const [shown, misfit] = await Promise.all([tasks(taskId), tasks(taskId, '--approve', '--arguments', '{}')])
  t.match(shown, {
    status: 0,
    out: /It broke\.[^]*Call: till\/refund {"amount":120,"customer":"zoe"}/,
    err: /--approve/,
  })
  t.match(misfit, { status: 1, err: /^\/arguments\/amount: / })
  t.match(await tasks(taskId, '--approve', '--arguments', '{"amount": 80}'), { status: 0, out: /"amount":80/ })

  const [again, closed] = await Promise.all([tasks(taskId, '--approve'), tasks(taskId)])
  t.match([again.status, closed.out], [1, /Closed: answered by /])
  t.strictSame(shop.refunds, [{ amount: 80, customer: 'zoe' }])
})

t.test('a filter answers a task only when no other matches', async (t) => {
  const workflowId = await api.addWorkflow([approve('ok')])
  const north = await api.execute(workflowId, { labels: { shop: 'north' } })
  const south = await api.execute(workflowId, { labels: { shop: 'south' } })
  t.match(await Promise.all([tasks('--approve'), tasks('--workflow', workflowId, '--approve')]), [
    { status: 2, err: /needs a task's id, or a filter/ },
    { status: 1, err: /^2 tasks match, so none was answered/ },
  ])
  t.match(await tasks('--label', 'shop:north', '--reject', '--comment', 'Too late.'), { status: 0, err: /^Rejected/ })
  t.match((await api.peek(north.executionId)).error, { kind: 'rejected', message: /Too late/ })
  t.equal((await api.peek(south.executionId)).status, 'waiting')
})

t.test('an approver needs no other role, and is told of a task that is for someone else', async (t) => {
  const admin = holding(await startService(t, { auth: AUTH }))
  const { key } = await withKey(admin, { name: 'ana', role: 'approver' })
  const asAna = (...words: string[]): Promise<Ending> =>
    runCommand(['tasks', ...words, '--url', admin.url], '', { STEPGATE_API_KEY: key })
  await admin.run([stepOf('approval', 'hers', { approvers: ['ana'] })])
  const [his] = (await admin.run([stepOf('approval', 'his', { approvers: ['ben'] })])).tasks
  t.match(await Promise.all([asAna('--mine', '--approve'), asAna(his?.taskId ?? '', '--approve')]), [
    { status: 0, err: /^Approved: .*hers/ },
    { status: 1, err: /Only "ben" may answer/ },
  ])
})

t.test('with no service running, it takes the execution on from its answer', async (t) => {
  const schema = { type: 'object', required: ['desk'] }
  const steps = [stepOf('approval', 'ok', { schema }), stepOf('wait', 'rest', { duration: 50 })]
  const folder = writeFiles({ 'flow.json': { id: 'flow', steps, result: '{{ steps.ok.result.data.desk }}' } })
  const environment = { STEPGATE_DATABASE: `${folder}/own.db` }
  t.equal((await runCommand(['run', `${folder}/flow.json`], '', environment)).status, 3)
  t.match(await runCommand(['tasks', '--mine', '--approve', '--data', '{"desk": "east"}'], '', environment), {
    status: 0,
    out: 'east\n',
  })
})
