// What a bare id means once it has a release.
import t from 'tap'
import type { AuditEntry } from '#src/access/schema.js'
import { use } from '../mcp/clients.js'
import { ADMIN_KEY, AUTH, bearer, holding, mcpWith, withKey } from '../support/access.js'
import { dataOf, type Json, refusalOf } from '../support/api.js'
import { deliver, onDesk, STANDARD } from '../support/hooks.js'
import { runCommand } from '../support/process.js'
import { addSaying, Releasable, said, saying } from '../support/releases.js'
import { startService } from '../support/service.js'
import { child, says, stepOf } from '../support/steps.js'
import { addSuite, runSuite } from '../support/suites.js'
import { startWorld } from '../support/world.js'

const world = await startWorld(t)
const mcp = { trusted: true, tools: ['release_workflow', 'delete_workflow_release', 'release_suite_run'] }
const defaultModel = world.actor().model
const service = await startService(t, {
  ...world.settings,
  defaultModel,
  auth: AUTH,
  definitions: [],
  hooks: { desk: STANDARD },
  mcp,
})
const api = holding(service)
const [editor, runner] = [await withKey(service, { role: 'editor' }), await withKey(service, { role: 'runner' })]
const calling = (id: string, more?: Json): Json => ({ steps: [child('c', id)], result: '{{ previous }}', ...more })

t.test('storing changes nothing that runs, until the release ends', async (t) => {
  const flow = await addSaying(api, 'one', 'two')
  const [parent, eager] = [
    await new Releasable(api, 'workflows').revise(calling(flow.id)),
    await new Releasable(api, 'workflows').revise(calling(`${flow.id}@latest`)),
  ]
  const all = (): Promise<unknown[]> =>
    Promise.all([flow.id, parent.id, eager.id, `${flow.id}@latest`, `${flow.id}@2`].map((each) => said(api, each)))
  t.strictSame(await flow.report(), { id: flow.id, revision: 2, releasedAt: null, figures: [] })
  const before = await api.execute(flow.id)
  await flow.release({ revision: 1 })
  await flow.revise(saying('three'))
  t.strictSame(await all(), ['one', 'one', 'three', 'three', 'two'])
  t.hasStrict(dataOf(await api.get(flow.path)), { revision: 3, released: 1 })
  t.equal((await api.steer(before.executionId, 'fork', { useLatest: true })).finalResult, 'one')
  t.hasStrict(await flow.release({ revision: 3 }), { revision: 3, previous: 1 })
  await flow.release({ revision: 2 })
  dataOf(await flow.withdraw())
  t.strictSame(await all(), ['three', 'three', 'three', 'three', 'two'])
  t.notOk('released' in dataOf(await api.get(flow.path)))

  t.match(refusalOf(await flow.tryRelease({ revision: 4 })), /^404 .*newest revision is 3/)
  t.match(refusalOf(await flow.tryRelease({ revision: 1, canary: { revision: 1, share: 0.5 } })), /^400 .*canary/)
  t.match(refusalOf(await new Releasable(api, 'gates').withdraw()), /^404 /)
})

t.test('rendering and judging follow it, and what was never released takes an editor', async (t) => {
  const prompt = await new Releasable(api, 'prompts').revise({ template: 'one' }, { template: 'two' })
  const gate = await new Releasable(api, 'gates').revise(
    { requirements: [says('one')] },
    { requirements: [says('two')] },
  )
  const flow = await addSaying(api, 'one', 'two')
  const statuses = async (suffix: string): Promise<boolean[]> => {
    const context = { content: 'one' }
    const replies = await Promise.all([
      runner.post(`${flow.path}${suffix}/execute`, {}),
      runner.post(`${prompt.path}${suffix}/execute`, {}),
      runner.post(`${gate.path}${suffix}/evaluate`, { context }),
      runner.post(`${gate.path}${suffix}/hints`, { context }),
    ])
    return [...new Set(replies.map(({ status }) => status < 300))]
  }
  t.strictSame(await statuses('@2'), [true])
  for (const each of [prompt, gate, flow]) await each.release({ revision: 1 })
  t.match(dataOf(await runner.post(`${prompt.path}/render`, {})).messages, [{ content: 'one' }])
  t.hasStrict(await runner.evaluate(gate.id, 'one'), { passed: true, revision: 1 })
  t.strictSame([await statuses('@1'), await statuses('@2'), await statuses('@latest')], [[true], [false], [false]])
  const chat = async (path: string, model: string): Promise<number> => {
    const body = JSON.stringify({ model, messages: [{ role: 'user', content: 'one' }] })
    const headers = { ...bearer(runner.key), 'content-type': 'application/json' }
    return (await fetch(`${service.url}${path}/v1/chat/completions`, { method: 'POST', headers, body })).status
  }
  const dropIns = (revision: number): Promise<number[]> =>
    Promise.all([chat('', `${flow.id}@${revision}`), chat(`${gate.path}@${revision}`, defaultModel)])
  t.strictSame([...(await dropIns(1)), ...(await dropIns(2))], [200, 200, 403, 403])
  const { executionId } = await editor.execute(`${flow.id}@2`)
  t.match(refusalOf(await runner.post(`/executions/${executionId}/fork`, {})), /^403 .*unreleased revision 2.*"editor"/)
  const bulk = await runner.post('/executions/bulk', {
    action: 'fork',
    filter: { workflowId: flow.id, status: 'completed' },
  })
  t.match(JSON.stringify(dataOf(bulk)), /Its fork would use the unreleased revision 2/)
  for (const each of [prompt, gate, flow]) for (const revision of [2, 1]) await each.release({ revision })
  t.strictSame(await statuses('@2'), [true])
})

t.test('triggers, tools and MCP prompts follow it', async (t) => {
  const equipped = (name: string): Json =>
    saying(name, {
      tool: { name },
      triggers: [{ id: name, cron: '0 0 1 1 *' }, ...(name === 'first' ? [onDesk('in')] : [])],
    })
  const flow = await new Releasable(api, 'workflows').revise(equipped('first'))
  const prompt = await new Releasable(api, 'prompts').revise({
    template: '{{ n | plus: 1 }}',
    arguments: [{ name: 'n', type: 'number' }],
  })
  for (const each of [flow, prompt]) await each.release({ revision: 1 })
  await flow.revise(equipped('second'))
  await prompt.revise({ template: '{{ m }}', arguments: [{ name: 'm' }] })
  const client = await mcpWith(t, service, ADMIN_KEY)
  const seen = async (delivery: string): Promise<unknown[]> => [
    (await api.list(`/triggers?workflowId=${flow.id}`)).map(({ triggerId }) => triggerId),
    dataOf(await deliver(service, delivery, {})).executions.length,
    (await client.listTools()).tools.slice(mcp.tools.length).map(({ name }) => name),
  ]
  t.strictSame(await seen('a'), [['first', 'in'], 1, ['first']])
  t.equal((await use(client, 'first')).content[0]?.text, 'first')
  t.match(
    (await client.listPrompts()).prompts.find(({ name }) => name === prompt.id),
    { arguments: [{ name: 'n' }] },
  )
  t.match((await client.getPrompt({ name: prompt.id, arguments: { n: '1' } })).messages, [{ content: { text: '2' } }])
  const rival = new Releasable(api, 'workflows')
  await t.rejects(rival.revise(saying('rival', { tool: { name: 'first' } })), /already the tool/)

  await flow.release({ revision: 2 })
  t.strictSame(await seen('b'), [['second'], 0, ['second']])
  await rival.revise(saying('rival', { tool: { name: 'first' } }))
  t.match(refusalOf(await flow.tryRelease({ revision: 1 })), /^409 INVALID_OPERATION .*already the tool/)
})

t.test('deleting weighs what is live, and ends the release', async (t) => {
  const helper = await addSaying(api, 'help', 'more help')
  const flow = await new Releasable(api, 'workflows').revise(calling(helper.id), saying('alone'))
  for (const each of [flow, helper]) await each.release({ revision: 1 })
  t.match(refusalOf(await api.send('DELETE', `${helper.path}?ifUnused=true`)), new RegExp(`^409 .*"${flow.id}@1"`))
  await flow.release({ revision: 2 })
  dataOf(await api.send('DELETE', `${helper.path}?ifUnused=true`))
  t.match(refusalOf(await flow.tryRelease({ revision: 1 })), new RegExp(`^409 .*"${helper.id}" is not registered`))
  await helper.revise(saying('anew'))
  await flow.release({ revision: 1 })
  t.equal(await said(api, flow.id), 'anew')
})

t.test('a suite guards each release, and only an admin ends that', async (t) => {
  const inner = await addSaying(api, 'good')
  const outer = await new Releasable(api, 'workflows').revise(calling(inner.id))
  const judge = await new Releasable(api, 'gates').revise({ requirements: [says('good')] })
  const suiteId = await addSuite(api, { workflowId: outer.id, gates: [judge.id], cases: [{}] })
  const refusal = new RegExp(`^409 INVALID_OPERATION .*"${suiteId}"`)
  const isRefused = async (request: Json, why: string): Promise<boolean> =>
    t.match(refusalOf(await inner.tryRelease(request, editor)), refusal, why)
  await isRefused({ revision: 1, suiteId }, 'no run')
  await runSuite(api, suiteId, { variants: [{ name: 'other', model: world.actor().model }] })
  await isRefused({ revision: 1, suiteId }, 'a run with a model')
  await runSuite(api, suiteId)
  await inner.release({ revision: 1, suiteId })
  t.match(refusalOf(await (await addSaying(api, 'good')).tryRelease({ revision: 1, suiteId })), /would not use/)

  await inner.revise(saying('bad'))
  const variants = [{ name: 'live', revisions: 'released' }, { name: 'new' }]
  t.match(await runSuite(api, suiteId, { variants }), { passed: false, variants: [{ passRate: 1 }, { passRate: 0 }] })
  await isRefused({ revision: 2 }, 'a run that failed')
  await isRefused({ revision: 1, canary: { revision: 2, share: 0.1 } }, 'a canary')

  await inner.revise(saying('good too'))
  for (const [why, change] of Object.entries({
    'another definition has changed': () => outer.revise(calling(inner.id, { name: 'Outer' })),
    'the judge has changed': () => judge.revise({ requirements: [says('good'), says('too')] }),
    'the suite has changed': () => new Releasable(api, 'suites', suiteId).revise({ workflowId: outer.id, cases: [{}] }),
  })) {
    t.ok((await runSuite(api, suiteId)).passed)
    await change()
    await isRefused({ revision: 3 }, why)
  }
  await runSuite(api, suiteId)
  await inner.release({ revision: 1, canary: { revision: 3, share: 0.2 } })
  await outer.revise(calling(inner.id))
  await isRefused({ revision: 1, canary: { revision: 3, share: 0.3 } }, 'a canary that grows')
  await inner.release({ revision: 1, canary: { revision: 3, share: 0.1 } })
  await runSuite(api, suiteId)
  await inner.release({ revision: 3 })
  await outer.revise(calling(inner.id, { name: 'Again' }))
  t.hasStrict(dataOf(await inner.tryRelease({ revision: 1 }, editor)), { revision: 1, suiteId })

  const drops = [
    await inner.tryRelease({ revision: 1, suiteId: null }, editor),
    await inner.tryRelease({ revision: 1, suiteId: 'easy' }, editor),
    await inner.withdraw(editor),
    await editor.send('DELETE', inner.path),
  ]
  for (const reply of drops) t.match(refusalOf(reply), /^403 INSUFFICIENT_PERMISSIONS .*"admin"/)
  t.equal((await inner.release({ revision: 2, suiteId: null })).suiteId, undefined)
})

t.test('a run releases what changed together, all or none', async (t) => {
  const { model } = world.actor()
  const prompt = await new Releasable(api, 'prompts').revise({ template: 'old', model })
  const pinned = await addSaying(api, 'one', 'two')
  const steps = [child('c', `${pinned.id}@1`), stepOf('prompt', 'p', { promptId: prompt.id })]
  const flow = await new Releasable(api, 'workflows').revise({ steps, result: '{{ steps.p.result }}' })
  const ofPrompt = await addSuite(api, { promptId: prompt.id, cases: [{}] })
  const ofFlow = await addSuite(api, { workflowId: flow.id, cases: [{ expect: "result == 'new!'" }] })
  await runSuite(api, ofPrompt)
  await prompt.release({ revision: 1, suiteId: ofPrompt })
  await flow.release({ revision: 1 })
  const releasing = async (request?: Json) =>
    editor.post(`/suite-runs/${(await runSuite(api, ofFlow, request)).runId}/release`)
  t.match(refusalOf(await releasing()), /^409 .*has not passed/)

  await prompt.revise({ template: 'new', model })
  await flow.revise({ steps, result: '{{ steps.p.result }}!' })
  t.match(refusalOf(await releasing({ variants: [{ name: 'other', model }] })), /^409 .*with the model/)
  t.match(refusalOf(await releasing()), new RegExp(`^409 .*"${ofPrompt}"`))
  t.equal(await said(api, flow.id), 'old')
  await runSuite(api, ofPrompt)
  t.strictSame(dataOf(await releasing()).released, [
    { kind: 'workflow', id: flow.id, revision: 2, changed: true },
    { kind: 'prompt', id: prompt.id, revision: 2, changed: true },
  ])
  t.strictSame(
    [await said(api, flow.id), await said(api, pinned.id), (await prompt.report()).suiteId],
    ['new!', 'two', ofPrompt],
  )
  t.match(
    await api.list<AuditEntry>('/audit').then((all) => all.find(({ operation }) => operation === 'release_suite_run')),
    {
      detail: `workflow ${flow.id}@2, prompt ${prompt.id}@2`,
    },
  )
  t.match(refusalOf(await api.post('/suite-runs/none/release')), /^404 /)
})

t.test('a confined key releases only its own, and a trusted model nothing', async (t) => {
  const [mine, other] = [await addSaying(api, 'mine'), await addSaying(api, 'other')]
  const confined = await withKey(service, { role: 'editor', workflows: [mine.id] })
  const suite = await new Releasable(api, 'suites').revise({ workflowId: other.id, cases: [{}] })
  const { runId } = await runSuite(api, suite.id)
  await suite.release({ revision: 1 })
  await suite.revise({ workflowId: mine.id, cases: [{}] })
  const replies = [
    await other.tryRelease({ revision: 1 }, confined),
    await mine.tryRelease({ revision: 1, suiteId: suite.id }, confined),
    await confined.post(`${suite.path}/run`, {}),
    await confined.post(`/suite-runs/${runId}/release`),
    await mine.tryRelease({ revision: 1 }, confined),
  ]
  t.strictSame([replies.map(({ status }) => status), await confined.list('/suites')], [[403, 403, 403, 403, 200], []])
  t.match((await api.list('/audit'))[0], {
    operation: 'release_workflow',
    target: `${mine.path}/release`,
    detail: 'revision 1',
  })

  const client = await mcpWith(t, service, ADMIN_KEY)
  const inputs = [{ workflowId: mine.id, revision: 1 }, { workflowId: mine.id }, { runId }]
  for (const [index, name] of mcp.tools.entries())
    t.equal((await use(client, name, inputs[index])).structuredContent.error?.code, 'FORBIDDEN', name)
})

t.test('the command', async (t) => {
  const { id } = await addSaying(api, 'one', 'two')
  const suiteId = await addSuite(api, { workflowId: id, cases: [{}] })
  const { runId } = await runSuite(api, suiteId)
  const release = (words: string) =>
    runCommand(['release', ...words.split(' '), '--url', service.url], '', { STEPGATE_API_KEY: ADMIN_KEY })
  t.match(await release(`workflows/${id}@1 --canary 2 --share 0.25`), {
    status: 0,
    out: /revision 1 is live\n.*revision 2, for 25%/,
  })
  t.match(await release(`--run ${runId}`), { status: 0, out: /revision 2 is now live/ })
  t.match(await release(`workflows/${id}@latest --suite ${suiteId}`), { status: 0, out: /must pass the suite/ })
  t.match(await release(`workflows/${id} --newest`), { status: 0, out: /revision 2 is live, as the newest/ })
  t.match(await release(`${id}@1`), { status: 2, err: /as in prompts\/classify@2/ })
})

t.test('the command starts a canary and rolls back with no revision numbers', async (t) => {
  const flow = await addSaying(api, 'one', 'two', 'three', 'four')
  const release = (...words: string[]) =>
    runCommand(['release', `workflows/${flow.id}`, ...words, '--url', service.url], '', { STEPGATE_API_KEY: ADMIN_KEY })
  t.match(await release('--canary', 'latest', '--share', '0.1'), { status: 1, err: /Revision 4 is live already/ })
  await flow.release({ revision: 1 })
  await flow.release({ revision: 3 })
  t.match(await release('--canary', 'latest', '--share', '0.1'), { out: /revision 3 is live\n.*revision 4, for 10%/ })
  t.match(await release('--roll-back'), { status: 0, out: /revision 3 is live\n$/ })
  t.match(await release('--roll-back'), { status: 0, out: /revision 1 is live\n$/ })
  t.match(await release('--roll-back'), { status: 1, err: /no canary, and no revision before 1/ })
  t.match(await release('--roll-back', '--newest'), { status: 2 })
})
