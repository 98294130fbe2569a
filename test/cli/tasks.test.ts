import t from 'tap'
import { AUTH, holding, withKey } from '../support/access.js'
import { type Ending, runCommand } from '../support/process.js'
import { startService, writeFiles } from '../support/service.js'
import { agentOf, refund, startShop } from '../support/shop.js'
import { approve, ask, stepOf, value } from '../support/steps.js'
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

t.test('--result answers a prompt task, and corrects an escalated result', async (t) => {
  const responseSchema = 'ticket-assessment'
  const gates = [
    await api.addGate([{ type: 'custom', criteria: { expression: 'false' } }], { failureAction: 'escalate' }),
  ]
  const workflowId = await api.addWorkflow([
    stepOf('prompt', 'name', { model: 'caller', prompt: 'Name it.' }),
    stepOf('prompt', 'assess', { model: 'caller', prompt: 'Assess it.', responseSchema }),
    value('count', [1], { gates }),
    value('word', 'one', { gates }),
  ])
  const { executionId } = await api.execute(workflowId)
  const answer = (...words: string[]): Promise<Ending> => tasks('--workflow', workflowId, ...words)
  t.match(await Promise.all([answer('--approve'), answer('--result', ' '), tasks('--result', 'Kettle')]), [
    { status: 1, err: /kind "prompt"\. To answer: stepgate tasks task-.* --result TEXT/ },
    { status: 2, err: '--result is empty.' },
    { status: 2, err: /^--result needs a task's id/ },
  ])
  t.match(await answer('--result', '42'), { status: 0, err: /^Answered: / })

  t.match((await tasks((await api.peek(executionId)).tasks[0]?.taskId ?? '')).out, /Result must fit: .*"refund"/)
  const assessment = { category: 'billing', refund: 5, summary: 'Twice.' }
  const folder = writeFiles({ 'answer.txt': `\ufeff${JSON.stringify(assessment)}\r\n` })
  await answer('--result', `@${folder}/answer.txt`)
  t.match(await answer('--result', '[2]'), { status: 1, err: /kind "escalation".*--approve/ })
  await answer('--approve', '--result', '[2]')
  await answer('--approve', '--result', '2')
  t.strictSame(
    Object.values((await api.peek(executionId)).stepResults).map(({ result }) => result),
    ['42', assessment, [2], '2'],
  )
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
