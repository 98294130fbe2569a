// What passes through a gate's endpoint, in both directions.
import t from 'tap'
import type { AuditEntry } from '#src/access/schema.js'
import type { Attempt } from '#src/executions/attempt-schema.js'
import type { Execution } from '#src/executions/schema.js'
import { mapValues } from '#src/kernel/json.js'
import { dataOf, type Json } from '../support/api.js'
import { ChatClient, errorOf, LOOK_UP, WRITE } from '../support/drop-in.js'
import { pdfOf, pngOf } from '../support/files.js'
import { FORMATS } from '../support/formats.js'
import { startService, storedText } from '../support/service.js'
import { ask, child, NO, requirement, says, YES } from '../support/steps.js'
import { sending, startWire } from '../support/wire.js'
import { gateway, silence, startWorld } from '../support/world.js'

const [world, wire] = await Promise.all([startWorld(t), startWire(t)])
const formats = mapValues(FORMATS, ({ provider }) => ({ ...provider, baseUrl: wire.url, apiKey: 'any-key' }))
const api = await startService(t, { providers: { ...world.settings.providers, ...formats } })
const through = async (requirements: Json[], more: Json = { failureAction: 'retry' }): Promise<ChatClient> =>
  new ChatClient(api, await api.addGate(requirements, more))
const chat = await through([says('warranty')])
const part = (type: string, value: unknown): Json => ({ type, [type]: value })

t.test('a repaired answer is an ordinary execution, and its usage has the repairs and judges', async (t) => {
  const model = world.actor('A kettle.', 'With a warranty.')
  const { executionId, ...reply } = await chat.complete({ model: model.model, user: 'ana', temperature: null })
  t.hasStrict(reply, { status: 200, model: model.model, content: 'With a warranty.', usage: { total_tokens: 20 } })
  t.match(model.visits[1]?.messages, [...WRITE, { content: 'A kettle.' }, { content: /warranty/ }])
  t.hasStrict(await api.peek(executionId), { finalResult: 'With a warranty.', labels: { user: 'ana' } })
  t.hasStrict((await api.list<AuditEntry>('/audit'))[0], { outcome: 'allowed', detail: executionId })
  const fork = dataOf(await api.post<Execution>(`/executions/${executionId}/fork?wait=9000`, { useLatest: true }))
  t.equal(fork.finalResult, 'With a warranty.')

  const judge = world.actor('{"reason": "Fine.", "score": 1}')
  const judged = await through([
    requirement('llm_judge', { model: judge.model, rubric: 'Answers {{ metadata.question }}' }),
  ])
  t.equal((await judged.complete({ model: model.model })).usage?.total_tokens, 20)
  t.match(JSON.stringify(judge.visits[0]?.messages), 'Answers Write.')
})

t.test('Chat Completions gets the messages and the other keys as they are', async (t) => {
  const model = world.actor('A warranty.')
  const call = { id: 'call_Abc', type: 'function', function: { name: 'look_up', arguments: '{ "sku": 1 }' } }
  const content = [
    part('image_url', { url: pngOf(2, 2), detail: 'low' }),
    part('text', '{% if %}'),
    part('image_url', { url: `${world.url}/cat.png` }),
    part('file', { filename: 'terms.pdf', file_data: pdfOf(1) }),
    part('image_url', { url: 'data:image/heic;base64,AAAA' }),
    part('file', { file_data: 'data:application/msword;base64,AAAA' }),
  ]
  const messages = [
    { role: 'developer', content: 'Be {{ brief }}.' },
    { role: 'user', name: 'ana', content },
    { role: 'assistant', content: null, tool_calls: [call] },
    { role: 'tool', tool_call_id: call.id, content: 'two years' },
    { role: 'system', content: 'Go on.' },
  ]
  const kept = {
    messages,
    tools: [LOOK_UP],
    tool_choice: 'auto',
    logit_bias: { 7: 1 },
    top_p: 0.5,
    seed: 0,
    reasoning_effort: 'xhigh',
  }
  const { executionId } = await chat.complete({
    model: model.model,
    ...kept,
    max_completion_tokens: 9,
    stop: '{{',
    metadata: { a: 'b' },
  })
  const ours = { model: model.name, max_tokens: 9, stop: ['{{'], stream: true, stream_options: { include_usage: true } }
  t.strictSame(model.visits[0]?.body, { ...kept, ...ours })
  const [attempt] = await api.list<Attempt>(`/executions/${executionId}/attempts`)
  t.equal(attempt?.messages.find(({ role }) => role === 'user')?.attachments?.length, 3)
})

t.test("the bounds of a 64-bit integer stay numbers in the caller's schemas", async (t) => {
  const model = world.actor('{"note": "With a warranty."}')
  const schemaWith = (maximum: unknown): Json => ({ type: 'object', properties: { id: { type: 'integer', maximum } } })
  const keysWith = (schema: Json): Json => ({
    tools: [{ type: 'function', function: { name: 'find', parameters: schema } }],
    response_format: { type: 'json_schema', json_schema: { name: 'order', schema } },
  })
  // JSON.stringify writes this number in plain digits, so it arrives as a long integer.
  const keys = keysWith(schemaWith(2 ** 63))
  t.equal((await chat.complete({ model: model.model, ...keys })).status, 200)
  t.hasStrict(model.visits[0]?.body, keys)
})

t.test('every provider gets the settings, the images and the tools in its own form', async (t) => {
  const wanted = {
    chat: { max_tokens: 99, temperature: 0.5, tool_choice: 'required', presence_penalty: 1 },
    responses: { max_output_tokens: 99, temperature: 0.5, tool_choice: 'required', presence_penalty: undefined },
    anthropic: { max_tokens: 99, temperature: 0.5, tool_choice: { type: 'any' }, presence_penalty: undefined },
    gemini: { generationConfig: { maxOutputTokens: 99 }, toolConfig: { functionCallingConfig: { mode: 'ANY' } } },
  }
  const [image, link] = [pngOf(2, 2), `${world.url}/cat.png`]
  const showing = (url: string): Json[] => [
    { role: 'user', content: [part('text', 'See.'), part('image_url', { url })] },
  ]
  const lastSent = (): string => String(wire.requests.at(-1)?.bytes)
  for (const name of Object.keys(wanted) as (keyof typeof wanted)[]) {
    const format = FORMATS[name]
    const answers = [format.calls('look_up', 'Hm.', 'signed'), format.says('A warranty.')]
    wire.answers(...answers.map((each) => sending('text/event-stream', each)))
    const request = { model: `${name}/m`, tools: [LOOK_UP], max_tokens: 99, temperature: 0.5, presence_penalty: 1 }
    const [choice] =
      (await chat.complete({ ...request, messages: showing(image), tool_choice: 'required' })).choices ?? []
    t.hasStrict(JSON.parse(lastSent()), wanted[name], name)
    t.match(lastSent(), image.split(',')[1])
    t.hasStrict(choice, {
      finish_reason: 'tool_calls',
      message: { tool_calls: [{ function: { name: 'look_up', arguments: '{}' } }] },
    })

    const result = { role: 'tool', tool_call_id: choice?.message.tool_calls?.[0]?.id, content: 'two years' }
    const next = await chat.complete({ ...request, messages: [...WRITE, choice?.message, result], stop: '.' })
    t.equal(next.content, name === 'chat' ? 'A warranty.' : 'A warranty', 'a provider may have no `stop` of its own')
    t.match(lastSent(), 'two years')

    const linked = await chat.complete({ ...request, messages: showing(link) })
    if (name === 'gemini') t.equal(errorOf(linked), '400 validation_failed messages[0].content[1].image_url.url')
    else t.match(lastSent(), link)
  }
})

t.test('`response_format` is sent, checked and repaired', async (t) => {
  const schema = { type: 'object', required: ['note'], properties: { note: { type: 'string' } } }
  const format = { type: 'json_schema', json_schema: { name: 'note', strict: true, schema } }
  const model = world.actor({ status: 400 }, '```json\n{"note": "A warranty."}\n```')
  t.equal((await chat.complete({ model: model.model, response_format: format })).content, '{"note":"A warranty."}')
  t.hasStrict(model.visits[0]?.body, { response_format: format, messages: WRITE })
  t.match(model.visits[1]?.body, { response_format: undefined, messages: [{ content: /JSON Schema/ }, ...WRITE] })

  const likeCalls = { role: 'assistant', content: '', toolCalls: [{ id: 'a', name: 'look_up' }] }
  const request = { model: world.actor(JSON.stringify(likeCalls)).model, response_format: { type: 'json_object' } }
  t.equal(
    errorOf(await chat.complete(request)),
    '422 gate_failed',
    'JSON that looks like tool calls is judged as a final text',
  )
})

t.test('only two requirement types judge tool calls, and a repair answers the calls', async (t) => {
  const guarded = await through([says('warranty'), requirement('forbidden_terms', { terms: ['rival'] })])
  const calling = (sku: string, text = ''): { text: string; toolCalls: [string, unknown][] } => ({
    text,
    toolCalls: [['look_up', { sku }]],
  })
  const model = world.actor(calling('a\nrival'), calling('K-1', 'The rival one.'), calling('K-1', 'Looking.'))
  const { choices } = await guarded.complete({ model: model.model, tools: [LOOK_UP] })
  t.hasStrict(choices?.[0]?.message, {
    content: 'Looking.',
    tool_calls: [{ id: 'call-0', function: { arguments: '{"sku":"K-1"}' } }],
  })
  t.match(model.visits[1]?.messages, [
    ...WRITE,
    { tool_calls: [{ type: 'function' }] },
    { role: 'tool', content: /not made[^]*rival/ },
  ])

  const leaky = world.actor(calling('4111 1111 1111 1111'))
  const refused = await new ChatClient(api, 'no-leaked-secrets').complete({ model: leaky.model, tools: [LOOK_UP] })
  t.strictSame([errorOf(refused), refused.text.includes('4111 1111')], ['422 gate_failed', false])
})

t.test("the source is the conversation less the assistant's messages, unless the request has one", async (t) => {
  const grounded = new ChatClient(api, 'no-invented-numbers')
  const messages = [{ role: 'system', content: 'It costs $12.' }, { role: 'assistant', content: 'Or $99.' }, ...WRITE]
  const statusOf = async (answer: string, metadata?: Json): Promise<number> =>
    (await grounded.complete({ model: world.actor(answer).model, messages, metadata })).status
  t.strictSame(
    [await statusOf('$12'), await statusOf('$99'), await statusOf('$99', { source: '$99' })],
    [200, 422, 200],
  )
})

t.test('a failure has its status and kind, and nothing of the answer', async (t) => {
  for (const [line, wanted] of [
    ['An unjudged draft.', '422 gate_failed'],
    [{ text: 'An unjudged warranty', finish: 'length' }, '502 truncated'],
    [{ text: 'An unjudged warranty', finish: 'content_filter' }, '502 refused'],
    [{ status: 400, json: { error: { message: 'No such key.' } } }, '400 bad_request'],
    [{ status: 429, json: { error: { code: 'insufficient_quota' } } }, '429 quota'],
    [{ status: 401 }, '502 auth'],
  ] as const) {
    const reply = await chat.complete({ model: world.actor(line).model })
    t.strictSame(
      [errorOf(reply), reply.headers.get('x-should-retry'), reply.text.includes('unjudged')],
      [wanted, 'false', false],
    )
    t.equal((await api.peek(reply.executionId)).status, 'failed')
  }
})

t.test("a child's failed gate gives its hints, and no child's failure quotes the answer", async (t) => {
  const model = world.actor('{"a": "unjudged"}')
  const inChild = async (step: Json): ReturnType<ChatClient['complete']> =>
    new ChatClient(api).complete({ model: await api.addWorkflow([child('c', await api.addWorkflow([step]))]) })
  const gated = await inChild(ask('a', model, 'Write.', { gates: [await api.addGate([says('warranty')])] }))
  t.strictSame([errorOf(gated), gated.error?.hints], ['422 gate_failed', ['Mention this: "warranty".']])
  const responseSchema = { properties: { a: { type: 'number' } } }
  const misfit = await inChild(ask('a', model, 'Write.', { retries: 0 }, { responseSchema }))
  t.strictSame([errorOf(misfit), misfit.text.includes('unjudged')], ['502 child_failed', false])
})

t.test('after a review, the same request with its key gets the answer as it then stands', async (t) => {
  const reviewed = await through([says('warranty')], { failureAction: 'escalate' })
  const model = world.actor('A kettle.')
  const answers = [YES, { ...YES, result: 'Corrected.' }, NO]
  const endings = []
  for (const [index, answer] of answers.entries()) {
    const again = (more?: Json): ReturnType<ChatClient['complete']> =>
      reviewed.complete({ model: model.model, ...more }, { 'idempotency-key': `key-${index}` })
    const first = await again()
    const [task] = (await api.peek(first.executionId)).tasks
    t.strictSame(
      [errorOf(first), first.error?.url, errorOf(await again())],
      ['422 awaiting_review', task?.url, '422 awaiting_review'],
    )
    await api.answer(task, answer)
    const last = await again()
    endings.push(last.content ?? errorOf(last))
    t.equal(errorOf(await again({ seed: 1 })), '409 conflict')
  }
  t.strictSame([endings, model.visits.length], [['A kettle.', 'Corrected.', '502 rejected'], 3])
})

t.test('hanging up cancels the execution, unless it has a key', async (t) => {
  const answer = gateway<string>()
  const [dropped, kept] = [world.actor(silence), world.actor(() => answer.opened)]
  const key = { 'idempotency-key': 'stays' }
  for (const [model, headers] of [
    [kept, key],
    [dropped, {}],
  ] as const) {
    const hangUp = new AbortController()
    const sent = chat.send({ model: model.model, stream: true }, headers, hangUp.signal)
    await model.visited()
    hangUp.abort()
    await t.rejects(sent)
  }
  await (
    await dropped.visited()
  ).closed
  const [newest] = await api.list<Execution>('/executions')
  t.equal((await api.rested(newest?.executionId ?? '')).status, 'cancelled')
  answer.open('A warranty.')
  t.strictSame([(await chat.complete({ model: kept.model }, key)).content, kept.visits.length], ['A warranty.', 1])
})

t.test('erasing the execution leaves nothing of the call', async (t) => {
  const { executionId } = await chat.complete({
    model: world.actor('A zebra-draft.', 'A zebra-answer, with a warranty.').model,
    messages: [{ role: 'user', content: 'A zebra-question.' }],
    metadata: { note: 'zebra-note' },
    tools: [{ type: 'function', function: { name: 'zebra-tool' } }],
    stop: 'zebra-stop',
    user: 'zebra-user',
  })
  t.match(storedText(api.folder), 'zebra-question')
  dataOf(await api.send('DELETE', `/executions/${executionId}`))
  t.notMatch(storedText(api.folder), 'zebra-')
})
