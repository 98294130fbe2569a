// Who may call what, what bounds a call, and what is refused before anything starts.
import { readFileSync } from 'node:fs'
import t from 'tap'
import { parse } from 'yaml'
import { packagePath } from '#src/kernel/package.js'
import { ADMIN_KEY, AUTH, bearer, examplePath, holding, withKey } from '../support/access.js'
import type { Json } from '../support/api.js'
import { ChatClient, errorOf } from '../support/drop-in.js'
import { startService } from '../support/service.js'
import { approve, ask, value } from '../support/steps.js'
import { silence, startWorld } from '../support/world.js'

const world = await startWorld(t)
const [usual, listed, dear] = [world.actor('Usual.'), world.actor('Listed.'), world.actor('Dear.')]
const service = await startService(t, {
  ...world.settings,
  auth: AUTH,
  defaultModel: usual.model,
  models: { [dear.model]: { contextWindow: 9000 } },
  dropIn: { models: [listed.model], budget: { maxTokens: 5000 } },
  breaker: { failures: 1 },
})
const admin = holding(service)
const GATE = 'no-leaked-secrets'
const [gated, flows] = [
  new ChatClient(service, GATE, bearer(ADMIN_KEY)),
  new ChatClient(service, undefined, bearer(ADMIN_KEY)),
]
const keyFor = async (grant: Json): Promise<Record<string, string>> => bearer((await withKey(service, grant)).key)

t.test('a runner names the default model and the listed ones, and an editor any', async (t) => {
  const answersOf = async (client: ChatClient): Promise<string[]> => {
    const replies = await Promise.all([usual.name, listed.model, dear.name].map((model) => client.complete({ model })))
    return replies.map((reply) => reply.content ?? errorOf(reply))
  }
  const runner = new ChatClient(service, GATE, await keyFor({ role: 'runner', runtime: 'cli' }))
  t.strictSame(await answersOf(runner), ['Usual.', 'Listed.', '403 insufficient_permissions'])
  t.strictSame(await answersOf(gated), ['Usual.', 'Listed.', 'Dear.'])
  t.strictSame(
    [await runner.models(), await gated.models()],
    [
      [usual.model, listed.model],
      [usual.model, listed.model, dear.model],
    ],
  )
  t.equal(errorOf(await new ChatClient(service, GATE).complete({ model: usual.model })), '401 unauthorized')
  t.equal(await new ChatClient(service, GATE, await keyFor({ role: 'viewer' })).models(), 403)
})

t.test("only an editor sends a provider's own keys for another model or a longer answer", async (t) => {
  const runner = new ChatClient(service, GATE, await keyFor({ role: 'runner' }))
  const cases: [Json, RegExp][] = [
    [{ models: [dear.name] }, /"models".*dropIn\.models/],
    [{ Model: dear.name }, /"Model".*dropIn\.models/],
    [{ extra_body: { model: dear.name } }, /"model".*dropIn\.models/],
    [{ plugins: [{ id: 'fusion', analysis_models: [dear.name] }] }, /"plugins".*dropIn\.models/],
    [{ router_settings_override: { fallbacks: [dear.name] } }, /"router_settings_override".*dropIn\.models/],
    [{ model_id: dear.name }, /"model_id".*dropIn\.models/],
    [{ extra_body: { vertex_project: 'other' } }, /"vertex_project".*dropIn\.models/],
    [{ sagemaker_base_url: world.url }, /"sagemaker_base_url".*dropIn\.models/],
    [{ n_predict: 99_999 }, /"n_predict".*dropIn\.budget/],
    [{ MAX_TOKENS: null }, /"MAX_TOKENS".*dropIn\.budget/],
  ]
  for (const [keys, message] of cases) {
    const refused = await runner.complete({ model: listed.model, ...keys })
    t.match([refused.status, refused.error?.message], [403, message])
    t.equal((await gated.complete({ model: listed.model, ...keys })).content, 'Listed.')
  }
  const harmless = { top_k: 5, min_p: 0.1, provider: { sort: 'price' }, extra_body: { google: {} }, max_tokens: 9 }
  t.equal((await runner.complete({ model: listed.model, ...harmless })).content, 'Listed.')
  t.hasStrict(listed.visits.at(-1)?.body, harmless)
})

t.test('a confined key gets its own workflows, and no gate', async (t) => {
  const steps = [value('a', { content: '{{ content }}', count: '{{ messages | size }}', tone: '{{ tone }}' })]
  const [mine, other] = [await admin.addWorkflow(steps, { result: '{{ previous }}' }), await admin.addWorkflow(steps)]
  const key = await keyFor({ role: 'editor', workflows: [mine] })
  const confined = new ChatClient(service, undefined, key)
  const messages = [
    { role: 'user', content: [{ type: 'text', text: '{{ 1 }}' }] },
    { role: 'assistant', content: 'So' },
  ]
  const { content } = await confined.complete({
    model: mine,
    messages,
    metadata: { tone: 'dry', content: 'Not this.' },
  })
  t.equal(content, '{"content":"{{ 1 }}","count":2,"tone":"dry"}')
  t.strictSame([await confined.models(), errorOf(await confined.complete({ model: other }))], [[mine], '403 forbidden'])
  const atGate = new ChatClient(service, GATE, key)
  t.strictSame([await atGate.models(), errorOf(await atGate.complete({ model: usual.model }))], [403, '403 forbidden'])
})

t.test("a workflow's approval and timeout are errors", async (t) => {
  t.equal(errorOf(await flows.complete({ model: await admin.addWorkflow([approve('ok')]) })), '422 awaiting_review')
  const slow = await admin.addWorkflow([ask('a', world.actor(silence), 'Hi', { retries: 0 }, { timeout: 20 })])
  t.equal(errorOf(await flows.complete({ model: slow })), '504 timeout')
})

t.test("`dropIn.budget` bounds each call, and never raises a workflow's own", async (t) => {
  const model = world.actor('Hello.')
  t.equal(errorOf(await gated.complete({ model: model.model, max_tokens: 5000 })), '502 limit_exceeded')
  for (const [maxTokens, budget] of [
    [6000, 9000],
    [200, 100],
  ]) {
    const workflowId = await admin.addWorkflow([ask('a', model, 'Hi', {}, { maxTokens })], {
      budget: { maxTokens: budget },
    })
    t.equal(errorOf(await flows.complete({ model: workflowId })), '502 limit_exceeded')
  }
  t.equal(model.visits.length, 0)
})

t.test('an open breaker fails a call at once, with no retry', async (t) => {
  const model = world.actor({ status: 503 })
  await admin.run([ask('a', model, 'Hi', { retries: 0 })])
  const workflowId = await admin.addWorkflow([ask('a', model, 'Hi')])
  for (const reply of [await gated.complete({ model: model.model }), await flows.complete({ model: workflowId })]) {
    t.match([errorOf(reply), reply.error?.message], ['502 unavailable', /breaker is open/])
    t.strictSame(
      Object.values((await admin.peek(reply.executionId)).stepResults).map(({ attempts }) => attempts),
      [1],
    )
  }
  t.equal(model.visits.length, 1)
})

t.test('a malformed request names its `param`, and starts nothing', async (t) => {
  const saying = (part: Json): Json => ({ messages: [{ role: 'user', content: [part] }] })
  const cases: [Json, string][] = [
    [{ model: undefined }, 'model'],
    [{ messages: [] }, 'messages'],
    [{ messages: [null] }, 'messages[0]'],
    [{ messages: [{ role: 'robot', content: 'Hi' }] }, 'messages[0].role'],
    [{ messages: [{ role: 'user' }] }, 'messages[0].content'],
    [{ messages: [{ role: 'tool', content: 'Hi' }] }, 'messages[0].tool_call_id'],
    [saying({ type: 'text' }), 'messages[0].content[0].text'],
    [saying({ type: 'image_url', image_url: { url: 'cat.png' } }), 'messages[0].content[0].image_url.url'],
    [saying({ type: 'file', file: { file_data: '!' } }), 'messages[0].content[0].file.file_data'],
    [saying({ type: 'input_audio', input_audio: {} }), 'messages[0].content[0].input_audio'],
    [{ n: 2 }, 'n'],
    [{ audio: { voice: 'ash' } }, 'audio'],
    [{ modalities: ['text', 'audio'] }, 'modalities'],
    [{ functions: [{ name: 'old' }] }, 'functions'],
    [{ temperature: 'hot' }, 'temperature'],
    [{ max_tokens: 0 }, 'max_tokens'],
    [{ stream: 'yes' }, 'stream'],
    [{ metadata: [] }, 'metadata'],
    [{ user: 'a'.repeat(513) }, 'user'],
    [{ tools: [{ type: 'function', function: {} }] }, 'tools[0].function.name'],
    [{ response_format: { type: 'json_schema' } }, 'response_format.json_schema'],
    [
      { response_format: { type: 'json_schema', json_schema: { schema: { type: 7 } } } },
      'response_format.json_schema.schema.type',
    ],
  ]
  const strict = await admin.addWorkflow([value('a', 1)], { inputSchema: { type: 'object', required: ['tone'] } })
  const countExecutions = async (): Promise<unknown> => (await admin.get('/executions')).pagination?.total
  const before = await countExecutions()
  for (const [body, param] of cases)
    t.equal(errorOf(await gated.complete({ model: usual.model, ...body })), `400 validation_failed ${param}`)
  t.equal(errorOf(await flows.complete({ model: strict })), '400 validation_failed metadata.tone')

  const unknown = [
    await gated.complete({ model: 'nobody/model' }),
    await flows.complete({ model: 'no-such-flow' }),
    await flows.complete({ model: `${strict}@x` }),
    await new ChatClient(service, 'no gate', bearer(ADMIN_KEY)).complete({ model: usual.model }),
  ]
  t.strictSame(new Set(unknown.map(errorOf)), new Set(['404 model_not_found']))
  t.match(unknown[1]?.error?.message, /"no-such-flow" is not registered\. .* \/gates\/\{gateId\}\/v1/)
  for (const [path, code] of [
    ['chat/completions', 'invalid_format'],
    ['responses', 'unknown_url'],
  ]) {
    const headers = { ...bearer(ADMIN_KEY), 'content-type': 'application/json' }
    const response = await fetch(`${gated.baseUrl}/${path}`, { method: 'POST', headers, body: '{' })
    t.hasStrict(await response.json(), { error: { type: 'invalid_request_error', code, param: null } })
  }
  t.equal(await countExecutions(), before)
})

t.test('the examples of the OpenAPI document and of the manual work', async (t) => {
  const [, definition = ''] =
    /^# workflows\/.*\n([^]*?)^```/m.exec(readFileSync(packagePath('docs/drop-in.md'), 'utf8')) ?? []
  const { id, steps, ...more } = parse(definition) as { id: string; steps: object[] }
  await admin.addWorkflow(steps, { id, ...more })
  t.equal((await flows.complete({ model: id, metadata: { tone: 'dry' } })).content, 'Usual.')
  for (const operation of service.app?.operations.filter(({ bareError }) => bareError) ?? []) {
    const { name, method, example } = operation
    const body = name === 'complete_chat_through_gate' ? { ...example.body, model: usual.name } : example.body
    const headers = { ...bearer(ADMIN_KEY), 'content-type': 'application/json' }
    const response = await fetch(service.url + examplePath(operation), { method, headers, body: JSON.stringify(body) })
    t.equal(response.status, 200, name)
  }
})
