// A long execution is replayed once, however it is read and by however many.
import { join } from 'node:path'
import Sqlite from 'better-sqlite3'
import t, { type Test } from 'tap'
import { LogStore } from '#src/executions/log-store.js'
import type { Execution, ExecutionSummary } from '#src/executions/schema.js'
import { dataOf, type Json, refusalOf } from '../support/api.js'
import { ManualClock } from '../support/clock.js'
import { startService } from '../support/service.js'
import { approve, ask, check, child, loopOver, says, stepOf, value, YES } from '../support/steps.js'
import { gateway, type Line, startWorld } from '../support/world.js'

const world = await startWorld(t)
const clock = new ManualClock()
const api = await startService(t, world.settings, { clock })
const MINIMAL = { prefer: 'return=minimal' }
const HOUR_MS = 3_600_000
const numbers = (length: number): number[] => Array.from({ length }, (_, index) => index)
const LOOP = loopOver('each', numbers(300), value('', '{{ item }}'))

/** Gives a function that tells how many whole logs have been read since it was last called. */
function countReplays(t: Test): () => number {
  const calls = t.capture(LogStore.prototype, 'read', Reflect.get(LogStore.prototype, 'read'))
  return () => calls().length
}

async function eventsOf(stream: AsyncIterable<{ envelope: { data: Json } }>): Promise<Json[]> {
  const events: Json[] = []
  for await (const { envelope } of stream) events.push(envelope.data)
  return events
}

t.test('reads share one replay, and lists one more, and they see what is committed later', async (t) => {
  const replays = countReplays(t)
  const { executionId, tasks } = await api.run([LOOP, approve('ok', { needs: ['each'] })])
  const path = `/executions/${executionId}`
  await Promise.all(['', '/graph', '/result', '/steps/each/result'].map((part) => api.get(path + part)))
  t.equal(replays(), 1)

  const pathsAt = async (list: string): Promise<unknown[]> => (await api.list(path + list)).map((row) => row.path)
  t.strictSame(await pathsAt('/items?per_page=2&page=150'), ['each/298', 'each/299'])
  t.strictSame(await pathsAt('/attempts?per_page=2&page=151'), ['each/299', 'ok'])
  const { pagination } = await api.get(`${path}/items?path=each&per_page=200`)
  t.equal((await pathsAt(`/items?path=each&cursor=${pagination?.next_cursor}`))[0], 'each/200')
  t.hasStrict(await api.list(`${path}/attempts?path=ok`), [{ endTime: null }])
  t.equal((await api.answer(tasks[0], YES)).status, 'completed')
  t.hasStrict(await api.list(`${path}/attempts?path=ok`), [{ answer: YES }])
  t.match(refusalOf(await api.tryAnswer(tasks[0], YES)), /^409/)
  t.equal(replays(), 1)
})

t.test('streams share one reading, and each gets every event with the text in its place', async (t) => {
  const answered = gateway<string>()
  const model = world.actor(() => answered.opened)
  const executionId = await api.start(await api.addWorkflow([LOOP, ask('a', model, 'Go', { needs: ['each'] })]))
  await model.visited()
  const replays = countReplays(t)
  const streams = numbers(8).map(() => api.stream(`/executions/${executionId}/events`))
  await Promise.all(streams.map((stream) => stream.next()))
  const held = api.rested(executionId)
  answered.open('one two three')
  const [events = [], ...others] = await Promise.all(streams.map(eventsOf))
  t.equal((await held).status, 'completed')
  t.equal(replays(), 1)
  t.strictSame(
    events.slice(-6).map(({ type, text }) => text ?? type),
    ['step.started', 'one ', 'two ', 'three', 'step.completed', 'execution.completed'],
  )
  t.strictSame(
    events.flatMap(({ sequence }) => sequence ?? []),
    numbers(events.length - 3).map((index) => index + 2),
  )
  for (const other of others) t.equal(JSON.stringify(other), JSON.stringify(events))
})

t.test('a stream that is not read loses text, and no event', async (t) => {
  const answered = gateway<Line>()
  const executionId = await api.start(
    await api.addWorkflow([
      ask(
        'a',
        world.actor(() => answered.opened),
        'Go',
      ),
    ]),
  )
  const stream = api.stream(`/executions/${executionId}/events`)
  await stream.next()
  const chunk = (choice: Json): string =>
    `data: ${JSON.stringify({ choices: [choice], usage: { prompt_tokens: 1 } })}\n\n`
  const pieces = 80_000
  answered.open({ wire: chunk({ delta: { content: 'word ' } }).repeat(pieces) + chunk({ finish_reason: 'stop' }) })
  await api.rested(executionId)
  const types = (await eventsOf(stream)).map(({ type }) => type)
  t.ok(types.length < pieces)
  t.strictSame(
    types.filter((type) => type !== 'step.delta'),
    ['step.started', 'step.completed', 'execution.completed'],
  )
})

t.test('a loop that starts over lists only its new items', async (t) => {
  const gateId = await api.addGate([says('z')], { failureAction: 'retry' })
  const { executionId, status } = await api.run([
    ask('words', world.actor('a b c', 'z'), 'Write.'),
    loopOver('each', '{{ steps.words.result | split: " " }}', value('', '{{ item }}')),
    stepOf('gate', 'judge', { gateId, repair: ['words'] }, { needs: ['each'] }),
  ])
  t.equal(status, 'completed')
  for (const query of ['', '?path=each'])
    t.strictSame(
      (await api.list(`/executions/${executionId}/items${query}`)).map(({ path }) => path),
      ['each/0'],
    )
})

t.test('a cached execution that another instance has erased is not found', async (t) => {
  const { executionId } = await api.run([LOOP])
  await api.list(`/executions/${executionId}/events`)
  const db = new Sqlite(join(api.folder, 'test.db'))
  db.prepare('delete from executions where id = ?').run(executionId)
  db.prepare('delete from execution_log where execution_id = ?').run(executionId)
  db.close()
  for (const part of ['/events', '']) t.match(refusalOf(await api.get(`/executions/${executionId}${part}`)), /^404/)
})

t.test('every call that returns an execution gives its summary alone to one who prefers that', async (t) => {
  const workflowId = await api.addWorkflow([approve('ok'), child('inner', await api.addWorkflow([approve('too')]))])
  async function short(method: string, path: string, body?: object): Promise<string> {
    const reply = await api.send<ExecutionSummary>(method, path, body, MINIMAL)
    t.strictSame(
      [reply.headers.get('preference-applied'), 'stepResults' in dataOf(reply)],
      ['return=minimal', false],
      path,
    )
    return reply.data.executionId
  }
  const id = await short('POST', `/workflows/${workflowId}/execute?wait=9000`, {})
  await short('POST', `/tasks/${(await api.peek(id)).tasks[0]?.taskId}/complete?wait=9000`, YES)
  await short('GET', `/executions/${id}.1`)
  const replays = countReplays(t)
  await short('GET', `/executions/${id}?wait=9000`)
  await short('GET', `/workflows/${workflowId}/executions/${id}`)
  for (const action of ['pause', 'signals/hello', 'resume', 'cancel'])
    await short('POST', `/executions/${id}/${action}`, action === 'resume' ? {} : undefined)
  t.equal(replays(), 0, "a root's summary is read without its log")
  await short('POST', `/executions/${id}/fork`, {})
  await short('POST', `/prompts/${await api.addPrompt({ template: 'Hello.' })}/execute`, {})
})

t.test('the header is read as RFC 7240 has it', async (t) => {
  const { executionId } = await api.run([value('a', 1)])
  for (const [prefer, isShort] of Object.entries({
    'respond-async, wait=10, RETURN = "minimal"; a="b,c"': true,
    'return=minimal, return=representation': true,
    'return=representation, return=minimal': false,
    'note="a, return=minimal, b"': false,
    'handling=lenient; return=minimal': false,
    'return=minimalist': false,
    '"=;,': false,
  })) {
    const { data, headers } = await api.get(`/executions/${executionId}`, { prefer })
    t.strictSame([!data.stepResults, headers.has('preference-applied')], [isShort, isShort], prefer)
  }
  t.notOk((await api.get('/executions', MINIMAL)).headers.has('preference-applied'))
})

t.test('an execution shows the revisions that it started with', async (t) => {
  const gateId = await api.addGate([says('tea')])
  const revise = (): Promise<unknown> =>
    api
      .send('PUT', `/gates/${gateId}`, { definition: { id: gateId, requirements: [says(`tea${clock.now()}`)] } })
      .then(dataOf)
  await revise()
  const promptId = await api.addPrompt({ template: 'Hello.' })
  const inner = await api.addWorkflow([
    stepOf('prompt', 'a', { promptId }),
    check('new', gateId),
    check('old', `${gateId}@1`),
  ])
  const { executionId, workflowId } = await api.run([child('inner', inner)])
  clock.advance(1)
  await revise()
  const none = { workflows: {}, prompts: { [promptId]: 1 }, gates: {}, envelopes: {}, schemas: {} }
  t.strictSame((await api.peek(executionId)).revisions, {
    ...none,
    workflows: { [workflowId]: 1, [inner]: 1 },
    gates: { [gateId]: 2 },
  })
  t.strictSame(dataOf(await api.post<Execution>(`/prompts/${promptId}/execute`, {})).revisions, none)
})

t.test('the estimate is never before the end of a timer, and an expiry is no timer', async (t) => {
  const nap = (id: string, hours: number): Json =>
    stepOf('wait', id, { duration: `{{ ${hours * HOUR_MS} }}` }, { needs: [] })
  const inner = await api.addWorkflow([nap('short', 2)])
  const workflowId = await api.addWorkflow([
    approve('ok', { needs: [] }, { expiresIn: 9 * HOUR_MS }),
    child('inner', inner, {}, { needs: [] }),
    nap('long', 5),
  ])
  const executionId = await api.start(workflowId)
  const [listed] = await api.list<ExecutionSummary>(`/workflows/${workflowId}/executions`)
  t.strictSame(
    [listed, await api.peek(executionId), await api.peek(`${executionId}.1`)].map(
      (each) => (Date.parse(each?.estimatedCompletion ?? '') - clock.now()) / HOUR_MS,
    ),
    [5, 5, 2],
  )
})
