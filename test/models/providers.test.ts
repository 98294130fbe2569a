// Each provider's wire format: answers from aimock, and failures as the providers document them.
import { once } from 'node:events'
import { type AddressInfo, createServer } from 'node:net'
import { LLMock } from '@copilotkit/aimock'
import t from 'tap'
import type { Execution } from '#src/executions/schema.js'
import { mapValues } from '#src/kernel/json.js'
import { DEFAULT_LIMITS } from '#src/kernel/limits.js'
import { callModel } from '#src/models/call.js'
import { connect } from '#src/models/providers.js'
import { dataOf, type Json } from '../support/api.js'
import { startService } from '../support/service.js'
import { ask, endOf, resultsOf, stepOf } from '../support/steps.js'
import { gateway, type Line, PROVIDER_KEY, silence, startWorld } from '../support/world.js'

const mock = new LLMock({ port: 0, host: '127.0.0.1', chunkSize: 4 })
const mockUrl = await mock.start()
t.teardown(() => mock.stop())
const world = await startWorld(t)
const hangingUp = createServer((socket) => socket.resetAndDestroy()).listen(0, '127.0.0.1')
await once(hangingUp, 'listening')
t.teardown(() => hangingUp.close())

const BASES = { openai: '/v1', anthropic: '/v1', gemini: '/v1beta', 'openai-compatible': '/v1' }
const providers = {
  ...world.settings.providers,
  ...mapValues(BASES, (base, type) => ({ type, baseUrl: mockUrl + base, apiKey: 'any-key' })),
  ...Object.fromEntries(
    Object.keys(BASES).map((type) => [`raw-${type}`, { type, baseUrl: world.url, apiKey: PROVIDER_KEY }]),
  ),
  responses: { type: 'openai', api: 'responses', baseUrl: `${mockUrl}/v1`, apiKey: 'any-key' },
  down: { type: 'openai-compatible', baseUrl: `http://127.0.0.1:${(hangingUp.address() as AddressInfo).port}` },
  narrow: { ...world.settings.providers.local, maxConcurrency: 1 },
}
const api = await startService(t, {
  providers,
  models: { 'openai/m': { inputPrice: 2, outputPrice: 10 } },
  limits: { resultBytes: 100_000 },
})

const askOnce = (model: string, prompt: string, config: Json = {}): Promise<Execution> =>
  api.run([stepOf('prompt', 'a', { model, prompt, ...config }, { retries: 0 })])

const usage = {
  prompt_tokens: 11,
  completion_tokens: 6,
  input_tokens: 11,
  output_tokens: 6,
  promptTokenCount: 11,
  candidatesTokenCount: 6,
}
mock.onMessage('greet', { content: ' Grüß dich, 世界! ', usage })
mock.onMessage('rate', { content: '{"stars": 4}' })
mock.onMessage('ramble', { content: '{"stars": 4}', finishReason: 'length' })
mock.onMessage('forbidden', { content: 'No.', finishReason: 'content_filter' })
mock.onMessage('cut', { content: 'An answer that never gets to its end' }, { truncateAfterChunks: 4, latency: 2 })
for (const status of [400, 401, 429, 503])
  mock.onMessage(`status ${status}`, { error: { message: 'As you wished.' }, status })

for (const type of [...Object.keys(BASES), 'responses']) {
  t.test(`${type}, against aimock`, async (t) => {
    const model = `${type}/m`
    const greeted = await askOnce(model, 'greet', { system: 'Be kind.', maxTokens: 50 })
    t.strictSame(resultsOf(greeted), { a: 'Grüß dich, 世界!' })
    t.strictSame(greeted.usage, { inputTokens: 11, outputTokens: 6, cost: type === 'openai' ? 0.000082 : 0 })
    t.hasStrict(mock.getLastRequest()?.body, {
      stream: true,
      temperature: undefined,
      messages: [{ role: 'system', content: 'Be kind.' }, { role: 'user' }],
    })

    const responseSchema = { type: 'object', required: ['stars'], properties: { stars: { type: 'integer' } } }
    t.strictSame(resultsOf(await askOnce(model, 'rate', { responseSchema, temperature: 0 })), { a: { stars: 4 } })
    t.hasStrict(mock.getLastRequest()?.body, { temperature: 0 })
    t.match(JSON.stringify(mock.getLastRequest()?.body), 'stars', 'the model is given the schema')

    const kinds = {
      ramble: 'truncated',
      // aimock gives such a response the status `failed`, and no reason.
      forbidden: type === 'responses' ? 'unavailable' : 'refused',
      cut: 'network',
      'status 400': 'bad_request',
      'status 401': 'auth',
      'status 429': 'rate_limit',
      'status 503': 'unavailable',
    }
    for (const [prompt, kind] of Object.entries(kinds))
      t.equal((await askOnce(model, prompt, { responseSchema })).error?.kind, kind, prompt)
  })
}

const event = (data: object, name?: string): string =>
  `${name ? `event: ${name}\n` : ''}data: ${JSON.stringify(data)}\n\n`
const OPENAI_START = event({ choices: [{ index: 0, delta: { content: 'So' } }] })
const ANTHROPIC_START = event(
  { type: 'message_start', message: { id: 'm', usage: { input_tokens: 1 } } },
  'message_start',
)
const GEMINI_START = event({ candidates: [{ content: { parts: [{ text: 'So' }] } }] })
const anthropicEnd = (reason: string): string =>
  event({ type: 'message_delta', delta: { stop_reason: reason }, usage: { output_tokens: 1 } }) +
  event({ type: 'message_stop' })
const geminiQuota = (quotaId: string): Line => ({
  status: 429,
  json: { error: { code: 429, message: 'Over.', details: [{ violations: [{ quotaId }] }] } },
})

const FAILURES: [type: string, what: string, line: Line, kind: string][] = [
  ['openai', '409', { status: 409 }, 'unavailable'],
  ['openai', 'no credit', { status: 429, json: { error: { message: 'Pay.', type: 'insufficient_quota' } } }, 'quota'],
  [
    'openai',
    'an error after a 200',
    { wire: OPENAI_START + event({ error: { message: 'Slow down.', code: 'rate_limit_exceeded' } }) },
    'rate_limit',
  ],
  [
    'openai',
    'a refusal',
    { wire: event({ choices: [{ index: 0, delta: { refusal: 'No.' }, finish_reason: 'stop' }] }) },
    'refused',
  ],
  ['openai', 'no finish reason', { wire: `${OPENAI_START}data: [DONE]\n\n` }, 'network'],
  ['openai', 'a redirect', { status: 307, headers: { location: '/elsewhere' } }, 'bad_request'],
  ['openai-compatible', 'a web page', { wire: '<html>Welcome</html>' }, 'network'],
  ['openai-compatible', 'events that are not JSON', { wire: 'data: {oh\n\n' }, 'network'],
  ['openai-compatible', 'an empty reply', { status: 204, wire: '' }, 'network'],
  ['openai-compatible', 'an endless answer', 'word '.repeat(30_000), 'limit_exceeded'],
  ['anthropic', 'no credit', { status: 400, json: { error: { message: 'Your credit balance is too low.' } } }, 'quota'],
  ['anthropic', '529', { status: 529 }, 'unavailable'],
  [
    'anthropic',
    'the spend cap',
    {
      status: 429,
      json: { error: { type: 'rate_limit_error', details: { error_code: 'enforced_spend_limit_reached' } } },
    },
    'quota',
  ],
  [
    'anthropic',
    'an error event',
    {
      wire: ANTHROPIC_START + event({ type: 'error', error: { type: 'overloaded_error', message: 'Busy.' } }, 'error'),
    },
    'unavailable',
  ],
  [
    'anthropic',
    'an error as the first event',
    { wire: event({ type: 'error', error: { type: 'rate_limit_error', message: 'Busy.' } }, 'error') },
    'rate_limit',
  ],
  [
    'anthropic',
    'a full window',
    { wire: ANTHROPIC_START + anthropicEnd('model_context_window_exceeded') },
    'truncated',
  ],
  ['gemini', '409', { status: 409 }, 'bad_request'],
  ['gemini', '501', { status: 501 }, 'bad_request'],
  ['gemini', "a day's quota", geminiQuota('GenerateRequestsPerDayPerProject'), 'quota'],
  ['gemini', "a minute's quota", geminiQuota('GenerateRequestsPerMinutePerProject'), 'rate_limit'],
  [
    'gemini',
    'bare JSON in the stream',
    { wire: GEMINI_START + JSON.stringify({ error: { code: 503, message: 'Busy.' } }, null, 2) },
    'unavailable',
  ],
  ['gemini', 'a blocked prompt', { wire: event({ promptFeedback: { blockReason: 'OTHER' } }) }, 'refused'],
  ['gemini', 'a barred language', { wire: event({ candidates: [{ finishReason: 'LANGUAGE' }] }) }, 'refused'],
  ['gemini', 'recitation', { wire: event({ candidates: [{ finishReason: 'RECITATION' }] }) }, 'refused'],
]

t.test('each failure has its kind', async (t) => {
  for (const [type, what, line, kind] of FAILURES) {
    t.match(endOf(await askOnce(`raw-${type}/${world.actor(line).name}`, 'Hi')), `failed ${kind} `, `${type}: ${what}`)
  }
  t.match(endOf(await askOnce('down/m', 'Hi')), /network .*could not be reached/)
})

t.test('an event of a new type is passed over, but not a broken one of a known type', async (t) => {
  const endAfter = async (odd: string): Promise<string> => {
    const { name } = world.actor({ wire: ANTHROPIC_START + odd + anthropicEnd('end_turn') })
    return endOf(await askOnce(`raw-anthropic/${name}`, 'Hi'))
  }
  t.match(await endAfter(event({ type: 'forecast' })), /^completed/)
  t.match(await endAfter(event({ type: 'content_block_delta' })), /^failed network/)
})

t.test('the delay that a provider asks for is read in each of its forms', async (t) => {
  async function delayAfter(type: string, line: Line): Promise<unknown> {
    const executionId = await api.start(
      await api.addWorkflow([stepOf('prompt', 'a', { model: `raw-${type}/${world.actor(line).name}`, prompt: 'Hi' })]),
    )
    return (await api.until(executionId, 'step.retrying')).delay
  }
  t.equal(
    await delayAfter('openai', { status: 429, headers: { 'retry-after-ms': '90500', 'retry-after': '1' } }),
    90_500,
  )
  t.equal(await delayAfter('anthropic', { status: 429, headers: { 'retry-after': '120' } }), 120_000)
  t.equal(await delayAfter('gemini', { status: 429, json: { error: { details: [{ retryDelay: '75.5s' }] } } }), 75_500)
  t.equal(
    Math.round(
      Number(
        await delayAfter('openai', {
          status: 503,
          headers: { 'retry-after': new Date(Date.now() + 1_800_000).toUTCString() },
        }),
      ) / 300_000,
    ),
    6,
  )
  t.match(
    endOf(await api.run([ask('a', world.actor({ status: 429, headers: { 'retry-after': '3601' } }), 'Hi')])),
    /^failed quota/,
  )
})

t.test("a provider's own words are shown without its key, and not at all on a desktop", async (t) => {
  const workflowId = await api.addWorkflow([
    ask('a', world.actor({ status: 401, json: { error: { message: `Bad key ${PROVIDER_KEY}` } } }), 'Hi'),
  ])
  t.match((await api.execute(workflowId)).error?.message, /answered 401\. It said: Bad key \[redacted\]$/)
  t.match(
    (await api.execute(workflowId, { executionOptions: { runtime: 'desktop' } })).error?.message,
    /answered 401\.$/,
  )
})

t.test('usage that a server does not report is counted here, in a step and in a chat', async (t) => {
  const { model } = world.actor({ text: 'one two three', tokens: null })
  const counted = { inputTokens: 8, outputTokens: 3, cost: 0 }
  t.strictSame((await askOnce(model, 'Hi')).usage, counted)
  t.strictSame(dataOf(await api.post('/chat', { model, messages: [{ role: 'user', content: 'Hi' }] })).usage, counted)
})

t.test('a system message in the middle of a chat goes with the first', async (t) => {
  const messages = ['system', 'user', 'assistant', 'system', 'user'].map((role, index) => ({
    role,
    content: `${index}`,
  }))
  const anthropic = world.actor({ wire: ANTHROPIC_START + anthropicEnd('end_turn') })
  dataOf(await api.post('/chat', { model: `raw-anthropic/${anthropic.name}`, messages }))
  t.hasStrict(anthropic.visits[0]?.body, {
    system: [{ text: '0\n\n3' }],
    messages: [{ role: 'user' }, { role: 'assistant' }, { role: 'user' }],
  })
  const gemini = world.actor({ wire: GEMINI_START + event({ candidates: [{ finishReason: 'STOP' }] }) })
  dataOf(await api.post('/chat', { model: `raw-gemini/${gemini.name}`, messages }))
  t.hasStrict(gemini.visits[0]?.body, { systemInstruction: { parts: [{ text: '0\n\n3' }] } })
})

t.test("a request that a provider's package refuses to send is no failure of the network", async (t) => {
  const inputSchema = { type: 'object', properties: { size: { enum: ['small', 2, { cups: 3 }] } } }
  const request = {
    model: 'gemini/m',
    messages: [{ role: 'user' as const, content: 'Hi' }],
    tools: new Map([['pour', { description: '', inputSchema }]]),
    timeoutMs: 60_000,
    signal: new AbortController().signal,
  }
  const wire = await connect({ type: 'gemini', baseUrl: world.url })
  const send = (): Promise<never> => Promise.reject(new Error('It was sent'))
  const { fault } = await callModel(request, { type: 'gemini', wire, send, limits: DEFAULT_LIMITS })
  t.match([fault?.kind, fault?.fullMessage], ['bad_request', /cannot be sent this request.*enum/])
})

t.test('a model that hangs times out and is hung up on, and its queue moves on', async (t) => {
  const release = gateway<string>()
  const [hanging, queued] = [world.actor(silence), world.actor(() => release.opened)]
  const steps = [
    stepOf(
      'prompt',
      'first',
      { model: `narrow/${hanging.name}`, prompt: 'A', timeout: 500 },
      { needs: [], retries: 0, onError: 'continue' },
    ),
    stepOf('prompt', 'second', { model: `narrow/${queued.name}`, prompt: 'B' }, { needs: [] }),
  ]
  const executionId = await api.start(await api.addWorkflow(steps))
  await (
    await hanging.visited()
  ).closed
  await queued.visited()
  release.open('done')
  t.hasStrict((await api.rested(executionId)).stepResults, {
    first: { error: { kind: 'timeout' } },
    second: { result: 'done' },
  })
})
