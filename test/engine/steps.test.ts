import t from 'tap'
import { dataOf, type Json, refusalOf } from '../support/api.js'
import { startService } from '../support/service.js'
import {
  approve,
  ask,
  call,
  child,
  loopOver,
  endOf,
  NO,
  resultsOf,
  statusesOf,
  stepOf,
  value,
  YES,
} from '../support/steps.js'
import { gateway, SERVICE_TOKEN, silence, startWorld } from '../support/world.js'

const world = await startWorld(t)
const api = await startService(t, world.settings)

t.test('variables: inputs, then outputs, then loops, then the step’s own', async (t) => {
  const echo = world.actor()
  const steps = [
    value('a', '{{ x }}', { output: 'y' }),
    ask('b', echo, '{{ x }} {{ y }} {{ z }} {{ inputs.y }}', { when: "z == 'own'" }, { inputs: { z: 'own' } }),
    loopOver('c', ['item'], value('', ['{{ y }}', '{{ index }}', '{{ previous }}']), { as: 'y' }),
    value('d', {
      id: '{{ execution.id }}',
      status: '{{ steps.a.status }}',
      error: '{{ steps.a.error }}',
      all: '{{ input_data }}',
    }),
  ]
  const inputs = { x: 1, y: 'input', z: 'input' }
  const execution = await api.run(steps, inputs)
  t.strictSame(resultsOf(execution), {
    a: 1,
    b: '1 1 own input',
    c: [['item', 0, '1 1 own input']],
    d: { id: execution.executionId, status: 'completed', error: null, all: inputs },
  })
})

t.test('previous looks through checks and skips, and counts each step once', async (t) => {
  const steps = [
    value('first', '{{ previous }}'),
    value('other', { n: 1 }, { needs: [] }),
    stepOf('wait', 'nap', { duration: 0 }, { needs: ['first'] }),
    value('skipped', 'x', { needs: ['first'], when: 'false' }),
    value('joined', '{{ previous }}', { needs: ['nap', 'first', 'skipped', 'other'] }),
    value('through', ['{{ previous }}', '{{ steps.skipped.result.deep.path }}'], {
      needs: ['skipped'],
      join: 'settled',
    }),
  ]
  t.strictSame((await api.run(steps, { content: 'given' })).finalResult, {
    joined: 'given\n\n{"n":1}',
    through: ['given', null],
  })
  t.match(endOf(await api.run(steps)), /template_error at first: `previous` is not defined/)
})

t.test('joins decide what a skip skips, and branches may share an output', async (t) => {
  const execution = await api.run([
    value('yes', 'taken', { output: 'answer' }),
    value('no', 'not taken', { needs: [], when: 'false', output: 'answer' }),
    value('after-no', 1, { needs: ['no'], when: 'undefined_variable' }),
    value('any', '{{ answer }}', { needs: ['yes', 'no'] }),
    value('all', 1, { needs: ['yes', 'no'], join: 'all' }),
    value('script', 1),
  ])
  t.strictSame(statusesOf(execution), {
    yes: 'completed',
    no: 'skipped',
    'after-no': 'skipped',
    any: 'completed',
    all: 'skipped',
    script: 'completed',
  })
  t.hasStrict(execution, {
    progress: { completedSteps: 6, percentage: 100 },
    stepResults: { any: { result: 'taken' } },
  })
})

t.test('a step starts as soon as its own dependencies settle, and a failure aborts what is in flight', async (t) => {
  const slow = world.actor(silence)
  const failing = world.actor(() => slow.visited().then(() => ({ status: 400 })))
  const execution = await api.run([
    ask('slow', slow, 'S'),
    approve('open', { needs: [] }),
    value('quick', 1, { needs: [] }),
    ask('next', failing, 'N'),
    value('never', 1),
  ])
  t.match(endOf(execution), /^failed bad_request at next/)
  t.strictSame(statusesOf(execution), {
    slow: 'cancelled',
    open: 'cancelled',
    quick: 'completed',
    next: 'failed',
    never: 'cancelled',
  })
  t.strictSame([execution.tasks, await api.list(`/tasks?executionId=${execution.executionId}`)], [[], []])
  await slow.visits[0]?.closed
})

t.test('inputs are checked and defaulted, defaults apply, and a runtime can be required', async (t) => {
  const echo = world.actor()
  const more = {
    inputSchema: { type: 'object', required: ['topic'], properties: { tone: { default: 'dry' } } },
    defaults: { model: echo.model, system: 'Be {{ tone }}.', temperature: 0.5 },
    metadata: { runtime: ['desktop'] },
  }
  const workflowId = await api.addWorkflow([stepOf('prompt', 'a', { prompt: '{{ topic }}', temperature: 0 })], more)
  const execute = (body: Json, headers?: Record<string, string>) =>
    api.post(`/workflows/${workflowId}/execute?wait=9000`, body, headers)
  t.match(refusalOf(await execute({ inputs: { topic: 'x' } })), /^403 FORBIDDEN .*"desktop"/)
  t.match(refusalOf(await execute({}, { 'x-runtime': 'desktop' })), /^400 .*\/inputs\/topic/)
  t.hasStrict(await execute({ inputs: { topic: 'tides' } }, { 'x-runtime': 'desktop' }), {
    status: 200,
    data: { inputs: { topic: 'tides', tone: 'dry' } },
  })
  t.hasStrict(echo.visits[0]?.body, { temperature: 0, messages: [{ content: 'Be dry.' }, { content: 'tides' }] })
})

t.test("a step's model is its own, else its prompt's, else the execution's", async (t) => {
  const [own, prompts, executions] = [world.actor('own'), world.actor('prompt'), world.actor('execution')]
  const promptId = await api.addPrompt({ template: 'Hi', model: prompts.model })
  const steps = [
    stepOf('prompt', 'a', { promptId, model: own.model }),
    stepOf('prompt', 'b', { promptId }),
    stepOf('prompt', 'c', { prompt: 'Hi' }),
  ]
  t.strictSame(
    resultsOf(await api.execute(await api.addWorkflow(steps), { executionOptions: { model: executions.model } })),
    { a: 'own', b: 'prompt', c: 'execution' },
  )
})

t.test('history sends the ancestors as earlier turns, and no sibling', async (t) => {
  const model = world.actor((visit) => `re: ${visit.asked}`)
  await api.run([
    ask('a', model, 'One', {}, { system: 'Old' }),
    ask('aside', model, 'Aside', { needs: [] }),
    value('v', 1, { needs: ['a'] }),
    ask('b', model, 'Two', {}, { history: true, system: 'New' }),
  ])
  t.strictSame(
    model.visits.find((visit) => visit.asked === 'Two')?.messages.map(({ role, content }) => `${role} ${content}`),
    ['system New', 'user One', 'assistant re: One', 'user Two'],
  )
})

t.test('an http step encodes what it is given, and shows the reply without cookies or secrets', async (t) => {
  const route = world.actor({
    status: 404,
    headers: { 'set-cookie': 'a=1', 'x-trace': 't' },
    json: { echo: SERVICE_TOKEN },
  })
  const config = {
    path: `${route.path}/{{ name }}`,
    query: { tag: ['a b', '{{ name }}'], none: null },
    body: { n: '{{ n }}' },
    acceptStatus: [404],
    idempotencyKey: 'order-{{ name }}',
  }
  const workflowId = await api.addWorkflow([call('get', route, {}, config), value('seen', '{{ steps.get.response }}')])
  const results = resultsOf(await api.execute(workflowId, { inputs: { name: '../é?', n: 2 } }))
  t.hasStrict(results, {
    get: { echo: '[redacted]' },
    seen: { status: 404, headers: { 'x-trace': 't', 'set-cookie': undefined } },
  })
  t.hasStrict(route.visits[0], {
    url: `/shop${route.path}/..%2F%C3%A9%3F?tag=a%20b&tag=..%2F%C3%A9%3F`,
    body: { n: 2 },
    headers: { authorization: `Bearer ${SERVICE_TOKEN}`, 'idempotency-key': 'order-../%C3%A9?' },
  })
  for (const name of ['', '.', '..', null])
    t.match(endOf(await api.execute(workflowId, { inputs: { name, n: 1 } })), /^failed template_error/)
  t.match(
    endOf(await api.run([call('a', world.actor({ status: 302, headers: { location: route.path } }))])),
    /^failed bad_request .*302/,
  )
  t.equal(route.visits.length, 1)
})

t.test('an idempotency key is the same on each attempt, and differs between calls', async (t) => {
  const route = world.actor({ status: 503 }, { json: {} })
  const workflowId = await api.addWorkflow([
    call('a', route),
    loopOver('b', [1, 2], call('', route)),
    stepOf('repeat', 'c', { step: call('', route), until: 'index == 1' }),
  ])
  await api.execute(workflowId)
  await api.execute(workflowId)
  const keys = route.visits.map(({ headers }) => headers['idempotency-key'])
  t.strictSame([keys.length, new Set(keys).size, keys[0]], [11, 10, keys[1]])
})

t.test('a loop keeps its order and its concurrency, and tolerates what it is told to', async (t) => {
  const first = gateway<string>()
  const model = world.actor(({ asked }) =>
    asked === 'a' ? first.opened : asked === 'b' ? { status: 400 } : asked === 'c' ? 'C' : (first.open('A'), 'D'),
  )
  const execution = await api.run([
    loopOver('loop', ['a', 'b', 'c', 'd'], ask('', model, '{{ item }}'), { concurrency: 2, maxFailures: 1 }),
    value('errors', '{{ steps.loop.errors }}'),
  ])
  t.hasStrict(resultsOf(execution), { loop: ['A', null, 'C', 'D'], errors: [{ index: 1, kind: 'bad_request' }] })
  t.strictSame(model.asked.slice(2), ['c', 'd'], 'one at a time beside the item that is held')

  const loop = await api.addWorkflow([
    loopOver('loop', '{{ items }}', value('', '{{ 6 | divided_by: item }}', { when: 'item != 1' })),
  ])
  const over = async (items: unknown): Promise<unknown> =>
    api.execute(loop, { inputs: { items } }).then((ended) => (ended.error ? endOf(ended) : resultsOf(ended).loop))
  t.strictSame([await over([]), await over(null), await over([1, 2])], [[], [], [null, 3]])
  t.match(await over('text'), /template_error .*must be a list/)
  t.match(await over([2, 0]), /template_error at loop: Item 1 failed/)
})

t.test('repeat sees its last result, and is bounded', async (t) => {
  const counting = (until: string): Json =>
    stepOf('repeat', 'r', { step: value('', '{{ last | default: 10 | plus: index }}'), until, maxIterations: 4 })
  t.strictSame(resultsOf(await api.run([counting('result > 12')])), { r: 13 })
  t.match(endOf(await api.run([counting('false')])), /limit_exceeded .*4 rounds/)
})

t.test('loops and children nest, and their tasks show on the root', async (t) => {
  const inner = await api.addWorkflow(
    [approve('ok', {}, { message: 'Send {{ word }}?' }), value('out', '{{ word | upcase }}')],
    { result: '{{ previous }}', inputSchema: { required: ['word'] } },
  )
  const waiting = await api.run([
    loopOver('rows', [['a', 'b'], ['c']], loopOver('', '{{ row }}', child('', inner, { word: '{{ item }}' })), {
      as: 'row',
    }),
  ])
  t.hasStrict(waiting, { status: 'waiting', stepResults: { rows: { status: 'waiting' } } })
  t.strictSame(
    waiting.tasks.map(({ path, message, executionId }) => `${path} ${message} ${executionId}`).sort(),
    ['rows/0/0/ok Send a?', 'rows/0/1/ok Send b?', 'rows/1/0/ok Send c?'].map(
      (task) => `${task} ${waiting.executionId}`,
    ),
  )
  for (const task of waiting.tasks) await api.answer(task, YES)
  t.strictSame((await api.rested(waiting.executionId)).finalResult, { rows: [['A', 'B'], ['C']] })
  t.match(endOf(await api.run([child('sub', inner)])), /validation_error .*"word" is required/)
})

t.test('a child is an execution of its own, whose failure onError may excuse, but not its rejection', async (t) => {
  const broken = await api.addWorkflow([value('oops', '{{ missing }}')])
  const excused = await api.run([
    child('sub', broken, {}, { onError: 'continue' }),
    value('why', '{{ steps.sub.error.kind }}'),
  ])
  t.strictSame(resultsOf(excused), { sub: null, why: 'child_failed' })
  const childId = excused.stepResults.sub?.executionId ?? ''
  t.hasStrict(await api.peek(childId), {
    workflowId: broken,
    status: 'failed',
    parentExecutionId: excused.executionId,
    error: { stepId: 'oops' },
  })
  t.match(refusalOf(await api.post(`/executions/${childId}/cancel`)), /^409 INVALID_OPERATION .*is a child/)

  const asking = await api.run([
    child('sub', await api.addWorkflow([approve('ok')]), {}, { onError: 'continue' }),
    value('pay', 1),
  ])
  t.match(endOf(await api.answer(asking.tasks[0], NO)), /^failed child_failed at sub: .*rejected/)
})

t.test('a signal goes to one step, whether it comes early or late, and to a root or its child', async (t) => {
  const listening = await api.addWorkflow([stepOf('signal', 'late', { name: 'paid {{ n }}' })], {
    result: '{{ previous }}',
  })
  const { executionId, tasks } = await api.run([
    approve('hold'),
    stepOf('signal', 'early'),
    child('sub', listening, { n: 1 }),
  ])
  await api.steer(executionId, 'signals/early', [1])
  const waiting = await api.answer(tasks[0], YES)
  t.strictSame(statusesOf(waiting), { hold: 'completed', early: 'completed', sub: 'waiting' })
  const ended = await api.steer(waiting.stepResults.sub?.executionId ?? '', 'signals/paid%201', { amount: 5 })
  t.hasStrict(ended, {
    executionId,
    status: 'completed',
    stepResults: { early: { result: [1] }, sub: { result: { amount: 5 } } },
  })
  t.match(refusalOf(await api.post(`/executions/${executionId}/signals/early`)), /^409 INVALID_OPERATION/)
})

t.test('a signal sent to one child is not taken by the child beside it, early or late', async (t) => {
  const order = await api.addWorkflow([stepOf('signal', 'paid'), stepOf('signal', 'sent')], {
    result: ['{{ steps.paid.result }}', '{{ steps.sent.result }}'],
  })
  const { executionId } = await api.run([loopOver('orders', [1, 2], child('', order)), stepOf('signal', 'closed')])
  const [first, second] = [`${executionId}.1`, `${executionId}.2`]
  await api.steer(first, 'signals/closed', 'for the root')
  await api.steer(first, 'signals/sent', 'sent 1')
  await api.steer(second, 'signals/paid', 'paid 2')
  await api.steer(second, 'signals/sent', 'sent 2')
  t.strictSame(resultsOf(await api.steer(first, 'signals/paid', 'paid 1')), {
    orders: [
      ['paid 1', 'sent 1'],
      ['paid 2', 'sent 2'],
    ],
    closed: 'for the root',
  })
})

t.test('a final result is checked against the response schema', async (t) => {
  dataOf(
    await api.post('/templates', {
      schema: { id: 'titled', fields: [{ name: 'title', type: 'string', required: true }] },
    }),
  )
  const workflowId = await api.addWorkflow([value('title', '{{ x }}')], { responseSchema: 'titled' })
  t.hasStrict(await api.execute(workflowId, { inputs: { x: 'Tides' } }), {
    finalResult: { title: 'Tides' },
    templateResponse: { placeholders: { TITLE: 'Tides' } },
  })
  t.match(await api.execute(workflowId, { inputs: { x: 1 } }), {
    finalResult: null,
    error: { kind: 'validation_error', message: /\/title: Must be text/ },
  })
})
