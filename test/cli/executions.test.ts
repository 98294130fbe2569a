import t from 'tap'
import { dataOf } from '../support/api.js'
import { type Ending, runCommand } from '../support/process.js'
import { FAIL, idsFound } from '../support/search-cases.js'
import { startService } from '../support/service.js'
import { approve, call } from '../support/steps.js'
import { startWorld } from '../support/world.js'

const api = await startService(t)
const executions = (...words: string[]): Promise<Ending> => runCommand(['executions', ...words, '--url', api.url])
const workflowId = await api.addWorkflow([FAIL])
const { executionId } = await api.execute(workflowId, { inputs: { note: 'Order 4711' }, labels: { shop: 'north' } })
await api.execute(workflowId)

t.test('it lists and searches', async (t) => {
  const [found, limited, wrong] = await Promise.all([
    executions('order 47', '--since', '24h', '--workflow', workflowId, '--no-forked'),
    executions('--limit', '1', '--json'),
    executions('--until', 'soon'),
  ])
  t.match(found, {
    status: 0,
    out: new RegExp(`^${executionId}  \\S+Z  ${workflowId}  failed at ${String(FAIL.id)} \\(\\w+\\)  shop:north\n$`),
  })
  t.hasStrict(JSON.parse(limited.out), { pagination: { per_page: 1, total: 2 } })
  t.match(wrong, { status: 1, err: /^--until: .*a date or a time/ })
})

t.test('an action needs a filter, and --yes where nobody can be asked', async (t) => {
  const [unfiltered, unasked] = await Promise.all([
    executions('--erase', '--yes'),
    executions('--status', 'failed', '--fork'),
  ])
  t.match(unfiltered, { status: 2, err: /--erase needs a filter/ })
  t.match(await executions('--forked', 'false', '--erase', '--yes'), { status: 2, err: /--no-forked/ })
  t.match(unasked, { status: 2, err: /would fork 2 executions.*--yes/ })
  t.match(await executions('--label', 'shop:north', '--fork', '--yes'), {
    status: 0,
    out: '1 matched, 1 forked, 0 skipped.\n',
  })
  t.strictSame(await idsFound(api, { forked: 'true' }), [executionId])
})

t.test('the status that it prints for a queued execution is one that it can filter by', async (t) => {
  const single = await api.addWorkflow([approve('ok')], { concurrency: { limit: 1 } })
  const first = await api.execute(single)
  const second = dataOf(await api.post<{ executionId: string }>(`/workflows/${single}/execute`, {})).executionId
  t.match((await executions('--status', 'queued')).out, new RegExp(`^${second}  \\S+Z  ${single}  queued\n$`))
  t.strictSame(await idsFound(api, { workflowId: single, queued: 'false' }), [first.executionId])
  t.equal((await executions('--status', 'queued', '--cancel', '--yes')).out, '1 matched, 1 cancelled, 0 skipped.\n')
  t.strictSame(await idsFound(api, { queued: 'true' }), [])
})

t.test('`run --label` gives the labels that it filters by', async (t) => {
  const run = (...words: string[]): Promise<Ending> => runCommand(['run', workflowId, ...words, '--url', api.url])
  const [wrong] = await Promise.all([run('--label', 'shop=east'), run('--label', 'shop:east', '--label', 'at:9:30')])
  t.match(wrong, { status: 2, err: '--label takes name:value, not "shop=east".' })
  t.match((await executions('--label', 'shop:east')).out, /^exec-.*  shop:east at:9:30\n$/)
})

t.test('--wait follows the forks in its own process, through a queue, and says how they ended', async (t) => {
  const world = await startWorld(t)
  const [down, up] = [{ status: 400 }, {}]
  const desk = world.actor(down, down, down, up, down, up)
  const stopped = await startService(t, world.settings)
  const steps = [call('send', desk), approve('ok', { when: 'asks' })]
  const sending = await stopped.addWorkflow(steps, { concurrency: { limit: 1 } })
  for (const asks of [false, true, false]) await stopped.execute(sending, { inputs: { asks } })
  await stopped.stop()
  const rerun = (): Promise<Ending> =>
    runCommand(['executions', '--status', 'failed', '--fork', '--wait', '--yes', '-c', stopped.configPath])
  t.match(await rerun(), {
    status: 1,
    out: '3 matched, 3 forked, 0 skipped.\n2 completed, 1 failed.\n',
    err: /^exec-\w+ failed \(bad_request\): .*400.*\n$/m,
  })
  t.match(await rerun(), { status: 3, out: '4 matched, 1 forked, 3 skipped.\n0 completed, 1 waiting.\n' })
  t.equal(desk.visits.length, 7)
  t.match(await executions('--wait'), { status: 2, err: '--wait goes with --fork.' })
})

t.test('--wait does not wait for a fork that is queued behind one which needs a person', async (t) => {
  const world = await startWorld(t)
  const own = await startService(t, world.settings)
  const steps = [call('send', world.actor({ status: 400 }, { status: 400 }, {})), approve('ok')]
  const sending = await own.addWorkflow(steps, { concurrency: { limit: 1 } })
  for (const turn of [1, 2]) await own.execute(sending, { inputs: { turn } })
  t.match(await runCommand(['executions', '--status', 'failed', '--fork', '--wait', '--yes', '--url', own.url]), {
    status: 3,
    out: /0 completed, 1 waiting, 1 queued/,
  })
})

t.test('--erase says that what is under way is still there', async (t) => {
  await api.execute(await api.addWorkflow([approve('ok')]), { labels: { shop: 'north' } })
  t.match(await executions('--label', 'shop:north', '--erase', '--yes'), {
    status: 0,
    out: '3 matched, 2 erased, 1 skipped.\n',
    err: /^Not erased: 1 execution still under way/,
  })
})
