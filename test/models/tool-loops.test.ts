// Reasoning, tool calls and files in each wire format: through a loop, a crash and a change of model.
import t from 'tap'
import type { Attempt } from '#src/executions/attempt-schema.js'
import { mapValues, valueAt } from '#src/kernel/json.js'
import type { Message } from '#src/kernel/shapes.js'
import type { ChatTurn } from '#src/models/chat.js'
import { dataOf, type Json } from '../support/api.js'
import { chatCall, chatStream, FORMATS } from '../support/formats.js'
import { startProcess } from '../support/process.js'
import { startService } from '../support/service.js'
import { resultsOf, stepOf } from '../support/steps.js'
import { testTools } from '../support/tools.js'
import { PROVIDER_KEY, silence, startWorld } from '../support/world.js'

const world = await startWorld(t)
const settings = {
  providers: mapValues(FORMATS, ({ provider }) => ({ ...provider, baseUrl: world.url, apiKey: PROVIDER_KEY })),
  mcpServers: { kit: testTools().settings },
}
const api = await startService(t, settings)
const chat = async (model: string, messages: unknown[]): Promise<ChatTurn> =>
  dataOf(await api.post<ChatTurn>('/chat', { model, messages, tools: ['kit/noisy'] }))

// Redaction and the search for `</think>` would each change these.
const THOUGHT = `I will listen.</think> ${PROVIDER_KEY}`
const SIGNATURE = `signed+${PROVIDER_KEY}`
const [TOOL, ID] = ['kit__noisy', 'call_own-1']
const [IMAGE, PDF] = ['data:image/png;base64,iVBORw0KGgo=', 'data:application/pdf;base64,JVBERi0xLjQK']
const [PNG_DATA, PDF_DATA] = [IMAGE, PDF].map((url) => url.split(',')[1])
const GO = { role: 'user', content: 'Go.' }

const CHAT_FILES = [
  { type: 'image_url', image_url: { url: IMAGE } },
  { type: 'file', file: { filename: 'document-2.pdf', file_data: PDF } },
]
const RESPONSES_FILES = [
  { type: 'input_image', image_url: IMAGE },
  { type: 'input_file', filename: 'document-2.pdf', file_data: PDF },
]
const ANTHROPIC_FILES = [
  { type: 'image', source: { type: 'base64', media_type: 'image/png', data: PNG_DATA } },
  { type: 'document', source: { type: 'base64', media_type: 'application/pdf', data: PDF_DATA } },
]
const GEMINI_FILES = [
  { inlineData: { mimeType: 'image/png', data: PNG_DATA } },
  { inlineData: { mimeType: 'application/pdf', data: PDF_DATA } },
]

/** `round` is what follows the question after one call, and `result` what follows a call whose tool gave files. */
const EXPECTED: Record<keyof typeof FORMATS, { list: string; question: Json; round: Json[]; result: Json[] }> = {
  chat: {
    list: 'messages',
    question: { content: [{ text: 'Go.' }, ...CHAT_FILES] },
    round: [
      {
        reasoning_details: [{ type: 'reasoning.text', text: THOUGHT, signature: SIGNATURE }],
        tool_calls: [{ id: ID }],
      },
      { role: 'tool', content: 'heard', tool_call_id: ID },
    ],
    result: [
      { role: 'tool', content: 'Seen.' },
      { role: 'user', content: [{ type: 'text' }, ...CHAT_FILES] },
    ],
  },
  responses: {
    list: 'input',
    question: { content: [{ text: 'Go.' }, ...RESPONSES_FILES] },
    round: [
      { type: 'reasoning', id: 'rs_1', encrypted_content: SIGNATURE, summary: [{ text: THOUGHT }] },
      { type: 'function_call', call_id: ID },
      { type: 'function_call_output', call_id: ID, output: 'heard' },
    ],
    result: [{ type: 'function_call_output', output: [{ text: 'Seen.' }, ...RESPONSES_FILES] }],
  },
  anthropic: {
    list: 'messages',
    question: { content: [{ text: 'Go.' }, ...ANTHROPIC_FILES] },
    round: [
      {
        content: [
          { type: 'thinking', thinking: THOUGHT, signature: SIGNATURE },
          { type: 'text', text: 'One moment.' },
          { type: 'redacted_thinking', data: 'hidden' },
          { type: 'tool_use', id: ID },
        ],
      },
      { content: [{ tool_use_id: ID, content: 'heard' }] },
    ],
    result: [{ content: [{ type: 'tool_result', content: [{ text: 'Seen.' }, ...ANTHROPIC_FILES] }] }],
  },
  gemini: {
    list: 'contents',
    question: { parts: [{ text: 'Go.' }, ...GEMINI_FILES] },
    round: [
      { parts: [{ functionCall: { id: ID }, thoughtSignature: SIGNATURE }] },
      { parts: [{ functionResponse: { id: ID, response: { content: 'heard' } } }] },
    ],
    result: [{ parts: [{ functionResponse: { name: TOOL } }, GEMINI_FILES[0], {}, GEMINI_FILES[1]] }],
  },
}

const roundOf = (call: Json, result: Json = {}): Json[] => [
  { role: 'assistant', content: '', toolCalls: [{ id: 'a:1', name: TOOL, arguments: {}, ...call }] },
  { role: 'tool', content: 'Seen.', toolCallId: 'a:1', ...result },
]

for (const name of Object.keys(FORMATS) as (keyof typeof FORMATS)[]) {
  const { list, question, round, result } = EXPECTED[name]
  const calling = { wire: FORMATS[name].calls(TOOL, THOUGHT, SIGNATURE) }
  const done = { wire: FORMATS[name].says('Done.') }

  t.test(`${name}: a chat with files, reasoning and a tool, and its next turn`, async (t) => {
    const actor = world.actor(calling, done)
    const asked = { ...GO, attachments: [IMAGE, PDF] }
    const first = await chat(`${name}/${actor.name}`, [asked])
    t.hasStrict(first, { content: 'Done.', usage: { inputTokens: 200, outputTokens: 70 } })
    t.hasStrict(actor.visits[1]?.body[list], [question, ...round])
    await chat(`${name}/${actor.name}`, [asked, ...first.messages, GO])
    t.hasStrict(actor.visits[2]?.body[list], [question, ...round])

    for (const [otherName, { says }] of Object.entries(FORMATS)) {
      const other = world.actor({ wire: says('Done.') })
      await chat(`${otherName}/${other.name}`, [GO, ...first.messages, GO])
      const sent = JSON.stringify(other.visits[0]?.body)
      t.notMatch(sent, /signed|listen|hidden|call_own|msg_1|origin/, `another model of ${otherName} gets none of it`)
      t.equal(sent.match(/"call00001"/g)?.length, 2, 'and the call and its result have an id that it takes')
    }
  })

  t.test(`${name}: a tool's files`, async (t) => {
    const actor = world.actor(done)
    await chat(`${name}/${actor.name}`, [GO, ...roundOf({}, { attachments: [IMAGE, PDF] })])
    t.hasStrict(actor.visits[0]?.body[list], [{}, {}, ...result])
  })

  t.test(`${name}: a service that is killed in the middle of a loop sends the same request again`, async (t) => {
    const actor = world.actor(calling, silence, done)
    const service = await startProcess(t, settings)
    const step = stepOf('prompt', 'a', { model: `${name}/${actor.name}`, prompt: 'Go.', tools: ['kit/noisy'] })
    const executionId = await service.start(await service.addWorkflow([step]))
    await actor.visited(2)
    await service.crash()
    t.strictSame(resultsOf(await service.rested(executionId)), { a: 'Done.' })
    t.strictSame(actor.visits[2]?.body, actor.visits[1]?.body)
    t.hasStrict(actor.visits[2]?.body[list], [{}, ...round])
    const attempts = await service.list<Attempt>(`/executions/${executionId}/attempts`)
    t.equal(attempts[0]?.reasoning, 'I will listen.</think> [redacted]')
    t.notMatch(JSON.stringify(attempts).replaceAll(SIGNATURE, ''), PROVIDER_KEY)
  })
}

t.test("a model that refuses a tool's image is asked without it, but not without a user's", async (t) => {
  const blind = { status: 400, json: { error: { message: 'unknown variant `image_url`, expected `text`' } } }
  const actor = world.actor(({ body }) => (JSON.stringify(body).includes(IMAGE) ? blind : 'Done.'))
  const model = `chat/${actor.name}`
  t.equal((await chat(model, [GO, ...roundOf({}, { attachments: [IMAGE] })])).content, 'Done.')
  t.equal(actor.visits.length, 2)
  t.match(
    (await api.post('/chat', { model, messages: [{ ...GO, attachments: [IMAGE] }] })).error?.message,
    /answered 400/,
  )
  t.equal(actor.visits.length, 3)
})

t.test("each server's own place for reasoning is where it goes back", async (t) => {
  const thinking = (text: string): Json => ({ type: 'thinking', thinking: [{ type: 'text', text }] })
  const summary = (text: string): Json => ({ type: 'reasoning.summary', index: 0, summary: text })
  const encrypted = { type: 'reasoning.encrypted', index: 0, data: 'x' }
  const cases: [deltas: Json[], sent: Json][] = [
    [[{ reasoning_content: 'A' }, { reasoning_content: PROVIDER_KEY }], { reasoning_content: 'A[redacted]' }],
    [[{ reasoning_content: '' }], { reasoning_content: '' }],
    [[{ reasoning: 'A' }, { reasoning: 'B' }], { reasoning: 'AB' }],
    [[{ reasoning: '', reasoning_content: null }], {}],
    [[{ content: [thinking('A')] }, { content: [thinking('B')] }], { content: [thinking('AB')] }],
    [
      [{ reasoning_details: [summary('A')] }, { reasoning_details: [summary('B'), encrypted, encrypted] }],
      { reasoning_details: [summary('AB'), encrypted, encrypted] },
    ],
  ]
  for (const [deltas, sent] of cases) {
    const actor = world.actor({ wire: chatStream('tool_calls', ...deltas, chatCall(TOOL)) }, 'Done.')
    await chat(`chat/${actor.name}`, [GO])
    const calls = [{ id: ID, type: 'function', function: { name: TOOL, arguments: '{}' } }]
    t.strictSame(actor.visits[1]?.messages[1], { role: 'assistant', content: null, tool_calls: calls, ...sent })
  }
})

t.test("a step's next model takes over a loop with ids of nine letters and digits, each used once", async (t) => {
  const calling = {
    wire: chatStream('tool_calls', { reasoning_content: 'Hm.' }, chatCall(TOOL, { extra_content: { a: 1 } })),
  }
  const [first, second] = [world.actor(calling, calling, { status: 503 }), world.actor('Done.')]
  const model = [first, second].map(({ name }) => `chat/${name}`)
  await api.run([stepOf('prompt', 'a', { model, prompt: 'Go.', tools: ['kit/noisy'] }, { retries: 0 })])
  t.match(JSON.stringify(first.visits[2]?.body), 'extra_content')
  const sent = JSON.stringify(second.visits[0]?.messages)
  t.strictSame(sent.match(/(?<=id":")[^"]+/g), ['call00001', 'call00001', 'call00002', 'call00002'])
  t.notMatch(sent, /reasoning_content|extra_content/)
})

t.test('a signature with no `origin`, as release 1.0.0 kept it, goes to Gemini alone', async (t) => {
  const native = world.actor({ wire: FORMATS.gemini.says('Done.') })
  await chat(`gemini/${native.name}`, [GO, ...roundOf({ providerData: { google: { thoughtSignature: 'old' } } })])
  t.equal(valueAt(native.visits[0]?.body, ['contents', 1, 'parts', 0, 'thoughtSignature']), 'old')
  const other = world.actor('Done.')
  await chat(`chat/${other.name}`, [GO, ...roundOf({ providerData: { extra_content: { google: {} } } })])
  t.notMatch(JSON.stringify(other.visits[0]?.body), /extra_content|a:1/)
})

t.test("a client's `origin` that is not what it was given does no harm", async (t) => {
  for (const [name, { says }] of Object.entries(FORMATS)) {
    const model = `${name}/${world.actor({ wire: says('Done.') }).name}`
    const reasoning = { role: 'system', blocks: [null, 5, { type: 'tool-call' }, { type: 'text', length: 'x' }, {}] }
    const said: Message = { role: 'assistant', content: 'Hello.', origin: { model, reasoning } }
    t.equal((await chat(model, [GO, said, GO])).content, 'Done.')
  }
})
