// What each provider is sent for a schema, a tool, an option and its own settings, and what is read from its answer.
import { Readable } from 'node:stream'
import t from 'tap'
import { loadConfiguration } from '#src/configuration/load.js'
import { DEFAULT_LIMITS } from '#src/kernel/limits.js'
import type { Message } from '#src/kernel/shapes.js'
import { fitTo } from '#src/models/fitting.js'
import { connect } from '#src/models/providers.js'
import { ReplyWatcher } from '#src/models/reply-watcher.js'
import type { Provider } from '#src/models/schema.js'
import type { Ending, Question } from '#src/models/wire.js'
import type { SendRequest } from '#src/tools/outbound.js'
import { dataOf, type Json } from '../support/api.js'
import { anthropicStream, chatStream, events, FORMATS, responsesStream } from '../support/formats.js'
import { startService, writeConfiguration } from '../support/service.js'
import { stepOf } from '../support/steps.js'
import { startWorld } from '../support/world.js'

type FormatName = keyof typeof FORMATS
const NAMES = Object.keys(FORMATS) as FormatName[]
const GO: Message = { role: 'user', content: 'Go.' }

interface Seen {
  url: string
  body: Json
  isNative: boolean
  ending: Ending
}

/** The request goes to a function and not to the network, so a provider can have its real address. */
async function put(
  format: FormatName,
  name: string,
  given: Partial<Question> = {},
  settings: Json = {},
  answer = FORMATS[format].says('Yes.'),
): Promise<Seen> {
  const seen = { url: '', body: {}, isNative: false }
  const send = (url: URL, { body }: { body: string }): Promise<unknown> => {
    Object.assign(seen, { url: url.href, body: JSON.parse(body) as Json })
    return Promise.resolve({ statusCode: 200, headers: {}, body: Readable.from([Buffer.from(answer)]) })
  }
  const provider = { ...FORMATS[format].provider, baseUrl: 'http://127.0.0.1/v1', ...settings } as Provider
  const question = { messages: [GO], ...given }
  const ending = await (
    await connect(provider)
  )(
    name,
    { ...question, ...fitTo(`it/${name}`, provider, question) },
    {
      watcher: new ReplyWatcher(send as SendRequest, DEFAULT_LIMITS),
      signal: new AbortController().signal,
      onText() {},
      onNativeSchema: () => void (seen.isNative = true),
    },
  )
  return { ...seen, ending }
}

const bodyOf = async (...given: Parameters<typeof put>): Promise<Json> => (await put(...given)).body

t.test("the Responses API is the default at OpenAI's own address, and stores nothing", async (t) => {
  for (const baseUrl of [undefined, 'https://eu.api.openai.com/v1/'])
    t.match(await put('responses', 'gpt-5', {}, { api: undefined, baseUrl }), {
      url: /api\.openai\.com\/v1\/responses$/,
      body: { store: false, include: ['reasoning.encrypted_content'] },
    })
  t.match((await put('chat', 'gpt-5', {}, { type: 'openai' })).url, /\/chat\/completions$/)
  t.match(
    (await put('chat', 'gpt-5', {}, { type: 'openai', api: 'chat', baseUrl: undefined })).url,
    /\/chat\/completions$/,
  )
})

const SCHEMA = { type: 'object', properties: { sum: { type: 'number', description: 'What is owed', default: null } } }
const NATIVE: Record<FormatName, Json> = {
  chat: { response_format: { json_schema: { schema: SCHEMA, strict: false } } },
  responses: { text: { format: { schema: SCHEMA, strict: false } } },
  anthropic: { output_config: { format: { schema: SCHEMA } }, tools: undefined },
  gemini: { generationConfig: { responseMimeType: 'application/json', responseJsonSchema: SCHEMA } },
}

for (const format of NAMES)
  t.test(`${format}: a schema goes in one system message, and natively unless it is in words only`, async (t) => {
    const messages: Message[] = [{ role: 'system', content: 'A' }, GO, { role: 'system', content: 'B' }]
    const native = await put(format, 'm', { messages, jsonSchema: SCHEMA })
    t.hasStrict(native, { isNative: true, body: NATIVE[format] })
    const worded = await put(format, 'm', { messages, jsonSchema: SCHEMA, isInWordsOnly: true })
    t.equal(worded.isNative, false)
    t.equal(JSON.stringify(worded.body).match(/What is owed/g)?.length, 1)
    for (const { body } of [native, worded]) t.match(JSON.stringify(body), /"A\\n\\nB\\n\\nAnswer with one JSON value/)
  })

t.test("a schema that a provider's own form would narrow goes in words alone", async (t) => {
  const open = [
    { type: 'object' },
    { ...SCHEMA, required: ['other'] },
    { type: 'object', properties: { a: { type: 'object' } } },
  ]
  for (const format of ['anthropic', 'gemini'] as const)
    for (const jsonSchema of open) t.equal((await put(format, 'm', { jsonSchema })).isNative, false)
  t.equal((await put('anthropic', 'claude-3-haiku-20240307', { jsonSchema: SCHEMA })).isNative, false)
})

t.test("`nullable` is spelt out, or a provider's grammar would forbid null", async (t) => {
  const jsonSchema = { type: 'object', properties: { nullable: { type: 'string', nullable: true } } }
  const native = '"properties":{"nullable":{"anyOf":[{"type":"string"},{"type":"null"}]}}'
  for (const format of NAMES) t.match(JSON.stringify(await bodyOf(format, 'm', { jsonSchema })), native, format)
})

t.test("a tool's schema is adapted", async (t) => {
  const branch = (kind: string): Json => ({ properties: { kind: { const: kind }, [kind]: { type: 'array' } } })
  const tools = new Map([
    ['bare', { description: '', inputSchema: { type: 'object' } }],
    ['either', { description: '', inputSchema: { oneOf: [branch('a'), branch('b')] } }],
  ])
  const list = { type: 'array', items: {} }
  const schemas = [
    { type: 'object', properties: {} },
    {
      type: 'object',
      oneOf: undefined,
      properties: { kind: { anyOf: [{ const: 'a' }, { const: 'b' }] }, a: list, b: list },
    },
  ]
  const sent = async (format: FormatName): Promise<unknown> => (await bodyOf(format, 'm', { tools })).tools
  t.hasStrict(
    await sent('chat'),
    schemas.map((parameters) => ({ function: { parameters } })),
  )
  t.hasStrict(
    await sent('responses'),
    schemas.map((parameters) => ({ parameters, strict: false })),
  )
  t.hasStrict(
    await sent('anthropic'),
    schemas.map((schema) => ({ input_schema: schema })),
  )
  t.hasStrict(await sent('gemini'), [
    { functionDeclarations: [{ name: 'bare' }, { parameters: { properties: { a: list } } }] },
  ])
})

t.test('usage has reasoning in its output, and cached tokens in its input', async (t) => {
  for (const format of NAMES)
    t.hasStrict((await put(format, 'm')).ending, { inputTokens: 100, outputTokens: 35, cachedTokens: 90 }, format)
  const deepSeek = events({
    choices: [{ finish_reason: 'stop' }],
    usage: { prompt_tokens: 9, prompt_cache_hit_tokens: 8 },
  })
  t.equal((await put('chat', 'm', {}, {}, deepSeek)).ending.cachedTokens, 8)
})

t.test('a refusal has its words', async (t) => {
  const refusals: Record<FormatName, string> = {
    chat: chatStream('stop', { refusal: 'Not ' }, { refusal: 'that.' }),
    responses: responsesStream([
      { type: 'message', id: 'msg_1' },
      { type: 'response.refusal.delta', content_index: 0, delta: 'Not that.' },
    ]),
    anthropic: anthropicStream({ stop_reason: 'refusal', stop_details: { type: 'refusal', explanation: 'Not that.' } }),
    gemini: events({ candidates: [{ finishReason: 'SAFETY', finishMessage: 'Not that.' }] }),
  }
  for (const format of NAMES)
    t.hasStrict(
      (await put(format, 'm', {}, {}, refusals[format])).ending,
      { reason: 'refused', refusal: 'Not that.' },
      format,
    )
})

t.test("each option goes in the provider's own form, or is left out", async (t) => {
  const sampling = { topP: 0.5, stop: 'END', seed: 0 }
  const low = { reasoningEffort: 'low' } as const
  const none = { reasoningEffort: 'none' } as const
  const thinks = (thinkingConfig?: Json): Json => ({ generationConfig: { thinkingConfig } })
  const cases: [FormatName, string, Partial<Question>, Json][] = [
    ['chat', 'm', { ...sampling, ...low }, { top_p: 0.5, stop: ['END'], seed: 0, reasoning_effort: 'low' }],
    [
      'responses',
      'gpt-4.1',
      { ...sampling, ...low },
      { top_p: 0.5, stop: undefined, seed: undefined, reasoning: undefined, include: undefined },
    ],
    ['responses', 'gpt-5', { ...sampling, ...low }, { top_p: undefined, reasoning: { effort: 'low' } }],
    ['responses', 'deployment', { ...low, maxTokens: 5 }, { reasoning: { effort: 'low' }, max_output_tokens: 16 }],
    [
      'anthropic',
      'claude-haiku-4-5',
      { ...sampling, stop: ['\n', 'END'] },
      { top_p: 0.5, stop_sequences: ['END'], seed: undefined },
    ],
    [
      'anthropic',
      'claude-haiku-4-5',
      { ...low, maxTokens: 3000 },
      { thinking: { budget_tokens: 1500 }, max_tokens: 3000 },
    ],
    ['anthropic', 'claude-haiku-4-5', { ...low, maxTokens: 500 }, { thinking: undefined, max_tokens: 500 }],
    [
      'anthropic',
      'claude-opus-4-6',
      { reasoningEffort: 'minimal' },
      { thinking: { type: 'adaptive' }, output_config: { effort: 'low' } },
    ],
    ['anthropic', 'claude-sonnet-5', none, { thinking: { type: 'disabled' } }],
    ['anthropic', 'claude-fable-5', none, { thinking: undefined, output_config: { effort: 'low' } }],
    ['gemini', 'm', sampling, { generationConfig: { topP: 0.5, stopSequences: ['END'], seed: 0 } }],
    ['gemini', 'gemini-2.5-flash', none, thinks({ thinkingBudget: 0 })],
    ['gemini', 'gemini-2.5-pro', none, thinks({ thinkingBudget: 128 })],
    ['gemini', 'gemini-3-flash-preview', none, thinks({ thinkingLevel: 'minimal' })],
    [
      'gemini',
      'gemini-3.1-pro-preview',
      { reasoningEffort: 'minimal' },
      thinks({ thinkingLevel: 'low', includeThoughts: true }),
    ],
    ['gemini', 'gemini-2.0-flash', low, thinks(undefined)],
  ]
  for (const [format, name, options, sent] of cases)
    t.hasStrict(await bodyOf(format, name, options), sent, `${format} ${name}`)
})

t.test("servers that differ from their format, after another model's tool call", async (t) => {
  const pdf = 'data:application/pdf;base64,JVBERi0xLjQK'
  const messages: Message[] = [
    GO,
    { role: 'assistant', content: '', toolCalls: [{ id: 'a', name: 'look', arguments: {} }] },
    { role: 'tool', content: 'Seen.', toolCallId: 'a', attachments: [pdf] },
  ]
  const at = (baseUrl: string, format: FormatName, name: string, more?: Partial<Question>): Promise<Json> =>
    bodyOf(format, name, { messages, ...more }, { baseUrl })
  t.hasStrict(await at('https://api.mistral.ai/v1', 'chat', 'mistral-small', { seed: 3, reasoningEffort: 'low' }), {
    seed: undefined,
    random_seed: 3,
    reasoning_effort: 'high',
    stream_options: undefined,
    messages: [{}, {}, { role: 'tool' }, { role: 'assistant' }, { content: [{}, { document_url: pdf }] }],
  })
  t.hasStrict(await at('https://api.deepseek.com', 'chat', 'm', { reasoningEffort: 'none' }), {
    reasoning_effort: undefined,
    thinking: { type: 'disabled' },
    messages: [{}, { reasoning_content: '' }],
  })
  const google = await at('https://generativelanguage.googleapis.com/v1beta/openai', 'chat', 'm')
  t.match(JSON.stringify(google), '"thought_signature":"skip_thought_signature_validator"')
  t.notMatch(JSON.stringify(await at('https://aiplatform.googleapis.com/v1/publishers/google', 'gemini', 'm')), '"id"')
  t.equal(
    (await at('https://api.anthropic.com/v1', 'anthropic', 'claude-haiku-4-5', { reasoningEffort: 'low' })).thinking,
    undefined,
  )
})

t.test("a provider's `headers` and `query`, and a model's `extraBody`", async (t) => {
  const world = await startWorld(t)
  const [headers, query] = [{ 'Api-Key': ' header-secret\n' }, { version: '1 2', key: 'query/secret' }]
  const extraBody = { top_k: 7, stream: null, generationConfig: { topK: 7 } }
  const echo = { status: 401, json: { error: { message: 'header-secret query/secret ?key=query%2Fsecret' } } }
  for (const format of NAMES) {
    const actor = world.actor({ wire: FORMATS[format].says('Yes.') }, echo)
    const model = `it/${actor.name}`
    const api = await startService(t, {
      providers: { it: { ...FORMATS[format].provider, baseUrl: world.url, headers, query } },
      models: { [model]: { extraBody } },
    })
    dataOf(await api.post('/chat', { model, messages: [GO], topP: 0.5 }))
    const visit = await actor.visited()
    t.match(visit.url, /[?&]version=1\+2&key=query%2Fsecret$/)
    t.hasStrict(visit.headers, {
      'api-key': 'header-secret',
      authorization: undefined,
      'x-api-key': undefined,
      'x-goog-api-key': undefined,
    })
    t.hasStrict(visit.body, {
      top_k: 7,
      stream: undefined,
      generationConfig: { topK: 7, topP: format === 'gemini' ? 0.5 : undefined },
    })
    const { error } = await api.run([stepOf('prompt', 'a', { model, prompt: 'Go.' })])
    t.match(error?.message, '[redacted] [redacted] ?key=[redacted]')
    t.notMatch(JSON.stringify(dataOf(await api.get('/status'))), 'secret')
  }
})

t.test('settings that cannot be sent stop the start', async (t) => {
  const load = (more: Json) => (): unknown =>
    loadConfiguration(writeConfiguration({ providers: { it: { type: 'anthropic', apiKey: 'k', ...more } } }), {})
  t.throws(load({ headers: { 'x-key': 'a\nb' } }), /providers\/it\/headers\/x-key: Holds a line break/)
  t.throws(load({ headers: { 'x key': 'a' } }), /providers\/it\/headers/)
  t.throws(load({ api: 'chat' }), /providers\/it\/api: Only for/)
})
