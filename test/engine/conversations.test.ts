import t from 'tap'
import type { Conversation } from '#src/executions/conversations/schema.js'
import type { Execution } from '#src/executions/schema.js'
import { AUTH, holding, withKey } from '../support/access.js'
import { type Api, dataOf, type Json, refusalOf } from '../support/api.js'
import { forkWith } from '../support/forks.js'
import { startService, storedText } from '../support/service.js'
import { approve, ask, call, check, child, endOf, loopOver, NO, says, stepOf, YES } from '../support/steps.js'
import { type Actor, startWorld } from '../support/world.js'

const world = await startWorld(t)
const [narrow, wide] = [world.actor('Yes.'), world.actor({ status: 400 })]
const models = { [narrow.model]: { contextWindow: 300 }, [wide.model]: { contextWindow: 100_000 } }
const api = await startService(t, { ...world.settings, models })

const reply = (model: Actor, more?: Json, config?: Json): Json =>
  ask('reply', model, '{{ text }}', more, { conversation: '{{ who }}', ...config })
const say = (workflowId: string, text: string, who: unknown = 'ann', by: Api = api): Promise<Execution> =>
  by.execute(workflowId, { inputs: { who, text } })
const pathOf = (workflowId: string, key = 'ann'): string =>
  `/workflows/${workflowId}/conversations/${encodeURIComponent(key)}`
const textsOf = (messages: { content: string }[] = []): string[] => messages.map(({ content }) => content)
const keptBy = async (workflowId: string, key?: string): Promise<string[]> =>
  textsOf(dataOf(await api.get<Conversation>(pathOf(workflowId, key))).messages)
const sentTo = (model: Actor): string[] => textsOf(model.visits.at(-1)?.messages)

t.test('a step gets the latest turns that passed, between its system prompt and its own prompt', async (t) => {
  const model = world.actor('no', 'ok 1', 'ok 2', 'ok 3', 'ok 4')
  const gates = [await api.addGate([says('ok')], { failureAction: 'retry' })]
  const messages = [{ role: 'assistant', content: 'Example' }]
  const id = await api.addWorkflow([reply(model, { gates }, { system: 'Be kind.', messages, maxTurns: 2 })])
  for (const text of ['one', 'two', 'three']) await say(id, text)
  await api.restart()
  const { executionId, stepResults } = await say(id, 'four')
  t.strictSame(sentTo(model), ['Be kind.', 'two', 'ok 2', 'three', 'ok 3', 'Example', 'four'])
  t.equal(stepResults.reply?.conversation, 'ann')
  t.match(await api.list(`/executions/${executionId}/attempts`), [{ messages: { length: 7 } }])
  t.strictSame(dataOf(await api.get(`${pathOf(id)}?before=2`)), {
    messages: [
      { role: 'user', content: 'one' },
      { role: 'assistant', content: 'ok 1' },
    ],
  })
})

t.test('a key is any text or a number, and what would be shared or out of reach is refused', async (t) => {
  const id = await api.addWorkflow([reply(world.actor())])
  const keys = ['a/b?c#d%2F +', '顧客 😀', 'nul\u0000', '__proto__', '語'.repeat(1024), '7']
  for (const key of keys) await say(id, key, key === '7' ? 7 : key)
  for (const key of keys) t.strictSame(await keptBy(id, key), [key, key])
  const first = await api.get<Json[]>(`/workflows/${id}/conversations?per_page=4`)
  const rest = await api.list(`/workflows/${id}/conversations?cursor=${first.pagination?.next_cursor}`)
  t.strictSame(new Set([...first.data, ...rest].map(({ key }) => key)), new Set(keys))
  for (const key of [null, '', ' ', [], {}, false, '..', 'x'.repeat(1025)])
    t.match(endOf(await say(id, 'Hi', key)), /template_error at reply: .*`conversation`/)
  t.match(refusalOf(await api.get(pathOf('nobody'))), /^404/)
  t.match(refusalOf(await api.tryWorkflow([ask('a', narrow, 'Hi', {}, { maxTurns: 2 })])), /maxTurns/)
})

t.test('a long conversation is read in pages, and a step gets 20 turns of it', async (t) => {
  const model = world.actor()
  const items = Array.from({ length: 201 }, (_item, index) => String(index))
  const id = await api.addWorkflow([
    loopOver('each', '{{ items }}', ask('', model, '{{ item }}', {}, { conversation: 'ann' })),
  ])
  await api.execute(id, { inputs: { items } })
  const { messages, before } = dataOf(await api.get<Conversation>(pathOf(id)))
  const older = dataOf(await api.get<Conversation>(`${pathOf(id)}?before=${before}`))
  t.strictSame([messages.length, textsOf(older.messages), older.before], [400, ['0', '0'], undefined])
  await api.execute(id, { inputs: { items: ['last'] } })
  t.strictSame([sentTo(model).length, sentTo(model)[0]], [41, '181'])
})

t.test("whole turns are left out to fit each model's window", async (t) => {
  const id = await api.addWorkflow([reply(narrow, {}, { model: [wide.model, narrow.model], maxTokens: 40 })])
  const texts = ['a', 'b', 'c', 'd'].map((word) => `${word} `.repeat(70).trim())
  for (const text of texts) await say(id, text)
  t.equal(sentTo(wide).length, 7)
  t.strictSame(sentTo(narrow), [texts[1], 'Yes.', texts[2], 'Yes.', texts[3]])
})

t.test('only an execution that completes adds turns, with those of its items and children', async (t) => {
  const model = world.actor()
  const [kid, failing] = [
    await api.addWorkflow([reply(model)]),
    await api.addWorkflow([reply(model), stepOf('fail', 'no')]),
  ]
  const inputs = { who: 'ann', text: 'inside' }
  const id = await api.addWorkflow([
    loopOver('each', ['x', 'y'], ask('', model, '{{ item }}', {}, { conversation: 'ann' })),
    child('kid', kid, inputs),
    child('lost', failing, inputs, { onError: 'continue' }),
    reply(model),
    check('judge', await api.addGate([says('never')]), { onError: 'continue' }),
    approve('ok'),
  ])
  const refused = await api.answer((await say(id, 'turned down')).tasks[0], NO)
  t.strictSame([await keptBy(id), await keptBy(kid)], [[], []])
  for (const round of ['a fork adds what it copied', 'and a second fork does not add it again']) {
    await api.answer((await api.steer(refused.executionId, 'fork', {})).tasks[0], YES)
    const all = [await keptBy(id), await keptBy(kid), await keptBy(failing)]
    t.strictSame(all, [['x', 'x', 'y', 'y'], ['inside', 'inside'], []], round)
  }
})

t.test("a gate step's repair, or a person's correction, is the answer of the one turn", async (t) => {
  const repairing = await api.addGate([says('ok')], { failureAction: 'retry' })
  const repaired = await api.addWorkflow([reply(world.actor('no', 'ok')), check('judge', repairing)])
  await say(repaired, 'Hi')
  const gates = [await api.addGate([says('ok')], { failureAction: 'escalate' })]
  const corrected = await api.addWorkflow([reply(world.actor('no'), { gates })])
  await api.answer((await say(corrected, 'Hi')).tasks[0], { ...YES, result: 'mine' })
  t.strictSame(
    [await keptBy(repaired), await keptBy(corrected)],
    [
      ['Hi', 'ok'],
      ['Hi', 'mine'],
    ],
  )
})

t.test("a fork changes its source's turn, adds one only by running anew, and brings back none", async (t) => {
  const model = world.actor('draft', 'later', 'ok now', 'anew')
  const id = await api.addWorkflow([reply(model)])
  const source = await say(id, 'Hi')
  await say(id, 'More')
  const fork = (body: Json): Promise<Execution> => api.steer(source.executionId, 'fork', body)
  await fork({})
  t.strictSame(await keptBy(id), ['Hi', 'draft', 'More', 'later'])
  await fork({ results: { reply: 'edited' } })
  t.strictSame(await keptBy(id), ['Hi', 'edited', 'More', 'later'])
  await forkWith(api, source, {
    steps: [reply(model), check('judge', await api.addGate([says('ok')], { failureAction: 'retry' }))],
  })
  t.strictSame(await keptBy(id), ['Hi', 'ok now', 'More', 'later'])
  await fork({ fromStep: 'reply' })
  t.strictSame((await keptBy(id)).slice(4), ['Hi', 'anew'])
  t.strictSame(dataOf(await api.send('DELETE', pathOf(id))), { removed: 3 })
  for (const body of [{}, { results: { reply: 'edited' } }]) await fork(body)
  t.strictSame(await keptBy(id), [])
})

t.test("a fork's turn outlives its source, and an edit completes the turn of a step that failed", async (t) => {
  const answer = 'An answer that is too long to stay in its event.'
  const id = await api.addWorkflow([reply(world.actor(answer)), call('send', world.actor({ status: 400 }, {}))])
  const source = await say(id, 'Hi')
  await api.steer(source.executionId, 'fork', {})
  await api.send('DELETE', `/executions/${source.executionId}`)
  await api.restart()
  t.strictSame(await keptBy(id), ['Hi', answer])
  const gated = await api.addWorkflow([reply(world.actor('no'), { gates: [await api.addGate([says('ok')])] })])
  await api.steer((await say(gated, 'Hi')).executionId, 'fork', { results: { reply: 'mine' } })
  t.strictSame(await keptBy(gated), ['Hi', 'mine'])
})

t.test('erasing an execution takes its turn, and a later execution keeps what it was sent', async (t) => {
  const id = await api.addWorkflow([reply(world.actor())])
  const [first, second] = [await say(id, 'The first secret', 'secret-key'), await say(id, 'Two', 'secret-key')]
  await api.send('DELETE', `/executions/${first.executionId}`)
  t.strictSame(await keptBy(id, 'secret-key'), ['Two', 'Two'])
  t.match(await api.list(`/workflows/${id}/conversations`), [{ turns: 1 }])
  t.match(await api.list(`/executions/${second.executionId}/attempts`), [{ messages: [{ content: /first secret/ }] }])
  await api.send('DELETE', `/executions/${second.executionId}`)
  t.notMatch(storedText(api.folder), /first secret|secret-key/)
})

t.test('a confined key reaches its own conversations, and the audit log holds no key', async (t) => {
  const service = await startService(t, { ...world.settings, auth: AUTH })
  const admin = holding(service)
  const [id, other] = [await admin.addWorkflow([reply(world.actor())]), await admin.addWorkflow([reply(narrow)])]
  await say(id, 'Hi', 'ann-smith', admin)
  const confined = await withKey(service, { role: 'editor', workflows: [id] })
  const statuses = [
    await service.send('DELETE', pathOf(id, 'ann-smith')),
    await confined.get(pathOf(other, 'ann-smith')),
    await confined.get(`/workflows/${other}/conversations`),
    await confined.send('DELETE', `/workflows/${other}/cache`),
    await confined.send('DELETE', pathOf(id, 'ann-smith')),
  ].map(({ status }) => status)
  t.strictSame(statuses, [401, 403, 403, 403, 200])
  const audit = JSON.stringify(await admin.list('/audit'))
  t.match(audit, /forget_conversation.*conversations\/sha256:/)
  t.notMatch(audit, 'ann-smith')
})
