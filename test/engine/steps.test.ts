import t from 'tap'
import { dataOf, type Json, refusalOf } from '../support/api.js'
import { startService } from '../support/service.js'
import { approve, ask, call, loopOver, endOf, resultsOf, statusesOf, stepOf, value } from '../support/steps.js'
import { SERVICE_TOKEN, silence, startWorld } from '../support/world.js'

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
